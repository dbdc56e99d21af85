//go:build e2e

package e2e

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/aicr-toolkit/aicr/pkg/check"
)

const addedNode = "hushcorp-new"

// startAutoscaler adds a node for a GPU pod that the scheduler has refused, and removes it once that pod is gone.
func (p *probeCluster) startAutoscaler(t *testing.T) {
	events, err := p.resource("v1/pods").Watch(t.Context(), metav1.ListOptions{LabelSelector: "aicr-toolkit/check=cluster-autoscaling"})
	require.NoError(t, err)
	var reacting sync.WaitGroup
	t.Cleanup(reacting.Wait)
	reacting.Go(func() {
		served := map[string]bool{}
		for event := range events.ResultChan() {
			var pod corev1.Pod
			if o, ok := event.Object.(*unstructured.Unstructured); !ok || !assert.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &pod)) {
				continue
			}
			switch {
			case p.broken.Load():
			case event.Type == watch.Deleted && pod.Spec.NodeName == addedNode && !p.keepsNodes.Load():
				assert.NoError(t, p.resource("v1/nodes").Delete(context.Background(), addedNode, metav1.DeleteOptions{}))
			case !served[pod.Namespace] && provisionable(&pod):
				served[pod.Namespace] = true
				p.create(t, "v1/nodes", "", `{apiVersion: v1, kind: Node, metadata: {name: `+addedNode+`, labels: {kubernetes.io/hostname: `+addedNode+`}},
 status: {allocatable: {cpu: "8", memory: 8Gi, pods: "110", nvidia.com/gpu: "4"}}}`)
			}
		}
	})
}

// provisionable follows Karpenter, the stricter of the two autoscalers: validateNodeSelectorTerm in
// pkg/controllers/provisioning/provisioner.go, and RestrictedLabels in pkg/apis/v1/labels.go.
func provisionable(pod *corev1.Pod) bool {
	_, ignored := pod.Spec.NodeSelector[corev1.LabelHostname]
	if a := pod.Spec.Affinity; a != nil && a.NodeAffinity != nil {
		for _, term := range a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
			ignored = ignored || term.MatchFields != nil ||
				slices.ContainsFunc(term.MatchExpressions, func(r corev1.NodeSelectorRequirement) bool { return r.Key == corev1.LabelHostname })
		}
	}
	return !ignored && !pod.Spec.Containers[0].Resources.Limits.Name("nvidia.com/gpu", "").IsZero() &&
		slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable })
}

func (p *probeCluster) nodeIsKept(t *testing.T) {
	const name = "cluster-autoscaling"
	p.keepsNodes.Store(true)
	defer p.keepsNodes.Store(false)
	defer func() { kubectl(t, p.Cluster, "delete", "node", addedNode) }()
	resultsIn(t, p.terminal(t).aicr(probing(p.recipe, []string{name}, "--timeout=20s")...).exits(1).stdout).
		say(t, check.Failed, map[string]string{name: "did not remove it in time: node " + addedNode})
}

// replicasEnd brings the timer's end forward, which is otherwise a minute after the deadline.
func (p *probeCluster) replicasEnd(t *testing.T) {
	const name = "pod-autoscaling"
	replicas := func() []string {
		return strings.Fields(kubectl(t, p.Cluster, "get", "pods", "--all-namespaces", "--selector=aicr-toolkit/check="+name,
			`--output=jsonpath={range .items[*]}{.metadata.namespace} {.spec.containers[0].resources.limits.nvidia\.com/gpu} {end}`))
	}
	term := p.terminal(t)
	run := term.command("aicr", probing(p.recipe, []string{name})...)
	require.NoError(t, run.Start())
	var first []string
	require.Eventually(t, func() bool { first = replicas(); return len(first) > 1 }, time.Minute, 200*time.Millisecond)
	require.NoError(t, run.Process.Kill())
	require.Error(t, run.Wait())
	assert.Equal(t, "1", first[1], "GPUs")

	p.patch(t, "batch/v1/jobs", first[0], name, `{"spec":{"activeDeadlineSeconds":1}}`)
	assert.Eventually(t, func() bool { return len(replicas()) == 0 }, time.Minute, 200*time.Millisecond)
	term.aicr("cleanup").exits(0)
}
