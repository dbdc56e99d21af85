package snapshot

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

const (
	apiVersion = "aicr-toolkit/v1"
	kind       = "Snapshot"
)

// file is a snapshot as it is stored. The fingerprint is for the reader's eye:
// it is derived again on every use.
type file struct {
	APIVersion  string      `yaml:"apiVersion"`
	Kind        string      `yaml:"kind"`
	Fingerprint Fingerprint `yaml:"fingerprint"`
	Snapshot    `yaml:",inline"`
}

// Marshal returns the snapshot as YAML that [Parse] reads. Equal snapshots give equal bytes.
func (s *Snapshot) Marshal() ([]byte, error) {
	data, err := yamldoc.MarshalWhole(file{APIVersion: apiVersion, Kind: kind, Fingerprint: s.Fingerprint(), Snapshot: *s})
	if len(data) > yamldoc.MaxSnapshotSize {
		return nil, fmt.Errorf("the snapshot would be larger than the %d MiB that aicr reads; collect less with -r, or validate the cluster directly", yamldoc.MaxSnapshotSize>>20)
	}
	return data, err
}

// Parse reads a snapshot of ours or of NVIDIA/aicr. The name is for errors.
func Parse(name string, data []byte) (*Snapshot, error) {
	root, err := parseTree(name, data)
	if err != nil {
		return nil, err
	}
	if isNVIDIAVersion(yamldoc.Text(root, "apiVersion")) && yamldoc.Get(root, "measurements") != nil {
		return parseNVIDIA(name, root)
	}
	f, err := decodeFile(name, root, yamldoc.Decode)
	if err != nil {
		return nil, err
	}
	return &f.Snapshot, nil
}

// ParsePublished reads the snapshot of a bundle, and the fingerprint that it
// states. Unlike Parse it refuses a key that it does not know, since another
// reader might take that for a part of the evidence.
func ParsePublished(name string, data []byte) (*Snapshot, Fingerprint, error) {
	root, err := parseTree(name, data)
	if err != nil {
		return nil, Fingerprint{}, err
	}
	f, err := decodeFile(name, root, yamldoc.DecodeStrict)
	if err != nil {
		return nil, Fingerprint{}, err
	}
	return &f.Snapshot, f.Fingerprint, nil
}

func parseTree(name string, data []byte) (*yaml.Node, error) {
	if err := yamldoc.CheckWhole(name, data, "take the snapshot again"); err != nil {
		return nil, err
	}
	root, err := yamldoc.ParseSnapshot(name, data)
	if err != nil {
		return nil, err
	}
	if got := yamldoc.Text(root, "kind"); got != kind {
		return nil, yamldoc.Errorf(name, root.Line, "kind is %q, not %q; make one with 'aicr snapshot -o FILE'", got, kind)
	}
	return root, nil
}

func decodeFile(name string, root *yaml.Node, decode func(string, *yaml.Node, any) error) (*file, error) {
	if version := yamldoc.Text(root, "apiVersion"); version != apiVersion {
		return nil, yamldoc.Unknownf(name, root.Line,
			"apiVersion %q is not one that this aicr reads; upgrade aicr, or take the snapshot again", version)
	}
	var f file
	if err := decode(name, root, &f); err != nil {
		return nil, err
	}
	if err := f.validate(); err != nil {
		return nil, yamldoc.Errorf(name, 0, "%v: the file is cut short or was edited; take the snapshot again", err)
	}
	return &f, nil
}

// maxCount keeps sums of counts far from overflow.
const maxCount = 10_000_000

func (s *Snapshot) validate() error {
	if len(s.Lists) == 0 {
		return errors.New("it has no lists")
	}
	for _, g := range slices.Concat(s.Nodes, s.LiveNodes) {
		if g.Count < 1 || g.Count > maxCount || len(g.Members) > 0 && len(g.Members) != g.Count || !g.signsAddUp() {
			return errors.New("a node group's count is wrong")
		}
	}
	for _, record := range s.Rules {
		if slices.ContainsFunc(record.Groups, func(g RuleGroup) bool { return g.Count < 1 || g.Count > maxCount }) {
			return errors.New("a rule's count is wrong")
		}
	}
	for _, w := range s.Workloads {
		if min(w.Desired, w.Ready, w.Outdated, w.Missing, w.InitImages) < 0 || w.InitImages > len(w.Images) || max(w.Desired, w.Ready) > 1<<31-1 {
			return errors.New("a workload's count is wrong")
		}
	}
	return nil
}

func (g *NodeGroup) signsAddUp() bool {
	total := 0
	for _, signs := range g.Signs {
		if signs.Count < 1 || signs.Count > g.Count {
			return false
		}
		total += signs.Count
	}
	return total == 0 || total == g.Count
}
