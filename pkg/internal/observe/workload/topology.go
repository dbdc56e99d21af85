package workload

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
)

// placement is a constraint on where a unit's pods go.
type placement struct {
	// levels are the topology's node labels, widest first. KAI uses only nodes that have them all.
	levels []string
	// depth is how many of the levels the pods' nodes must agree on.
	depth int
}

// kaiPlacement reads KAI's topology annotations.
func (g *gang) kaiPlacement(m metadata) placement {
	name, required, preferred := m.Annotations[kaiTopology], m.Annotations[kaiRequired], m.Annotations[kaiPreferred]
	level := cmp.Or(required, preferred)
	switch {
	case g.record.Scheduler != kai || name.line == 0 && level.line == 0:
		return placement{}
	case name.line == 0:
		g.note("level-no-topology", level.line, kaiTopology, "")
	case level.line == 0:
		g.note("topology-no-level", name.line, kaiRequired, "")
	default:
		return g.resolve(topologies, name, required, preferred)
	}
	g.unplaceable = true
	return placement{}
}

// resolve looks up levels in a KAI Topology, by label or alias, or in a Grove binding, by domain.
func (g *gang) resolve(plural string, name, required, preferred text) placement {
	kind, label, aliases := "Topology", "nodeLabel", []string{"nodeLabel", "alias"}
	if plural == bindings {
		kind, label, aliases = "ClusterTopologyBinding", "key", []string{"domain"}
	}
	topology, found := g.inventories[plural].find("", name.value)
	if !found {
		if g.read(plural, scheduling.Nodes, name.line).complete() {
			g.note("topology-missing", name.line, kind, name.value)
		}
		g.unplaceable = true
		return placement{}
	}
	levels := scheduling.Column(topology, "spec.levels", label)
	depth := func(level text) int {
		for i := range levels {
			if level.value != "" && slices.ContainsFunc(aliases, func(field string) bool {
				return topology.Fields[fmt.Sprintf("spec.levels.%d.%s", i, field)] == level.value
			}) {
				return i + 1
			}
		}
		if level.line != 0 {
			g.note("level-missing", level.line, "", level.value)
			g.unplaceable = true
		}
		return 0
	}
	depth(preferred)
	return placement{levels: levels, depth: depth(required)}
}
