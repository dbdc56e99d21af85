// Command demo runs aicr's main job on a recorded snapshot and an embedded
// registry. Run it from the top of the checkout.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/aicr-toolkit/aicr/pkg/cli"
)

const (
	dir    = "out/demo"
	recipe = "a100-oke-ubuntu-training-kubeflow"
)

const intro = `This demo needs no cluster. It judges a recording of a SIMULATED one, which
had no GPU, and pushes to a registry that lasts only as long as the demo.
`

const outro = `
The cluster was simulated, so verify needed --allow-simulated. Have a look:

  out/demo/report.html       the evidence as a page
  out/demo/pointer.yaml      what a contributor would commit
  out/demo/summary-bundle/   what was signed and pushed
  out/demo/evidence.tar      the same as an archive, which verifies offline
`

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run() error {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	snapshot, err := os.ReadFile("docs/examples/snapshot.yaml")
	if err != nil {
		return err
	}
	err = errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755), os.Setenv("COSIGN_PASSWORD", "demo"))
	if err != nil {
		return err
	}
	if err := errors.Join(os.WriteFile(dir+"/snapshot.yaml", snapshot, 0o644), os.Chdir(dir)); err != nil {
		return err
	}
	fmt.Print(intro)
	for _, line := range []string{
		"keygen",
		"validate -r " + recipe + " -s snapshot.yaml \\\n    --no-cluster --emit-attestation . --key cosign.key \\\n" +
			"    --push " + server.Listener.Addr().String() + "/demo/aicr-evidence",
		"evidence verify pointer.yaml --key cosign.pub --optional probes \\\n    --allow-simulated -r " + recipe,
		"evidence save pointer.yaml -o evidence.tar",
		"evidence show pointer.yaml --key cosign.pub --optional probes \\\n    --allow-simulated --format html -o report.html",
	} {
		fmt.Printf("\n$ aicr %s\n", line)
		cmd := cli.Command()
		cmd.SetArgs(strings.Fields(strings.ReplaceAll(line, "\\", "")))
		if err := cmd.Execute(); err != nil {
			return fmt.Errorf("that step failed: %w", err)
		}
	}
	fmt.Print(outro)
	return nil
}
