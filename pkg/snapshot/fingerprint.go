package snapshot

import (
	"cmp"
	"slices"
	"strings"
)

// Fingerprint sums up a cluster by its GPU nodes. A field is empty if it is
// not known, or if the nodes disagree on it.
type Fingerprint struct {
	Service           string `yaml:"service,omitempty" json:"service,omitempty"`
	Accelerator       string `yaml:"accelerator,omitempty" json:"accelerator,omitempty"`
	OS                string `yaml:"os,omitempty" json:"os,omitempty"`
	OSVersion         string `yaml:"osVersion,omitempty" json:"osVersion,omitempty"`
	KubernetesVersion string `yaml:"kubernetesVersion,omitempty" json:"kubernetesVersion,omitempty"`
	Region            string `yaml:"region,omitempty" json:"region,omitempty"`
	Nodes             int    `yaml:"nodes" json:"nodes"`
	GPUNodes          int    `yaml:"gpuNodes" json:"gpuNodes"`
	// Simulated is set if any node has no real kubelet or no real GPU.
	Simulated bool `yaml:"simulated,omitempty" json:"simulated,omitempty"`
}

// Fingerprint derives the fingerprint.
func (s *Snapshot) Fingerprint() Fingerprint {
	f := Fingerprint{
		Service:           agreed(s.Criterion("service")),
		Accelerator:       agreed(s.Criterion("accelerator")),
		OS:                agreed(s.Criterion("os")),
		OSVersion:         agreed(s.read(onGPUNodes, osVersions)),
		KubernetesVersion: strings.TrimPrefix(s.Server.Version, "v"),
		Region:            agreed(s.read(onGPUNodes, label(labelRegion))),
		Nodes:             Count(s.Nodes),
		GPUNodes:          s.CountGPUNodes(),
		Simulated:         slices.ContainsFunc(s.Nodes, func(g NodeGroup) bool { return g.Simulated }),
	}
	if f.OS == "" {
		f.OSVersion = ""
	}
	return f
}

// Criterion reads "service", "accelerator" or "os" on every GPU node. Without
// GPU nodes the other nodes tell the service, and nothing tells the rest.
func (s *Snapshot) Criterion(name string) []Reading {
	on := onGPUNodes
	if name == "service" && s.CountGPUNodes() == 0 {
		on = func(*NodeGroup) bool { return true }
	}
	return s.read(on, func(g *NodeGroup) []string {
		switch name {
		case "service":
			return []string{cmp.Or(g.Service, s.serviceOfVersion())}
		case "accelerator":
			return []string{s.acceleratorOf(g)}
		case "os":
			return []string{s.system(g.OSID), s.system(g.Labels[labelOSID])}
		}
		return nil
	})
}

// agreed is the one value that the readings know, or "".
func agreed(readings []Reading) string {
	value := ""
	for _, r := range readings {
		if r.Value != "" && value != "" && r.Value != value {
			return ""
		}
		value = cmp.Or(value, r.Value)
	}
	return value
}
