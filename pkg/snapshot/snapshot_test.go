package snapshot_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func readText(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func mustParse(t *testing.T, text string) *snapshot.Snapshot {
	t.Helper()
	s, err := snapshot.Parse("s.yaml", []byte(text))
	require.NoError(t, err)
	return s
}

func mustMarshal(t *testing.T, s *snapshot.Snapshot) string {
	t.Helper()
	data, err := s.Marshal()
	require.NoError(t, err)
	return string(data)
}

func listedNode(name, providerID, osImage string, labels map[string]string) snapshot.NodeSighting {
	n := snapshot.NodeSighting{ProviderID: providerID, Facts: snapshot.NodeFacts{OSImage: osImage}}
	n.Name, n.Labels = name, map[string]string{"kubernetes.io/hostname": name}
	maps.Copy(n.Labels, labels)
	return n
}

func ofNodes(nodes ...snapshot.NodeSighting) *snapshot.Snapshot {
	return &snapshot.Snapshot{Nodes: snapshot.GroupNodes(nodes), Lists: map[string]snapshot.List{"nodes": {State: snapshot.Listed}}}
}

func a100(i int) snapshot.NodeSighting {
	return listedNode(fmt.Sprint("hushcorp-gpu-", i), "ocid1.instance.oc1.phx.abc", "Ubuntu 24.04.3 LTS",
		map[string]string{snapshot.LabelProduct: "NVIDIA-A100-SXM4-80GB", "oke.oraclecloud.com/pool.name": "a", "pool": fmt.Sprint("hushcorp-", i%2)})
}

func TestTheFingerprintComesFromTheGPUNodesInAnyOrder(t *testing.T) {
	nodes := []snapshot.NodeSighting{
		a100(0), a100(1), a100(2),
		listedNode("cpu-0", "ocid1.instance.oc1.phx.def", "Oracle Linux Server 8.10", nil),
		listedNode("cpu-1", "", "Talos (v1.9.0)", nil),
	}
	want := mustMarshal(t, ofNodes(nodes...))
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		random.Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
		assert.Equal(t, want, mustMarshal(t, ofNodes(nodes...)))
	}
	assert.Equal(t, snapshot.Fingerprint{Service: "oke", Accelerator: "a100", OS: "ubuntu", OSVersion: "24.04", Nodes: 5, GPUNodes: 3},
		ofNodes(nodes...).Fingerprint())
	assert.NotContains(t, want, "ocid1.instance")
}

func TestDetection(t *testing.T) {
	gpu := map[string]string{"feature.node.kubernetes.io/pci-10de.present": "true"}
	for _, tt := range []struct {
		node snapshot.NodeSighting
		want snapshot.Fingerprint
	}{
		{listedNode("n", "aws:///us-east-1a/i-1", "Amazon Linux 2023.6.20241010", gpu),
			snapshot.Fingerprint{Service: "generic", OS: "amazonlinux", OSVersion: "2023"}},
		{listedNode("n", "gce://p/z/n", "Container-Optimized OS from Google", map[string]string{"cloud.google.com/gke-accelerator": "nvidia-b200", "cloud.google.com/gke-nodepool": "a"}),
			snapshot.Fingerprint{Service: "gke", OS: "cos", Accelerator: "b200"}},
		{listedNode("n", "azure:///subscriptions/s", "Red Hat Enterprise Linux 9.4 (Plow)", gpu),
			snapshot.Fingerprint{Service: "generic", OS: "rhel", OSVersion: "9.4"}},
		{listedNode("n", "kind://docker/k/n", "Something Else 3", gpu), snapshot.Fingerprint{Service: "kind"}},
		{listedNode("n", "", "", map[string]string{"nvidia.com/gpu.present": "true", "oke.oraclecloud.com/pool.name": "p"}),
			snapshot.Fingerprint{Service: "oke"}},
		{listedNode("n", "kwok://n", "", gpu), snapshot.Fingerprint{Service: "generic", Simulated: true}},
	} {
		tt.want.Nodes, tt.want.GPUNodes = 1, 1
		assert.Equal(t, tt.want, ofNodes(tt.node).Fingerprint())
	}
	other := listedNode("n", "oci://x", "Ubuntu 24.04 LTS", map[string]string{snapshot.LabelProduct: "NVIDIA-H200"})
	assert.Empty(t, ofNodes(a100(0), other).Fingerprint().Accelerator, "mixed GPUs")
}

func TestAnotherMakersGPUMakesNoGPUNode(t *testing.T) {
	const karpenter = "karpenter.k8s.aws/instance-gpu-"
	for _, tt := range []struct {
		labels   map[string]string
		gpuNodes int
	}{
		{map[string]string{karpenter + "name": "radeon-pro-v520", karpenter + "manufacturer": "amd"}, 0},
		{map[string]string{karpenter + "name": "gaudi-hl-205"}, 0},
		{map[string]string{karpenter + "name": "h100", karpenter + "manufacturer": "nvidia"}, 1},
		{map[string]string{karpenter + "name": "h100"}, 1},
	} {
		assert.Equal(t, tt.gpuNodes, ofNodes(listedNode("n", "", "", tt.labels)).Fingerprint().GPUNodes, tt.labels)
	}
}

func TestAcceleratorMatchesWholeWords(t *testing.T) {
	for product, want := range map[string]string{
		"A100-SXM4-40GB-MIG-1g.5gb": "a100", "NVIDIA-H100-80GB-HBM3-SHARED": "h100", "NVIDIA-H200-MIG-7g.141gb": "h200",
		"NVIDIA-GB200": "gb200", "NVIDIA-B200": "b200", "NVIDIA GH200 120GB": "gh200", "NVIDIA-L40S": "l40s", "NVIDIA-L40": "l40",
		"NVIDIA-RTX-PRO-6000-Blackwell-Server-Edition": "rtx-pro-6000", "NVIDIA-RTX-A1000": "", "": "",
	} {
		assert.Equal(t, want, snapshot.Accelerator(product), product)
	}
}

func TestNarrow(t *testing.T) {
	s := ofNodes(a100(0), a100(1), a100(2), listedNode("cpu", "", "", nil))
	assert.ErrorContains(t, s.Narrow(map[string]string{"pool": "other"}), "no GPU node has the labels")
	require.NoError(t, s.Narrow(map[string]string{"pool": "hushcorp-0"}))
	assert.Equal(t, "hushcorp-gpu-0, hushcorp-gpu-2", s.Names(s.Nodes[0]))
	assert.Equal(t, []int{3, 1}, []int{snapshot.Count(s.Nodes), s.Metadata.LeftOut})
}

func TestTheFrozenSampleOpensWhole(t *testing.T) {
	text := readText(t, "testdata/frozen/v1.yaml")
	_, want, _ := strings.Cut(text, "\napiVersion")
	_, got, _ := strings.Cut(mustMarshal(t, mustParse(t, text)), "\napiVersion")
	assert.Equal(t, want+"# end\n", got)
	assert.Equal(t, mustParse(t, text), mustParse(t, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")))
}

func TestTheFrozenSampleOfSickNodesOpensWhole(t *testing.T) {
	text := readText(t, "testdata/frozen/v1-health.yaml")
	assert.Equal(t, text, mustMarshal(t, mustParse(t, text)))
}

func TestParseRefuses(t *testing.T) {
	good := mustMarshal(t, ofNodes(a100(0), a100(1)))
	for text, want := range map[string]string{
		"":                              `kind is "", not "Snapshot"`,
		"kind: RecipeMetadata\n":        `kind is "RecipeMetadata"`,
		strings.Split(good, "lists")[0]: "cut short",
		strings.Replace(good, "count: 2", "count: 1", 1): "count is wrong",
		strings.Replace(good, "/v1", "/v9", 1):           "upgrade aicr",
		"kind: Snapshot\nmeasurements: []\n":             "no measurements",
	} {
		_, err := snapshot.Parse("s.yaml", []byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestNVIDIAsSnapshotLoads(t *testing.T) {
	text := readText(t, "testdata/nvidia.yaml")
	for _, version := range []string{"eidos.nvidia.com/v1alpha1", "aicr.run/v1alpha2", "aicr.run/v1", `""`} {
		s := mustParse(t, strings.Replace(text, "aicr.nvidia.com/v1alpha1", version, 1))
		assert.Equal(t, snapshot.Fingerprint{
			Service: "oke", Accelerator: "a100", OS: "ubuntu", OSVersion: "24.10",
			KubernetesVersion: "1.33.5", Region: "us-phoenix-1", Nodes: 9, GPUNodes: 6,
		}, s.Fingerprint())
		assert.Equal(t, snapshot.NotCollected, s.State("deployments.apps"))
		readings, err := s.Fact("SystemD.containerd.service.ActiveState")
		require.NoError(t, err)
		assert.Equal(t, []snapshot.Reading{{Value: "active"}}, readings)
	}

	onCPUNode := mustParse(t, strings.ReplaceAll(text, "source-node: hushcorp-gpu-0", "source-node: hushcorp-cpu-0"))
	assert.Empty(t, onCPUNode.Fingerprint().OS, "a CPU node's OS says nothing of the GPU nodes")
	mixed := mustParse(t, strings.Replace(text, "nvidia.com/gpu.product:",
		"nvidia.com/gpu.product.NVIDIA-B200: NVIDIA-B200|n\n          nvidia.com/gpu.product.NVIDIA-A100-SXM4-80GB:", 1))
	assert.Equal(t, []any{"", 7}, []any{mixed.Fingerprint().Accelerator, mixed.Fingerprint().GPUNodes})
}

func TestCompleteTakesOnlyWhatWasNotCollected(t *testing.T) {
	frozen := readText(t, "testdata/frozen/v1.yaml")
	live := mustParse(t, frozen)
	needs := snapshot.Needs{Objects: []snapshot.Need{{Type: "clusterpolicies.nvidia.com", Fields: []string{"status.state"}}}}

	imported := mustParse(t, readText(t, "testdata/nvidia.yaml"))
	require.True(t, imported.Lacks(needs))
	require.NoError(t, imported.Complete(live, needs))
	assert.False(t, imported.Lacks(needs))
	assert.True(t, imported.Metadata.Unconfirmed)
	assert.ElementsMatch(t, live.Workloads, imported.Workloads)
	assert.Equal(t, 6, imported.Fingerprint().GPUNodes)

	other := mustParse(t, frozen)
	other.Metadata.ClusterUID = "another"
	assert.ErrorContains(t, other.Complete(live, needs), "another cluster")

	needs.Objects[0].Fields = []string{"status.neverKept"}
	assert.True(t, live.Lacks(needs), "a field that was not kept is not a field that is unset")
}

func FuzzParse(f *testing.F) {
	f.Add(readText(f, "testdata/nvidia.yaml"))
	f.Add("kind: Snapshot\napiVersion: aicr-toolkit/v1\nnodes: [{count: 1, gpu: true}]\nlists: {nodes: {state: listed}}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := snapshot.Parse("s.yaml", []byte(text)); err == nil {
			assert.LessOrEqual(t, s.Fingerprint().GPUNodes, s.Fingerprint().Nodes)
		}
	})
}
