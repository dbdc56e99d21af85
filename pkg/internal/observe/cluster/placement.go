package cluster

import (
	"maps"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// placement holds pods to the health of their nodes.
type placement struct {
	pods *podTotals
	// down and troubled are by the node's name.
	down, troubled map[string]bool
	// inService are the untroubled GPU nodes, sorted.
	inService []string
	// ownSoftware has, for each label in ownSoftwareLabels, the nodes that opt out by it.
	ownSoftware map[string]map[string]bool
}

// ownSoftwareLabels are, by the value that marks the DaemonSet, the labels by
// which a node says that it brings its own driver or toolkit.
func ownSoftwareLabels() map[string]string {
	return map[string]string{
		"nvidia-driver":                      "nvidia.com/gpu.deploy.driver",
		"nvidia-container-toolkit-daemonset": "nvidia.com/gpu.deploy.container-toolkit",
	}
}

func newPlacement(s *snapshot.Snapshot, pods *podTotals) placement {
	p := placement{pods: pods, down: map[string]bool{}, troubled: map[string]bool{}, ownSoftware: map[string]map[string]bool{}}
	for _, h := range s.NodeHealth() {
		for _, name := range h.Names {
			p.down[name], p.troubled[name] = h.NotReady, h.Troubled()
		}
		if h.GPU && !h.Troubled() {
			p.inService = append(p.inService, h.Names...)
		}
	}
	slices.Sort(p.inService)

	for mark, label := range ownSoftwareLabels() {
		p.ownSoftware[mark] = map[string]bool{}
		for _, g := range s.Nodes {
			for _, n := range g.Members {
				if value, _ := g.Label(n, label); value == "false" || value == "pre-installed" {
					p.ownSoftware[mark][n.Name] = true
				}
			}
		}
	}
	return p
}

// place gives a workload its pods and, if it is a DaemonSet, the GPU nodes that have none.
func (p placement) place(w *snapshot.Workload) {
	troubled := p.down
	if w.Kind == "DaemonSet" {
		troubled = p.troubled
	}
	groups, occupied := p.pods.groups[owner{w.Kind, w.Namespace, w.Name}], map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		for _, onTroubled := range []bool{false, true} {
			part := *groups[key]
			nodes := slices.DeleteFunc(slices.Clone(part.Nodes), func(node string) bool { return troubled[node] != onTroubled })
			part.Count, part.NodeTroubled, part.Nodes = len(nodes), onTroubled, nil
			for _, node := range nodes {
				occupied[node] = true
				if node != "" && (part.Unready || part.Restarting) {
					part.Nodes = append(part.Nodes, node)
				}
			}
			slices.Sort(part.Nodes)
			part.Nodes = slices.Compact(part.Nodes)
			if part.Count > 0 {
				w.Pods = append(w.Pods, part)
			}
		}
	}
	if w.Kind == "DaemonSet" {
		p.noteMissing(w, occupied)
	}
}

func (p placement) noteMissing(w *snapshot.Workload, occupied map[string]bool) {
	byComponent, byApp := p.ownSoftware[w.Labels["app.kubernetes.io/component"]], p.ownSoftware[w.Labels["app"]]
	missing := slices.DeleteFunc(slices.Clone(p.inService), func(node string) bool { return occupied[node] || byComponent[node] || byApp[node] })
	w.Missing = len(missing)
	if 0 < w.Missing && w.Missing < len(p.inService) {
		w.MissingOn = missing
	}
}
