package evidence

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

func TestAStrangerIsShownWithTheEntryThatWouldTrustThem(t *testing.T) {
	dir := written(t, signed(t, build(), newKey()))
	v := trusting(newKey())
	r := expect(t, Untrusted, "signer not in policy", must(v.Verify(t.Context(), dir)))
	assert.Equal(t, check.VerdictIncomplete, r.Predicate.Verdict)
	assert.Equal(t, DigestMatches, r.Freshness)

	v.Policy.Keys = must(ParsePolicy("entry", []byte(r.Signers[0].PolicyEntry))).Keys
	expect(t, Passed, "", must(v.Verify(t.Context(), dir)))
}

func TestAKeyNamedByItsHash(t *testing.T) {
	key := newKey()
	key.hashHint = true
	dir := written(t, signed(t, build(), key))
	expect(t, Passed, "", must(trusting(newKey(), key).Verify(t.Context(), dir)))
	assert.Empty(t, expect(t, Untrusted, "unproven", must(trusting(newKey()).Verify(t.Context(), dir))).Signers)
}

func TestNamingATrustedKeyIsNotSigningWithIt(t *testing.T) {
	trusted, b := newKey(), signed(t, build(), newKey())
	hint := func(data []byte) []byte {
		return bytes.Split(bytes.SplitAfter(data, []byte(`"hint":"`))[1], []byte(`"`))[0]
	}
	s := b.signatures[0]
	s.data = bytes.Replace(s.data, hint(s.data), hint(must(trusted.Sign(t.Context(), nil))), 1)
	expect(t, Tampered, "does not match its statement", must(trusting(trusted).Verify(t.Context(), written(t, b))))
}

func TestBadSignaturesHideNoGoodOne(t *testing.T) {
	key, b := newKey(), signed(t, build(), newKey())
	b.signatures = append(b.signatures, &signature{data: []byte("not JSON")}, signed(t, build(broken), key).signatures[0])
	b.signatures = append(b.signatures, signed(t, build(), key).signatures...)
	r := expect(t, Passed, "", must(trusting(key).Verify(t.Context(), written(t, b))))
	assert.Len(t, r.Warnings, 2)
	assert.Equal(t, []bool{true, false}, []bool{r.Signers[0].Trusted, r.Signers[1].Trusted})
}

func TestDistinctSigners(t *testing.T) {
	a, b := newKey(), newKey()
	v := trusting(a, b)
	v.Policy.MinSigners = 2
	twice := signed(t, build(), a)
	twice.signatures = append(twice.signatures, signed(t, build(), a, newKey()).signatures...)
	expect(t, Untrusted, "needs 2 distinct trusted signers, and it has 1", must(v.Verify(t.Context(), written(t, twice))))

	both := written(t, signed(t, build(), a, b))
	expect(t, Passed, "", must(v.Verify(t.Context(), both)))
	v.Policy.Keys[0].Name, v.Policy.Keys[1].Name = "lab", "lab"
	expect(t, Untrusted, "it has 1", must(v.Verify(t.Context(), both)))
}

func TestIdentities(t *testing.T) {
	const issuer, workflow = "https://issuer.example", "https://forge.example/org/repo/.github/workflows/"
	policy := must(compile(&Policy{Identities: []TrustedIdentity{
		{Issuer: issuer, Identity: "one@exact.example"},
		{Issuer: issuer, IdentityRegexp: `a@example\.com|b@example\.com`},
		{Issuer: issuer, IdentityRegexp: `https://forge\.example/org/.+`},
		{Issuer: "https://second.example", Identity: "A@example.com"},
		{Issuer: issuer, Source: sourceOf(sign.Proof{Issuer: issuer, Identity: "hidden@example.com"})},
	}}))
	party := func(issuer, identity string) string {
		return policy.standingOf(sign.Proof{Issuer: issuer, Identity: identity}, topic{recipe: "r"}, captured).party
	}
	for identity, trusted := range map[string]bool{
		"one@exact.example": true, "a@example.com": true, "b@example.com": true, "hidden@example.com": true,
		"xa@example.com": false, "a@example.com.evil": false, "xb@example.com": false, "a@example.com\n": false, "": false,
	} {
		assert.Equal(t, trusted, party(issuer, identity) != "", identity)
	}
	assert.Empty(t, party("https://other.example", "a@example.com"))
	assert.NotEqual(t, party(issuer, "a@example.com"), party(issuer, "b@example.com"))
	assert.Equal(t, party(issuer, "a@example.com"), party("https://second.example", "A@example.com"), "one address at two issuers")
	assert.Equal(t, party(issuer, workflow+"a.yaml@refs/heads/x"), party(issuer, workflow+"b.yaml@refs/heads/y"), "one repository")
}

func TestASignedTimestampCapsTheDate(t *testing.T) {
	v := &verification{compiledPolicy: must(compile(&Policy{MaxAge: "1d"})), now: captured}
	r := &Result{Outcome: Passed, Predicate: &build().predicate, Signers: []ProvenSigner{{SignedAt: captured.Add(-48 * time.Hour)}}}
	v.checkAge(r)
	expect(t, Expired, "2026-02-27", r)
}

func TestAPointerIsOnlyAHint(t *testing.T) {
	a, b, repository := newKey(), newKey(), serve(t, true, nil)
	good := signed(t, build(), b)
	published(t, good, repository)
	for name, tt := range map[string]struct {
		edit   func(*Pointer)
		want   Outcome
		reason string
	}{
		"as written":       {func(*Pointer) {}, Passed, ""},
		"with no claims":   {func(p *Pointer) { p.Attestations = []Attestation{{Bundle: p.Attestations[0].Bundle}} }, Passed, ""},
		"another signer":   {func(p *Pointer) { p.Attestations[0].Signer = &signed(t, build(), a).Signers()[0] }, Tampered, "names key"},
		"another verdict":  {func(p *Pointer) { p.Attestations[0].Verdict = "passed" }, Tampered, "verdict as passed"},
		"another recipe":   {func(p *Pointer) { p.Recipe = "h100-eks" }, Tampered, "recipe as h100-eks"},
		"another digest":   {func(p *Pointer) { p.Attestations[0].RecipeDigest = "00" }, Tampered, "recipe digest"},
		"no such bundle":   {func(p *Pointer) { p.Attestations[0].Bundle.Digest = build(broken).Digest() }, Unavailable, "not found"},
		"not a bundle":     {func(p *Pointer) { p.Attestations[0].Bundle.Digest = p.Attestations[0].Signature }, Tampered, "not an evidence bundle"},
		"never pushed":     {func(p *Pointer) { p.Attestations[0].Bundle.OCI = "" }, Unavailable, "names no registry"},
		"another registry": {func(p *Pointer) { p.Attestations[0].Bundle.OCI = repository + "-not" }, Disallowed, "not contacted"},
	} {
		t.Run(name, func(t *testing.T) {
			p, v := good.Pointer(), trusting(a, b)
			v.Policy.Registries = []string{repository}
			tt.edit(p)
			expect(t, tt.want, tt.reason, must(v.VerifyPointer(t.Context(), p)))
		})
	}
}

func TestWhichAttestationDecides(t *testing.T) {
	key, repository := newKey(), serve(t, true, nil)
	entry := func(k testKey, edits ...func(*Run)) Attestation {
		return published(t, signed(t, build(edits...), k), repository).Attestations[0]
	}
	otherRecipe := func(run *Run) { run.Recipe.Constraints[0].Value = ">= 1.29" }
	var (
		oldPass, newPass = entry(key), entry(key, later(2*time.Hour))
		failure          = entry(key, broken, later(time.Hour))
		staleFailure     = entry(key, broken, otherRecipe, later(3*time.Hour))
		stalePass        = entry(key, otherRecipe)
		strangersPass    = entry(newKey(), later(4*time.Hour))
		postdatedPass    = entry(key, later(1000*time.Hour))
		lost             = failure
	)
	lost.Bundle.OCI = repository + "-gone"
	liar := oldPass
	liar.AttestedAt = captured.Add(9 * time.Hour)
	for name, tt := range map[string]struct {
		entries []Attestation
		decides Attestation
		want    Outcome
	}{
		"a newer failure":             {[]Attestation{oldPass, failure}, failure, Failed},
		"a newer pass":                {[]Attestation{failure, newPass, oldPass}, newPass, Passed},
		"the current recipe first":    {[]Attestation{staleFailure, oldPass}, oldPass, Passed},
		"else the newest":             {[]Attestation{stalePass, staleFailure}, staleFailure, Failed},
		"a stranger overrules nobody": {[]Attestation{strangersPass, failure}, failure, Failed},
		"nor does the pointer's date": {[]Attestation{liar, failure}, failure, Failed},
		"nor a date in the future":    {[]Attestation{postdatedPass, failure}, failure, Failed},
		"a newer one is unavailable":  {[]Attestation{oldPass, lost}, lost, Unavailable},
		"an older one is unavailable": {[]Attestation{newPass, lost}, newPass, Passed},
		"unless it is listed first":   {[]Attestation{lost, newPass}, lost, Unavailable},
	} {
		t.Run(name, func(t *testing.T) {
			r, err := trusting(key).VerifyPointer(t.Context(), &Pointer{SchemaVersion: "1.0.0", Recipe: "a100-oke-ubuntu-example", Attestations: tt.entries})
			require.NoError(t, err)
			assert.Equal(t, tt.decides.Bundle.Digest, expect(t, tt.want, "", r).Digest)
		})
	}
}
