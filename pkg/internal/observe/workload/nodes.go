package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const hostname = "kubernetes.io/hostname"

type node struct {
	snapshot.Node
	group   *snapshot.NodeGroup
	ordinal int // of the group, from 1
	// object is made when a selector first needs it.
	object *corev1.Node
}

func (n *node) label(key string) (string, bool) { return n.group.Label(n.Node, key) }

func (n *node) asObject() *corev1.Node {
	if n.object == nil {
		n.object = &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: n.Name, Labels: labels.Merge(n.group.Labels, n.Labels)}}
	}
	return n.object
}

// access says whether a node may take a pod, room aside.
type access uint8

const (
	barred access = iota
	unsure        // it counts towards a bound, and is not used in a trial
	open
)

// placing is how a set's pods may be placed.
type placing struct {
	access []access // by node
	demand []demand
	// apart keeps the pods off every node that another pod of the run has in a
	// trial. Only single is certain: no node takes two of them.
	apart, single bool
	// channel is set for pods that claim their node's one IMEX channel.
	channel bool
	// helper is set for a pod that takes no part in the training.
	helper bool
}

// admit works out which nodes may take a set's pods, and counts the others by cause.
func (g *gang) admit(set *podSet, levels []string) map[string]int {
	taken := g.readExclusions(set)
	causes := map[string]int{}
	set.access, set.demand = make([]access, len(g.fleet.nodes)), g.fleet.demandOf(set.withPod())
	selects := set.Spec.nodeFilter()
	tolerations := set.Spec.tolerations()
	for i := range g.fleet.nodes {
		n := &g.fleet.nodes[i]
		tolerated := set.tolerates(n, tolerations)
		switch {
		case n.group.NotReady || n.group.Cordoned && set.Spec.NodeName == "":
			causes["cordoned or not ready"]++
		case !selects(n):
			causes["not selected"]++
		case tolerated == barred:
			causes["tainted"]++
		case slices.ContainsFunc(levels, func(key string) bool { _, ok := n.label(key); return !ok }):
			causes["outside the topology"]++
		case taken[n.Name] != "":
			causes[taken[n.Name]]++
		default:
			set.access[i] = tolerated
			if tolerated == unsure {
				g.note("taint-unsure", set.line, "", "")
			}
		}
	}
	return causes
}

// nodeFilter returns the test of a node against a pod's nodeName, nodeSelector and node affinity.
func (p *podSpec) nodeFilter() func(*node) bool {
	affinity, restricts := p.nodeAffinity()
	return func(n *node) bool {
		if p.NodeName != "" && p.NodeName != n.Name {
			return false
		}
		if !restricts {
			return true
		}
		matches, _ := affinity.Match(n.asObject()) // as in the scheduler, a term that is not valid matches no node
		return matches
	}
}

func (s *podSet) tolerates(n *node, tolerations []corev1.Toleration) access {
	result := open
	for _, t := range n.Taints {
		taint := corev1.Taint{Key: t.Key, Value: t.Value, Effect: corev1.TaintEffect(t.Effect)}
		switch {
		case taint.Effect == corev1.TaintEffectPreferNoSchedule:
		case taint.Effect == corev1.TaintEffectNoSchedule && s.Spec.NodeName != "": // it meets no scheduler
		case schedulinghelper.TolerationsTolerateTaint(klog.Logger{}, tolerations, &taint, false):
		case taint.Effect == corev1.TaintEffectNoSchedule && s.requests[taint.Key] > 0:
			// The ExtendedResourceToleration admission plugin adds this one, and the API does not say whether it is on.
			result = unsure
		default:
			return barred
		}
	}
	return result
}
