package evidence

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func TestCustomProbes(t *testing.T) {
	const name = "nccl-all-reduce-bw"
	ran := func(template string, custom bool) func(*Run) {
		return func(run *Run) {
			run.Recipe.Validation.Performance = &recipe.Phase{Checks: []string{name}, Constraints: []recipe.Constraint{{Name: name, Value: ">= 300"}}}
			run.Snapshot.Probes = &snapshot.Probes{
				Attempts: map[string]snapshot.Attempt{name: {Custom: custom}},
				AllReduce: map[string]snapshot.AllReduce{name: {
					Template: template, Nodes: 2, GPUsPerNode: 8, Hosts: 2, Ranks: 16, Bytes: 8 << 30, BusBandwidth: 330,
					Models: []string{"NVIDIA Graphics Device"},
				}},
			}
		}
	}
	key := newKey()
	verify := func(b *Bundle, refuse bool) *Result {
		v := trusting(key)
		v.Recipe = sampleRun(ran("", false)).Recipe
		v.Policy.RefuseImported, v.Policy.RefuseCustomProbes = true, refuse
		return must(v.Verify(t.Context(), written(t, signed(t, b, key))))
	}

	expect(t, Passed, "", verify(build(ran("plain", false)), true))

	custom := build(ran("plain", true))
	assert.Contains(t, custom.Predicate().Method.String(), "with a custom image or job for "+name)
	expect(t, Passed, "", verify(custom, false))
	expect(t, Refused, name, verify(custom, true))
	expect(t, Tampered, `"method"`, verify(forge(custom, func(_ oci.Files, p *Predicate) { p.Method.CustomProbes = nil }), true))

	for _, template := range []string{"custom", "roce"} {
		asTheFirstRelease := build(ran(template, false))
		assert.Empty(t, asTheFirstRelease.Predicate().Method.CustomProbes)
		expect(t, Passed, "", verify(asTheFirstRelease, false))
		expect(t, Refused, name, verify(asTheFirstRelease, true))
	}
}

func TestAMaskedImageIsCustomOnlyInTheFirstReleasesEvidence(t *testing.T) {
	const name = "check-nvidia-smi"
	masked := snapshot.Attempt{Images: []snapshot.Container{{Image: snapshot.MaskedRegistry + "/image-1"}}}
	r := &Result{Predicate: &Predicate{}, Contents: &Contents{
		Snapshot: &snapshot.Snapshot{Probes: &snapshot.Probes{Attempts: map[string]snapshot.Attempt{name: masked}}},
		Report:   check.Report{Checks: []check.Result{{Name: name}}},
	}}
	assert.Equal(t, []string{name}, customProbes(r))
	r.Predicate.Revisions = latestRevisions()
	assert.Empty(t, customProbes(r), "today's evidence says so itself, and this may be a mirror's copy")
}
