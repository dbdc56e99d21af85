package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/cluster"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/report"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	waitInterval    = 2 * time.Second
	shortestRequest = 5 * time.Second
)

// observe gives v the snapshot to judge. It contacts the cluster only for what a given snapshot does not supply.
func (v *validation) observe(ctx context.Context) error {
	needs := check.Needs(v.recipe)
	needs.Add(v.preflight.needs())
	if v.given.Selection.ReadReleases {
		needs.Add(check.ReleaseNeeds(v.recipe))
	}
	if v.finder != nil {
		needs = v.finder.Needs()
	}
	needs.Platforms = v.platforms()
	probing := len(check.Probes(v.recipe, v.given.Selection)) > 0
	switch {
	case v.snapshot == nil && v.given.NoCluster:
		v.snapshot = &snapshot.Snapshot{}
		return nil
	case v.snapshot == nil:
		return v.observeUntilPassed(ctx, needs)
	case v.given.NoCluster || !probing && !v.snapshot.Lacks(needs):
		return v.adopt()
	}
	if err := v.complete(ctx, needs); err != nil {
		return fmt.Errorf("%w\nThe cluster is needed for probes, and for what the snapshot did not collect. To judge the snapshot alone, pass --no-cluster", err)
	}
	return nil
}

// connect lets no request outlast a limit that the user gave for the run's other waits.
func (v *validation) connect() (err error) {
	given := v.given.Cluster
	limit := cmp.Or(v.given.Probes.Timeout, v.given.Wait)
	if given.RequestTimeout == 0 && limit > 0 && limit < time.Minute {
		given.RequestTimeout = max(limit, shortestRequest)
	}
	v.client, err = given.connect()
	if err != nil {
		return err
	}
	v.client.Progress = v.note
	return nil
}

// complete adds to a given snapshot what it did not collect.
func (v *validation) complete(ctx context.Context, needs snapshot.Needs) (err error) {
	if err := v.connect(); err != nil {
		return err
	}
	v.live, err = v.client.Observe(ctx, needs)
	if err != nil {
		return unfinishedError{err}
	}
	if err := v.snapshot.Complete(v.live, needs); err != nil {
		return fmt.Errorf("%w; pick its cluster with --context", err)
	}
	if err := v.adopt(); err != nil {
		return err
	}
	return v.live.Narrow(v.given.NodeSelector)
}

// observeUntilPassed observes at least once, and again until the read-only checks pass or the wait is over.
func (v *validation) observeUntilPassed(ctx context.Context, needs snapshot.Needs) error {
	if err := v.connect(); err != nil {
		return err
	}
	if v.given.Wait <= 0 {
		return v.observeOnce(ctx, v.client, needs)
	}
	deadline := time.Now().Add(v.given.Wait)
	watched, stop := context.WithCancel(ctx)
	defer stop()
	said, watching := "", v.client.Watching(watched)
	for first := true; ; first = false {
		err := v.observeOnce(ctx, watching, needs)
		pending := v.pending(err)
		if !first && pending == "" { // a watch may lag, so a pass is read afresh
			err = v.observeOnce(ctx, v.client, needs)
			pending = v.pending(err)
		}
		if pending == "" || !time.Now().Before(deadline) {
			return err
		}
		if pending != said && ctx.Err() == nil {
			said = pending
			v.notef("Waiting, for up to %s more: %s", time.Until(deadline).Round(time.Second), pending)
		}
		select {
		case <-ctx.Done():
			return unfinishedError{errors.New("interrupted while waiting for the checks to pass")}
		case <-time.After(min(waitInterval, time.Until(deadline))):
		}
	}
}

func (v *validation) observeOnce(ctx context.Context, client *cluster.Client, needs snapshot.Needs) (err error) {
	v.live, err = client.Observe(ctx, needs)
	if err != nil {
		return unfinishedError{err}
	}
	v.snapshot = v.live
	return v.adopt()
}

// adopt records in the snapshot how the user wants it judged, so that replay sees it too.
func (v *validation) adopt() error {
	if len(v.given.Mirrors) > 0 {
		v.snapshot.Metadata.Mirrors = nil
	}
	for _, mirror := range v.given.Mirrors {
		v.snapshot.Metadata.Mirrors = append(v.snapshot.Metadata.Mirrors, snapshot.Mirror(mirror))
	}
	return v.snapshot.Narrow(v.given.NodeSelector)
}

// pending says what an observation still falls short in, or "".
func (v *validation) pending(observeErr error) string {
	if observeErr != nil {
		return observeErr.Error()
	}
	readOnly := v.given.Selection
	readOnly.ReadOnly = true
	result := v.judgeOnly(readOnly)
	for _, r := range result.Checks {
		if r.Counts() && (r.Status == check.Failed || r.Status == check.Error) {
			return fmt.Sprintf("%s; %s: %s", report.Totals(result.Checks), r.Name, r.Reason)
		}
	}
	if v.given.WaitOutWarnings && result.Warned() {
		return report.Totals(result.Checks) + ", with warnings"
	}
	return ""
}
