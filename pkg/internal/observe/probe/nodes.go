package probe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/labels"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	gpuResource = "nvidia.com/gpu"
	// choices is how many nodes a pod that needs any one of them is offered.
	choices = 8
)

// A node is a GPU node that a probe may use.
type node struct {
	snapshot.Node
	group *snapshot.NodeGroup
}

func (n node) label(key string) string {
	value, _ := n.group.Label(n.Node, key)
	return value
}

func (n node) matches(selector labels.Set) bool {
	return len(selector) == 0 || selector.AsSelectorPreValidated().Matches(labels.Merge(n.group.Labels, n.Labels))
}

// gpus picks whole GPUs, shared ones and MIG slices out of a node's resources.
func gpus(resources snapshot.Resources) corev1.ResourceList {
	list := corev1.ResourceList{}
	for name, amount := range resources {
		if amount > 0 && snapshot.IsGPUResource(name) {
			list[corev1.ResourceName(name)] = quantity(amount)
		}
	}
	return list
}

func quantity(n int64) resource.Quantity { return *resource.NewQuantity(n, resource.DecimalSI) }

func (n node) busy() bool { return len(gpus(n.Used)) > 0 }

// A demand is what a probe needs of a GPU node. Each includes those before it.
type demand int

const (
	schedulable demand = iota
	idle
	allocatable
	undivided
)

// nodes returns the GPU nodes that meet a demand, the idle ones first, and counts the rest by cause.
func (t *trial) nodes(want demand) ([]node, *snapshot.Coverage, error) {
	if t.Live.State(snapshot.ListNodes) != snapshot.Listed {
		return nil, nil, blocked(snapshot.ObstacleForbidden, "the nodes could not be listed")
	}
	var free, busy []node
	coverage, groups := &snapshot.Coverage{}, t.Live.GPUNodes()
	for i := range groups {
		for _, member := range groups[i].Members {
			n := node{member, &groups[i]}
			if count := t.unfit(n, want, coverage); count != nil {
				*count++
			} else if n.busy() {
				busy = append(busy, n)
			} else {
				free = append(free, n)
			}
		}
	}
	coverage.Used = len(free) + len(busy)
	if coverage.Used == 0 {
		t.attempt.Coverage = coverage
		return nil, nil, blocked(snapshot.ObstacleNoNodes, "")
	}
	return append(free, busy...), coverage, nil
}

// unfit returns the counter of the reason why a node cannot be used, or nil.
func (t *trial) unfit(n node, want demand, c *snapshot.Coverage) *int {
	switch {
	case !n.matches(t.selection.Selector), slices.Contains(t.selection.ExcludeNodes, n.Name):
		return &c.Unselected
	case n.group.NotReady:
		return &c.NotReady
	case n.group.Cordoned:
		return &c.Cordoned
	case slices.ContainsFunc(n.Taints, t.repels):
		return &c.Tainted
	case want >= undivided && (n.shared() || n.sliced()):
		return &c.Divided
	case want >= idle && n.busy():
		return &c.Busy
	case want >= allocatable && len(gpus(n.Allocatable)) == 0:
		return &c.NoGPU
	}
	return nil
}

// maxNodes is the most nodes that the probe may use, out of that many.
func (t *trial) maxNodes(of int) int {
	return min(of, cmp.Or(t.MaxNodes, max(t.selection.MaxNodes, 0), of))
}

// few returns some nodes for pods that may run on any of them.
func (t *trial) few(want demand) ([]node, error) {
	nodes, _, err := t.nodes(want)
	return nodes[:min(choices, t.maxNodes(len(nodes)))], err
}

// cover records that the probe uses the first of the nodes, as many as it may, and returns those.
func (t *trial) cover(nodes []node, c *snapshot.Coverage) []node {
	used := t.maxNodes(len(nodes))
	c.Used, c.Unlike, c.Unselected = used, c.Used-len(nodes), c.Unselected+len(nodes)-used
	t.attempt.Coverage = c
	return nodes[:used]
}

// alike sorts nodes into sets with the same key, the largest set first.
func alike(nodes []node, key func(node) string) [][]node {
	var sets [][]node
	index := map[string]int{}
	for _, n := range nodes {
		i, known := index[key(n)]
		if !known {
			i, index[key(n)], sets = len(sets), len(sets), append(sets, nil)
		}
		sets[i] = append(sets[i], n)
	}
	slices.SortStableFunc(sets, func(a, b []node) int { return len(b) - len(a) })
	return sets
}

// tolerations always has the taints that clouds put on a node for its hardware.
func (t *trial) tolerations() []corev1.Toleration {
	return append([]corev1.Toleration{
		{Key: gpuResource, Operator: corev1.TolerationOpExists},
		{Key: corev1.LabelArchStable, Operator: corev1.TolerationOpExists},
	}, t.Tolerations...)
}

func (t *trial) repels(taint snapshot.Taint) bool {
	object := corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: corev1.TaintEffect(taint.Effect)}
	return object.Effect != corev1.TaintEffectPreferNoSchedule &&
		!schedulinghelper.TolerationsTolerateTaint(klog.Logger{}, t.tolerations(), &object, false)
}

// ParseToleration reads KEY[=VALUE][:EFFECT], as kubectl taint does, or * for every taint.
func ParseToleration(text string) (corev1.Toleration, error) {
	if text == "*" {
		return corev1.Toleration{Operator: corev1.TolerationOpExists}, nil
	}
	pair, effect, _ := strings.Cut(text, ":")
	key, value, hasValue := strings.Cut(pair, "=")
	o := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Value: value, Effect: corev1.TaintEffect(effect)}
	if hasValue {
		o.Operator = corev1.TolerationOpEqual
	}
	if len(content.IsLabelKey(key))+len(content.IsLabelValue(value)) > 0 ||
		!slices.Contains([]string{"", "NoSchedule", "PreferNoSchedule", "NoExecute"}, effect) {
		return o, fmt.Errorf("%q is no toleration; write KEY[=VALUE][:EFFECT], such as dedicated=ml:NoSchedule, or * for all", text)
	}
	return o, nil
}

// onNodes leaves the choice among the nodes to the scheduler, where a pod's nodeName would bypass it.
func onNodes(nodes ...node) *corev1.Affinity {
	var terms []corev1.NodeSelectorTerm
	for _, n := range nodes {
		terms = append(terms, corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{
			{Key: "metadata.name", Operator: corev1.NodeSelectorOpIn, Values: []string{n.Name}},
		}})
	}
	return requiring(terms...)
}

func requiring(terms ...corev1.NodeSelectorTerm) *corev1.Affinity {
	return &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms},
	}}
}
