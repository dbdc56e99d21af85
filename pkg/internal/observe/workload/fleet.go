package workload

import (
	"maps"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// fleet is the cluster's nodes, and what each trial has left of them.
type fleet struct {
	nodes []node
	// resources are the columns of a capacity. The last is "", which stands for all that no node has.
	resources []string
	idle      capacity
	// spare is what the platform's own pods leave of idle.
	spare  capacity
	trials []*trial
}

// capacity holds an amount by node and resource.
type capacity [][]int64

// demand is what a pod asks of one column of a capacity.
type demand struct {
	name   string
	column int
	amount int64
}

func newFleet(s *snapshot.Snapshot) *fleet {
	if s.State(snapshot.ListNodes) != snapshot.Listed {
		return nil
	}
	f := &fleet{}
	offered := map[string]bool{}
	for i := range s.Nodes {
		if len(s.Nodes[i].Members) == 0 {
			return nil
		}
		for _, member := range s.Nodes[i].Members {
			f.nodes = append(f.nodes, node{Node: member, group: &s.Nodes[i], ordinal: i + 1})
			for name := range member.Allocatable {
				offered[name] = true
			}
		}
	}
	if len(f.nodes) > 0 && len(offered) == 0 {
		return nil // published with its names, and without its capacity
	}
	f.resources = append(slices.Sorted(maps.Keys(offered)), "")
	f.idle = f.capacity(func(*node) snapshot.Resources { return nil })
	f.spare = f.capacity(func(n *node) snapshot.Resources { return n.Daemons })
	for _, spread := range []bool{false, true} {
		for _, smallFirst := range []bool{false, true} {
			f.trials = append(f.trials, newTrial(f, spread, smallFirst))
		}
	}
	return f
}

// capacity is what the nodes offer, less what is taken of each.
func (f *fleet) capacity(taken func(*node) snapshot.Resources) capacity {
	c := make(capacity, len(f.nodes))
	for i, n := range f.nodes {
		c[i] = make([]int64, len(f.resources))
		for column, name := range f.resources {
			c[i][column] = min(max(0, n.Allocatable[name]), scheduling.Endless)
			c[i][column] = max(0, c[i][column]-max(0, taken(&n)[name]))
		}
	}
	return c
}

func (f *fleet) column(name string) int {
	if i := slices.Index(f.resources, name); i >= 0 {
		return i
	}
	return len(f.resources) - 1
}

func (f *fleet) demandOf(requests snapshot.Resources) []demand {
	var all []demand
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		all = append(all, demand{name: name, column: f.column(name), amount: requests[name]})
	}
	return all
}

func (f *fleet) everyNode() []int {
	all := make([]int, len(f.nodes))
	for i := range all {
		all[i] = i
	}
	return all
}

// room is how many times a node holds a demand.
func (c capacity) room(node int, wants []demand) int64 {
	n := int64(scheduling.Endless)
	for _, d := range wants {
		n = min(n, c[node][d.column]/d.amount)
	}
	return n
}

// slots is how many of a set's pods a node holds at most.
func (c capacity) slots(node int, set *podSet) int64 {
	switch {
	case set.access[node] == barred:
		return 0
	case set.single:
		return min(1, c.room(node, set.demand))
	}
	return c.room(node, set.demand)
}

// domains splits nodes by a placement's required level, in the order of their
// first nodes. A domain's name includes those of the wider levels, as in KAI.
func (f *fleet) domains(nodes []int, p placement) [][]int {
	var domains [][]int
	index := map[string]int{}
	for _, i := range nodes {
		var values []string
		for _, key := range p.levels[:p.depth] {
			if value, ok := f.nodes[i].label(key); ok {
				values = append(values, value)
			}
		}
		if len(values) < p.depth {
			continue
		}
		id := strings.Join(values, "\n")
		if _, seen := index[id]; !seen {
			index[id], domains = len(domains), append(domains, nil)
		}
		domains[index[id]] = append(domains[index[id]], i)
	}
	return domains
}
