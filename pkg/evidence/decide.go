package evidence

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

// A candidate is one of a pointer's bundles, with what came of verifying it.
type candidate struct {
	target
	place  int // in the pointer
	result *Result
	// bundle is the one with the pointer's digest, whatever became of its
	// signatures and its replay. It is nil if that could not be read.
	bundle *Bundle
	// unopened stands in for a result where there is no policy: it is why the bundle is not sound.
	unopened error
}

// open keeps the bundle even if the pointer contradicts it, since it then still tells its own date.
func (c *candidate) open(ctx context.Context, client *oci.Client) error {
	b, err := c.target.open(ctx, client)
	if err == nil || b != nil && b.Digest() == c.ref.Digest {
		c.bundle = b
	}
	return err
}

// decideOne picks the bundle that speaks for one cluster. Dates come from signed
// content; the pointer's order only breaks ties.
func (v *verification) decideOne(candidates []candidate) candidate {
	best := slices.MinFunc(candidates, func(a, b candidate) int {
		return cmp.Or(
			first(a.result.Outcome.Trusted(), b.result.Outcome.Trusted()),
			first(a.result.Outcome != Unavailable, b.result.Outcome != Unavailable),
			first(v.speaksForCurrent(a.result), v.speaksForCurrent(b.result)),
			v.newer(a.result, b.result),
			moreTelling(a.result.GPUs, b.result.GPUs))
	})
	for _, c := range candidates {
		other := c.result
		switch {
		case other == best.result || other.Outcome.Trusted():
		case best.result.Outcome == Passed && c.isInDoubt() && v.mayOverrule(c, best):
			// Or spoiling a newer failure, in the registry or in the pointer, would turn it into an older pass.
			other.warnf("another attestation, %s, passes, but this one may be newer", short(best.result.Digest))
			return c
		default:
			best.result.warnf("another attestation, %s, is %s: %s", short(other.Digest), other.Outcome, other.Reason)
		}
	}
	return best
}

// isInDoubt reports whether it may be a trusted signer's word that did not arrive as it was given.
func (c candidate) isInDoubt() bool {
	outcome := c.result.Outcome
	return outcome == Unavailable || outcome == Tampered || outcome == Unsigned && c.namesSigner()
}

func (c candidate) namesSigner() bool {
	return slices.ContainsFunc(c.entries, func(a Attestation) bool { return a.Signer != nil })
}

// supersedes reports whether, by the pointer's word on c, the verified one outranks it.
func (v *verification) supersedes(verified, c candidate) bool {
	r := verified.result
	if !r.Outcome.Trusted() || v.isPostdated(r) || !c.isListedAsOlder(verified) || c.ref.Digest == r.Digest { // another copy may have other GPUs' reports
		return false
	}
	// Evidence for another version of the recipe gives way to any for the current one, however old.
	mayGiveWay := v.current != nil && !v.speaksForCurrent(r)
	return !slices.ContainsFunc(c.entries, func(a Attestation) bool {
		return a.Cluster != verified.cluster() || a.CapturedAt.IsZero() || mayGiveWay && oci.Hex(cmp.Or(a.RecipeDigest, v.digest)) == v.digest
	})
}

// mayOverrule reports whether c, had it been sound, could have decided in place of best.
func (v *verification) mayOverrule(c, best candidate) bool {
	switch {
	case c.bundle != nil && v.isForCurrent(best.bundle) && !v.isForCurrent(c.bundle):
		return false
	case v.isPostdated(best.result):
		return true
	case c.bundle != nil:
		p := c.bundle.predicate
		return cmp.Or(p.Snapshot.CapturedAt.Compare(best.result.Date), p.AttestedAt.Compare(best.bundle.predicate.AttestedAt)) >= 0
	}
	return !c.isListedAsOlder(best)
}

// isListedAsOlder goes by the pointer's word, which nobody signed. So it wants
// all of that to agree: the order, and each date of each entry.
func (c candidate) isListedAsOlder(than candidate) bool {
	date := than.result.Date
	return c.place > than.place && !slices.ContainsFunc(c.entries, func(a Attestation) bool {
		if a.CapturedAt.IsZero() { // the first release did not write it
			return a.AttestedAt.IsZero() || !a.AttestedAt.Before(date.Truncate(time.Second))
		}
		return a.CapturedAt.After(date) || a.AttestedAt.IsZero() || a.AttestedAt.After(than.bundle.predicate.AttestedAt)
	})
}

func (v *verification) isForCurrent(b *Bundle) bool {
	return v.current != nil && b.predicate.Recipe.Digest == v.digest
}

// isPostdated marks a date in the future, which would outrank every honest run until then.
func (v *verification) isPostdated(r *Result) bool { return !r.Date.Before(v.now.Add(clockSkew)) }

// speaksForCurrent goes by the digest for evidence that is no pass: a failure
// does not go away because it was judged by another image lock.
func (v *verification) speaksForCurrent(r *Result) bool {
	return r.Freshness == DigestMatches || r.Freshness == DigestStale && r.Outcome != Stale && r.Predicate.Recipe.Digest == v.digest
}

func (v *verification) newer(a, b *Result) int {
	if !a.Outcome.Trusted() || !b.Outcome.Trusted() {
		return 0
	}
	return cmp.Or(first(!v.isPostdated(a), !v.isPostdated(b)),
		b.Date.Compare(a.Date), b.Predicate.AttestedAt.Compare(a.Predicate.AttestedAt))
}

// first orders what is true before what is not.
func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
