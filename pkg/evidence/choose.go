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
	run, candidates, err := v.openAll(ctx, input)
	if err != nil {
		return nil, err
	}
	return run.choose(candidates)
}

// OpenEach is [Verifier.Open] for each cluster that the input has, in the order of their
// names. One that fails stops no other, so there may be both bundles and an error.
func (v Verifier) OpenEach(ctx context.Context, input string) ([]*Bundle, error) {
	run, candidates, err := v.openAll(ctx, input)
	if err != nil {
		return nil, err
	}
	var bundles []*Bundle
	var errs []error
	groups := perCluster(candidates)
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		b, err := run.choose(groups[name])
		switch {
		case err == nil:
			bundles = append(bundles, b)
		case len(groups) > 1:
			errs = append(errs, fmt.Errorf("cluster %s: %w", cmp.Or(name, noName), err))
		default:
			return nil, err
		}
	}
	return bundles, errors.Join(errs...)
}

func (v Verifier) openAll(ctx context.Context, input string) (*verification, []candidate, error) {
	targets, err := resolveInput(input)
	if err != nil {
		return nil, nil, err
	}
	run, err := v.start(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer run.client.Close()
	var candidates []candidate
	if v.Policy == nil {
		candidates = run.openUnverified(ctx, targets)
	} else if candidates, err = run.gather(ctx, targets); err != nil {
		return nil, nil, err
	}
	for _, c := range candidates {
		if c.bundle != nil {
			c.bundle.registry = v.Registry
		}
	}
	candidates, err = run.ofWanted(candidates)
	return run, candidates, err
}

// choose picks the bundle that decides among some of openAll's. Only a policy gives them results.
func (v *verification) choose(candidates []candidate) (*Bundle, error) {
	if candidates[0].result == nil {
		return v.chooseNewest(candidates)
	}
	return v.chooseTrusted(candidates)
}

func (v *verification) chooseTrusted(candidates []candidate) (*Bundle, error) {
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

func (v *verification) openUnverified(ctx context.Context, targets []target) []candidate {
	all := make([]candidate, len(targets))
	var g errgroup.Group
	g.SetLimit(bundlesAtOnce)
	for i, t := range targets {
		g.Go(func() error {
			all[i] = candidate{target: t, place: i}
			all[i].unopened = all[i].open(ctx, v.client)
			return nil
		})
	}
	_ = g.Wait() // each error is kept with its bundle
	return all
}

func (v *verification) chooseNewest(candidates []candidate) (*Bundle, error) {
	var newest []*Bundle
	groups := perCluster(candidates)
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		b, err := v.newestOf(groups[name])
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

// newestOf chooses among one cluster's bundles.
func (v *verification) newestOf(all []candidate) (*Bundle, error) {
	sound := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return c.unopened != nil })
	if len(sound) == 0 {
		return nil, all[0].unopened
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
		if c.unopened != nil && v.mayOverrule(c, best) {
			return nil, c.unopened
		}
	}
	return best.bundle, nil
}

// maybeSigned counts a signature that was not delivered, or losing one would let an older bundle be chosen.
func (c candidate) maybeSigned() bool {
	return len(c.bundle.signatures)+len(c.bundle.unread) > 0 || c.namesSigner()
}
