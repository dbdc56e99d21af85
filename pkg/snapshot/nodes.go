package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// NodeGroup is a number of nodes that are alike in all that is published of them.
type NodeGroup struct {
	Count     int `yaml:"count"`
	NodeFacts `yaml:",inline"`
	// Labels are those that all the members share.
	Labels map[string]string `yaml:"labels,omitempty"`
	// Members are absent from a masked or an imported snapshot.
	Members []Node `yaml:"members,omitempty"`
	// Signs are in a published snapshot, in place of what its members show.
	Signs []NodeSigns `yaml:"signs,omitempty"`
}

// NodeFacts are what the nodes of a group have in common.
type NodeFacts struct {
	// Provider is the kind of the provider id, such as aws. The id itself is never kept.
	Provider string `yaml:"provider,omitempty"`
	// Service and Accelerator are in the words of criteria: see [Snapshot.Recognise].
	Service     string `yaml:"service,omitempty"`
	Accelerator string `yaml:"accelerator,omitempty"`

	GPU       bool `yaml:"gpu,omitempty"`
	GPUs      int  `yaml:"allocatableGPUs,omitempty"` // on each node, MIG slices included
	NotReady  bool `yaml:"notReady,omitempty"`
	Cordoned  bool `yaml:"cordoned,omitempty"`
	Simulated bool `yaml:"simulated,omitempty"`
	// OSID and OSVersion are the os-release ID and VERSION_ID, as far as OSImage tells them.
	OSID      string `yaml:"osID,omitempty"`
	OSVersion string `yaml:"osVersion,omitempty"`
	OSImage   string `yaml:"osImage,omitempty"`
	Kernel    string `yaml:"kernel,omitempty"`
	Kubelet   string `yaml:"kubelet,omitempty"`
	Runtime   string `yaml:"runtime,omitempty"` // containerd://2.1.4
}

// Node is what sets one node apart from the rest of its group.
type Node struct {
	Name string `yaml:"name"`
	// Labels are those that the group's lack.
	Labels      map[string]string `yaml:"labels,omitempty,flow"`
	Taints      []Taint           `yaml:"taints,omitempty,flow"`
	Allocatable Resources         `yaml:"allocatable,omitempty,flow"`
	// Capacity has the GPU resources of which it has more than are allocatable.
	Capacity Resources `yaml:"capacity,omitempty,flow"`
	// Conditions are those, other than Ready, that may mean something is wrong.
	Conditions []Condition `yaml:"conditions,omitempty,flow"`
	// Used is the sum of the requests of the pods that are bound to it and not finished.
	Used Resources `yaml:"used,omitempty,flow"`
	// Daemons is the part of Used that is there for good: that of DaemonSets and static pods.
	Daemons Resources `yaml:"daemons,omitempty,flow"`
}

// Condition is a node's condition.
type Condition struct {
	Type   string `yaml:"type"`
	Status string `yaml:"status"`
	Reason string `yaml:"reason,omitempty"`
}

// Taint is a node's taint.
type Taint struct {
	Key    string `yaml:"key"`
	Value  string `yaml:"value,omitempty"`
	Effect string `yaml:"effect"`
}

// Resources are amounts by Kubernetes resource name: cpu in millicores, any other in its base unit.
type Resources map[string]int64

// Label returns a label of a member of the group.
func (g *NodeGroup) Label(n Node, key string) (string, bool) {
	if value, ok := n.Labels[key]; ok {
		return value, true
	}
	value, ok := g.Labels[key]
	return value, ok
}

// GPUNodes returns the groups of GPU nodes.
func (s *Snapshot) GPUNodes() []NodeGroup {
	return slices.DeleteFunc(slices.Clone(s.Nodes), func(g NodeGroup) bool { return !g.GPU })
}

// CountGPUNodes is the number of GPU nodes.
func (s *Snapshot) CountGPUNodes() int {
	total := 0
	for i := range s.Nodes {
		if s.Nodes[i].GPU {
			total += s.Nodes[i].Count
		}
	}
	return total
}

// Count is the number of nodes in groups.
func Count(groups []NodeGroup) int {
	total := 0
	for _, g := range groups {
		total += g.Count
	}
	return total
}

// Names names the first few nodes of one of the snapshot's groups. Where there
// are no names, the group goes by its ordinal.
func (s *Snapshot) Names(g NodeGroup) string {
	return g.names(slices.IndexFunc(s.Nodes, func(other NodeGroup) bool {
		return other.NodeFacts == g.NodeFacts && maps.Equal(other.Labels, g.Labels)
	}))
}

// NamesAt is Names for the group with that index, and needs no search.
func (s *Snapshot) NamesAt(index int) string { return s.Nodes[index].names(index) }

func (g *NodeGroup) names(index int) string {
	const shown = 3
	if len(g.Members) == 0 {
		return fmt.Sprintf("node group %d", index+1)
	}
	var names []string
	for _, n := range g.Members[:min(shown, len(g.Members))] {
		names = append(names, n.Name)
	}
	if g.Count > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), g.Count-shown)
	}
	return strings.Join(names, ", ")
}

// NodeSighting is one node as the API server lists it.
type NodeSighting struct {
	Node
	// Facts has what the node states outright. The rest is derived from it and the other fields.
	Facts       NodeFacts
	ProviderID  string
	GPUCapacity bool
}

// GroupNodes puts alike nodes together, in an order that depends neither on
// their names nor on the order that they were listed in.
func GroupNodes(nodes []NodeSighting) []NodeGroup {
	return decision{Platforms: recipe.EmbeddedPlatforms()}.groups(groupAlike(nodes))
}

// SetNodes is GroupNodes and [Snapshot.Recognise] in one. It keeps only the conditions that may tell of a fault.
func (s *Snapshot) SetNodes(nodes []NodeSighting, own *recipe.Platforms) {
	faults := own.Over(recipe.EmbeddedPlatforms()).Faults
	for i := range nodes {
		var kept []Condition
		for _, c := range nodes[i].Conditions {
			if c.Notable() || own != nil && c.isAmong(faults) {
				kept = append(kept, c)
			}
		}
		nodes[i].Conditions = kept
	}
	s.Nodes, s.Platform = groupAlike(nodes), nil
	s.Recognise(own)
}

func groupAlike(nodes []NodeSighting) []NodeGroup {
	type identity struct {
		facts  NodeFacts
		labels string
	}
	published := publishedLabels()
	groups := map[identity]*NodeGroup{}
	for _, n := range nodes {
		var labels strings.Builder
		for _, key := range published {
			labels.WriteString(n.Labels[key] + "\n")
		}
		id := identity{n.derive(), labels.String()}
		g := groups[id]
		if g == nil {
			g = &NodeGroup{NodeFacts: id.facts, Labels: maps.Clone(n.Labels)}
			groups[id] = g
		}
		maps.DeleteFunc(g.Labels, func(key, value string) bool {
			own, ok := n.Labels[key]
			return !ok || own != value
		})
		g.Members = append(g.Members, n.Node)
	}
	order := make(map[identity]string, len(groups))
	for id := range groups {
		order[id] = fmt.Sprint(!id.facts.GPU, id)
	}
	var sorted []NodeGroup
	for _, id := range slices.SortedFunc(maps.Keys(groups), func(a, b identity) int { return cmp.Compare(order[a], order[b]) }) {
		sorted = append(sorted, groups[id].finished())
	}
	return sorted
}

// finished sorts the members and takes the shared labels off them.
func (g *NodeGroup) finished() NodeGroup {
	g.Count = len(g.Members)
	slices.SortFunc(g.Members, func(a, b Node) int { return cmp.Compare(a.Name, b.Name) })
	for i, n := range g.Members {
		var own map[string]string
		for key, value := range n.Labels {
			if _, shared := g.Labels[key]; !shared {
				if own == nil {
					own = map[string]string{}
				}
				own[key] = value
			}
		}
		g.Members[i].Labels = own
	}
	return *g
}
