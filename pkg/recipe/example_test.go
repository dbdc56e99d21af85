package recipe_test

import (
	"fmt"
	"testing/fstest"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

func ExampleCatalog_Resolve() {
	catalog, err := recipe.Embedded()
	if err != nil {
		panic(err)
	}
	r, err := catalog.Resolve(recipe.Criteria{Service: "oke", Accelerator: "gb200", Intent: "training"})
	if err != nil {
		panic(err)
	}
	fmt.Println(r.Metadata.AppliedOverlays)
	fmt.Println(r.Component("gpu-operator").Values["gdrcopy"])
	// Output:
	// [base monitoring-hpa gb200-any oke oke-training gb200-oke-training]
	// map[enabled:true]
}

// An overlay of your own, on top of the embedded catalog.
func ExampleCatalog_Extend() {
	embedded, err := recipe.Embedded()
	if err != nil {
		panic(err)
	}
	catalog, err := embedded.Extend("mine", fstest.MapFS{
		"registry.yaml": {Data: []byte("components: []")},
		"overlays/rhel.yaml": {Data: []byte(`
metadata: {name: a100-oke-rhel-training}
spec:
  base: a100-oke-training
  criteria: {service: oke, accelerator: a100, os: rhel, intent: training}
  mixins: [os-rhel]
`)},
	})
	if err != nil {
		panic(err)
	}
	for _, f := range catalog.Lint(false) {
		if f.Severity == "error" {
			fmt.Printf("%s:%d: %s\n", f.File, f.Line, f.Message)
		}
	}
	// Output:
	// mine/overlays/rhel.yaml:6: unknown mixin "os-rhel"; add it, or correct the name
}

func ExampleDiff() {
	withDriver := func(version string) *recipe.Recipe {
		r, err := recipe.Parse("recipe.yaml", []byte(`
componentRefs:
  - name: gpu-operator
    values: {driver: {version: `+version+`}}
`))
		if err != nil {
			panic(err)
		}
		return r
	}
	before, after := withDriver("580.95.05"), withDriver("580.126.20")
	fmt.Println(before.Digest() == after.Digest())
	fmt.Println(recipe.Diff(before, after))
	// Output:
	// false
	// [gpu-operator values driver.version: 580.95.05 → 580.126.20]
}
