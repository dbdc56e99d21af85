// Package snapshot is the record of a cluster that checks judge: its format,
// its fingerprint and its publishable form.
package snapshot

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// Snapshot is what was seen of one cluster.
type Snapshot struct {
	Metadata Metadata `yaml:"metadata"`
	Server   Server   `yaml:"server"`

	// Platform is nil in the evidence of releases that knew platforms in code.
	Platform *Platform   `yaml:"platform,omitempty"`
	Nodes    []NodeGroup `yaml:"nodes,omitempty"`
	// LiveNodes were listed beside an imported snapshot, which does not tell its nodes' health.
	LiveNodes []NodeGroup `yaml:"liveNodes,omitempty"`
	// Namespaces maps a name to its phase.
	Namespaces map[string]string `yaml:"namespaces,omitempty"`
	Workloads  []Workload        `yaml:"workloads,omitempty"`
	// Images are those of every pod, whatever made it and whether or not it has ended.
	Images []PodImage `yaml:"images,omitempty"`
	// Running says whose pods take the nodes' room, but for the nodes' Daemons. It is never published.
	Running []Running `yaml:"running,omitempty"`
	// Installs say how a recipe's components were installed.
	Installs []Install `yaml:"installs,omitempty"`
	// APIs maps each served type, such as clusterpolicies.nvidia.com, to its
	// versions, the preferred one first.
	APIs map[string][]string `yaml:"apis,omitempty"`
	// Measurements are the facts of an imported snapshot, by constraint path.
	Measurements map[string]string `yaml:"measurements,omitempty"`

	// Rules are what a recipe's own rules read.
	Rules []RuleRecord `yaml:"rules,omitempty"`
	// NodeLabels are in a published snapshot: those of the GPU nodes that a constraint names.
	NodeLabels map[string][]LabelValue `yaml:"nodeLabels,omitempty"`

	Topology  *Topology  `yaml:"topology,omitempty"`
	Preflight *Preflight `yaml:"preflight,omitempty"`
	Probes    *Probes    `yaml:"probes,omitempty"`

	// Lists says what became of each list.
	Lists map[string]List `yaml:"lists"`

	// recognised is nil unless AtRevision chose how the cluster is recognised.
	recognised *recogniser
	// leftOut are the GPU nodes that Narrow took away.
	leftOut []NodeGroup
}

// Metadata says how a snapshot was made.
type Metadata struct {
	CapturedAt time.Time `yaml:"capturedAt"`
	// Revision says which facts were collected: see [Revision]. It is 1 if it is left out.
	Revision int `yaml:"revision,omitempty"`
	// ClusterUID is the kube-system namespace's. It is never published.
	ClusterUID string `yaml:"clusterUID,omitempty"`
	// Imported marks a snapshot of NVIDIA/aicr, whose OS and kernel facts come from one node.
	Imported bool `yaml:"imported,omitempty"`
	// Unconfirmed marks parts read live from a cluster that could not be shown
	// to be the snapshot's, because one of the two had no UID.
	Unconfirmed bool `yaml:"unconfirmedCluster,omitempty"`
	// Masked marks the publishable form with its names masked.
	Masked bool `yaml:"masked,omitempty"`
	// NodeSelector is what the GPU nodes were narrowed by, and LeftOut how many it left out.
	NodeSelector map[string]string `yaml:"nodeSelector,omitempty"`
	LeftOut      int               `yaml:"gpuNodesLeftOut,omitempty"`
	// LeftOutDown counts those of them that are not ready.
	LeftOutDown int `yaml:"gpuNodesLeftOutDown,omitempty"`
	// Mirrors are where the user expects images to come from, beside their own registries.
	Mirrors []Mirror `yaml:"mirrors,omitempty"`
}

// Mirror says that the images under From are served from To.
type Mirror struct {
	From string `yaml:"from"`
	To   string `yaml:"to"`
}

// Revision is that of the snapshots that this release takes.
const Revision = 2

// Outdated says which facts the snapshot lacks because an earlier release took it, or "".
func (s *Snapshot) Outdated() string {
	if s.Metadata.Revision >= Revision || len(s.Lists) == 0 {
		return ""
	}
	return "nodes' conditions and GPU capacity, pods' nodes and restarts, and rollouts' bounds"
}

// ImageOrigin returns image as it is called where it came from, if it is one
// of the known ones and one of the snapshot's mirrors serves it.
func (s *Snapshot) ImageOrigin(image string, known []recipe.Image) (string, bool) {
	if len(s.Metadata.Mirrors) == 0 {
		return image, false
	}
	var mirrors []imageref.Mirror
	for _, mirror := range s.Metadata.Mirrors {
		mirrors = append(mirrors, imageref.Mirror(mirror))
	}
	var refs []imageref.Ref
	for _, other := range known {
		refs = append(refs, imageref.Parse(other.Ref))
	}
	origin, ok := imageref.Parse(image).Origin(refs, mirrors)
	return origin.String(), ok
}

// Server describes the API server.
type Server struct {
	Version  string `yaml:"version,omitempty"`
	Platform string `yaml:"platform,omitempty"`
}

// Lacks reports whether something that needs asks for was not collected.
func (s *Snapshot) Lacks(needs Needs) bool {
	return slices.ContainsFunc(builtinLists(), func(key string) bool { return s.State(key) == NotCollected }) ||
		slices.ContainsFunc(needs.Objects, func(n Need) bool { return !n.Optional && s.List(n).State == NotCollected }) ||
		slices.ContainsFunc(needs.Rules, func(r recipe.Rule) bool { return s.Rule(r).State == NotCollected }) ||
		slices.ContainsFunc(needs.Installs, func(c recipe.Component) bool { return s.lacksInstall(c, needs) })
}

// Complete takes from live what s did not collect of needs. It refuses a live
// snapshot of another cluster.
func (s *Snapshot) Complete(live *Snapshot, needs Needs) error {
	if own, other := s.Metadata.ClusterUID, live.Metadata.ClusterUID; own == "" || other == "" {
		s.Metadata.Unconfirmed = true
	} else if own != other {
		return errors.New("the snapshot is of another cluster than the current context's")
	}
	lists := maps.Clone(s.Lists)
	take := func(key string) bool {
		if s.State(key) != NotCollected {
			return false
		}
		lists[key] = live.Lists[key]
		return true
	}
	if take(ListNodes) {
		s.Nodes, s.Platform = live.Nodes, live.Platform
	}
	if s.Metadata.Imported && live.State(ListNodes) == Listed {
		s.LiveNodes, s.Metadata.Revision = live.Nodes, live.Metadata.Revision
	}
	if take(ListNamespaces) {
		s.Namespaces = live.Namespaces
	}
	if take(ListAPIs) {
		s.APIs = live.APIs
	}
	if take(ListPods) {
		s.Images = live.Images
	}
	for _, kind := range workloadKinds() {
		if take(WorkloadList(kind)) {
			s.Workloads = append(s.Workloads, slices.DeleteFunc(slices.Clone(live.Workloads),
				func(w Workload) bool { return w.Kind != kind })...)
		}
	}
	for _, n := range needs.Objects {
		if s.List(n).State == NotCollected {
			lists[n.Key()] = live.Lists[n.Key()]
		}
	}
	for _, rule := range needs.Rules {
		if s.Rule(rule).State == NotCollected {
			s.Rules = append(slices.Clip(s.Rules), live.Rule(rule))
		}
	}
	s.completeInstalls(live, needs)
	s.Lists = lists
	return nil
}
