package evidence

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

func on(cluster string) func(*Run) { return func(run *Run) { run.Cluster = cluster } }

func TestEvidenceOverrulesOnlyThatOfItsOwnCluster(t *testing.T) {
	key, repository := newKey(), serve(t, true, nil)
	entry := func(edits ...func(*Run)) Attestation { return entryOf(t, build(edits...), key, repository) }
	otherRecipe := func(run *Run) { run.Recipe.Constraints[0].Value = ">= 1.29" }
	v, eastFails, west := trusting(key), entry(on("east"), broken), entry(on("west"), later(time.Hour))
	lost, renamed, unnamed := eastFails, eastFails, eastFails
	lost.Bundle.OCI, renamed.Cluster, unnamed.Cluster = repository+"-gone", "north", ""

	inEitherOrder(t, v, Failed, eastFails, west)
	inEitherOrder(t, v, Failed, eastFails, entry(later(time.Hour)))
	inEitherOrder(t, v, Failed, entry(broken), west)
	inEitherOrder(t, v, Failed, unnamed, west)
	inEitherOrder(t, v, Unavailable, lost, west)
	inEitherOrder(t, v, Tampered, renamed, west)
	inEitherOrder(t, v, Passed, entry(on("east"), later(time.Hour)), eastFails)
	inEitherOrder(t, v, Passed, west, entry(on("east"), otherRecipe, later(2*time.Hour)))
	inEitherOrder(t, v, Passed, west, entryOf(t, build(on("east"), broken, later(2*time.Hour)), newKey(), repository))

	r := expect(t, Failed, "cluster east: did not pass", must(v.VerifyPointer(t.Context(), pointerOf(west, eastFails))))
	require.Len(t, r.Clusters, 2)
	assert.Equal(t, Passed, r.Clusters[1].Outcome)
	assert.Empty(t, must(v.VerifyPointer(t.Context(), pointerOf(entry()))).Clusters)

	v.Cluster = "west"
	expect(t, Passed, "", must(v.VerifyPointer(t.Context(), pointerOf(west, eastFails))))
	v.Cluster = "south"
	_, err := v.VerifyPointer(t.Context(), pointerOf(west, eastFails))
	require.ErrorContains(t, err, "there is of east, west")

	path := filepath.Join(t.TempDir(), "pointer.yaml")
	require.NoError(t, os.WriteFile(path, must(pointerOf(west, eastFails).Marshal()), 0o644))
	assert.Equal(t, "east", must(Verifier{}.Open(t.Context(), path)).Predicate().Cluster, "an air gap hides no failure")
	assert.Equal(t, "west", must(Verifier{Cluster: "west"}.Open(t.Context(), path)).Predicate().Cluster)
}

func TestOneClustersRunsPushOutNoOthersLast(t *testing.T) {
	run := func(cluster string, i int) *Pointer {
		return pointerOf(Attestation{Cluster: cluster, Bundle: Location{Digest: oci.Digest(fmt.Append(nil, cluster, i))}})
	}
	p := run("east", 0)
	for i := range 2 * maxAttestations {
		require.NoError(t, p.Merge(run("west", i)))
	}
	require.Len(t, p.Attestations, maxAttestations)
	assert.Equal(t, run("west", 2*maxAttestations-1).Attestations[0], p.Attestations[0])
	assert.Equal(t, "east", p.Attestations[maxAttestations-1].Cluster)

	for i := range maxAttestations - 2 {
		require.NoError(t, p.Merge(run(fmt.Sprint("c", i), 0)))
	}
	require.NoError(t, p.Merge(run("east", 1)))
	require.ErrorContains(t, p.Merge(run("one-too-many", 0)), "at most 32 clusters")
}

func TestAFullPointerDropsOnlyWhatIsOverruled(t *testing.T) {
	run := func(cluster, signer, verdict string, hour int) Attestation {
		at := captured.Add(time.Duration(hour) * time.Hour)
		a := Attestation{Cluster: cluster, Verdict: verdict, CapturedAt: at, AttestedAt: captured, Bundle: Location{Digest: oci.Digest(fmt.Append(nil, cluster, hour))}}
		if signer != "" {
			a.Signer = &NamedSigner{Identity: signer}
		}
		return a
	}
	failure, pass, cosigner := run("east", "ours", "failed", 0), run("east", "ours", "passed", 0), run("east", "new", "failed", 0)
	newerPass, strangersFailure := run("east", "ours", "passed", 1), run("east", "stranger", "failed", 1)
	for name, tt := range map[string]struct {
		has, gets Attestation
		want      *Attestation // nil if it is refused
	}{
		"an older pass":            {failure, run("east", "ours", "passed", -1), &failure},
		"a pass from the future":   {failure, run("east", "ours", "passed", 1e6), &failure},
		"a newer pass":             {failure, newerPass, &newerPass},
		"a co-signature":           {failure, cosigner, &cosigner},
		"a stranger's pass":        {failure, run("east", "stranger", "passed", 1), nil},
		"an unsigned pass":         {failure, run("east", "", "passed", 1), nil},
		"a stranger's failure":     {failure, strangersFailure, nil},
		"a failure after a pass":   {pass, strangersFailure, &strangersFailure},
		"a stranger's second pass": {pass, run("east", "stranger", "passed", 1), nil},
	} {
		t.Run(name, func(t *testing.T) {
			p := pointerOf(tt.has)
			for i := range maxAttestations - 1 {
				p.Attestations = append(p.Attestations, run(fmt.Sprint("c", i), "ours", "passed", 2))
			}
			err := p.Merge(pointerOf(tt.gets))
			if tt.want == nil {
				assert.ErrorContains(t, err, "may still decide")
			} else {
				assert.NoError(t, err)
			}
			assert.Equal(t, *cmp.Or(tt.want, &tt.has), p.Attestations[0])
			assert.Len(t, p.Attestations, maxAttestations)
		})
	}

	p := pointerOf(run("", "ours", "failed", 0))
	for i := range 2 * maxAttestations {
		require.NoError(t, p.Merge(pointerOf(run("", fmt.Sprint("stranger", i), "passed", i+1))))
	}
	assert.Equal(t, "failed", p.Attestations[maxAttestations-1].Verdict)
}

func TestAFleetExpiresWithItsFirstCluster(t *testing.T) {
	key, repository := newKey(), serve(t, true, nil)
	east, west := entryOf(t, build(on("east")), key, repository), entryOf(t, build(on("west"), later(time.Hour)), key, repository)
	v := trusting(key)
	v.Policy.MaxAge = must(ParsePolicy("policy.yaml", []byte("maxAge: 2d"))).MaxAge
	for _, p := range []*Pointer{pointerOf(east, west), pointerOf(west, east)} {
		assert.Equal(t, captured.Add(48*time.Hour), expect(t, Passed, "", must(v.VerifyPointer(t.Context(), p))).Expires)
	}
}

func TestASignerSpeaksOnlyForItsClusters(t *testing.T) {
	key := newKey()
	v := trusting(key)
	v.Policy.Keys[0].Only = &Limits{Clusters: []string{"west-*"}}
	for cluster, want := range map[string]Outcome{"west-1": Passed, "east": Untrusted, "": Untrusted} {
		expect(t, want, "", must(v.Verify(t.Context(), written(t, signed(t, build(on(cluster)), key)))))
	}
}

func TestIssuerRegexpMatchesTheWholeIssuer(t *testing.T) {
	const identity = "https://kubernetes.io/namespaces/aicr/serviceaccounts/aicr"
	policy := must(compile(must(ParsePolicy("policy.yaml", []byte(
		`identities: [{issuerRegexp: 'https://a\.example/ours/[^/]+|https://b\.example', identity: '`+identity+`'}]`)))))
	for issuer, want := range map[string]bool{
		"https://a.example/ours/east": true, "https://b.example": true,
		"https://a.example/ours/east/more": false, "https://b.example.net": false, "x://https://b.example": false, "": false,
	} {
		assert.Equal(t, want, policy.standingOf(sign.Proof{Issuer: issuer, Identity: identity}, topic{}, captured).trusted, issuer)
	}
	for fields, says := range map[string]string{
		"issuerRegexp: 'a)|(b'":              "regexp",
		"issuerRegexp: a, issuer: a":         "only one of issuer and issuerRegexp",
		"issuer: a, only: {clusters: []}":    "only.clusters is empty",
		"issuer: a, only: {clusters: ['[']}": "only.clusters must be names",
	} {
		_, err := ParsePolicy("policy.yaml", []byte("identities: [{identity: a, "+fields+"}]"))
		assert.ErrorContains(t, err, says)
	}
}
