package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// podTotals is all that is kept of the pods: what they take of each node, and each workload's groups.
type podTotals struct {
	used   map[string]snapshot.Resources
	groups map[owner]map[string]*snapshot.PodGroup
}

type owner struct{ kind, namespace, name string }

func (t *podTotals) add(pod *corev1.Pod) {
	if pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return
	}
	if t.used == nil {
		t.used, t.groups = map[string]snapshot.Resources{}, map[owner]map[string]*snapshot.PodGroup{}
	}
	if node := pod.Spec.NodeName; node != "" {
		if t.used[node] == nil {
			t.used[node] = snapshot.Resources{}
		}
		addResources(t.used[node], resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}))
		t.used[node][string(corev1.ResourcePods)]++
	}
	if o, ok := ownerOf(pod); ok && pod.DeletionTimestamp == nil {
		t.count(o, describe(pod))
	}
}

// ownerOf names a pod's workload. A Deployment's ReplicaSet is its name and the pod template's hash.
func ownerOf(pod *corev1.Pod) (owner, bool) {
	ref := metav1.GetControllerOfNoCopy(pod)
	switch {
	case ref == nil:
		return owner{}, false
	case ref.Kind == "ReplicaSet":
		name, ok := strings.CutSuffix(ref.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey])
		return owner{"Deployment", pod.Namespace, name}, ok
	}
	return owner{ref.Kind, pod.Namespace, ref.Name}, ref.APIVersion == "apps/v1"
}

func describe(pod *corev1.Pod) snapshot.PodGroup {
	g := snapshot.PodGroup{Phase: string(pod.Status.Phase)}
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			g.Problem = c.Reason
		}
	}
	addContainers(&g, pod.Spec.InitContainers, pod.Status.InitContainerStatuses)
	addContainers(&g, pod.Spec.Containers, pod.Status.ContainerStatuses)
	return g
}

func addContainers(g *snapshot.PodGroup, containers []corev1.Container, statuses []corev1.ContainerStatus) {
	for i := range containers {
		// The spec's image, since a runtime reports any one of an image's names.
		c := snapshot.Container{Image: containers[i].Image}
		for j := range statuses {
			if status := &statuses[j]; status.Name == containers[i].Name {
				// An imageID without a repository is the image's configuration, which no registry serves it by.
				_, c.Digest, _ = strings.Cut(status.ImageID, "@")
				if waiting := status.State.Waiting; waiting != nil {
					g.Problem = cmp.Or(g.Problem, waiting.Reason)
				}
			}
		}
		if !slices.Contains(g.Containers, c) {
			g.Containers = append(g.Containers, c)
		}
	}
}

func (t *podTotals) count(o owner, g snapshot.PodGroup) {
	var key strings.Builder
	key.WriteString(g.Phase + " " + g.Problem)
	for _, c := range g.Containers {
		key.WriteString(" " + c.Image + " " + c.Digest)
	}
	if t.groups[o] == nil {
		t.groups[o] = map[string]*snapshot.PodGroup{}
	}
	if t.groups[o][key.String()] == nil {
		t.groups[o][key.String()] = &g
	}
	t.groups[o][key.String()].Count++
}

func (t *podTotals) of(w *snapshot.Workload) []snapshot.PodGroup {
	groups := t.groups[owner{w.Kind, w.Namespace, w.Name}]
	var sorted []snapshot.PodGroup
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		sorted = append(sorted, *groups[key])
	}
	return sorted
}
