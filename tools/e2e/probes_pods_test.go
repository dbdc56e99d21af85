//go:build e2epods

package e2e

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	ggcrtypes "github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
	"github.com/aicr-toolkit/aicr/pkg/validate"
	"github.com/aicr-toolkit/aicr/tools/testenv"
)

const (
	podsProduct = "A100-SXM4-40GB"
	podsDriver  = "580.126.20"
	podsRecipe  = `apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata: {name: real-pods}
spec:
  criteria: {accelerator: a100}
  validation:
    deployment: {checks: [check-nvidia-smi]}
    conformance: {checks: [secure-accelerator-access]}
    performance:
      checks: [nccl-all-reduce-bw]
      constraints:
        - {name: nccl-all-reduce-bw, value: ">= 200"}
        - {name: nccl-all-reduce-bw.min-nodes, value: "1"}
`
)

// TestRealPods runs probes on a real kubelet. For its length, one node without GPUs claims to have eight.
func TestRealPods(t *testing.T) {
	const smi, isolation, allReduce = "check-nvidia-smi", "secure-accelerator-access", "nccl-all-reduce-bw"
	node := pretendGPUs(t)
	// A kubelet on another machine cannot reach a registry of ours.
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	repository := cmp.Or(os.Getenv("AICR_TEST_REPOSITORY"), server.Listener.Addr().String()+"/probe")

	validate := func(t *testing.T, image string, code int, probes ...string) (terminal, probeResults) {
		term := newTerminal(t, os.Environ()...).with("TMPDIR=" + t.TempDir())
		term.write("recipe.yaml", podsRecipe)
		run := term.aicr(probing("recipe.yaml", probes, "--node-selector", "kubernetes.io/hostname="+node, "--toleration", "*",
			"--probe-image", "shell="+image+",cuda="+image+",nccl="+image, "--emit-attestation", "out", "--no-sign")...)
		return term, resultsIn(t, run.exits(code).stdout)
	}
	ownLog := func(busbw float64) string { return allReduceOutput(podsProduct, []string{"host"}, 8, "", busbw) }

	t.Run("pass", func(t *testing.T) {
		image, digest := pushPrinter(t, repository, smiOutput(podsProduct, podsDriver, 8), ownLog(210))
		term, results := validate(t, image, 0, smi, allReduce)
		results.say(t, check.Passed, map[string]string{smi: "1 of 1 GPU node checked: 8 x A100", allReduce: "210 GB/s"})
		assert.Contains(t, term.read("out/summary-bundle/snapshot.yaml"), digest)
	})
	t.Run("fail", func(t *testing.T) {
		image, _ := pushPrinter(t, repository, smiOutput(podsProduct, podsDriver, 7), ownLog(190))
		_, results := validate(t, image, 1, smi, isolation, allReduce)
		results.say(t, check.Failed, map[string]string{
			smi: "shows 7 GPUs, and the label says 8", isolation: "asked for one GPU sees 0", allReduce: "measured 190 GB/s",
		})
	})
	t.Run("no result rows", func(t *testing.T) {
		image, _ := pushPrinter(t, repository, "", "host:1:1 [0] NCCL INFO Bootstrap : Using eth0\n")
		_, results := validate(t, image, 4, smi, allReduce)
		results.say(t, check.Error, map[string]string{smi: "listed no GPU", allReduce: "no result rows"})
		assert.FileExists(t, regexp.MustCompile(`\S+\.log`).FindString(results[allReduce].Reason))
	})
	t.Run("no such image", func(t *testing.T) {
		_, results := validate(t, repository+":absent", 4, smi)
		results.say(t, check.Error, map[string]string{smi: "could not be pulled"})
	})
	t.Run("a log recorded on GPUs", func(t *testing.T) {
		recorded, err := os.ReadFile(testenv.ReferenceData(t, "workloads", "nccl-old-a100-1node.log"))
		require.NoError(t, err)
		image, _ := pushPrinter(t, repository, "", string(recorded))
		_, results := validate(t, image, 0, allReduce)
		results.say(t, check.Passed, map[string]string{allReduce: "235.26 GB/s (in place 235.03) at 8589934592 bytes"})
	})
}

// pretendGPUs returns the node's hostname label.
func pretendGPUs(t *testing.T) string {
	config, err := clientcmd.BuildConfigFromKubeconfigGetter("", clientcmd.NewDefaultClientConfigLoadingRules().Load)
	require.NoError(t, err)
	live, err := validate.Observe(t.Context(), validate.Cluster{Config: config}, snapshot.Needs{})
	require.NoError(t, err)
	nodes := dynamic.NewForConfigOrDie(config).Resource(corev1.SchemeGroupVersion.WithResource("nodes"))
	for _, g := range live.Nodes {
		if g.GPU || g.Simulated || g.NotReady || g.Cordoned {
			continue
		}
		patch := func(product, count, driver string) {
			_, err := nodes.Patch(context.Background(), g.Members[0].Name, types.MergePatchType, fmt.Appendf(nil,
				`{"metadata": {"labels": {%[1]q: %[2]s, %[3]q: %[4]s, %[5]q: %[6]s}},
				"status": {"capacity": {"nvidia.com/gpu": %[4]s}, "allocatable": {"nvidia.com/gpu": %[4]s}}}`,
				snapshot.LabelProduct, product, snapshot.LabelGPUCount, count, snapshot.LabelDriver, driver), metav1.PatchOptions{}, "status")
			require.NoError(t, err)
		}
		t.Cleanup(func() { patch("null", "null", "null") })
		patch(`"`+podsProduct+`"`, `"8"`, `"`+podsDriver+`"`)
		hostname, _ := g.Label(g.Members[0], corev1.LabelHostname)
		return hostname
	}
	require.FailNow(t, "the cluster of KUBECONFIG needs a ready node that has a real kubelet and no GPU")
	return ""
}

// pushPrinter makes an image whose nvidia-smi and mpirun print those texts.
// Its shell and tools are this machine's, so it needs no base image.
func pushPrinter(t *testing.T, repository, smi, allReduce string) (image, digest string) {
	var layer bytes.Buffer
	files := tar.NewWriter(&layer)
	add := func(name string, data []byte) {
		require.NoError(t, files.WriteHeader(&tar.Header{Name: name[1:], Mode: 0o755, Size: int64(len(data))}))
		_, err := files.Write(data)
		require.NoError(t, err)
	}
	for name, source := range hostPrograms(t, "sh", "cat", "chmod", "cp", "env", "grep", "ls", "mktemp", "tr") {
		data, err := os.ReadFile(source)
		require.NoError(t, err)
		add(name, data)
	}
	add("/smi.log", []byte(smi))
	add("/all_reduce.log", []byte(allReduce))
	// The driver is where GKE mounts it, and as in CUDA's images no path leads there.
	const needsDriver = "#!/bin/sh\ncase $LD_LIBRARY_PATH in */usr/local/nvidia/lib64*) ;; *) echo no driver library; exit 1 ;; esac\n"
	add("/usr/local/nvidia/bin/nvidia-smi", []byte(needsDriver+"[ \"$1\" = -L ] || cat /smi.log\n"))
	add("/bin/mpirun", []byte(needsDriver+"case \"$*\" in *'-np 8 -H localhost:8 '*all_reduce_perf*) cat /all_reduce.log ;; *) echo \"$*\"; exit 1 ;; esac\n"))
	require.NoError(t, files.WriteHeader(&tar.Header{Name: "tmp/", Mode: 0o1777, Typeflag: tar.TypeDir}))
	require.NoError(t, files.Close())

	built, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, ggcrtypes.OCIManifestSchema1), ggcrtypes.OCIConfigJSON),
		&v1.ConfigFile{OS: "linux", Architecture: runtime.GOARCH, RootFS: v1.RootFS{Type: "layers"}, Config: v1.Config{Env: []string{"PATH=/bin"}}})
	require.NoError(t, err)
	built, err = mutate.AppendLayers(built, static.NewLayer(layer.Bytes(), ggcrtypes.OCIUncompressedLayer))
	require.NoError(t, err)
	hash, err := built.Digest()
	require.NoError(t, err)
	image = repository + ":" + hash.Hex[:12]
	tag, err := name.NewTag(image)
	require.NoError(t, err)
	require.NoError(t, remote.Write(tag, built, remote.WithAuthFromKeychain(authn.DefaultKeychain)))
	return image, hash.String()
}

// hostPrograms maps paths in the image to the programs and the libraries that they load.
func hostPrograms(t *testing.T, names ...string) map[string]string {
	files := map[string]string{}
	for _, name := range names {
		path, err := exec.LookPath(name)
		require.NoError(t, err)
		files["/bin/"+name] = path
		libraries, _ := exec.Command("ldd", path).Output() // it fails on a static program, which needs none
		for _, library := range regexp.MustCompile(`/\S+`).FindAllString(string(libraries), -1) {
			files[library] = library
		}
	}
	return files
}
