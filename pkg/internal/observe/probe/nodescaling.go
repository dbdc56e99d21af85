package probe

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// markerLabel is on the pods that close the present nodes to the newcomer.
const markerLabel = "aicr-toolkit/present-node"

// nodeScaling asks for a GPU on a node that does not exist yet, and then leaves that node empty.
func (t *trial) nodeScaling(ctx context.Context) (err error) {
	var seen snapshot.NodeScaling
	seen.Autoscaler, err = t.autoscaler(ctx)
	if err != nil {
		return err
	}
	defer t.record(func(all *snapshot.Probes) { all.NodeScaling = &seen })
	if seen.Autoscaler == "" {
		return nil
	}
	if t.Live.State(snapshot.ListNodes) != snapshot.Listed {
		return blocked(snapshot.ObstacleForbidden, "the nodes could not be listed")
	}
	t.notef("asking %s for a new GPU node, which it may bill for", seen.Autoscaler)
	pod := t.newcomer()
	added, err := t.grow(ctx, pod, &seen)
	if err != nil || !seen.NodeAdded {
		return unlessLate(err)
	}
	if err := t.api.send(ctx, http.MethodDelete, t.path(podKind())+whose("metadata.name="+pod.Name), nil); err != nil {
		return err
	}
	seen.Vacated = true
	t.notef("waiting for %s to remove node %s again", seen.Autoscaler, added)
	t.attempt.Detail = "node " + added
	return unlessLate(t.awaitRemoval(ctx, added, &seen))
}

func whose(fields string) string { return "?fieldSelector=" + url.QueryEscape(fields) }

// grow returns the node that the pod was bound to, if any.
func (t *trial) grow(ctx context.Context, pod *corev1.Pod, seen *snapshot.NodeScaling) (added string, err error) {
	present := t.present()
	if err := t.start(ctx, t.markers(present, pod)...); err != nil {
		return "", err
	}
	if err := t.start(ctx, pod); err != nil {
		return "", err
	}
	err = t.follow(ctx, func(pods map[string]*corev1.Pod) (done bool, err error) {
		added = pods[pod.Name].Spec.NodeName
		if added == "" {
			seen.Declined, err = t.declined(ctx, pod)
		}
		return added != "" || seen.Declined, err
	})
	if slices.ContainsFunc(present, func(n node) bool { return n.Name == added }) {
		return "", blocked(snapshot.ObstacleAPI, "node %s came into service during the run, and took the pod that was meant for a new one", added)
	}
	seen.NodeAdded = added != ""
	return added, err
}

func (t *trial) awaitRemoval(ctx context.Context, name string, seen *snapshot.NodeScaling) error {
	return poll(ctx, func() (bool, error) {
		var nodes metav1.PartialObjectMetadataList
		if err := t.api.get(ctx, "/api/v1/nodes"+whose("metadata.name="+name), &nodes); err != nil {
			return false, err
		}
		if len(nodes.Items) == 0 {
			seen.NodeRemoved = true
			return true, nil
		}
		var pods corev1.PodList
		err := t.api.get(ctx, "/api/v1/pods"+whose("spec.nodeName="+name+",status.phase=Running,metadata.namespace!="+t.namespace.name), &pods)
		seen.NodeTaken = slices.ContainsFunc(pods.Items, keepsGPUNode)
		return seen.NodeTaken, err
	})
}

// keepsGPUNode leaves out the pods that every new node gets, such as the GPU operator's validators.
func keepsGPUNode(pod corev1.Pod) bool {
	if owner := metav1.GetControllerOf(&pod); owner != nil && (owner.Kind == "DaemonSet" || owner.Kind == "ClusterPolicy") {
		return false
	}
	for _, c := range pod.Spec.Containers {
		for name, amount := range c.Resources.Limits {
			if snapshot.IsGPUResource(string(name)) && !amount.IsZero() {
				return true
			}
		}
	}
	return len(pod.Spec.ResourceClaims) > 0
}

// autoscaler knows the Cluster Autoscaler by its status, since managed services run it out of sight.
func (t *trial) autoscaler(ctx context.Context) (string, error) {
	if versions := t.Live.APIs[probing.NodePools]; len(versions) > 0 {
		var pools metav1.PartialObjectMetadataList
		if err := t.api.get(ctx, "/apis/karpenter.sh/"+versions[0]+"/nodepools?limit=1", &pools); err != nil || len(pools.Items) > 0 {
			return "karpenter", err
		}
	}
	status := probing.AutoscalerStatus(t.Recipe)
	if err := t.api.send(ctx, http.MethodGet, namespaces+"/"+status.Namespace+"/configmaps/"+status.Name, nil); err != nil {
		return "", unlessMissing(err)
	}
	return "cluster-autoscaler", nil
}

func (t *trial) present() (nodes []node) {
	groups := t.Live.GPUNodes()
	for i := range groups {
		for _, member := range groups[i].Members {
			nodes = append(nodes, node{member, &groups[i]})
		}
	}
	return nodes
}

// newcomer is a GPU pod that shuns every node with a marker. It cannot name
// the nodes: Karpenter ignores a pod that selects by hostname or by matchFields.
func (t *trial) newcomer() *corev1.Pod {
	pod := t.idlePod("gpu")
	pod.Spec.NodeSelector = map[string]string{}
	maps.Copy(pod.Spec.NodeSelector, t.selection.Selector)
	maps.Copy(pod.Spec.NodeSelector, t.Live.Metadata.NodeSelector)
	var offered []string
	for _, n := range t.present() {
		offered = append(offered, n.offered()...)
	}
	// A new node will be like the present ones, which may offer only shares or slices.
	wanted := gpuResource
	if len(offered) > 0 && !slices.Contains(offered, gpuResource) {
		wanted = offered[0]
	}
	pod.Spec.Containers[0].Resources.Limits = corev1.ResourceList{corev1.ResourceName(wanted): quantity(1)}
	pod.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
			TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{markerLabel: "true"}},
		}},
	}}
	return pod
}

// markers are idle pods, one on each node that could take the newcomer. They ask for nothing and bypass the
// scheduler, so that a full node gets one too. They also keep the autoscaler from removing their nodes instead.
func (t *trial) markers(present []node, newcomer *corev1.Pod) (pods []*corev1.Pod) {
	for i, n := range present {
		if n.group.NotReady || n.group.Cordoned || slices.ContainsFunc(n.Taints, t.repels) || !n.matches(newcomer.Spec.NodeSelector) {
			continue
		}
		pod := t.idlePod(strconv.Itoa(i))
		pod.Labels[markerLabel], pod.Annotations = "true", map[string]string{"karpenter.sh/do-not-disrupt": "true"}
		pod.Spec.NodeName, pod.Spec.Containers[0].Resources = n.Name, corev1.ResourceRequirements{}
		pods = append(pods, pod)
	}
	return pods
}

// declined reports whether the autoscaler has said no, and never yes.
func (t *trial) declined(ctx context.Context, pod *corev1.Pod) (bool, error) {
	var events corev1.EventList
	err := t.api.get(ctx, t.path(kind{"v1", "Event", "events"})+whose("involvedObject.name="+pod.Name), &events)
	yes := func(e corev1.Event) bool { return e.Reason == "TriggeredScaleUp" || e.Reason == "Nominated" }
	no := func(e corev1.Event) bool {
		return e.Reason == "NotTriggerScaleUp" || e.Reason == "FailedScheduling" && e.Source.Component == "karpenter"
	}
	if i := slices.IndexFunc(events.Items, no); i >= 0 && !slices.ContainsFunc(events.Items, yes) {
		t.attempt.Detail = events.Items[i].Message
		return true, nil
	}
	return false, err
}
