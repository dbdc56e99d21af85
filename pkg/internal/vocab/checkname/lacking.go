package checkname

// Lacking returns the checks of NVIDIA/aicr's validator catalog that aicr does not
// have. A recipe may list them. Signed evidence has such results, so a name
// leaves this list only to become a check whose first revision is not-run.
func Lacking() []string {
	return []string{
		"secondary-network-attachment",
		"gke-gpu-nic-networks",
		"gke-gpu-nic-topology",
		"driver-runtime-management",
		"workload-sandboxing",
		"dynamo-snapshot-restore",
		"slinky-slurm-health",
		"slinky-slurm-imex-channel",
		"slinky-slurm-gpu-access",
		"nccl-cre-all-reduce-bw",
		"nccl-cre-all-reduce-bw-net",
		"cre-training-goodput",
	}
}

// Listable returns every name that a phase's checks may have.
func Listable() []string { return append(Names(), Lacking()...) }
