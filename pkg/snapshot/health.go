package snapshot

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// NodeSigns is what a number of nodes of one group show of their health, beyond the group's facts.
type NodeSigns struct {
	Count int `yaml:"count"`
	// Expected is how many GPUs, slices or shares each should offer, where that is more than it does.
	Expected int `yaml:"expectedGPUs,omitempty"`
	// Has is how many GPUs each has, where its peers of the same instance type have more: PeersHave.
	Has       int `yaml:"hasGPUs,omitempty"`
	PeersHave int `yaml:"peersHaveGPUs,omitempty"`
	// ByClaim marks nodes whose GPUs only a DRA driver hands out.
	ByClaim bool `yaml:"byClaim,omitempty"`
	// Faults are types of conditions, and the words that start with Fault here.
	Faults []string `yaml:"faults,omitempty,flow"`
	// Pauses say why they were taken out of service, other than by a cordon.
	Pauses []string `yaml:"pauses,omitempty,flow"`
}

// NodeHealth is a number of nodes that are alike in their health.
type NodeHealth struct {
	NodeSigns
	GPU, NotReady, Cordoned bool
	// Allocatable counts each node's GPUs, slices and shares.
	Allocatable int
	// Names are absent where the snapshot has none.
	Names []string
}

// Troubled reports whether the nodes are not ready or, if they have GPUs, show anything else than a node in service does.
func (h NodeHealth) Troubled() bool {
	return h.NotReady || h.GPU && (h.Cordoned || h.Expected+h.PeersHave+len(h.Faults)+len(h.Pauses) > 0 || h.Allocatable == 0 && !h.ByClaim)
}

// CountUntroubled is the number of GPU nodes that are not troubled.
func CountUntroubled(nodes []NodeHealth) int {
	total := 0
	for _, h := range nodes {
		if h.GPU && !h.Troubled() {
			total += h.Count
		}
	}
	return total
}

// healthGroups are the nodes that tell their health: none, if they are only imported.
func (s *Snapshot) healthGroups() []NodeGroup {
	if s.Metadata.Imported {
		return s.LiveNodes
	}
	return s.Nodes
}

// NodeHealth returns what the nodes show of their health.
func (s *Snapshot) NodeHealth() []NodeHealth {
	groups, reader := s.healthGroups(), s.signReader()
	var all []NodeHealth
	for i := range groups {
		all = append(all, reader.health(&groups[i])...)
	}
	return all
}

// IsTakenOut reports whether all of a group's nodes are cordoned or paused.
func (g *NodeGroup) IsTakenOut() bool {
	return !slices.ContainsFunc(signReader{}.health(g), func(h NodeHealth) bool { return !h.Cordoned && len(h.Pauses) == 0 })
}

// A signReader knows what it takes more than one node to tell.
type signReader struct {
	most    map[peerKind]int
	byClaim map[string]bool
	faults  []recipe.Fault
	server  string
}

// ClaimedGPUs is the list that tells on which nodes a DRA driver hands out GPUs.
func ClaimedGPUs() Need {
	return Need{Type: "resourceslices.resource.k8s.io", Local: []string{"spec.driver", "spec.nodeName"}, Unpublished: true, Optional: true}
}

func (s *Snapshot) signReader() signReader {
	r := signReader{most: map[peerKind]int{}, byClaim: map[string]bool{}, server: s.Server.Version}
	r.faults = slices.Concat(recipe.EmbeddedPlatforms().Faults, cmp.Or(s.Platform, &Platform{}).Faults)
	for _, slice := range s.Lists[ClaimedGPUs().Key()].Objects {
		if slice.Fields["spec.driver"] == "gpu.nvidia.com" {
			r.byClaim[slice.Fields["spec.nodeName"]] = true
		}
	}
	for _, groups := range [][]NodeGroup{s.healthGroups(), s.leftOut} {
		for i := range groups {
			for n := range groups[i].members() {
				kind, has := n.amongPeers()
				r.most[kind] = max(r.most[kind], has)
			}
		}
	}
	return r
}

// A member is one node, or all those of a group that does not list them.
type member struct {
	Node
	group *NodeGroup
	count int
}

func (g *NodeGroup) members() iter.Seq[member] {
	return func(yield func(member) bool) {
		if len(g.Members) == 0 {
			yield(member{group: g, count: g.Count})
		}
		for _, n := range g.Members {
			if !yield(member{Node: n, group: g, count: 1}) {
				return
			}
		}
	}
}

func (n member) label(key string) string {
	value, _ := n.group.Label(n.Node, key)
	return value
}

func (r signReader) health(g *NodeGroup) []NodeHealth {
	var all []NodeHealth
	add := func(signs NodeSigns) {
		all = append(all, NodeHealth{NodeSigns: signs, GPU: g.GPU, NotReady: g.NotReady, Cordoned: g.Cordoned, Allocatable: g.GPUs})
	}
	for _, signs := range g.Signs {
		add(signs)
	}
	if len(all) > 0 {
		return all
	}

	places := map[string]int{}
	for n := range g.members() {
		signs := r.signs(n)
		key := fmt.Sprint(signs)
		i, seen := places[key]
		if !seen {
			i = len(all)
			places[key] = i
			add(signs)
		}
		all[i].Count += n.count
		if n.Name != "" {
			all[i].Names = append(all[i].Names, n.Name)
		}
	}
	return all
}

func (r signReader) signs(n member) NodeSigns {
	if !n.group.GPU {
		return NodeSigns{}
	}
	signs := NodeSigns{Faults: n.faults(r.faults, r.server), Pauses: n.pauses()}
	signs.ByClaim = n.group.GPUs == 0 && len(n.Capacity) == 0 && r.byClaim[n.Name]
	if expected := n.expectedGPUs(); expected > n.group.GPUs && !signs.ByClaim {
		signs.Expected = expected
	}
	if kind, has := n.amongPeers(); has > 0 && has < r.most[kind] {
		signs.Has, signs.PeersHave = has, r.most[kind]
	} else if n.lacksEighth() && !signs.ByClaim {
		signs.Expected = max(signs.Expected, n.group.GPUs+1, 8*n.shares())
	}
	return signs
}

func (h NodeHealth) publish(m *masker) NodeSigns {
	mask := func(word string) string {
		if isKnownSign(word) {
			return word
		}
		return m.name(word)
	}
	return NodeSigns{
		Count: h.Count, Expected: h.Expected, Has: h.Has, PeersHave: h.PeersHave, ByClaim: h.ByClaim,
		Faults: mapItems(h.Faults, mask), Pauses: mapItems(h.Pauses, mask),
	}
}
