package snapshot

import (
	"errors"
	"maps"
	"slices"
)

// Narrow leaves out the GPU nodes that lack one of the labels, and records that it did.
func (s *Snapshot) Narrow(selector map[string]string) error {
	if len(selector) == 0 {
		return nil
	}
	kept, leftOut := divide(s.Nodes, selector)
	if !slices.ContainsFunc(kept, func(g NodeGroup) bool { return g.GPU }) {
		return errors.New("no GPU node has the labels of the node selector; compare it with 'kubectl get nodes --show-labels'")
	}
	s.Metadata.LeftOut += Count(leftOut)
	all := maps.Clone(selector)
	maps.Copy(all, s.Metadata.NodeSelector)
	s.Metadata.NodeSelector, s.Nodes = all, kept

	if len(s.LiveNodes) > 0 {
		s.LiveNodes, leftOut = divide(s.LiveNodes, selector)
	}
	s.leftOut = slices.Concat(s.leftOut, leftOut)
	for _, g := range leftOut {
		if g.NotReady {
			s.Metadata.LeftOutDown += g.Count
		}
	}
	s.forget(leftOut)
	return nil
}

func divide(groups []NodeGroup, selector map[string]string) (kept, leftOut []NodeGroup) {
	for _, g := range groups {
		selected := func(n Node) bool {
			for key, want := range selector {
				if got, ok := g.Label(n, key); !ok || got != want {
					return !g.GPU
				}
			}
			return true
		}
		in, out := g, g
		if len(g.Members) > 0 {
			in.Members = slices.DeleteFunc(slices.Clone(g.Members), func(n Node) bool { return !selected(n) })
			out.Members = slices.DeleteFunc(slices.Clone(g.Members), selected)
			in.Count = len(in.Members)
		} else if !selected(Node{}) {
			in.Count = 0
		}
		out.Count = g.Count - in.Count
		if in.Count > 0 {
			kept = append(kept, in)
		}
		if out.Count > 0 {
			leftOut = append(leftOut, out)
		}
	}
	return kept, leftOut
}

// forget takes nodes out of the rules' records, and out of those that DaemonSets are missing on.
func (s *Snapshot) forget(groups []NodeGroup) {
	gone := map[string]bool{}
	for _, g := range groups {
		for _, n := range g.Members {
			gone[n.Name] = true
		}
	}
	s.Rules = slices.Clone(s.Rules)
	for i, record := range s.Rules {
		if record.OfNodes {
			s.Rules[i] = record.Without(gone)
		}
	}

	left := CountUntroubled(s.NodeHealth())
	s.Workloads = slices.Clone(s.Workloads)
	for i := range s.Workloads {
		w := &s.Workloads[i]
		if len(w.MissingOn) > 0 {
			w.MissingOn = slices.DeleteFunc(slices.Clone(w.MissingOn), func(name string) bool { return gone[name] })
			w.Missing = len(w.MissingOn)
		}
		w.Missing = min(w.Missing, left)
	}
}

// LeftOutDown names the GPU nodes that Narrow left out and that are not ready.
// A published snapshot has only their number, in its Metadata.
func (s *Snapshot) LeftOutDown() []string {
	var names []string
	for _, g := range s.leftOut {
		for _, n := range g.Members {
			if g.NotReady {
				names = append(names, n.Name)
			}
		}
	}
	return names
}
