// Package snapshot is the record of a cluster that checks judge: its format,
// its fingerprint and its publishable form.
package snapshot

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

const (
	apiVersion = "aicr-toolkit/v1"
	kind       = "Snapshot"
)

// Snapshot is what was seen of one cluster.
type Snapshot struct {
	Metadata Metadata `yaml:"metadata"`
	Server   Server   `yaml:"server"`

	Nodes []NodeGroup `yaml:"nodes,omitempty"`
	// Namespaces maps a name to its phase.
	Namespaces map[string]string `yaml:"namespaces,omitempty"`
	Workloads  []Workload        `yaml:"workloads,omitempty"`
	// APIs maps each served type, such as clusterpolicies.nvidia.com, to its
	// versions, the preferred one first.
	APIs map[string][]string `yaml:"apis,omitempty"`
	// Measurements are the facts of an imported snapshot, by constraint path.
	Measurements map[string]string `yaml:"measurements,omitempty"`

	Topology  *Topology  `yaml:"topology,omitempty"`
	Preflight *Preflight `yaml:"preflight,omitempty"`
	Probes    *Probes    `yaml:"probes,omitempty"`

	// Lists says what became of each list. It is written last, so that a file
	// that was cut short claims nothing.
	Lists map[string]List `yaml:"lists"`
}

// Metadata says how a snapshot was made.
type Metadata struct {
	CapturedAt time.Time `yaml:"capturedAt"`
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
}

// Server describes the API server.
type Server struct {
	Version  string `yaml:"version,omitempty"`
	Platform string `yaml:"platform,omitempty"`
}

// file is a snapshot as it is stored. The fingerprint is for the reader's eye:
// it is derived again on every use.
type file struct {
	APIVersion  string      `yaml:"apiVersion"`
	Kind        string      `yaml:"kind"`
	Fingerprint Fingerprint `yaml:"fingerprint"`
	Snapshot    `yaml:",inline"`
}

// Marshal returns the snapshot as YAML. Equal snapshots give equal bytes.
func (s *Snapshot) Marshal() ([]byte, error) {
	return yamldoc.Marshal(file{APIVersion: apiVersion, Kind: kind, Fingerprint: s.Fingerprint(), Snapshot: *s})
}

// Parse reads a snapshot of ours or of NVIDIA/aicr. The name is for errors.
func Parse(name string, data []byte) (*Snapshot, error) {
	root, err := yamldoc.ParseUpTo(name, data, yamldoc.MaxSnapshotSize)
	if err != nil {
		return nil, err
	}
	if got := yamldoc.Text(root, "kind"); got != kind {
		return nil, yamldoc.Errorf(name, root.Line, "kind is %q, not %q; make one with 'aicr snapshot -o FILE'", got, kind)
	}
	switch version := yamldoc.Text(root, "apiVersion"); {
	case version == apiVersion:
	case isNVIDIAVersion(version) && yamldoc.Get(root, "measurements") != nil:
		return parseNVIDIA(name, root)
	default:
		return nil, yamldoc.Errorf(name, root.Line,
			"apiVersion %q is not one that this aicr reads; upgrade aicr, or take the snapshot again", version)
	}
	var f file
	if err := yamldoc.Decode(name, root, &f); err != nil {
		return nil, err
	}
	if err := f.validate(); err != nil {
		return nil, yamldoc.Errorf(name, 0, "%v: the file is cut short or was edited; take the snapshot again", err)
	}
	return &f.Snapshot, nil
}

// maxCount keeps sums of counts far from overflow.
const maxCount = 10_000_000

func (s *Snapshot) validate() error {
	if len(s.Lists) == 0 {
		return errors.New("it has no lists")
	}
	for _, g := range s.Nodes {
		if g.Count < 1 || g.Count > maxCount || len(g.Members) > 0 && len(g.Members) != g.Count {
			return errors.New("a node group's count is wrong")
		}
	}
	for _, w := range s.Workloads {
		if min(w.Desired, w.Ready, w.Outdated) < 0 || max(w.Desired, w.Ready) > 1<<31-1 {
			return errors.New("a workload's count is wrong")
		}
	}
	return nil
}

// Lacks reports whether something that needs asks for was not collected.
func (s *Snapshot) Lacks(needs Needs) bool {
	return slices.ContainsFunc(builtinLists(), func(key string) bool { return s.State(key) == NotCollected }) ||
		slices.ContainsFunc(needs.Objects, func(n Need) bool { return s.List(n).State == NotCollected })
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
		s.Nodes = live.Nodes
	}
	if take(ListNamespaces) {
		s.Namespaces = live.Namespaces
	}
	if take(ListAPIs) {
		s.APIs = live.APIs
	}
	take(ListPods)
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
	s.Lists = lists
	return nil
}
