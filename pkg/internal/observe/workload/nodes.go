package workload

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const hostname = "kubernetes.io/hostname"

type node struct {
	snapshot.Node
	group   *snapshot.NodeGroup
	ordinal int // of the group, from 1
}

func (n *node) label(key string) (string, bool) { return n.group.Label(n.Node, key) }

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
	for i := range g.fleet.nodes {
		n := &g.fleet.nodes[i]
		tolerated := set.tolerates(n)
		switch {
		case n.group.NotReady || n.group.Cordoned:
			causes["cordoned or not ready"]++
		case !set.selects(n):
			causes["not selected"]++
		case tolerated == barred:
			causes["tainted"]++
		case slices.ContainsFunc(levels, func(key string) bool { _, ok := n.label(key); return !ok }):
			causes["outside the topology"]++
		case taken[n.Name] != "":
			causes[taken[n.Name]]++
		default:
			if set.access[i] = tolerated; tolerated == unsure {
				g.note("taint-unsure", set.line, "", "")
			}
		}
	}
	return causes
}

func (s *podSet) selects(n *node) bool {
	if s.Spec.NodeName != "" && s.Spec.NodeName != n.Name {
		return false
	}
	for key, want := range s.Spec.NodeSelector {
		if got, ok := n.label(key); !ok || got != want.value {
			return false
		}
	}
	required := s.Spec.Affinity.Node.Required
	return required == nil || slices.ContainsFunc(required.Terms, func(t nodeTerm) bool {
		return len(t.Expressions)+len(t.Fields) > 0 && matchAll(t.Expressions, n.label) &&
			matchAll(t.Fields, func(key string) (string, bool) { return n.Name, key == "metadata.name" })
	})
}

func matchAll(expressions []expression, label func(string) (string, bool)) bool {
	return !slices.ContainsFunc(expressions, func(e expression) bool { return !e.matches(label(e.Key)) })
}

func (e expression) matches(value string, present bool) bool {
	switch e.Operator {
	case "In":
		return present && slices.Contains(e.Values, value)
	case "NotIn":
		return !present || !slices.Contains(e.Values, value)
	case "Exists":
		return present
	case "DoesNotExist":
		return !present
	}
	got, err := strconv.ParseInt(value, 10, 64)
	bound, boundErr := strconv.ParseInt(strings.Join(e.Values, ","), 10, 64)
	return err == nil && boundErr == nil && (e.Operator == "Gt" && got > bound || e.Operator == "Lt" && got < bound)
}

func (s *podSet) tolerates(n *node) access {
	result := open
	for _, taint := range n.Taints {
		switch {
		case taint.Effect == "PreferNoSchedule" || slices.ContainsFunc(s.Spec.Tolerations, func(t toleration) bool { return t.covers(taint) }):
		case taint.Effect == "NoSchedule" && s.requests[taint.Key] > 0:
			// The ExtendedResourceToleration admission plugin adds this one, and the API does not say whether it is on.
			result = unsure
		default:
			return barred
		}
	}
	return result
}

func (t toleration) covers(taint snapshot.Taint) bool {
	if t.Effect != "" && t.Effect != taint.Effect {
		return false
	}
	if t.Operator == "Exists" {
		return t.Key == "" || t.Key == taint.Key
	}
	return (t.Operator == "" || t.Operator == "Equal") && t.Key == taint.Key && t.Value == taint.Value
}
