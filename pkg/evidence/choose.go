package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/aicr-toolkit/aicr/pkg/check"
)

// Open returns the bundle that decides, to sign or to pass on, whatever its
// verdict. With a Policy it is the one that [Verifier.Verify] reports on, and
// the error is [ErrUntrusted] if that is not trusted. With none, no signature is
// checked, and it is the one that would decide if every signer were trusted.
func (v Verifier) Open(ctx context.Context, input string) (*Bundle, error) {
	targets, err := resolveInput(input)
	if err != nil {
		return nil, err
	}
	run, err := v.start(ctx)
	if err != nil {
		return nil, err
	}
	defer run.client.Close()
	open := run.openTrusted
	if v.Policy == nil {
		open = run.openNewest
	}
	b, err := open(ctx, targets)
	if err != nil {
		return nil, err
	}
	b.registry = v.Registry
	return b, nil
}

func (v *verification) openTrusted(ctx context.Context, targets []target) (*Bundle, error) {
	candidates, err := v.gather(ctx, targets)
	if err == nil {
		candidates, err = v.ofWanted(candidates)
	}
	if err != nil {
		return nil, err
	}
	c := v.decide(candidates)
	switch reason := c.result.Reason; {
	case c.result.Outcome.Trusted():
		return c.bundle, nil
	case c.result.Outcome == Unavailable:
		return nil, unavailable(errors.New(reason))
	case c.result.Outcome == Tampered:
		return nil, invalidf("%s", reason)
	default:
		return nil, markedError{fmt.Errorf("%s: %s", c.result.Outcome, reason), ErrUntrusted}
	}
}

func (v *verification) openNewest(ctx context.Context, targets []target) (*Bundle, error) {
	all, errs := make([]candidate, len(targets)), make([]error, len(targets))
	var g errgroup.Group
	g.SetLimit(bundlesAtOnce)
	for i, t := range targets {
		g.Go(func() error {
			all[i] = candidate{target: t, place: i}
			errs[i] = all[i].open(ctx, v.client)
			return nil
		})
	}
	_ = g.Wait() // each error is kept with its bundle

	wanted, err := v.ofWanted(all)
	if err != nil {
		return nil, err
	}
	var newest []*Bundle
	groups := perCluster(wanted)
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		b, err := v.newestOf(groups[name], errs)
		if err != nil {
			return nil, err
		}
		newest = append(newest, b)
	}
	return slices.MinFunc(newest, func(a, b *Bundle) int {
		x, y := a.predicate, b.predicate
		return cmp.Or(first(x.claims(check.Failed), y.claims(check.Failed)), first(x.claims(check.Error), y.claims(check.Error)),
			y.Snapshot.CapturedAt.Compare(x.Snapshot.CapturedAt))
	}), nil
}

// claims reports whether a check that counts is said to have that status.
func (p Predicate) claims(status check.Status) bool {
	return slices.ContainsFunc(p.Checks, func(c CheckClaim) bool { return c.counts() && c.Status == status })
}

// newestOf chooses among one cluster's bundles. errs are by place in the pointer.
func (v *verification) newestOf(all []candidate, errs []error) (*Bundle, error) {
	sound := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return errs[c.place] != nil })
	if len(sound) == 0 {
		return nil, errs[all[0].place]
	}
	for i, c := range sound {
		sound[i].result = &Result{Date: c.bundle.predicate.Snapshot.CapturedAt}
	}
	best := slices.MinFunc(sound, func(a, b candidate) int {
		x, y := a.bundle.predicate, b.bundle.predicate
		return cmp.Or(
			first(a.maybeSigned(), b.maybeSigned()),
			first(v.isForCurrent(a.bundle), v.isForCurrent(b.bundle)),
			first(!v.isPostdated(a.result), !v.isPostdated(b.result)),
			b.result.Date.Compare(a.result.Date), y.AttestedAt.Compare(x.AttestedAt), b.bundle.GPUReports()-a.bundle.GPUReports())
	})
	for _, c := range all {
		if err := errs[c.place]; err != nil && v.mayOverrule(c, best) {
			return nil, err
		}
	}
	return best.bundle, nil
}

// maybeSigned counts a signature that was not delivered, or losing one would let an older bundle be chosen.
func (c candidate) maybeSigned() bool {
	return len(c.bundle.signatures)+len(c.bundle.unread) > 0 || c.namesSigner()
}
