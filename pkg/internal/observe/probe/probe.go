// Package probe runs pods and requests against a cluster and records what it
// sees. It decides nothing: pkg/check judges the record.
package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// ErrInterrupted marks a run whose context ended before its probes did.
var ErrInterrupted = errors.New("interrupted before the probes had ended")

// A lane says what a probe may run beside.
type lane int

const (
	anyTime lane = iota
	needsGPUs
	lastAndAlone
)

type probe struct {
	lane lane
	run  func(*trial, context.Context) error
}

// probes are by the name that a check's definition gives.
func probes() map[string]probe {
	return map[string]probe{
		"nvidia-smi":   {needsGPUs, (*trial).nvidiaSMI},
		"dra":          {needsGPUs, (*trial).dra},
		"isolation":    {needsGPUs, (*trial).isolation},
		"exporter":     {anyTime, (*trial).exporter},
		"prometheus":   {anyTime, (*trial).prometheus},
		"pod-scaling":  {needsGPUs, (*trial).podScaling},
		"node-scaling": {anyTime, (*trial).nodeScaling},
		"controllers":  {anyTime, (*trial).controllers},
		"gateway":      {anyTime, (*trial).gateway},
		"gangs":        {anyTime, (*trial).gangs},
		"placement":    {anyTime, (*trial).placement},
		"all-reduce":   {lastAndAlone, (*trial).allReduce},
		"inference":    {lastAndAlone, (*trial).inference},
	}
}

// definedFor returns what the definition of a probe's check says of the probe.
func definedFor(name string) *check.Probe {
	d, _ := check.Lookup(name)
	return d.Probe
}

// Options say what to probe, and how.
type Options struct {
	Recipe *recipe.Recipe
	// Checks name the probes to run.
	Checks []string
	// Config and Live are the cluster and what it holds now. Config is nil if no probe needs one.
	Config *rest.Config
	Live   *snapshot.Snapshot

	Tolerations []corev1.Toleration
	MaxNodes    int
	// Timeout replaces each probe's own deadline.
	Timeout                time.Duration
	KAIQueue, VolcanoQueue string
	// Images replaces the images of ImageRoles, and Registry the registry of any other.
	Images   map[string]string
	Registry string
	// PullSecret is a Docker configuration file's content.
	PullSecret []byte
	// Templates are the NCCL jobs, by check.
	Templates map[string]*Template

	Endpoint, Token string
	Concurrency     int

	// Keep leaves the namespace in place.
	Keep bool
	// LogDir, if set, gets every pod's log.
	LogDir string

	Notef func(format string, args ...any)
	// Done is called when a probe has ended, one call at a time. It may stop the run.
	Done func(check string, took time.Duration) (stop bool)
}

type run struct {
	Options
	api       *api
	namespace *namespace
	logDir    func() (string, error)

	mu   sync.Mutex
	seen *snapshot.Probes
}

// A trial is one probe at work.
type trial struct {
	*run
	check     string
	selection recipe.NodeSelection
	attempt   snapshot.Attempt
	progress  progress
	// custom is set once the probe uses an image or a job that is not aicr's own.
	custom atomic.Bool
}

// Run adds to seen what the probes see. A probe that is stopped in mid-course
// leaves no attempt. Run removes what it created, even once ctx is cancelled.
func Run(ctx context.Context, o Options, seen *snapshot.Probes) error {
	r := &run{Options: o, seen: seen, logDir: sync.OnceValues(o.makeLogDir)}
	if o.Config != nil {
		var err error
		if r.api, err = newAPI(o.Config, true); err != nil {
			return err
		}
	}
	r.namespace = newNamespace(r)
	working, stop := context.WithCancel(ctx)
	defer stop()

	var all sync.WaitGroup
	inTurn := func(checks ...string) {
		for _, check := range checks {
			r.try(working, check, stop)
		}
	}
	for _, check := range r.in(anyTime) {
		all.Go(func() { inTurn(check) })
	}
	inTurn(r.in(needsGPUs)...)
	all.Wait()
	inTurn(r.in(lastAndAlone)...)

	var interrupted error
	if ctx.Err() != nil {
		interrupted = ErrInterrupted
	}
	return errors.Join(interrupted, r.namespace.close(context.WithoutCancel(ctx)))
}

func (r *run) in(l lane) []string {
	all := probes()
	return slices.DeleteFunc(slices.Clone(r.Checks), func(check string) bool { return all[definedFor(check).Name].lane != l })
}

func (r *run) try(ctx context.Context, check string, stop func()) {
	if ctx.Err() != nil {
		return
	}
	defined, phase, start := definedFor(check), probing.PhaseOf(r.Recipe, check), time.Now()
	ofPhase, _ := time.ParseDuration(phase.Timeout)
	limit := cmp.Or(r.Timeout, ofPhase, defined.Deadline)
	t := &trial{run: r, check: check, selection: *cmp.Or(phase.NodeSelection, &recipe.NodeSelection{})}

	limited, cancel := context.WithTimeoutCause(ctx, limit, blocked(snapshot.ObstacleDeadline, "it had %s", limit))
	defer cancel()
	if err := probes()[defined.Name].run(t, limited); err != nil {
		t.attempt.Obstacle, t.attempt.Detail = obstacleOf(err), err.Error()
	}
	if ctx.Err() != nil {
		return
	}
	t.attempt.Custom = t.custom.Load()
	t.record(func(seen *snapshot.Probes) {
		put(&seen.Attempts, check, t.attempt)
		if r.Done(check, time.Since(start)) {
			stop()
		}
	})
	if !r.Keep || t.attempt.Obstacle == "" {
		t.releaseGPUs(ctx)
	}
}

func (t *trial) record(change func(*snapshot.Probes)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(t.seen)
}

func (t *trial) notef(format string, args ...any) {
	t.Notef("%s: %s", t.check, fmt.Sprintf(format, args...))
}

func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

// blockedError ends a probe for a known cause.
type blockedError struct {
	obstacle snapshot.Obstacle
	detail   string
}

func (e *blockedError) Error() string { return e.detail }

func blocked(obstacle snapshot.Obstacle, format string, args ...any) error {
	return &blockedError{obstacle, fmt.Sprintf(format, args...)}
}

func obstacleOf(err error) snapshot.Obstacle {
	if known, ok := errors.AsType[*blockedError](err); ok {
		return known.obstacle
	}
	switch {
	case apierrors.IsForbidden(err), apierrors.IsUnauthorized(err):
		return snapshot.ObstacleForbidden
	case apierrors.IsNotFound(err):
		return snapshot.ObstacleAbsent
	}
	return snapshot.ObstacleAPI
}

// unlessLate drops a deadline's error. It is for a wait on the very thing that
// is probed, where "it did not happen in time" is the observation.
func unlessLate(err error) error {
	if obstacleOf(err) == snapshot.ObstacleDeadline {
		return nil
	}
	return err
}

// poll asks until it is told true or an error. Unlike a watch, it has no
// connection that a server or a load balancer could close half-way.
func poll(ctx context.Context, done func() (bool, error)) error {
	for pause := 20 * time.Millisecond; ; pause = min(pause*3/2, time.Second) {
		start := time.Now()
		if ok, err := done(); ok || err != nil {
			return err
		}
		// A list that is slow to make is asked for less often.
		if err := sleep(ctx, max(pause, time.Since(start))); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
