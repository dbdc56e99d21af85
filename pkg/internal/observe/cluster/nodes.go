package cluster

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func addNode(all *[]snapshot.NodeSighting, n *corev1.Node) {
	info := n.Status.NodeInfo
	seen := snapshot.NodeSighting{
		Node:        snapshot.Node{Name: n.Name, Labels: n.Labels, Allocatable: snapshot.Resources{}},
		ProviderID:  n.Spec.ProviderID,
		GPUCapacity: countGPUs(n.Status.Capacity) > 0,
		Facts: snapshot.NodeFacts{
			GPUs:      countGPUs(n.Status.Allocatable),
			Cordoned:  n.Spec.Unschedulable,
			Simulated: n.Annotations["kwok.x-k8s.io/node"] != "",
			OSImage:   info.OSImage, Kernel: info.KernelVersion, Kubelet: info.KubeletVersion, Runtime: info.ContainerRuntimeVersion,
			NotReady: !slices.ContainsFunc(n.Status.Conditions, func(c corev1.NodeCondition) bool {
				return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
			}),
		},
	}
	addResources(seen.Allocatable, n.Status.Allocatable)
	for name, amount := range n.Status.Capacity {
		if snapshot.IsGPUResource(string(name)) && amount.Value() > seen.Allocatable[string(name)] {
			if seen.Capacity == nil {
				seen.Capacity = snapshot.Resources{}
			}
			seen.Capacity[string(name)] = amount.Value()
		}
	}
	for _, c := range n.Status.Conditions {
		seen.Conditions = append(seen.Conditions, snapshot.Condition{Type: string(c.Type), Status: string(c.Status), Reason: c.Reason})
	}
	for _, t := range n.Spec.Taints {
		seen.Taints = append(seen.Taints, snapshot.Taint{Key: t.Key, Value: t.Value, Effect: string(t.Effect)})
	}
	*all = append(*all, seen)
}

// countGPUs counts whole, shared and MIG devices alike.
func countGPUs(resources corev1.ResourceList) int {
	total := 0
	for name, amount := range resources {
		if snapshot.IsGPUResource(string(name)) {
			total += int(amount.Value())
		}
	}
	return total
}

func addResources(sum snapshot.Resources, more corev1.ResourceList) {
	for name, amount := range more {
		switch {
		case amount.IsZero():
		case name == corev1.ResourceCPU:
			sum[string(name)] += amount.MilliValue()
		default:
			sum[string(name)] += amount.Value()
		}
	}
}
