package evidence

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

const frozen = "testdata/frozen"

// Users hold files in these formats, so the samples never change: a new key or format gets a new one.
func TestFrozenSamplesOpenWhole(t *testing.T) {
	policyText, pointerText := must(os.ReadFile(frozen+"/policy.yaml")), must(os.ReadFile(frozen+"/pointer.yaml"))
	policy, pointer := must(ParsePolicy("policy.yaml", policyText)), must(ParsePointer("pointer.yaml", pointerText))
	assert.YAMLEq(t, string(policyText), string(must(yamldoc.Marshal(policy))))
	assert.YAMLEq(t, string(pointerText), string(must(pointer.Marshal())))
	assert.NoError(t, againstSchema("policy", policyText))
	assert.NoError(t, againstSchema("pointer", pointerText))
	policies := []*Policy{policy}
	for _, file := range must(filepath.Glob("testdata/frozen-policy-*.yaml")) {
		text := must(os.ReadFile(file))
		later := must(ParsePolicy(file, text))
		assert.YAMLEq(t, string(text), string(must(yamldoc.Marshal(later))))
		assert.NoError(t, againstSchema("policy", text))
		policies = append(policies, later)
	}
	for field := range reflect.TypeFor[Policy]().Fields() {
		uses := func(p *Policy) bool { return !reflect.ValueOf(*p).FieldByIndex(field.Index).IsZero() }
		assert.True(t, slices.ContainsFunc(policies, uses), "no sample uses %s", field.Name)
	}

	v := trusting()
	v.Policy, v.Recipe = policy, must(recipe.Parse(recipeFile, must(os.ReadFile(frozen+"/summary-bundle/recipe.yaml"))))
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
	pointer.Attestations[0].CapturedAt = captured // the first release did not write it
	assert.Equal(t, pointer, again)
}

// Its cluster was simulated, and its GPUs were made up by a test authority whose keys are gone.
func TestTheFrozenSampleWithANameAndGPUReportsVerifies(t *testing.T) {
	policy := must(ParsePolicy("policy.yaml", must(os.ReadFile("testdata/frozen-policy-gpus.yaml"))))
	r := expect(t, Passed, "", must(Verifier{Policy: policy, Cluster: "east"}.Verify(t.Context(), "testdata/frozen-gpus.tar")))
	assert.Contains(t, r.GPUs.String(), "2 of 32 GPUs attested, GH100, driver 580.126.20")
}
