package gate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

// verifyRefreshed verifies a pointer. A verifier lets trusted evidence speak
// before any other. But where that no longer covers the leaf and someone has run
// it again, what a maintainer must know is why the new run does not count yet.
func verifyRefreshed(ctx context.Context, v evidence.Verifier, p *evidence.Pointer) (*evidence.Result, error) {
	trusted, err := v.VerifyPointer(ctx, p)
	if err != nil || !isOutdated(trusted, v) {
		return trusted, err
	}
	digest := v.Recipe.Digest()
	sameRecipe := trusted.Predicate.Recipe.Digest == digest
	later := *p
	later.Attestations = slices.DeleteFunc(slices.Clone(p.Attestations), func(a evidence.Attestation) bool {
		isOlder := sameRecipe && a.AttestedAt.Before(trusted.Predicate.AttestedAt)
		return a.Bundle.Digest == trusted.Digest || oci.Hex(a.RecipeDigest) != digest || isOlder
	})
	if len(later.Attestations) == 0 {
		return trusted, nil
	}
	refreshed, err := v.VerifyPointer(ctx, &later)
	if err != nil {
		return nil, err
	}
	if refreshed.Outcome.Trusted() || refreshed.Freshness == evidence.DigestStale {
		return trusted, nil
	}
	note := fmt.Sprintf("the trusted evidence, of %s, is %s: %s", trusted.Date.UTC().Format(time.DateOnly), trusted.Outcome, trusted.Reason)
	refreshed.Warnings = slices.Insert(refreshed.Warnings, 0, note)
	return refreshed, nil
}

// isOutdated is false of a trusted failure of the current recipe, which nobody's untrusted run may hide.
func isOutdated(r *evidence.Result, v evidence.Verifier) bool {
	switch {
	case !r.Outcome.Trusted() || r.Outcome == evidence.Passed || r.Predicate == nil:
		return false
	case r.Outcome == evidence.Failed || r.Outcome == evidence.NotReplayed:
		return r.Predicate.Recipe.Digest != v.Recipe.Digest()
	}
	return true
}
