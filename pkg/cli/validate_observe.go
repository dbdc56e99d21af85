package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/report"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const waitInterval = 2 * time.Second

// observe gives v the snapshot to judge. It contacts the cluster only for what -s does not supply.
func (a *app) observe(ctx context.Context, f *validateFlags, v *validation) error {
	needs := check.Needs(v.recipe)
	if f.workloads.given() {
		needs.Add(f.workloads.needs())
	}
	probing := len(check.Probes(v.recipe, v.selection)) > 0
	switch {
	case f.noCluster && v.snapshot == nil:
		v.snapshot = &snapshot.Snapshot{}
		return nil
	case f.noCluster || v.snapshot != nil && !probing && !v.snapshot.Lacks(needs):
		return v.snapshot.Narrow(v.nodeSelector)
	}
	var err error
	if v.client, err = f.cluster.connect(); err == nil && v.snapshot == nil {
		return a.observeUntilPassed(ctx, v, needs, time.Now().Add(f.wait))
	} else if err == nil {
		err = v.complete(ctx, needs)
	}
	if err != nil && v.snapshot != nil {
		return fmt.Errorf("%w\nThe cluster is needed for probes, and for what the snapshot did not collect. To judge the snapshot alone, pass --no-cluster", err)
	}
	return err
}

// complete adds to the user's snapshot what it did not collect.
func (v *validation) complete(ctx context.Context, needs snapshot.Needs) (err error) {
	if v.live, err = v.client.Observe(ctx, needs); err != nil {
		return exit(exitNoVerdict, err)
	}
	if err := v.snapshot.Complete(v.live, needs); err != nil {
		return fmt.Errorf("%w; pick its cluster with --context", err)
	}
	if err := v.snapshot.Narrow(v.nodeSelector); err != nil {
		return err
	}
	return v.live.Narrow(v.nodeSelector)
}

// observeUntilPassed observes at least once, and again until the read-only checks pass or the deadline does.
func (a *app) observeUntilPassed(ctx context.Context, v *validation, needs snapshot.Needs, deadline time.Time) error {
	for said := ""; ; {
		err := v.observeOnce(ctx, needs)
		if !time.Now().Before(deadline) {
			return err
		}
		pending := v.pending(err)
		if pending == "" {
			return nil
		}
		if pending != said {
			said = pending
			a.Notef("Waiting, for up to %s more: %s", time.Until(deadline).Round(time.Second), pending)
		}
		select {
		case <-ctx.Done():
			return exit(exitNoVerdict, errors.New("interrupted while waiting for the checks to pass"))
		case <-time.After(min(waitInterval, time.Until(deadline))):
		}
	}
}

func (v *validation) observeOnce(ctx context.Context, needs snapshot.Needs) (err error) {
	if v.live, err = v.client.Observe(ctx, needs); err != nil {
		return exit(exitNoVerdict, err)
	}
	v.snapshot = v.live
	return v.snapshot.Narrow(v.nodeSelector)
}

// pending says what an observation still falls short in, or "".
func (v *validation) pending(observeErr error) string {
	if observeErr != nil {
		return observeErr.Error()
	}
	readOnly := v.selection
	readOnly.ReadOnly = true
	result := check.Run(v.recipe, v.snapshot, readOnly)
	for _, r := range result.Checks {
		if r.Counts() && (r.Status == check.Failed || r.Status == check.Error) {
			return fmt.Sprintf("%s; %s: %s", report.Tally(result.Checks), r.Name, r.Reason)
		}
	}
	return ""
}
