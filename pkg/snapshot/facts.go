package snapshot

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraintname"
)

// Reading is a fact's value on a group of nodes or, if Nodes is nil, on the
// cluster. Value is empty where the group does not tell.
type Reading struct {
	Value string
	Nodes *NodeGroup
	// Group is the index of Nodes among the snapshot's.
	Group int
}

// source gives what a group says of a fact. Where its status and its labels
// both speak, both count, so a stale label cannot hide the other.
type source func(*NodeGroup) []string

func onGPUNodes(g *NodeGroup) bool { return g.GPU }

func (s *Snapshot) read(on func(*NodeGroup) bool, from source) []Reading {
	var readings []Reading
	for i := range s.Nodes {
		g := &s.Nodes[i]
		if !on(g) {
			continue
		}
		values := slices.Compact(slices.DeleteFunc(from(g), func(v string) bool { return v == "" }))
		if len(values) == 0 {
			values = []string{""}
		}
		for _, value := range values {
			readings = append(readings, Reading{Value: value, Nodes: g, Group: i})
		}
	}
	return readings
}

func label(key string) source {
	return func(g *NodeGroup) []string { return []string{g.Labels[key]} }
}

func osVersions(g *NodeGroup) []string { return []string{g.OSVersion, g.Labels[labelOSVersion]} }

// nodeSource returns the source of a constraint path that is a fact of each node, or nil.
func (s *Snapshot) nodeSource(path string) source {
	one := func(get func(*NodeGroup) string) source {
		return func(g *NodeGroup) []string { return []string{get(g)} }
	}
	switch path {
	case "OS.release.ID":
		return func(g *NodeGroup) []string { return []string{g.OSID, g.Labels[labelOSID]} }
	case "OS.release.VERSION_ID":
		return osVersions
	case "OS.release.PRETTY_NAME", "K8s.node.os-image":
		return one(func(g *NodeGroup) string { return g.OSImage })
	case "OS.sysctl./proc/sys/kernel/osrelease", "K8s.node.kernel-version":
		return one(func(g *NodeGroup) string { return g.Kernel })
	case "K8s.node.kubelet-version":
		return one(func(g *NodeGroup) string { return g.Kubelet })
	case "K8s.node.provider":
		return one(func(g *NodeGroup) string { return g.Service })
	case "K8s.node.container-runtime-name":
		return one(func(g *NodeGroup) string { name, _, _ := strings.Cut(g.Runtime, "://"); return name })
	case "K8s.node.container-runtime-version":
		return one(func(g *NodeGroup) string { _, version, _ := strings.Cut(g.Runtime, "://"); return version })
	case "K8s.node.operating-system":
		return label(labelOS)
	case "GPU.smi.driver":
		return label(LabelDriver)
	case "GPU.smi.cuda-version":
		return label(labelCUDA)
	case "GPU.smi.gpu-count", "GPU.hardware.gpu-count":
		return label(LabelGPUCount)
	case "GPU.hardware.model":
		return one(func(g *NodeGroup) string { return s.acceleratorOf(g) })
	}
	return nil
}

// policyFacts starts the paths that read the spec of the GPU operator's ClusterPolicy.
const policyFacts = "K8s.policy."

// IsFact reports whether a constraint's name is a path into a snapshot, and not a check's threshold or setting.
func IsFact(path string) bool {
	first, _, _ := strings.Cut(path, ".")
	return slices.Contains([]string{"K8s", "OS", "GPU", "SystemD", "NodeTopology", "NetworkTopology"}, first)
}

// IsNodeFact reports whether a fact is read on each GPU node.
func IsNodeFact(path string) bool {
	_, isLabel := constraintname.ParseLabel(path, "")
	return isLabel || new(Snapshot).nodeSource(path) != nil
}

// FactNeeds returns what must be collected for Fact to read path.
func FactNeeds(path string) Needs {
	field, ok := strings.CutPrefix(path, policyFacts)
	if !ok {
		return Needs{}
	}
	return Needs{Objects: []Need{{Type: "clusterpolicies.nvidia.com", Fields: []string{"spec." + field}, Local: []string{"spec"}}}}
}

// Fact reads a constraint's path: once for the cluster, or on every GPU node.
// Its error says why the snapshot lacks the fact.
func (s *Snapshot) Fact(path string) ([]Reading, error) {
	if from := s.nodeSource(path); from != nil {
		if state := s.State(ListNodes); state != Listed {
			return nil, fmt.Errorf("the list of nodes is %s", state)
		}
		if readings := s.read(onGPUNodes, from); len(readings) > 0 {
			return readings, nil
		}
		return nil, errors.New("it is a fact of the GPU nodes, and there are none")
	}
	if value := s.clusterFact(path); value != "" {
		return []Reading{{Value: value}}, nil
	}
	return nil, errors.New("the API server does not tell it")
}

func (s *Snapshot) clusterFact(path string) string {
	switch {
	case path == "K8s.server.version":
		return s.Server.Version
	case path == "K8s.server.platform":
		return s.Server.Platform
	case s.Measurements[path] != "":
		return s.Measurements[path]
	case path == "NodeTopology.summary.node-count" && s.State(ListNodes) == Listed:
		return strconv.Itoa(Count(s.Nodes))
	case strings.HasPrefix(path, policyFacts):
		need := FactNeeds(path).Objects[0]
		if policies := s.List(need).Objects; len(policies) == 1 {
			return policies[0].Fields[need.Fields[0]]
		}
	}
	return ""
}
