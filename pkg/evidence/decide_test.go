package evidence

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

var longAgo = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func pointerOf(entries ...Attestation) *Pointer {
	return &Pointer{SchemaVersion: pointerVersion, Recipe: "a100-oke-ubuntu-example", Attestations: entries}
}

func entryOf(t *testing.T, b *Bundle, key testKey, repository string) Attestation {
	t.Helper()
	return published(t, signed(t, b, key), repository).Attestations[0]
}

// inEitherOrder wants other to decide, wherever the pointer lists it.
func inEitherOrder(t *testing.T, v Verifier, want Outcome, other, pass Attestation) {
	t.Helper()
	for _, p := range []*Pointer{pointerOf(other, pass), pointerOf(pass, other)} {
		r := expect(t, want, "", must(v.VerifyPointer(t.Context(), p)))
		assert.Equal(t, other.Bundle.Digest, r.Digest)
	}
}

func TestEditingANewerFailuresEntryBringsBackNoOlderPass(t *testing.T) {
	key, repository := newKey(), serve(t, true, nil)
	pass := entryOf(t, build(), key, repository)
	failure := entryOf(t, build(broken, later(time.Hour)), key, repository)
	unsignedCopy := published(t, build(broken, later(time.Hour)), repository+"-copy").Attestations[0].Bundle
	for name, tt := range map[string]struct {
		edit func(*Attestation)
		want Outcome
	}{
		"verdict":                      {func(a *Attestation) { a.Verdict = "passed" }, Tampered},
		"recipeDigest":                 {func(a *Attestation) { a.RecipeDigest = "00" }, Tampered},
		"snapshotDigest":               {func(a *Attestation) { a.SnapshotDigest = oci.Digest(nil) }, Tampered},
		"signer":                       {func(a *Attestation) { a.Signer = &NamedSigner{Identity: oci.Digest(nil), Issuer: "key"} }, Tampered},
		"signature":                    {func(a *Attestation) { a.Signature = pass.Signature }, Failed},
		"attestedAt":                   {func(a *Attestation) { a.AttestedAt = longAgo }, Failed},
		"capturedAt":                   {func(a *Attestation) { a.CapturedAt = longAgo }, Failed},
		"a copy without its signature": {func(a *Attestation) { a.Bundle, a.Signature = unsignedCopy, "" }, Unsigned},
		"all that the first release wrote": {func(a *Attestation) {
			a.CapturedAt, a.AttestedAt, a.RecipeDigest = time.Time{}, longAgo, "00"
		}, Tampered},
	} {
		t.Run(name, func(t *testing.T) {
			edited := failure
			tt.edit(&edited)
			inEitherOrder(t, trusting(key), tt.want, edited, pass)
		})
	}
}

func TestANewerBundleThatReplayRefusesBringsBackNoOlderPass(t *testing.T) {
	key, repository := newKey(), serve(t, true, nil)
	spoilt := func(edits ...func(*Run)) Attestation {
		b := forge(build(edits...), func(f oci.Files, _ *Predicate) { f[bomFile] = []byte("{}") })
		return entryOf(t, b, key, repository)
	}
	pass := entryOf(t, build(later(time.Hour)), key, repository)
	inEitherOrder(t, trusting(key), Tampered, spoilt(broken, later(2*time.Hour)), pass)

	otherRecipe := func(run *Run) { run.Recipe.Constraints[0].Value = ">= 1.29" }
	for _, harmless := range []Attestation{spoilt(broken), spoilt(otherRecipe, later(2*time.Hour))} {
		r := expect(t, Passed, "", must(trusting(key).VerifyPointer(t.Context(), pointerOf(harmless, pass))))
		assert.Contains(t, r.Warnings[0], "is tampered")
	}
}

func TestAWithheldFailureBringsBackNoOlderPass(t *testing.T) {
	key, repository := newKey(), serve(t, true, nil)
	withheld := func(edits ...func(*Run)) Attestation {
		a := entryOf(t, build(slices.Concat([]func(*Run){broken, later(time.Hour)}, edits)...), key, repository)
		a.Bundle.OCI = repository + "-gone"
		return a
	}
	v, pass := trusting(key), entryOf(t, build(), key, repository)
	backdated, otherDigest := withheld(), withheld()
	backdated.AttestedAt, otherDigest.RecipeDigest = longAgo, "00"
	earlierEpoch := withheld(func(run *Run) { run.Time = longAgo })
	for _, failure := range []Attestation{backdated, otherDigest, earlierEpoch} {
		inEitherOrder(t, v, Unavailable, failure, pass)
	}

	// An entry of the first release has only its place to show that it is newer.
	earlierEpoch.CapturedAt = time.Time{}
	expect(t, Unavailable, "", must(v.VerifyPointer(t.Context(), pointerOf(earlierEpoch, pass))))
	expect(t, Passed, "", must(v.VerifyPointer(t.Context(), pointerOf(pass, earlierEpoch))))
}

// history is a pointer to that many runs, an hour apart, of which only the newest passes.
func history(t testing.TB, runs int, key testKey, repository string) *Pointer {
	p := pointerOf()
	for i := range runs {
		edits := []func(*Run){later(time.Duration(i-runs) * time.Hour)}
		if i < runs-1 {
			edits = append(edits, broken)
		}
		require.NoError(t, p.Merge(published(t, signed(t, build(edits...), key), repository)))
	}
	return p
}

func TestOlderAttestationsAreNotFetched(t *testing.T) {
	var requests atomic.Int32
	key, repository := newKey(), serve(t, true, func(http.ResponseWriter, *http.Request, http.Handler) bool {
		requests.Add(1)
		return false
	})
	cost := func(v Verifier, want Outcome, p *Pointer) int32 {
		requests.Store(0)
		expect(t, want, "", must(v.VerifyPointer(t.Context(), p)))
		return requests.Load()
	}
	v, p := trusting(key), history(t, maxAttestations, key, repository)
	one := cost(v, Passed, pointerOf(p.Attestations[0]))
	assert.Equal(t, one, cost(v, Passed, p))
	assert.Contains(t, step(must(v.VerifyPointer(t.Context(), p)), "pointer").Detail, "31 of its 32 bundles were not fetched")

	stale := trusting(key)
	stale.Recipe.Components[0].Values["replicas"] = 3
	assert.Equal(t, one, cost(stale, Stale, p))

	v.All = true
	assert.Greater(t, cost(v, Passed, p), int32(3*maxAttestations))
}

func TestAllBelievesNoDateOfThePointer(t *testing.T) {
	key, repository := newKey(), serve(t, true, nil)
	hidden := entryOf(t, build(broken, later(time.Hour)), key, repository)
	hidden.CapturedAt, hidden.AttestedAt = longAgo, longAgo
	v, pass := trusting(key), entryOf(t, build(), key, repository)
	expect(t, Failed, "", must(v.VerifyPointer(t.Context(), pointerOf(hidden, pass))))
	v.All = true
	inEitherOrder(t, v, Failed, hidden, pass)
}

func TestOpenGivesTheBundleThatDecides(t *testing.T) {
	key, repository := newKey(), serve(t, true, nil)
	otherRecipe := func(run *Run) { run.Recipe.Constraints[0].Value = ">= 1.29" }
	current := entryOf(t, build(), key, repository)
	other := entryOf(t, build(otherRecipe, later(time.Hour)), key, repository)
	strangers := entryOf(t, build(later(2*time.Hour)), newKey(), repository)
	unsigned := published(t, build(later(3*time.Hour)), repository).Attestations[0]
	lost := strangers
	lost.Bundle.OCI = repository + "-gone"
	for name, tt := range map[string]struct {
		v       Verifier
		entries []Attestation
		want    Attestation
		err     error
	}{
		"the newest":             {entries: []Attestation{unsigned, current, other}, want: other},
		"for the current recipe": {v: Verifier{Recipe: sampleRun().Recipe}, entries: []Attestation{other, current}, want: current},
		"a newer one is lost":    {entries: []Attestation{lost, current}, err: ErrUnavailable},
		"a trusted one":          {v: trusting(key), entries: []Attestation{strangers, other, current}, want: current},
		"none is trusted":        {v: trusting(key), entries: []Attestation{strangers}, err: ErrUntrusted},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "pointer.yaml")
			require.NoError(t, os.WriteFile(path, must(pointerOf(tt.entries...).Marshal()), 0o644))
			b, err := tt.v.Open(t.Context(), path)
			require.ErrorIs(t, err, tt.err)
			if err == nil {
				assert.Equal(t, tt.want.Bundle.Digest, b.Digest())
			}
		})
	}
}
