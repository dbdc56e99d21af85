package snapshot_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func oneComponent() *recipe.Recipe {
	return &recipe.Recipe{Components: []recipe.Component{{
		Name: "web", Namespace: "web", Chart: "web", Version: "1.2.3",
		Images: []recipe.Image{{Ref: "quay.io/web/server:1.2.3"}},
		Health: &recipe.Health{Workloads: []recipe.WorkloadRule{{Name: "server", Kind: "Deployment", Labels: map[string]string{"app": "web"}}}},
	}}}
}

var someDigest = "sha256:" + strings.Repeat("ab", 32)

// private has the owner's word wherever a cluster lets its owner put one.
func private() *snapshot.Snapshot {
	node := listedNode("hushcorp-0", "hushcorp://0", "Hushcorp Linux 3", map[string]string{
		snapshot.LabelProduct: "NVIDIA-A100-HUSHCORP", snapshot.LabelInstanceType: "hushcorp.large", snapshot.LabelDriver: "580.1-hushcorp",
		"topology.kubernetes.io/region": "hushcorp-east", "hushcorp.example/team": "a",
	})
	node.Facts.Kernel, node.Facts.Runtime, node.Taints = "6.8.0-hushcorp", "hushcorp://1.0", []snapshot.Taint{{Key: "hushcorp"}}
	s := ofNodes(node)
	s.Metadata = snapshot.Metadata{ClusterUID: "the-uid", NodeSelector: map[string]string{"hushcorp.example/team": "hushcorp"}}
	s.Server.Version = "v1.34.3+hushcorp.1"
	s.Namespaces = map[string]string{"web": "Active", "hushcorp": "Active"}
	s.APIs = map[string][]string{"things.hushcorp.example": {"v1"}}
	s.Measurements = map[string]string{"OS.sysctl./proc/sys/kernel/hostname": "hushcorp-0"}
	s.Workloads = []snapshot.Workload{{
		Kind: "Deployment", Namespace: "web", Name: "hushcorp-server",
		Labels: map[string]string{"app": "web", "helm.sh/chart": "web-1.2.4-hushcorp", "chart": "hushcorp-1.0.0", "owner": "hushcorp"},
		Images: []string{"quay.io/web/server:1.2.4-hushcorp", "hushcorp.example/hushcorp/web/server:1.2.3", "hushcorp.example/proxy:hushcorp"},
		Flags:  map[string]string{"batch-scheduler": "hushcorp"}, ConfigMaps: []string{"hushcorp"},
		Pods: []snapshot.PodGroup{{Count: 1, Problem: "Hushcorp", Containers: []snapshot.Container{{Image: "hushcorp.example/proxy", Digest: someDigest}}}},
	}, {Kind: "Deployment", Namespace: "web", Name: "tenant", Labels: map[string]string{"app": "other"}}}
	s.Lists["things.example"] = snapshot.List{State: snapshot.Listed, Kept: []string{"spec"}, Objects: []snapshot.Object{
		{Name: "hushcorp", Fields: map[string]string{
			"spec.on": "true", "spec.peers.0": "hushcorp", "spec.peers.1": "10.1.2.3", "spec.peers.hushcorp": "1", "spec.secret": "web",
		}},
		{Name: "thing", Namespace: "hushcorp"},
	}}
	s.Lists["secrets/hushcorp"] = snapshot.List{State: snapshot.Listed}
	return s
}

func thingNeeds() snapshot.Needs {
	return snapshot.Needs{Objects: []snapshot.Need{{Type: "things.example", Fields: []string{"spec.on", "spec.peers.*"}, Local: []string{"spec"}}}}
}

func TestPublishableIsAnAllowList(t *testing.T) {
	s := private()
	before := mustMarshal(t, s)
	out := s.Publishable(oneComponent(), thingNeeds(), false)
	text := strings.ToLower(mustMarshal(t, out))
	for _, secret := range []string{"hushcorp", "the-uid", "10.1.2.3", "tenant", "secret"} {
		assert.NotContains(t, text, secret)
	}
	assert.Equal(t, before, mustMarshal(t, s), "the snapshot itself is untouched")
	assert.Equal(t, text, strings.ToLower(mustMarshal(t, s.Publishable(oneComponent(), thingNeeds(), false))))

	assert.Equal(t, "a100", out.Fingerprint().Accelerator)
	assert.Equal(t, "6.8.0-x", out.Nodes[0].Kernel)
	assert.Equal(t, "node group 1", out.Names(out.Nodes[0]))
	require.Len(t, out.Workloads, 1)
	w := out.Workloads[0]
	assert.Equal(t, "web-1.2.4-x", w.Labels["helm.sh/chart"])
	assert.Equal(t, []string{"quay.io/web/server:1.2.4-x", "masked.invalid/web/server:1.2.3"}, w.Images[:2])
	assert.Equal(t, snapshot.Container{Image: w.Images[2], Digest: someDigest}, w.Pods[0].Containers[0])
	things := out.List(thingNeeds().Objects[0]).Objects
	require.Len(t, things, 1)
	assert.Equal(t, "true", things[0].Fields["spec.on"])
	assert.Equal(t, things[0].Name, things[0].Fields["spec.peers.0"], "equal texts stay equal")
}

func TestOnlyACloudsOwnRegionsAndInstanceTypesArePublished(t *testing.T) {
	published := func(key, value string) string {
		node := listedNode("n", "aws:///zone/i-0", "Ubuntu 24.04", map[string]string{key: value})
		return ofNodes(node).Publishable(oneComponent(), snapshot.Needs{}, false).Nodes[0].Labels[key]
	}
	for key, public := range map[string]string{
		snapshot.LabelInstanceType:      "BM.GPU.A100-v2.8 Standard_ND96asr_v4 p6e-gb200.36xlarge a3-highgpu-8g BM.GPU4.8 VM.Standard.E5.Flex Standard_ND96isr_H100_v5 p5en.48xlarge g2-standard-24",
		"topology.kubernetes.io/region": "us-gov-west-1 us-ashburn-1 iad europe-west4 us-central1 eastus2 swedencentral",
	} {
		for value := range strings.FieldsSeq(public) {
			assert.Equal(t, value, published(key, value))
		}
		for value := range strings.FieldsSeq("hushcorp hushcorp-dc1 hushcorp.large hushcorp-east-1 dgx1.corp.internal a3-hushcorp-8g BM.hushcorp Standard_hushcorp") {
			assert.Equal(t, "masked-1", published(key, value), value)
		}
	}
}

func TestAnAddressInAVersionIsNotPublished(t *testing.T) {
	for kernel, want := range map[string]string{
		"6.8.0-10.20.30.40":            "6.8.0-10.x.x.x",
		"6.8.0+ip-10-20-30-40":         "6.8.0+x-10-x-x-x",
		"6.8.0-10-20-30-40":            "6.8.0-x-x-x-x",
		"6.8.0.10.20.30.40":            "6.x.x.x.x.x.x",
		"172.20.30.40":                 "172.x.x.x",
		"6.6.92.2-1":                   "6.6.92.2-1",
		"5.14.0-427.13.1.el9_4.x86_64": "5.14.0-427.13.1.el9_4.x86_64",
	} {
		node := a100(0)
		node.Facts.Kernel = kernel
		assert.Equal(t, want, ofNodes(node).Publishable(oneComponent(), snapshot.Needs{}, false).Nodes[0].Kernel)
	}
}

func TestRealNamesAreStillAnAllowList(t *testing.T) {
	text := mustMarshal(t, private().Publishable(oneComponent(), thingNeeds(), true))
	for _, name := range []string{"hushcorp-0", "hushcorp-server", "hushcorp.example/proxy"} {
		assert.Contains(t, text, name)
	}
	for _, secret := range []string{"the-uid", "tenant", "owner", "taints"} {
		assert.NotContains(t, text, secret)
	}
}

func TestAlikeNodesTakeNoRoom(t *testing.T) {
	published := func(count int) string {
		nodes := make([]snapshot.NodeSighting, count)
		for i := range nodes {
			nodes[i] = a100(i)
			nodes[i].Allocatable = snapshot.Resources{"memory": int64(i)}
		}
		return mustMarshal(t, ofNodes(nodes...).Publishable(oneComponent(), snapshot.Needs{}, false))
	}
	assert.Equal(t, published(5), strings.ReplaceAll(published(5000), "5000", "5"))
}
