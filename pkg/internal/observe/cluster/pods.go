package cluster

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// podTotals is all that is kept of the pods: their images, what they take of each node, and each workload's groups.
type podTotals struct {
	images  podImages
	used    map[string]snapshot.Resources
	groups  map[owner]map[string]*snapshot.PodGroup
	tenants tenants
}

type owner struct{ kind, namespace, name string }

func (t *podTotals) add(pod *corev1.Pod) {
	if t.used == nil {
		t.images, t.used, t.groups = podImages{}, map[string]snapshot.Resources{}, map[owner]map[string]*snapshot.PodGroup{}
	}
	group := describe(pod)
	t.images.add(pod, group.Containers)
	if pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return
	}
	if node := pod.Spec.NodeName; node != "" {
		if t.used[node] == nil {
			t.used[node] = snapshot.Resources{}
		}
		requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
		t.tenants.add(pod, requests)
		addResources(t.used[node], requests)
		t.used[node][string(corev1.ResourcePods)]++
	}
	if o, ok := ownerOf(pod); ok && pod.DeletionTimestamp == nil {
		t.count(o, group, pod.Spec.NodeName)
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
	g := snapshot.PodGroup{Phase: string(pod.Status.Phase), Unready: true}
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue {
			g.Unready = false
		}
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			g.Problem = c.Reason
		}
	}
	addContainers(&g, pod.Spec.InitContainers, pod.Status.InitContainerStatuses)
	addContainers(&g, pod.Spec.Containers, pod.Status.ContainerStatuses)
	for i := range pod.Status.ContainerStatuses {
		g.Restarting = g.Restarting || inRestartLoop(&pod.Status.ContainerStatuses[i], pod.CreationTimestamp.Time)
	}
	return g
}

// inRestartLoop tells a container that keeps dying from one that was restarted a few times over a long life.
func inRestartLoop(status *corev1.ContainerStatus, created time.Time) bool {
	const few, many = 3, 10
	last := status.LastTerminationState.Terminated
	lately := last != nil && time.Since(last.FinishedAt.Time) < 15*time.Minute // a crash loop's longest pause is five
	restarts := float64(status.RestartCount)
	return restarts >= few && lately || restarts >= max(many, time.Since(created).Hours())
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

// count notes the node of each pod, until the nodes' health is known.
func (t *podTotals) count(o owner, g snapshot.PodGroup, node string) {
	var key strings.Builder
	key.WriteString(g.Phase + " " + g.Problem + " " + strconv.FormatBool(g.Unready) + strconv.FormatBool(g.Restarting))
	for _, c := range g.Containers {
		key.WriteString(" " + c.Image + " " + c.Digest)
	}
	if t.groups[o] == nil {
		t.groups[o] = map[string]*snapshot.PodGroup{}
	}
	if t.groups[o][key.String()] == nil {
		t.groups[o][key.String()] = &g
	}
	group := t.groups[o][key.String()]
	group.Nodes = append(group.Nodes, node)
}
