// Package validate is aicr's main job. [Run] observes a cluster, probes it and
// judges it against a recipe. [Attest] bundles the result, signs it, pushes it
// and writes a pointer to it. Package evidence verifies what they make.
package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/cluster"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/installed"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/probe"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// ErrUnfinished marks a run that was asked for properly and was cut short: the
// cluster did not answer, the context ended, or the probes' namespace stayed.
var ErrUnfinished = errors.New("the run did not finish")

// unfinishedError is an error that is also ErrUnfinished, without its wording.
type unfinishedError struct{ error }

func (e unfinishedError) Is(target error) bool { return target == ErrUnfinished }
func (e unfinishedError) Unwrap() error        { return e.error }

// Result is what [Run] saw and concluded.
type Result struct {
	Report check.Report
	// Recipe is nil if none was given.
	Recipe *recipe.Recipe
	// Snapshot is what was judged, with real names and with what the probes saw.
	// It has no lists if neither a cluster nor a snapshot was looked at.
	Snapshot *snapshot.Snapshot

	// Evidence says how the run was made.
	selection      check.Selection
	contacted      bool
	snapshotDigest string
	// probesEnded is set if there were probes, and none was interrupted.
	probesEnded bool
	source      *snapshot.Snapshot
}

// validation is one run, as far as it has come.
type validation struct {
	given Options
	// recipe is empty, and not nil, if none was given.
	recipe *recipe.Recipe
	// finder is set if what is installed is judged, in place of a recipe.
	finder *installed.Finder
	// snapshot is what is judged.
	snapshot *snapshot.Snapshot
	// client and live are nil unless the cluster was read. Live is the snapshot itself unless one was given.
	client *cluster.Client
	live   *snapshot.Snapshot

	preflight preflight
	probes    probePlan
	ready     func() error
	note      func(line string)
}

// Run judges a cluster, or a snapshot of one. It refuses bad options and files
// before it contacts the cluster, and removes what its probes made even once ctx
// has ended. A check that fails is no error: see the report's verdict.
//
// If the probes were cut short, it returns both a result and an error. Before a
// run that is to make evidence, call [CheckPublishable].
func Run(ctx context.Context, o Options) (*Result, error) {
	v, err := prepare(o)
	if err != nil {
		return nil, err
	}
	err = v.observeWhileReadying(ctx)
	if err != nil {
		return nil, err
	}
	v.preflight.record(v.recipe, v.snapshot, v.dryRun(ctx))
	err = v.runProbes(ctx)
	result := v.result()
	result.probesEnded = len(v.probes.options.Checks) > 0 && !errors.Is(err, probe.ErrInterrupted)
	return result, err
}

// prepare reads every file.
func prepare(o Options) (*validation, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	v := &validation{given: o, recipe: cmp.Or(o.Recipe, &recipe.Recipe{}), ready: onceOrNothing(o.Ready), note: inTurn(o.Progress)}
	v.given.Selection.ReadOnly = o.Selection.ReadOnly || o.NoCluster
	if o.Snapshot != nil {
		// A run replaces fields and appends workloads; it changes nothing deeper.
		own := *o.Snapshot
		own.Workloads = slices.Clip(own.Workloads)
		v.snapshot = &own
		own.Recognise(v.platforms())
		v.given.Snapshot = new(own) // as a plain run would publish it, which is what a policy revokes
	}
	return v, errors.Join(v.readWorkloads(), v.planProbes(), v.planSurvey())
}

func (v *validation) planSurvey() error {
	if !v.given.surveys() {
		return nil
	}
	catalog, err := v.catalog()
	if err == nil {
		v.finder, err = installed.NewFinder(catalog)
	}
	return err
}

// observeWhileReadying waits for Ready only if a probe is to follow, or to learn
// whether it is why the observation failed.
func (v *validation) observeWhileReadying(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		if v.ready() != nil {
			stop()
		}
	}()
	err := v.observe(ctx)
	if err != nil || len(v.probes.options.Checks) > 0 {
		return cmp.Or(v.ready(), err)
	}
	return nil
}

func (v *validation) judge() check.Report { return v.judgeOnly(v.given.Selection) }

func (v *validation) judgeOnly(sel check.Selection) check.Report {
	if v.finder != nil {
		return v.finder.Judge(v.snapshot)
	}
	return check.Run(v.recipe, v.snapshot, sel)
}

func (v *validation) result() *Result {
	report := v.judge()
	if v.given.Recipe == nil && v.finder == nil {
		report.Recipe, report.Nodes = check.RecipeID{}, nil
		report.Checks = slices.DeleteFunc(report.Checks, func(r check.Result) bool { return r.Phase != checkname.Workload })
		report.Verdict = check.Revisions{List: 1}.Verdict(report.Checks) // there is no recipe whose health could be asked for
	}
	return &Result{
		Report: report, Recipe: v.given.Recipe, Snapshot: v.snapshot,
		selection: v.given.Selection, contacted: v.client != nil, snapshotDigest: v.given.SnapshotDigest, source: v.given.Snapshot,
	}
}

func (v *validation) catalog() (*recipe.Catalog, error) {
	if v.given.Catalog != nil {
		return v.given.Catalog, nil
	}
	return recipe.Embedded()
}

func (v *validation) platforms() *recipe.Platforms {
	if v.given.Catalog == nil {
		return nil
	}
	return v.given.Catalog.Platforms()
}

func (v *validation) notef(format string, args ...any) { v.note(fmt.Sprintf(format, args...)) }

// onceOrNothing makes a Ready that may be nil safe to call, and to call again.
func onceOrNothing(ready func() error) func() error {
	if ready == nil {
		return func() error { return nil }
	}
	return sync.OnceValue(ready)
}

// inTurn makes a Progress that may be nil safe to call, from several probes at once.
func inTurn(progress func(string)) func(string) {
	if progress == nil {
		return func(string) {}
	}
	var mu sync.Mutex
	return func(line string) {
		mu.Lock()
		defer mu.Unlock()
		progress(line)
	}
}
