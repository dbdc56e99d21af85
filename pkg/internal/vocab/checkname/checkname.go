// Package checkname lists the checks that a recipe may name. It stands apart
// from pkg/check so that pkg/recipe can refuse a misspelt one.
package checkname

import (
	"fmt"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/nearest"
)

// The phases, in the order that they are reported. Workload is not a recipe's:
// it holds the preflight of a user's manifests.
const (
	Readiness   = "readiness"
	Deployment  = "deployment"
	Conformance = "conformance"
	Performance = "performance"
	Workload    = "workload"
)

// Check is a check's name, its usual phase, and whether a read-only run leaves it out.
type Check struct {
	Name  string
	Phase string
	Probe bool
}

var all = []Check{
	{"operator-health", Deployment, false},
	{"expected-resources", Deployment, false},
	{"gpu-operator-version", Deployment, false},
	{"component-versions", Deployment, false},
	{"operator-config", Deployment, false},
	{"ray-operator", Deployment, false},
	{"mnnvl-topology", Deployment, false},
	{"check-nvidia-smi", Deployment, true},
	{"platform-health", Conformance, false},
	{"gpu-operator-health", Conformance, false},
	{"dra-support", Conformance, true},
	{"secure-accelerator-access", Conformance, true},
	{"accelerator-metrics", Conformance, true},
	{"ai-service-metrics", Conformance, true},
	{"pod-autoscaling", Conformance, true},
	{"cluster-autoscaling", Conformance, true},
	{"robust-controller", Conformance, true},
	{"inference-gateway", Conformance, true},
	{"gang-scheduling", Conformance, true},
	{"topology-placement", Conformance, true},
	{"nccl-all-reduce-bw", Performance, true},
	{"nccl-all-reduce-bw-net", Performance, true},
	{"nccl-all-reduce-bw-nvls", Performance, true},
	{"inference-perf", Performance, true},
}

// All returns every check.
func All() []Check { return slices.Clone(all) }

// Names returns every check's name.
func Names() []string {
	names := make([]string, len(all))
	for i, c := range all {
		names[i] = c.Name
	}
	return names
}

// Phases returns the phases that a recipe may declare, in order.
func Phases() []string { return []string{Readiness, Deployment, Conformance, Performance} }

// Lookup finds a check. Its error names the nearest known one.
func Lookup(name string) (Check, error) {
	if i := slices.IndexFunc(all, func(c Check) bool { return c.Name == name }); i >= 0 {
		return all[i], nil
	}
	return Check{}, fmt.Errorf("unknown check %q; %s", name, nearest.Hint(name, Names()))
}
