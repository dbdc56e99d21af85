package evidence

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

func (k testKey) fingerprint() string { return oci.Digest(k.der()) }

func TestAKeyIsTrustedOnlyWithinItsLimits(t *testing.T) {
	key := newKey()
	dir := written(t, signed(t, build(), key)) // made on 1 March, and verified on the 2nd
	for name, tt := range map[string]struct {
		only   Limits
		want   Outcome
		reason string
	}{
		"its recipes":    {Limits{Recipes: []string{"h100-eks", "a100-*"}}, Passed, ""},
		"other recipes":  {Limits{Recipes: []string{"h100-*", "a100-oke"}}, Untrusted, "is trusted only for h100-*, a100-oke, not for a100-oke-ubuntu-example"},
		"its only day":   {Limits{From: "2026-03-02", Until: "2026-03-02"}, Passed, ""},
		"not yet":        {Limits{From: "2026-03-03"}, Untrusted, "is trusted only from 2026-03-03"},
		"a second later": {Limits{Until: "2026-03-02T11:59:59Z"}, Untrusted, "was trusted only until"},

		"the bundle's own dates are no proof": {Limits{Until: "2026-03-01"}, Untrusted, "no signed timestamp shows when it signed"},
	} {
		t.Run(name, func(t *testing.T) {
			v := trusting(key)
			v.Policy.Keys[0].Only = &tt.only
			r := expect(t, tt.want, tt.reason, must(v.Verify(t.Context(), dir)))
			assert.Empty(t, r.Signers[0].PolicyEntry)

			v.Policy.Keys = append(v.Policy.Keys, key.trusted())
			assert.Zero(t, expect(t, Passed, "", must(v.Verify(t.Context(), dir))).Expires, "another entry has no limits")
		})
	}
}

func TestRenamingARecipeEscapesNoLimit(t *testing.T) {
	key := newKey()
	v := trusting(key)
	v.Policy.Keys[0].Only = &Limits{Recipes: []string{"mine"}}
	renamed := build(func(run *Run) { run.Recipe.Metadata.Name = "mine" })
	expect(t, Untrusted, "not for a100-oke-ubuntu-example", must(v.Verify(t.Context(), written(t, signed(t, renamed, key)))))
}

func TestASignedTimestampOutlivesTheLimit(t *testing.T) {
	const issuer, identity = "https://issuer.example", "dev@example.com"
	policy := must(compile(must(ParsePolicy("policy.yaml", []byte(
		"identities: [{issuer: '"+issuer+"', identity: "+identity+", only: {from: 2026-03-01, until: 2026-03-31}}]")))))
	const month = 31 * 24 * time.Hour
	signedAt := func(at, now time.Time) standing {
		return policy.standingOf(sign.Proof{Issuer: issuer, Identity: identity, Time: at}, topic{recipe: "r"}, now)
	}
	within := signedAt(captured, captured.Add(12*month))
	assert.True(t, within.trusted)
	assert.Equal(t, never, within.end)
	assert.Contains(t, signedAt(captured.Add(-month), captured).excluded, "only from 2026-03-01, and it signed at 2026-01-29")
	assert.Contains(t, signedAt(captured.Add(month), captured).excluded, "only until 2026-03-31, and it signed at 2026-04-01")
}

func TestARevokedKeyCountsForNothing(t *testing.T) {
	old, successor := newKey(), newKey()
	for _, hashHint := range []bool{false, true} {
		old.hashHint = hashHint
		for _, v := range []Verifier{trusting(old, successor), trusting(successor)} {
			v.Policy.Revoked = []string{old.fingerprint()}
			r := expect(t, Revoked, old.fingerprint(), must(v.Verify(t.Context(), written(t, signed(t, build(), old)))))
			assert.Equal(t, 3, r.Outcome.ExitCode())

			both := written(t, signed(t, build(), old, successor))
			expect(t, Passed, "", must(v.Verify(t.Context(), both)))
			v.Policy.MinSigners = 2
			expect(t, Revoked, "", must(v.Verify(t.Context(), both)))
		}
	}
}

func TestWhenAPassExpires(t *testing.T) {
	a, b := newKey(), newKey()
	dir, v := written(t, signed(t, build(), a, b)), trusting(a, b)
	expires := func() string {
		return expect(t, Passed, "", must(v.Verify(t.Context(), dir))).Expires.Format(time.DateTime)
	}
	v.Policy.Keys[0].Only, v.Policy.Keys[1].Only = &Limits{Until: "2026-04-30"}, &Limits{Until: "2026-03-31"}
	assert.Equal(t, "2026-04-30 23:59:59", expires(), "the last signer's end")
	v.Policy.MinSigners = 2
	assert.Equal(t, "2026-03-31 23:59:59", expires(), "the quorum's end")
	v.Policy.MaxAge = "10d"
	assert.Equal(t, "2026-03-11 12:00:00", expires())
}

func TestRequireLive(t *testing.T) {
	key := newKey()
	v := trusting(key)
	v.Policy.RequireLive = true
	for name, tt := range map[string]struct {
		run  func(*Run)
		want Outcome
	}{
		"live":                   {func(run *Run) { run.Live = true }, Passed},
		"a file":                 {func(*Run) {}, Refused},
		"a file, and live reads": {func(run *Run) { run.Live, run.SourceDigest = true, oci.Digest(nil) }, Refused},
	} {
		assert.Equal(t, tt.want, must(v.Verify(t.Context(), written(t, signed(t, build(tt.run), key)))).Outcome, name)
	}
}
