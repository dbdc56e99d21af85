package snapshot_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func gpuNode(providerID, kubelet, osImage string, labels ...string) snapshot.NodeSighting {
	n := listedNode("hushcorp-"+providerID, providerID, osImage, map[string]string{snapshot.LabelProduct: "NVIDIA-L4", "nvidia.com/gpu.present": "true"})
	n.Facts.Kubelet, n.Facts.GPUs = kubelet, 1
	for i := 0; i < len(labels); i += 2 {
		n.Labels[labels[i]] = labels[i+1]
	}
	return n
}

func recognised(server string, own *recipe.Platforms, nodes ...snapshot.NodeSighting) *snapshot.Snapshot {
	s := &snapshot.Snapshot{Server: snapshot.Server{Version: server}, Lists: map[string]snapshot.List{"nodes": {State: snapshot.Listed}}}
	s.SetNodes(nodes, own)
	return s
}

func TestACloudIsNotItsManagedService(t *testing.T) {
	const ec2, plain = "aws:///us-east-1a/i-0abc", "v1.34.1"
	for _, c := range []struct {
		node   snapshot.NodeSighting
		server string
		want   []string
	}{
		{gpuNode(ec2, "v1.34.1-eks-113cf36", ""), "v1.34.1-eks-3cfe0ce", []string{"eks"}},
		{gpuNode(ec2, plain, ""), "v1.34.1-eks-3cfe0ce", []string{"eks"}},
		{gpuNode(ec2, "v1.34.1+rke2r1", ""), "v1.34.1+rke2r1", []string{"rke2", "generic"}},
		{gpuNode(ec2, plain, "", "node.openshift.io/os_id", "rhcos"), plain, []string{"openshift", "ocp", "generic"}},
		{gpuNode(ec2, plain, ""), plain, []string{"generic"}},
		{gpuNode("gce://p/z/n", plain, ""), plain, []string{"generic"}},
		{gpuNode("azure:///subscriptions/s", plain, ""), plain, []string{"generic"}},
		{gpuNode("k3s://n", "v1.34.1+k3s1", ""), plain, []string{"k3s", "generic"}},
		{gpuNode("", "v1.34.1+k0s", ""), plain, []string{"k0s", "generic"}},
		{gpuNode("", plain, "Talos (v1.11.2)"), plain, []string{"talos", "generic"}},
		{gpuNode("", plain, ""), plain, []string{"generic"}},
		{gpuNode("nico://0b5c", plain, ""), plain, []string{"nvke", "generic"}},
		{gpuNode("vxnip://0b5c", plain, ""), plain, []string{"nvke", "generic"}},
		{gpuNode("", plain, "", "brightcomputing.com/node-category", "dgx"), plain, []string{"bcm", "generic"}},
		{gpuNode("", plain, "", "metal3.io/uuid", "0b5c"), plain, []string{"metal3", "generic"}},
		{gpuNode("metal3://ns/host/machine", plain, ""), plain, []string{"metal3", "generic"}},
		{gpuNode("metal3://ns/host/machine", "v1.34.1+rke2r1", ""), plain, []string{"rke2", "generic"}},
		{gpuNode("nebius://i", plain, "", "nebius.com/node-group-id", "g"), plain, []string{"mk8s"}},
		{gpuNode("", plain, "", "node.coreweave.cloud/class", "gpu"), plain, []string{"cks"}},
		{gpuNode("hcloud://123", plain, ""), plain, []string{"hcloud", "generic"}},
	} {
		s := recognised(c.server, nil, c.node)
		assert.Equal(t, c.want, s.Services(s.Fingerprint().Service), c.node)
	}
}

func TestANodeThatItsOwnerJoinedIsOfTheClustersService(t *testing.T) {
	s := recognised("v1.34.1", nil, gpuNode("ocid1.instance.a", "", "", "oke.oraclecloud.com/pool.name", "p"), gpuNode("ocid1.instance.b", "", ""))
	assert.Equal(t, "oke", s.Fingerprint().Service)
}

func TestAGPUIsNamedByWholeWordsOrAsItWasSeen(t *testing.T) {
	for product, want := range map[string]string{
		"NVIDIA-A10": "a10", "NVIDIA-A10G": "a10g", "NVIDIA-A100-SXM4-40GB-MIG-1g.5gb": "a100", "NVIDIA-A30": "a30", "NVIDIA-A40": "a40",
		"NVIDIA-L4": "l4", "NVIDIA-L40": "l40", "NVIDIA-L40S": "l40s", "Tesla-T4-SHARED": "t4", "NVIDIA-H200-NVL": "h200",
		"NVIDIA-GH200-480GB": "gh200", "NVIDIA-B300-SXM6-AC": "b300", "NVIDIA-GB300": "gb300", "Tesla-V100S-PCIE-32GB": "v100",
		"NVIDIA-GeForce-RTX-4090": "geforce-rtx-4090", "NVIDIA-Z900-SHARED": "z900", "NVIDIA-GB10": "gb10", "NVIDIA-Graphics-Device": "graphics-device",
	} {
		assert.Equal(t, want, recognised("", nil, gpuNode("", "", "", snapshot.LabelProduct, product)).Fingerprint().Accelerator)
	}
}

func TestWhatACatalogsPlatformsDecidedIsInTheSnapshot(t *testing.T) {
	catalog, err := recipe.Embedded()
	require.NoError(t, err)
	catalog, err = catalog.Extend("d", fstest.MapFS{"platforms.yaml": {Data: []byte(`
services: [{name: Nimbus, managed: true, signs: [{provider: "nimbus://"}]}]
accelerators: [{name: small, products: [L4]}]
systems: [{name: nimbos, osImage: "NimbOS*", version: major}]
faults: [{conditions: [FanStopped]}, {name: leak, signs: [{label: nimbus.example/leak=yes}]}]
`)}})
	require.NoError(t, err)
	node := gpuNode("nimbus://a", "", "NimbOS 3.1", "nimbus.example/leak", "yes")
	node.Conditions = []snapshot.Condition{{Type: "FanStopped", Status: "True"}}
	assert.Empty(t, recognised("", nil, node).NodeHealth()[0].Faults)

	s := mustParse(t, mustMarshal(t, recognised("v1.34.1", catalog.Platforms(), node)))
	r := &recipe.Recipe{Criteria: recipe.Criteria{Service: "nimbus", Accelerator: "small", OS: "nimbos"}}
	published := mustMarshal(t, s.Publishable(r, snapshot.Needs{}, false))
	assert.NotContains(t, published, "nimbus.example")
	for _, s := range []*snapshot.Snapshot{s, mustParse(t, published)} {
		f := s.Fingerprint()
		assert.Equal(t, []string{"nimbus", "small", "nimbos", "3"}, []string{f.Service, f.Accelerator, f.OS, f.OSVersion})
		assert.Equal(t, []string{"nimbus"}, s.Services("nimbus"))
		assert.Len(t, s.NodeHealth()[0].Faults, 2)
	}
}
