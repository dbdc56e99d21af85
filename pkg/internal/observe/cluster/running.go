package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// tenants is who takes the nodes' room: the platform, by node, and each workload, by the size of its pods.
type tenants struct {
	platform  map[string]snapshot.Resources
	workloads map[owner][]snapshot.Running
}

func (t *tenants) add(pod *corev1.Pod, requests corev1.ResourceList) {
	if t.platform == nil {
		t.platform, t.workloads = map[string]snapshot.Resources{}, map[owner][]snapshot.Running{}
	}
	o, node := submitter(pod), pod.Spec.NodeName
	// A static pod's owner is its node.
	if o.kind == "DaemonSet.apps" || o.kind == "Node" {
		if t.platform[node] == nil {
			t.platform[node] = snapshot.Resources{}
		}
		addResources(t.platform[node], requests)
		t.platform[node][string(corev1.ResourcePods)]++
		return
	}
	own := snapshot.Running{Kind: o.kind, Namespace: o.namespace, Name: o.name, Requests: snapshot.Resources{}, Limits: snapshot.Resources{}}
	addResources(own.Requests, requests)
	addResources(own.Limits, resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{}))
	i := slices.IndexFunc(t.workloads[o], func(r snapshot.Running) bool {
		return maps.Equal(r.Requests, own.Requests) && maps.Equal(r.Limits, own.Limits)
	})
	if i < 0 {
		i, t.workloads[o] = len(t.workloads[o]), append(t.workloads[o], own)
	}
	t.workloads[o][i].Nodes = append(t.workloads[o][i].Nodes, node)
}

// submitter names the object that a user submitted to have a pod made, as far as the pod tells.
func submitter(pod *corev1.Pod) owner {
	ref := metav1.GetControllerOfNoCopy(pod)
	if ref == nil {
		return owner{"Pod", pod.Namespace, pod.Name}
	}
	if name := pod.Labels["jobset.sigs.k8s.io/jobset-name"]; name != "" {
		return owner{"JobSet.jobset.x-k8s.io", pod.Namespace, name}
	}
	if name := pod.Labels["leaderworkerset.sigs.k8s.io/name"]; name != "" {
		return owner{"LeaderWorkerSet.leaderworkerset.x-k8s.io", pod.Namespace, name}
	}
	if ref.Kind == "PodClique" {
		return owner{"PodCliqueSet.grove.io", pod.Namespace, pod.Labels["app.kubernetes.io/part-of"]}
	}
	if o, ok := ownerOf(pod); ok {
		return owner{o.kind + ".apps", o.namespace, o.name}
	}
	return owner{schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind().String(), pod.Namespace, ref.Name}
}

func (t *tenants) sorted() []snapshot.Running {
	all := slices.Concat(slices.Collect(maps.Values(t.workloads))...)
	for _, r := range all {
		slices.Sort(r.Nodes)
	}
	slices.SortFunc(all, func(a, b snapshot.Running) int {
		if order := cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)); order != 0 {
			return order
		}
		return strings.Compare(fmt.Sprint(a.Requests, a.Limits), fmt.Sprint(b.Requests, b.Limits))
	})
	return all
}
