package probe

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func TestWhatIsAskedOfSharedAndSlicedGPUs(t *testing.T) {
	type labels = map[string]string
	const small, large = migPrefix + "1g.10gb", migPrefix + "3g.40gb"
	share := snapshot.SMIGroup{OneShare: true}
	for name, c := range map[string]struct {
		offers   snapshot.Resources
		labels   labels
		resource corev1.ResourceName
		amount   int64
		noted    snapshot.SMIGroup
	}{
		"MPS":           {snapshot.Resources{gpuResource: 32}, labels{gpuResource + ".sharing-strategy": "mps"}, gpuResource, 1, share},
		"time-slicing":  {snapshot.Resources{gpuResource: 32}, labels{gpuResource + ".replicas": "4"}, gpuResource, 1, share},
		"renamed":       {snapshot.Resources{gpuResource: 0, gpuResource + ".shared": 32}, nil, gpuResource + ".shared", 1, share},
		"GKE":           {snapshot.Resources{gpuResource: 32}, labels{"cloud.google.com/gke-gpu-sharing-strategy": "mps"}, gpuResource, 1, share},
		"unlabelled":    {snapshot.Resources{gpuResource: 32}, labels{snapshot.LabelGPUCount: "8"}, gpuResource, 1, share},
		"shared slices": {snapshot.Resources{small: 28}, labels{small + ".replicas": "2"}, small, 1, share},
		"single":        {snapshot.Resources{gpuResource: 56}, labels{snapshot.LabelProduct: "H100-MIG-1g.10gb"}, gpuResource, 56, snapshot.SMIGroup{}},
		"mixed":         {snapshot.Resources{gpuResource: 6, small: 14}, nil, gpuResource, 6, snapshot.SMIGroup{AskedGPUs: 6}},
		"only slices":   {snapshot.Resources{gpuResource: 0, small: 7, large: 14}, nil, large, 14, snapshot.SMIGroup{AskedSlices: 14}},
	} {
		t.Run(name, func(t *testing.T) {
			divide := func(_ *snapshot.NodeGroup, n *snapshot.Node) { n.Allocatable, n.Labels = c.offers, c.labels }
			tr := &trial{run: &run{Options: Options{Live: clusterOf(divide, divide, divide, nil, nil)}}}
			nodes, _, err := tr.nodes(allocatable)
			require.NoError(t, err)
			assert.Equal(t, corev1.ResourceList{c.resource: quantity(c.amount)}, tr.smiPod("0", nodes[0]).Spec.Containers[0].Resources.Limits)
			var noted snapshot.SMIGroup
			noteRequest(&noted, nodes[0])
			assert.Equal(t, c.noted, noted)

			job, err := tr.jobNodes(&Template{minNodes: 2})
			require.NoError(t, err)
			assert.Equal(t, "3", job[0].Name)
			assert.Equal(t, &snapshot.Coverage{Used: 2, Divided: 3}, tr.attempt.Coverage)

			tr.Live = clusterOf(divide, divide)
			_, err = tr.jobNodes(&Template{minNodes: 2})
			assert.Equal(t, snapshot.ObstacleNoNodes, obstacleOf(err))
			assert.Equal(t, corev1.ResourceList{c.resource: quantity(1)}, tr.newcomer().Spec.Containers[0].Resources.Limits)
			replica, err := tr.gpuReplica()
			require.NoError(t, err)
			assert.Equal(t, corev1.ResourceList{c.resource: quantity(1)}, replica.Spec.Containers[0].Resources.Limits)
		})
	}
}

func TestSharesAreNotDevices(t *testing.T) {
	group := &snapshot.NodeGroup{NodeFacts: snapshot.NodeFacts{GPUs: 32}}
	for _, labels := range []map[string]string{{snapshot.LabelGPUCount: "8"}, {gpuResource + ".replicas": "4"}} {
		assert.Equal(t, 8, node{snapshot.Node{Labels: labels, Allocatable: snapshot.Resources{gpuResource: 32}}, group}.devices())
	}
}

func TestScalingPodsTakesTwoIdleGPUs(t *testing.T) {
	single := func(_ *snapshot.NodeGroup, n *snapshot.Node) { n.Allocatable = snapshot.Resources{gpuResource: 1} }
	tr := &trial{run: &run{Options: Options{Live: clusterOf(single, single)}}}
	_, err := tr.gpuReplica()
	require.NoError(t, err)
	tr.MaxNodes = 1
	_, err = tr.gpuReplica()
	assert.Equal(t, snapshot.ObstacleNoNodes, obstacleOf(err))
}
