package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Claim is what a bundle says of its run: where it was, and how it was made.
type Claim struct {
	Cluster snapshot.Fingerprint `json:"cluster"`
	// ClusterName is the one that was signed, if any.
	ClusterName string `json:"clusterName,omitempty"`
	// GPUs, Products and Drivers are those of the GPU nodes.
	GPUs     int      `json:"gpus,omitempty"`
	Products []string `json:"products,omitempty"`
	Drivers  []string `json:"drivers,omitempty"`

	Method evidence.Method `json:"method"`
	Passed int             `json:"passed"`
	NotRun []string        `json:"notRun,omitempty"`
	// EmptyPhases are those in which the bundle's recipe lists no check, as when a parent clears them.
	EmptyPhases []string `json:"emptyPhases,omitempty"`
}

// claimOf returns nil for a bundle that could not be read.
func claimOf(r *evidence.Result) *Claim {
	if r.Predicate == nil {
		return nil
	}
	c := &Claim{Cluster: r.Predicate.Fingerprint, ClusterName: r.Predicate.Cluster, Method: r.Predicate.Method}
	for _, claimed := range r.Predicate.Checks {
		switch claimed.Status {
		case check.Passed:
			c.Passed++
		case check.NotRun:
			c.NotRun = append(c.NotRun, claimed.Name)
		}
	}
	if r.Recipe == nil || r.Contents.Snapshot == nil {
		return c
	}

	for _, name := range []string{checkname.Deployment, checkname.Conformance, checkname.Performance} {
		phase := r.Recipe.Validation.Phase(name)
		if phase == nil || len(phase.Checks) == 0 {
			c.EmptyPhases = append(c.EmptyPhases, name)
		}
	}
	for _, group := range r.Contents.Snapshot.GPUNodes() {
		c.GPUs += group.Count * group.GPUs
		c.Products = append(c.Products, cmp.Or(group.Product(), "unknown"))
		c.Drivers = append(c.Drivers, cmp.Or(group.Labels[snapshot.LabelDriver], "unknown"))
	}
	c.Products = slices.Compact(slices.Sorted(slices.Values(c.Products)))
	c.Drivers = slices.Compact(slices.Sorted(slices.Values(c.Drivers)))
	return c
}

// checks says how much the run covered, in words of our own.
func (c *Claim) checks() string {
	text := fmt.Sprintf("checks: %d passed", c.Passed)
	if len(c.NotRun) > 0 {
		text += fmt.Sprintf(", **%d not run**", len(c.NotRun))
	}
	if len(c.EmptyPhases) > 0 {
		text += "; **the recipe has no " + strings.Join(c.EmptyPhases, " or ") + " checks**"
	}
	return text
}

// hardware is the cluster on one line. It holds the bundle's text.
func (c *Claim) hardware() string {
	f := c.Cluster
	gpus := cmp.Or(strings.Join(c.Products, " and "), f.Accelerator, "unknown")
	if c.GPUs > 0 {
		gpus = fmt.Sprintf("%d × %s", c.GPUs, gpus)
	}
	parts := []string{
		c.ClusterName,
		gpus,
		fmt.Sprintf("GPU nodes: %d", f.GPUNodes),
		"driver " + cmp.Or(strings.Join(c.Drivers, " and "), "unknown"),
		"Kubernetes " + cmp.Or(f.KubernetesVersion, "unknown"),
		f.Service,
		strings.TrimSpace(f.OS + " " + f.OSVersion),
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}
