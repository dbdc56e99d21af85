package evidence

import (
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const frozen = "testdata/frozen"

// Users hold evidence in these formats, so after a release the samples never
// change: a new format gets a new folder.
var refreeze = flag.Bool("refreeze", false, "make testdata/frozen again, with a new throwaway key")

// drifted gives the BOM a sidecar, a mirror and an absent image.
// If the frozen test then calls
// the bundle tampered, so would users' be: raise the revision of
// component-versions, or of whichever check changed.
func drifted(run *Run) {
	c, pods := &run.Recipe.Components[0], &run.Snapshot.Workloads[0].Pods[0]
	c.Images = append(c.Images, recipe.Image{Ref: "registry.example/absent:1", Use: "operand"}, recipe.Image{Ref: "registry.example/team/agent:1", Use: "operand"})
	pods.Containers = append(pods.Containers, snapshot.Container{Image: "hushcorp.example/sidecar:1"}, snapshot.Container{Image: "hushcorp.example/team/agent:1"})
}

func freeze(t *testing.T) {
	key := newKey()
	b := signed(t, build(drifted), key)
	require.NoError(t, b.Write(frozen))
	b.home = oci.Reference{Repository: "registry.example/team/evidence", Tag: b.tag()}
	b.signatures[0].pushedAs = must(b.referrer(PredicateType, b.signatures[0].data)).Digest()
	policy := Policy{
		SchemaVersion: schemaVersion, Keys: []TrustedKey{{Name: "sample", PublicKey: key.trusted().PublicKey}},
		Identities: []TrustedIdentity{
			{Name: "ci", Issuer: "https://issuer.example", IdentityRegexp: `https://forge\.example/team/.+`},
			{Issuer: "https://issuer.example", Identity: "dev@example.com"},
			{Issuer: "https://issuer.example", Source: strings.Repeat("ab", 16)},
		},
		MinSigners: 1, Registries: []string{"registry.example/team"}, MaxAge: "90d", Revoked: []string{oci.Digest(nil)},
		Optional: []string{"probes"}, AcceptRevisions: []string{"expected-resources@1", "component-versions@1", "platform-health@1"},
		AllowSimulated: true, RefuseImported: true, RefuseNarrowed: true,
	}
	const note = "# A sample of the format. Its cluster, key and registry are made up.\n"
	for name, data := range map[string][]byte{
		"pointer.yaml": append([]byte(note), must(b.Pointer().Marshal())...),
		"policy.yaml":  append([]byte(note), must(yamldoc.Marshal(policy))...),
		"evidence.tar": must(b.Archive()),
	} {
		require.NoError(t, os.WriteFile(frozen+"/"+name, data, 0o644))
	}
}

func TestFrozenSamplesOpenWhole(t *testing.T) {
	if *refreeze {
		freeze(t)
	}
	policyText, pointerText := must(os.ReadFile(frozen+"/policy.yaml")), must(os.ReadFile(frozen+"/pointer.yaml"))
	policy, pointer := must(ParsePolicy("policy.yaml", policyText)), must(ParsePointer("pointer.yaml", pointerText))
	assert.YAMLEq(t, string(policyText), string(must(yamldoc.Marshal(policy))))
	assert.YAMLEq(t, string(pointerText), string(must(pointer.Marshal())))
	assert.NoError(t, againstSchema("policy", policyText))
	assert.NoError(t, againstSchema("pointer", pointerText))
	for field, value := range reflect.ValueOf(*policy).Fields() {
		assert.False(t, value.IsZero(), "the sample does not use %s", field.Name)
	}

	v := trusting()
	v.Policy = policy
	for _, input := range []string{frozen, frozen + "/evidence.tar"} {
		r := expect(t, Passed, "", must(v.Verify(t.Context(), input)))
		assert.Equal(t, pointer.Attestations[0].Bundle.Digest, r.Digest)
		assert.Equal(t, DigestMatches, r.Freshness)
	}

	// Published again, it has the digests that the pointer froze.
	repository := serve(t, false, nil)
	again := published(t, must(Open(t.Context(), frozen, Registry{})), repository)
	at := &pointer.Attestations[0].Bundle
	at.OCI = strings.Replace(at.OCI, "registry.example/team/evidence", repository, 1)
	assert.Equal(t, pointer, again)
}
