package constraintname

import "slices"

// DriverVersion is NVIDIA/aicr's name for a bound on GPU.smi.driver.
const DriverVersion = "Deployment.gpu-driver.version"

const (
	sysctls       = "OS.sysctl./proc/sys/"
	kernelRelease = sysctls + "kernel/osrelease"
)

// facts are those that aicr reads of a cluster. A test holds them to pkg/snapshot and to docs/snapshots.md.
func facts() []entry {
	return []entry{
		{name: "K8s.server.version", form: formVersion},
		{name: "K8s.server.platform", form: formAny},
		{name: "K8s.node.kubelet-version", form: formVersion},
		{name: "K8s.node.kernel-version", form: formAny},
		{name: "K8s.node.os-image", form: formAny},
		{name: "K8s.node.operating-system", form: formAny},
		{name: "K8s.node.provider", form: formAny},
		{name: "K8s.node.container-runtime-name", form: formAny},
		{name: "K8s.node.container-runtime-version", form: formAny},
		{name: "OS.release.ID", form: formAny},
		{name: "OS.release.VERSION_ID", form: formAny},
		{name: "OS.release.PRETTY_NAME", form: formAny},
		{name: kernelRelease, form: formAny},
		{name: "GPU.smi.driver", form: formVersion},
		{name: "GPU.smi.cuda-version", form: formVersion},
		{name: "GPU.smi.gpu-count", form: formAny},
		{name: "GPU.hardware.model", form: formAny},
		{name: "GPU.hardware.gpu-count", form: formAny},
		{name: "GPU.nodes.sick", form: formNodes},
		{name: "GPU.nodes.out-of-service", form: formNodes},
		{name: "NodeTopology.summary.node-count", form: formAny},
	}
}

// families start the facts whose last part a cluster chooses. aicr reads the
// first two of them. The others are only in NVIDIA/aicr's snapshots.
func families() []string {
	return []string{
		"K8s.policy.", nodeLabels,
		"K8s.image.", "K8s.aks-gpu-pools.", "K8s.gke-gpu-pools.", "K8s.oke-addons.", "K8s.default-storage-class.",
		"K8s.slinky-slurm.", "K8s.slinky-slurm[", "K8s.mariadb-operator.", "K8s.percona-server-mongodb.",
		sysctls, "OS.kmod.", "OS.grub.", "SystemD.", "GPU.smi.gpu.",
		"NodeTopology.label.", "NodeTopology.label[", "NodeTopology.taint.", "NodeTopology.taint[", "NetworkTopology.",
		// What vendors add to os-release.
		"OS.release.UBUNTU_", "OS.release.REDHAT_", "OS.release.ROCKY_", "OS.release.ALMALINUX_", "OS.release.ORACLE_",
		"OS.release.GOOGLE_", "OS.release.OPENSHIFT_",
	}
}

// nvidiaNames are those that NVIDIA/aicr documents, and that aicr does not read of a cluster.
func nvidiaNames() []string {
	return slices.Concat(
		under("K8s.server.", "goVersion"),
		under("K8s.node.", "source-node", "provider-id", "container-runtime-id"),
		under("OS.release.", // the other keys of os-release(5), and three of vendors
			"NAME", "ID_LIKE", "CPE_NAME", "VARIANT", "VARIANT_ID", "VERSION", "VERSION_CODENAME", "BUILD_ID", "IMAGE_ID",
			"IMAGE_VERSION", "RELEASE_TYPE", "HOME_URL", "DOCUMENTATION_URL", "SUPPORT_URL", "BUG_REPORT_URL",
			"PRIVACY_POLICY_URL", "SUPPORT_END", "LOGO", "ANSI_COLOR", "VENDOR_NAME", "VENDOR_URL", "DEFAULT_HOSTNAME",
			"ARCHITECTURE", "SYSEXT_LEVEL", "CONFEXT_LEVEL", "PLATFORM_ID", "KERNEL_COMMIT_ID", "RHEL_VERSION"),
		under("GPU.hardware.", "gpu-present", "driver-loaded", "detection-source"),
		under("NodeTopology.", "summary.taint-count", "summary.label-count", "gpu-nodes.label"),
		[]string{
			"nccl-cre-all-reduce-bw", "nccl-cre-all-reduce-bw-net", "cre-training-goodput",
			"nccl-benchmark-profile", "nccl-benchmark-runtime-ref",
			"inference-routing-mode", "inference-model-cache-storage-class",
		})
}

func under(prefix string, keys ...string) []string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = prefix + key
	}
	return names
}
