package snapshot

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const (
	wholeGPU  = "nvidia.com/gpu"
	sharedGPU = "nvidia.com/gpu.shared"
	migPrefix = "nvidia.com/mig-"

	labelReplicas = "nvidia.com/gpu.replicas"
)

// IsGPUResource reports whether a node's resource is whole GPUs, shares of them or MIG slices.
func IsGPUResource(name string) bool {
	return name == wholeGPU || name == sharedGPU || strings.HasPrefix(name, migPrefix)
}

// UnknownAccelerator is what CountGPUs calls GPUs that nothing names.
const UnknownAccelerator = "unknown"

// CountGPUs returns the GPUs of each accelerator. A GPU that is
// shared counts once where its node's label tells that; a MIG slice counts as one.
func (s *Snapshot) CountGPUs() map[string]int {
	counts := map[string]int{}
	for _, g := range s.GPUNodes() {
		each, _ := strconv.Atoi(g.Labels[LabelGPUCount]) // anything else says nothing
		if each <= 0 || g.Labels[LabelMIGStrategy] == "mixed" {
			each = max(each, g.GPUs) // that label then leaves out the GPUs that are sliced
		}
		counts[cmp.Or(s.acceleratorOf(&g), UnknownAccelerator)] += g.Count * each
	}
	return counts
}

func (n member) number(keys ...string) int {
	most := 0
	for _, key := range keys {
		value, _ := strconv.Atoi(n.label(key)) // anything else says nothing
		most = max(most, value)
	}
	return most
}

// shares is how many times each GPU is offered, under time-slicing or MPS.
func (n member) shares() int {
	return max(1, n.number(labelReplicas, "cloud.google.com/gke-max-shared-clients-per-gpu"))
}

// mixedMIG reports whether slices have resources of their own. Then no label says how many devices there are in all.
func (n member) mixedMIG() bool {
	for _, resources := range []Resources{n.Allocatable, n.Capacity} {
		for name := range resources {
			if strings.HasPrefix(name, migPrefix) {
				return true
			}
		}
	}
	return false
}

// expectedGPUs is the more of what the kubelet has and what the labels say.
func (n member) expectedGPUs() int {
	offered := n.group.GPUs
	capacity, labelled := offered, offered
	for name, amount := range n.Capacity {
		if !n.replaced(name) {
			capacity += int(amount - n.Allocatable[name])
		}
	}
	if n.mixedMIG() {
		for name, amount := range n.Allocatable {
			if strings.HasPrefix(name, migPrefix) {
				labelled += max(0, n.number(name+".count")-int(amount))
			}
		}
		return max(capacity, labelled)
	}
	labelled = n.number(LabelGPUCount, "karpenter.k8s.aws/instance-gpu-count", "eks.amazonaws.com/instance-gpu-count",
		"karpenter.azure.com/sku-gpu-count", "cloud.google.com/gke-accelerator-count")
	if offered > labelled { // so they are shared already
		labelled *= n.shares()
	}
	return max(capacity, labelled)
}

// replaced reports whether a resource is what is left of an earlier way to offer
// the GPUs. The kubelet keeps its capacity, with none allocatable, for five minutes.
func (n member) replaced(name string) bool {
	switch {
	case n.Allocatable[name] > 0 || n.group.GPUs == 0:
		return false
	case name == wholeGPU:
		return n.Allocatable[sharedGPU] > 0 || n.label(labelReplicas) == "0" // as it is when every GPU is in MIG
	case name == sharedGPU:
		return true
	}
	return n.label(name+".count") == "" && n.label(labelMIGState) == "success"
}

// onBoard is true of GPUs that come four or eight to a board.
func (n member) onBoard() bool {
	return strings.Contains(n.group.Product(), "-SXM") || strings.Contains(n.group.Product(), "-HBM")
}

// lacksEighth needs no peer, since no board is made with seven GPUs.
func (n member) lacksEighth() bool {
	return n.number(LabelGPUCount) == 7 && n.onBoard() && !strings.Contains(n.group.Product(), "-MIG-") && !n.mixedMIG()
}

// takesAnyGPUs is true of Google's machine types whose pool chooses how many GPUs are attached.
func takesAnyGPUs(instanceType string) bool {
	return strings.HasPrefix(instanceType, "n1-") || strings.HasPrefix(instanceType, "custom-")
}

// markUnlabelled finds the GPU nodes that show no GPU at all, by a cloud's instance type that others show GPUs on.
func markUnlabelled(groups []NodeGroup) {
	withGPUs := map[string]bool{}
	for _, g := range groups {
		kind := g.Labels[LabelInstanceType]
		if g.GPU && g.onPublicCloud() && cloudNames()[LabelInstanceType].MatchString(kind) && !takesAnyGPUs(kind) {
			withGPUs[kind] = true
		}
	}
	for i := range groups {
		groups[i].GPU = groups[i].GPU || withGPUs[groups[i].Labels[LabelInstanceType]]
	}
}

// A peerKind is the nodes that should have as many GPUs as each other.
type peerKind struct {
	instanceType, product, slicing, pool string
	byLabel, bySlices                    bool
}

// amongPeers returns a node's kind, and the GPUs that it has: 0 if they cannot be compared.
func (n member) amongPeers() (peerKind, int) {
	kind := peerKind{
		instanceType: n.label(LabelInstanceType),
		product:      strings.TrimSuffix(n.group.Product(), "-SHARED"),
		slicing:      strings.TrimPrefix(n.label("nvidia.com/mig.config"), "all-disabled") + n.label("cloud.google.com/gke-gpu-partition-size"),
	}
	switch {
	case !n.group.GPU:
		return kind, 0
	case slices.Contains([]string{"", "k3s", "rke2"}, kind.instanceType): // those two label every node so
		if !n.onBoard() { // with no type to go by, only boards are comparable
			return kind, 0
		}
		kind.pool = strconv.FormatBool(n.number(LabelGPUCount) > 4)
	case takesAnyGPUs(kind.instanceType):
		kind.pool = n.label("cloud.google.com/gke-nodepool")
	}

	const mostInANode = 16 // more are slices
	has := n.number(LabelGPUCount)
	kind.byLabel = has > 0
	switch {
	case n.mixedMIG() && n.label("nvidia.com/mig.config") != "" && n.label(labelMIGState) == "success":
		kind.bySlices = true // one configuration cuts as many GPUs into as many slices
		return kind, n.expectedGPUs() / n.shares()
	case has > mostInANode && !strings.Contains(kind.product, "-MIG-"), has == 0 && n.mixedMIG():
		return kind, 0
	case has == 0:
		return kind, max(n.expectedGPUs(), n.group.GPUs) / n.shares()
	}
	return kind, has
}
