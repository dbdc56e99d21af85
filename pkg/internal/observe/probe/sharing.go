package probe

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const migPrefix = "nvidia.com/mig-"

func (n node) number(label string) int64 {
	value, _ := strconv.ParseInt(n.label(label), 10, 64) // anything else says nothing
	return value
}

// offered names the node's GPU resources: whole GPUs first, then the most numerous.
func (n node) offered() []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(n.Allocatable)), func(name string) bool {
		return !snapshot.IsGPUResource(name) || n.Allocatable[name] <= 0
	})
	slices.SortStableFunc(names, func(a, b string) int {
		if isSlice(a) && isSlice(b) {
			return int(n.Allocatable[b] - n.Allocatable[a])
		}
		return strings.Compare(a, b)
	})
	return names
}

func isSlice(resource string) bool { return strings.HasPrefix(resource, migPrefix) }

// shared reports whether the node offers a device several times, by time-slicing or MPS. Its
// device plugin may then refuse a container that asks for more than one, and no label says if it will.
func (n node) shared() bool {
	for _, name := range n.offered() {
		base, renamed := strings.CutSuffix(name, ".shared")
		strategy := n.label(base + ".sharing-strategy")
		if renamed || strategy == "mps" || strategy == "time-slicing" || n.number(base+".replicas") > 1 {
			return true
		}
	}
	count := n.number(snapshot.LabelGPUCount)
	return strings.HasSuffix(n.label(snapshot.LabelProduct), "-SHARED") ||
		n.label("cloud.google.com/gke-gpu-sharing-strategy") != "" ||
		count > 0 && n.Allocatable[gpuResource] > count && !n.sliced() // the labels may not know of the plugin's settings
}

// mixedMIG reports whether slices have resources of their own.
func (n node) mixedMIG() bool { return slices.ContainsFunc(n.offered(), isSlice) }

// sliced reports whether any of the node's GPUs is in MIG mode.
func (n node) sliced() bool {
	return n.mixedMIG() || strings.Contains(n.label(snapshot.LabelProduct), "-MIG-") ||
		n.label("cloud.google.com/gke-gpu-partition-size") != ""
}

// devices counts the node's GPUs or slices, however many times each is offered.
func (n node) devices() int {
	offered := int64(n.group.GPUs)
	if !n.shared() {
		return int(offered)
	}
	count := n.number(snapshot.LabelGPUCount)
	if count > 0 {
		return int(min(count, offered))
	}
	return int(offered / max(1, n.number(gpuResource+".replicas"), n.number("cloud.google.com/gke-max-shared-clients-per-gpu")))
}
