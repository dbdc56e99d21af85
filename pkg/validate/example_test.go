package validate_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/sigstore/cosign/v2/pkg/cosign"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
	"github.com/aicr-toolkit/aicr/pkg/validate"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// The whole job: resolve a recipe, judge a cluster, sign, push and verify.
func Example() {
	ctx := context.Background()

	// These stand for your registry, and for the files of "aicr keygen".
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	dir := must(os.MkdirTemp("", "aicr"))
	defer os.RemoveAll(dir)
	keys := must(cosign.GenerateKeyPair(func(bool) ([]byte, error) { return []byte("secret"), nil }))
	keyFile := filepath.Join(dir, "cosign.key")
	if err := os.WriteFile(keyFile, keys.PrivateBytes, 0o600); err != nil {
		panic(err)
	}

	catalog := must(recipe.Embedded())
	r := must(catalog.Recipe("a100-oke-ubuntu-training-kubeflow"))
	if err := bom.Attach(r, catalog); err != nil { // the images that it should run
		panic(err)
	}
	if err := validate.CheckPublishable(r, false); err != nil { // Attest would refuse it too, but only after the run
		panic(err)
	}
	signer := must(evidence.NewSigner(ctx, evidence.SignerOptions{
		Key:      keyFile,
		Password: func() ([]byte, error) { return []byte("secret"), nil },
	}))

	// With neither Snapshot nor NoCluster, Run reads and probes kubectl's current cluster.
	recording := must(os.ReadFile("../../docs/examples/snapshot.yaml"))
	result := must(validate.Run(ctx, validate.Options{
		Recipe:    r,
		Snapshot:  must(snapshot.Parse("snapshot.yaml", recording)),
		NoCluster: true,
	}))
	fmt.Println("verdict:", result.Report.Verdict)

	bundle := must(validate.Attest(ctx, result, validate.AttestOptions{
		Dir:        dir,
		Signer:     signer,
		Repository: server.Listener.Addr().String() + "/example/aicr-evidence",
	}))
	fmt.Println("made:", bundle.Predicate().Method)

	verifier := evidence.Verifier{Recipe: r, Policy: &evidence.Policy{
		Keys:           []evidence.TrustedKey{{Name: "example", PublicKey: string(keys.PublicBytes)}},
		Optional:       []string{"probes"},
		AllowSimulated: true,
	}}
	verified := must(verifier.Verify(ctx, filepath.Join(dir, "pointer.yaml")))
	fmt.Println("verified:", verified.Outcome, "- signed by", verified.Signers[0].Name)
	// Output:
	// verdict: incomplete
	// made: judged from a snapshot file, read-only, with simulated nodes
	// verified: passed - signed by example
}
