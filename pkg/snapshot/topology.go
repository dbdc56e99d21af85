package snapshot

import (
	"maps"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// LabelClique has one value on all the nodes of an NVLink partition.
const LabelClique = "nvidia.com/gpu.clique"

// Topology is what ties the nodes together. It is counted from what is never
// published: the nodes' own labels and the tenants' claims.
type Topology struct {
	// Cliques are the sizes of the NVLink cliques, the largest first.
	Cliques []Cliques `yaml:"cliques,omitempty,flow"`
	// Levels counts the GPU nodes that carry each label that a KAI Topology has as a level.
	Levels map[string]int `yaml:"levels,omitempty"`
	// SharedClaims counts the bound ReadWriteMany claims.
	SharedClaims int `yaml:"sharedClaims,omitempty"`
}

// Cliques is a number of NVLink cliques of one size.
type Cliques struct {
	Count int `yaml:"count"`
	Nodes int `yaml:"nodes"` // in each
}

// CountTopology returns the Topology of a published snapshot, and counts that
// of any other. Its Levels are nil if the snapshot does not list each node.
func (s *Snapshot) CountTopology() Topology {
	if s.Topology != nil {
		return *s.Topology
	}
	t := Topology{SharedClaims: s.sharedClaims()}
	groups := s.GPUNodes()
	if slices.ContainsFunc(groups, func(g NodeGroup) bool { return len(g.Members) == 0 }) {
		return t
	}
	t.Levels = map[string]int{LabelClique: 0}
	for _, o := range s.Lists["topologies.kai.scheduler"].Objects {
		for path, label := range o.Fields {
			if strings.HasSuffix(path, ".nodeLabel") {
				t.Levels[label] = 0
			}
		}
	}
	cliques := map[string]int{}
	for _, g := range groups {
		for _, n := range g.Members {
			for label := range t.Levels {
				if value, _ := g.Label(n, label); value != "" {
					t.Levels[label]++
				}
			}
			if id, _ := g.Label(n, LabelClique); id != "" {
				cliques[id]++
			}
		}
	}
	for _, size := range slices.Backward(slices.Sorted(maps.Values(cliques))) {
		if len(t.Cliques) == 0 || t.Cliques[len(t.Cliques)-1].Nodes != size {
			t.Cliques = append(t.Cliques, Cliques{Nodes: size})
		}
		t.Cliques[len(t.Cliques)-1].Count++
	}
	return t
}

func (s *Snapshot) sharedClaims() int {
	count := 0
	for _, claim := range s.Lists["persistentvolumeclaims"].Objects {
		if claim.Fields["status.phase"] == "Bound" && slices.Contains(slices.Collect(maps.Values(claim.Fields)), "ReadWriteMany") {
			count++
		}
	}
	return count
}

func (s *Snapshot) publishTopology(r *recipe.Recipe, m *masker) *Topology {
	nvlink, ray := listsCheck(r, "mnnvl-topology"), listsCheck(r, "ray-operator")
	if !nvlink && !ray {
		return nil
	}
	all, out := s.CountTopology(), &Topology{}
	if ray {
		out.SharedClaims = all.SharedClaims
	}
	if nvlink && all.Levels != nil {
		for _, c := range all.Cliques {
			out.Cliques = append(out.Cliques, Cliques{Count: c.Count, Nodes: c.Nodes})
		}
		out.Levels = map[string]int{}
		for _, label := range slices.Sorted(maps.Keys(all.Levels)) {
			out.Levels[m.fact(label)] = all.Levels[label] // masked as the Topologies' fields are
		}
	}
	return out
}

func listsCheck(r *recipe.Recipe, name string) bool {
	for _, phase := range r.Validation.Phases() {
		if slices.Contains(phase.Checks, name) {
			return true
		}
	}
	return false
}
