package evidence_test

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func load[T any](path string, parse func(string, []byte) (T, error)) T {
	data, err := os.ReadFile(path)
	if err != nil {
		panic(err)
	}
	v, err := parse(path, data)
	if err != nil {
		panic(err)
	}
	return v
}

func ExampleBuild() {
	bundle, err := evidence.Build(evidence.Run{
		Recipe:    load("testdata/recipe.yaml", recipe.Parse),
		Snapshot:  load("testdata/snapshot.yaml", snapshot.Parse),
		Selection: check.Selection{ReadOnly: true},
	})
	if err != nil {
		panic(err)
	}
	claim := bundle.Predicate()
	fmt.Println(claim.Verdict, "-", claim.Method)
	for _, c := range claim.Checks {
		fmt.Println(c.Name, c.Status)
	}
	// Output:
	// incomplete - judged from a snapshot file, read-only, with simulated nodes
	// criteria-match passed
	// gpu-nodes passed
	// K8s.server.version passed
	// expected-resources passed
	// component-versions passed
	// check-nvidia-smi not-run
	// platform-health passed
}

func ExampleVerifier_Verify() {
	verifier := evidence.Verifier{
		Policy: load("testdata/frozen/policy.yaml", evidence.ParsePolicy),
		Recipe: load("testdata/frozen/summary-bundle/recipe.yaml", recipe.Parse),
		Now:    time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC),
	}
	result, err := verifier.Verify(context.Background(), "testdata/frozen/evidence.tar")
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Outcome, "- signed by", result.Signers[0].Name)

	verifier.Recipe.Components[0].Version = "1.3.0"
	if result, err = verifier.Verify(context.Background(), "testdata/frozen/evidence.tar"); err != nil {
		panic(err)
	}
	fmt.Println(result.Outcome, result.Changes)
	// Output:
	// passed - signed by sample
	// stale [widget version: 1.2.0 → 1.3.0]
}

func ExampleParsePointer() {
	pointer := load("testdata/frozen/pointer.yaml", evidence.ParsePointer)
	fmt.Println(pointer.Recipe, "is said to be", pointer.Attestations[0].Verdict)
	// Output: a100-oke-ubuntu-example is said to be incomplete
}
