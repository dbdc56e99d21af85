// Package fabric says which NCCL template suits a cluster's network, so that the probe and lint agree.
package fabric

import (
	"slices"
	"strings"
)

const (
	// AllReduce is the name of the plain NCCL check, and starts the names of the others.
	AllReduce = "nccl-all-reduce-bw"
	// Dir is where a catalog keeps its templates.
	Dir = "probes/nccl/"
	// Plain is the template that asks for no fabric.
	Plain = "plain"

	efa, tcpxo, gib, infiniband, nvls = "efa", "tcpxo", "gib", "infiniband", "nvls"
)

// Templates are those that come with aicr.
func Templates() []string { return []string{Plain, efa, tcpxo, gib, infiniband, nvls} }

// Cluster is what a recipe tells of its network.
type Cluster struct {
	Service, Accelerator string
	Has                  func(component string) bool
}

// Usual is the template of a check for which the recipe names none.
func (c Cluster) Usual(check string) string {
	switch {
	case strings.HasSuffix(check, "-nvls"):
		return nvls
	case c.Has("aws-efa"):
		return efa
	case c.Has("gke-nccl-tcpxo"):
		return tcpxo
	case c.Service == "gke" && (c.Accelerator == "b200" || c.Accelerator == "h200"):
		return gib
	case c.Service == "aks" && c.Has("network-operator"):
		return infiniband
	}
	return Plain
}

// Suits reports whether a template may use the cluster's fabric. A catalog's own is taken to.
func (c Cluster) Suits(check, template string) bool {
	usual := c.Usual(check)
	switch {
	case template == Plain:
		return false
	case template == usual, template == nvls, !slices.Contains(Templates(), template):
		return true
	case usual != Plain:
		return false
	}
	// What provides the fabric may be installed outside the recipe.
	service, bound := map[string]string{efa: "eks", tcpxo: "gke", gib: "gke"}[template]
	return !bound || service == c.Service
}
