package evidence

import (
	"os"
	"testing"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// catalogRun is a recipe of the catalog on the recorded example cluster.
func catalogRun(run *Run) {
	catalog := must(recipe.Embedded())
	run.Recipe = must(catalog.Recipe("a100-oke-ubuntu-training-kubeflow"))
	must(0, bom.Attach(run.Recipe, catalog))
	run.Snapshot = must(snapshot.Parse("snapshot.yaml", must(os.ReadFile("../../docs/examples/snapshot.yaml"))))
}

func BenchmarkBuild(b *testing.B) {
	run := sampleRun(catalogRun)
	for b.Loop() {
		must(Build(run))
	}
}

func BenchmarkVerifyPointer(b *testing.B) {
	key := newKey()
	pointer, v := published(b, signed(b, build(catalogRun), key), serve(b, false, nil)), trusting(key)
	v.Recipe = nil
	for b.Loop() {
		expect(b, Passed, "", must(v.VerifyPointer(b.Context(), pointer)))
	}
}
