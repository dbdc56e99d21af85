package snapshot

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The faults that labels tell. Any other is the type of a condition.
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

// faultsWhenTrue are conditions, by the agent that sets them.
var faultsWhenTrue = sync.OnceValue(func() []string {
	return slices.Concat(
		// The kubelet.
		strings.Fields(`MemoryPressure DiskPressure PIDPressure NetworkUnavailable`),
		// NVSentinel.
		strings.Fields(`GpuMemWatch GpuThermalWatch GpuPcieWatch GpuPowerWatch GpuInforomWatch GpuSmWatch GpuNvlinkWatch GpuMcuWatch
			GpuPmuWatch GpuDriverWatch GpuCpusetWatch GpuAllWatch GpuNvswitchFatalWatch GpuNvswitchNonfatalWatch GpuThermalMarginWatch
			GpuDcgmFieldWatch GpuXidError GpuDcgmConnectivityFailure SysLogsXIDError SysLogsSXIDError SysLogsGPUFallenOff
			SysLogsNICDriverError InfiniBandStateCheck EthernetStateCheck InfiniBandCharDeviceCheck NVSwitchFatalError NVSwitchDown`),
		// node-problem-detector.
		strings.Fields(`KernelDeadlock XfsShutdown CperHardwareErrorFatal ReadonlyFilesystem CorruptDockerOverlay2 DiskBadBlock NTPProblem
			FrequentUnregisterNetDevice FrequentKubeletRestart FrequentDockerRestart FrequentContainerdRestart KubeletUnhealthy
			ContainerRuntimeUnhealthy`),
		// AKS.
		strings.Fields(`FilesystemCorruptionProblem KubeletProblem ContainerRuntimeProblem GPUMissing NVLinkStatusInactive XIDErrors
			IBLinkFlapping GPUClockThrottling UnhealthyNvidiaDevicePlugin`),
		// GKE.
		strings.Fields(`XidCriticalError GPUUnhealthy ReadOnlyRootFileSystem`),
		// OKE.
		strings.Fields(`GpuCount GpuEcc GpuRowRemap GpuBus GpuPcie GpuFabricMgr GpuXid GpuImex NvlinkSpeed DcgmiHealth RdmaLink
			RdmaLinkFlapping RdmaWpaAuth RdmaVfRoutes RdmaVfCounters IpAddress NodeHasPcieErrors`),
		// Nebius.
		strings.Fields(`NebiusGPUError NebiusContainerRuntimeError NebiusBootDiskIOError`),
	)
})

// faultsWhenFalse are the conditions of EKS's node monitoring agent.
func faultsWhenFalse() []string {
	return []string{"AcceleratedHardwareReady", "ContainerRuntimeReady", "KernelReady", "NetworkingReady", "StorageReady"}
}

// faultyName is for the conditions that a site or a later agent adds.
var faultyName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(Gpu.*Watch|SysLogs.*|Unhealthy.*|.*(Problem|Errors?|Unhealthy|Failure|Failed|Fault))$`)
})

// Notable reports whether a condition is worth recording, since some agent may mean a fault by it.
func (c Condition) Notable() bool {
	saysGood := strings.HasSuffix(c.Type, "Ready") || strings.HasSuffix(c.Type, "Healthy")
	return c.Type != "Ready" && (c.Status == "True" && !saysGood || c.Status == "False" && saysGood)
}

func (c Condition) isFault() bool {
	// These are reported as faults are, and are planned work or settings.
	harmless := []string{"CSPMaintenance", "OcaVersion", "CpuProfile", "RdmaRttcc"}
	switch {
	case c.Status == "False":
		return slices.Contains(faultsWhenFalse(), c.Type) || strings.HasSuffix(c.Type, "Healthy")
	case c.Status != "True" || slices.Contains(harmless, c.Type) || c.Reason == "PcieCorrectable":
		return false
	}
	return slices.Contains(faultsWhenTrue(), c.Type) || faultyName().MatchString(c.Type) ||
		c.Reason == c.Type+"IsNotHealthy" || c.Reason == c.Type+"HasIssues" // as NVSentinel and OKE word any of theirs
}

func isKnownSign(word string) bool {
	return slices.Contains(faultsWhenTrue(), word) || slices.Contains(faultsWhenFalse(), word) || slices.Contains([]string{
		FaultDriverUpgrade, FaultMIGChange, FaultQuarantined, FaultReported,
		PauseOptedOut, PauseVirtual, PauseDriverUpgrade, PauseMIGChange, PauseMaintenance, PauseJoining, PauseLeaving,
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

func (n member) faults() []string {
	var faults []string
	planned := false
	for _, c := range n.Conditions {
		if c.isFault() {
			faults = append(faults, c.Type)
		}
		planned = planned || c.Type == "CSPMaintenance" && c.Status == "True"
	}
	slices.Sort(faults)

	quarantined := n.label("dgxc.nvidia.com/nvsentinel-state") != "" || n.group.Cordoned && n.labelled("k8saas.nvidia.com/cordon-by", "NVSentinel")
	return append(faults, holding(
		sign{FaultDriverUpgrade, n.labelled(labelUpgradeState, "upgrade-failed")},
		sign{FaultMIGChange, n.labelled(labelMIGState, "failed") || strings.HasSuffix(n.group.Product(), "-MIG-INVALID")},
		sign{FaultQuarantined, quarantined && !planned && len(faults) == 0}, // a condition says more
		sign{FaultReported, n.labelled(labelHyperPod, "UnschedulablePendingReplacement", "UnschedulablePendingReboot") ||
			n.labelled("cloud.google.com/health-check-status", "failure", "fatal") || n.label("cloud.google.com/fault-behavior") != ""},
	)...)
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
