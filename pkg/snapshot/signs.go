package snapshot

import (
	"reflect"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// The built-in faults that labels tell. Any other is the type of a condition, or a catalog's own.
const (
	FaultDriverUpgrade = "driver-upgrade-failed"
	FaultMIGChange     = "mig-change-failed"
	FaultQuarantined   = "quarantined"       // by NVSentinel
	FaultReported      = "reported-to-cloud" // by the cloud's health agent, or by hand
)

// Why a node is out of service, other than by a cordon.
const (
	PauseOptedOut      = "opted-out"
	PauseVirtual       = "virtual-machines"
	PauseDriverUpgrade = "driver-upgrade"
	PauseMIGChange     = "mig-change"
	PauseMaintenance   = "maintenance"
	PauseJoining       = "joining"
	PauseLeaving       = "leaving"
)

// Notable reports whether a condition is worth recording, since some agent may mean a fault by it.
func (c Condition) Notable() bool {
	saysGood := strings.HasSuffix(c.Type, "Ready") || strings.HasSuffix(c.Type, "Healthy")
	return c.Type != "Ready" && (c.Status == "True" && !saysGood || c.Status == "False" && saysGood)
}

func (c Condition) isAmong(faults []recipe.Fault) bool {
	return slices.ContainsFunc(faults, func(f recipe.Fault) bool {
		return f.Status == c.Status && slices.ContainsFunc(f.Conditions, func(pattern string) bool { return fits(pattern, c.Type) })
	})
}

func (c Condition) isFault(faults []recipe.Fault) bool {
	if c.Reason == "PcieCorrectable" {
		return false
	}
	// NVSentinel and OKE word each of theirs so, planned work and settings too.
	worded := c.Status == "True" && (c.Reason == c.Type+"IsNotHealthy" || c.Reason == c.Type+"HasIssues")
	return c.isAmong(faults) || worded && !slices.Contains([]string{"CSPMaintenance", "OcaVersion", "CpuProfile", "RdmaRttcc"}, c.Type)
}

func isBuiltinFault(fault recipe.Fault) bool {
	return slices.ContainsFunc(recipe.EmbeddedPlatforms().Faults, func(builtin recipe.Fault) bool { return reflect.DeepEqual(builtin, fault) })
}

func isKnownSign(word string) bool {
	return slices.ContainsFunc(recipe.EmbeddedPlatforms().Faults, func(f recipe.Fault) bool {
		return f.Name == word || slices.Contains(f.Conditions, word)
	}) || slices.Contains([]string{
		FaultQuarantined, PauseOptedOut, PauseVirtual, PauseDriverUpgrade, PauseMIGChange, PauseMaintenance, PauseJoining, PauseLeaving,
	}, word)
}

const (
	labelUpgradeState = "nvidia.com/gpu-driver-upgrade-state"
	labelMIGState     = "nvidia.com/mig.config.state"
	labelDevicePlugin = "nvidia.com/gpu.deploy.device-plugin"
	labelHyperPod     = "sagemaker.amazonaws.com/node-health-status"
)

// A sign is a word that holds of a node, or does not.
type sign struct {
	word  string
	holds bool
}

func holding(signs ...sign) (words []string) {
	for _, s := range signs {
		if s.holds {
			words = append(words, s.word)
		}
	}
	return words
}

func (n member) labelled(key string, values ...string) bool {
	return slices.Contains(values, n.label(key))
}

// tainted takes keys, or their starts.
func (n member) tainted(keys ...string) bool {
	return slices.ContainsFunc(n.Taints, func(t Taint) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(t.Key, key) })
	})
}

func (n member) faults(known []recipe.Fault, server string) []string {
	var faults []string
	planned := false
	for _, c := range n.Conditions {
		if c.isFault(known) {
			faults = append(faults, c.Type)
		}
		planned = planned || c.Type == "CSPMaintenance" && c.Status == "True"
	}
	slices.Sort(faults)

	quarantined := n.label("dgxc.nvidia.com/nvsentinel-state") != "" || n.group.Cordoned && n.labelled("k8saas.nvidia.com/cordon-by", "NVSentinel")
	if quarantined && !planned && len(faults) == 0 { // a condition says more
		faults = append(faults, FaultQuarantined)
	}
	for _, fault := range known {
		if n.showsAny(fault.Signs, server) && !slices.Contains(faults, fault.Name) {
			faults = append(faults, fault.Name)
		}
	}
	return faults
}

func (n member) pauses() []string {
	offersNone, plugin := n.group.GPUs == 0, n.label(labelDevicePlugin)
	return holding(
		sign{PauseOptedOut, n.labelled("nvidia.com/gpu.deploy.operands", "false") || offersNone && plugin == "false"},
		// The operator ignores this label unless sandbox workloads are on.
		sign{PauseVirtual, offersNone && plugin != "true" && strings.HasPrefix(n.label("nvidia.com/gpu.workload.config"), "vm-")},
		// A node that only waits its turn is still in service.
		sign{PauseDriverUpgrade, !n.labelled(labelUpgradeState, "", "upgrade-done", "upgrade-required", "upgrade-failed") ||
			strings.Contains(plugin, "paused-for-driver-upgrade")},
		sign{PauseMIGChange, n.labelled(labelMIGState, "pending", "rebooting") || strings.Contains(plugin, "paused-for-mig-change")},
		sign{PauseMaintenance, n.labelled(labelHyperPod, "Unschedulable") || n.labelled("cloud.google.com/active-node-maintenance", "ONGOING") ||
			n.tainted("cloud.google.com/maintenance-window-started")},
		sign{PauseJoining, n.tainted("karpenter.sh/unregistered", "node.cloudprovider.kubernetes.io/uninitialized",
			"startup-taint.cluster-autoscaler.kubernetes.io/")},
		sign{PauseLeaving, n.tainted("ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "cloud.google.com/impending-node-termination")},
	)
}
