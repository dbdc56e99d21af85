package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/tools/testbed"
)

const recipeName = "a100-oke-ubuntu-training-kubeflow"

// A bench is the folder and the servers that the rows share.
type bench struct {
	runs      int
	dir       string
	temporary bool
	env       []string

	registry *testbed.Registry
	cluster  *testbed.Cluster
	gpuNodes int
	pushes   int
}

func (b *bench) open() (err error) {
	b.temporary = b.dir == ""
	if b.temporary {
		b.dir, err = os.MkdirTemp("", "aicr-bench-")
	} else {
		b.dir, err = filepath.Abs(b.dir)
	}
	if err != nil {
		return err
	}
	if err := testbed.Build(b.dir, "aicr"); err != nil {
		return err
	}
	b.registry, err = testbed.StartRegistry()
	if err != nil {
		return err
	}
	b.env = []string{"HOME=" + b.dir, "COSIGN_PASSWORD=bench"}
	for _, name := range []string{"cosign.key", "cosign.pub"} {
		_ = os.Remove(b.path(name)) // left by a run with -keep
	}
	// Both sides use cosign's key. With the empty root and configuration it calls no public service.
	_, err = b.commands("cosign generate-key-pair",
		"cosign trusted-root create --out root.json", "cosign signing-config create --out signing.json")
	return err
}

func (b *bench) close() {
	if b.cluster != nil {
		b.cluster.Stop()
	}
	if b.registry != nil {
		b.registry.Stop()
	}
	if b.temporary {
		_ = os.RemoveAll(b.dir)
	}
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// grow makes sure of a healthy cluster with that many GPU nodes.
func (b *bench) grow(gpuNodes int) error {
	if b.gpuNodes == gpuNodes {
		return nil
	}
	fmt.Fprintf(os.Stderr, "filling a cluster of %d GPU nodes\n", gpuNodes)
	catalog, err := recipe.Embedded()
	if err != nil {
		return err
	}
	r, err := catalog.Recipe(recipeName)
	if err != nil {
		return err
	}
	if b.cluster == nil {
		b.cluster, err = testbed.StartCluster()
		if err != nil {
			return err
		}
		b.env = append(b.env, "KUBECONFIG="+b.cluster.Kubeconfig)
	}
	b.gpuNodes = gpuNodes
	return b.cluster.Fill(r, testbed.Layout{GPUNodes: gpuNodes})
}

// repository returns a new one each time, so that no push finds its blobs there.
func (b *bench) repository() string {
	b.pushes++
	return fmt.Sprintf("%s/bench/run%d", b.registry.Host, b.pushes)
}
