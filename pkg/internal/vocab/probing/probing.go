// Package probing names what probes touch, so that a probe and the rights in
// its check's definition cannot differ on it.
package probing

import (
	"cmp"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

const (
	// NodePools are Karpenter's.
	NodePools = "nodepools.karpenter.sh"

	// GatewayLabel is what, set to "true", lets a namespace attach routes to the catalog's gateway.
	GatewayLabel = "aicr-toolkit/inference-gateway"

	// Heartbeat is the Lease that a run renews while it is at work.
	Heartbeat = "run"

	// DRADriver is the component that hands out devices by claim.
	DRADriver = "nvidia-dra-driver-gpu"
)

// OffersGPUs reports whether the recipe's DRA driver hands out GPUs, as its chart does unless told not to.
func OffersGPUs(r *recipe.Recipe) bool {
	c := r.Component(DRADriver)
	if c == nil {
		return false
	}
	resources, _ := c.Values["resources"].(map[string]any)
	gpus, _ := resources["gpus"].(map[string]any)
	return gpus["enabled"] != false
}

// PhaseOf returns the phase that lists a check, or an empty one.
func PhaseOf(r *recipe.Recipe, check string) *recipe.Phase {
	for _, phase := range r.Validation.Phases() {
		if slices.Contains(phase.Checks, check) {
			return phase
		}
	}
	return &recipe.Phase{}
}

// Setting returns the value of a constraint in a check's phase, or "".
func Setting(r *recipe.Recipe, check, name string) string {
	for _, c := range PhaseOf(r, check).Constraints {
		if c.Name == name {
			return c.Value
		}
	}
	return ""
}

// ScalingMetric is an external metric that is above zero even on an idle GPU.
func ScalingMetric(r *recipe.Recipe) string {
	return cmp.Or(Setting(r, "pod-autoscaling", "pod-autoscaling.metric"), "dcgm_gpu_power_usage")
}
