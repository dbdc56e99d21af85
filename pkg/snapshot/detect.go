package snapshot

import (
	"cmp"
	"slices"
	"strings"
)

// The node labels that GPU and node feature discovery set, and that we read.
const (
	LabelProduct      = "nvidia.com/gpu.product"
	LabelGPUCount     = "nvidia.com/gpu.count"
	LabelDriver       = "nvidia.com/cuda.driver-version.full"
	LabelMIGStrategy  = "nvidia.com/mig.strategy"
	LabelInstanceType = "node.kubernetes.io/instance-type"

	labelCUDA      = "nvidia.com/cuda.runtime-version.full"
	labelOSID      = "feature.node.kubernetes.io/system-os_release.ID"
	labelOSVersion = "feature.node.kubernetes.io/system-os_release.VERSION_ID"
	labelRegion    = "topology.kubernetes.io/region"
	labelOS        = "kubernetes.io/os"
)

// productLabels name a node's GPU, the most exact first.
func productLabels() []string {
	return []string{
		LabelProduct, "cloud.google.com/gke-accelerator", "k8s.amazonaws.com/accelerator",
		"karpenter.k8s.aws/instance-gpu-name", "eks.amazonaws.com/instance-gpu-name",
	}
}

// publishedLabels are the only node labels that leave the machine. Nodes that differ in one are not alike.
func publishedLabels() []string {
	return append(productLabels(), LabelGPUCount, LabelDriver, LabelMIGStrategy, LabelInstanceType,
		labelCUDA, labelOSID, labelOSVersion, labelRegion, labelOS, "kubernetes.io/arch", "nvidia.com/gpu.memory")
}

func (n NodeSighting) derive() NodeFacts {
	f := n.Facts
	f.Provider = providerOf(n.ProviderID)
	f.GPU = n.GPUCapacity || hasGPULabel(n.Labels)
	f.Simulated = f.Simulated || strings.HasPrefix(n.ProviderID, "kwok://") || n.Labels["type"] == "kwok" ||
		strings.Contains(f.Kubelet, "kwok") || f.Kubelet == "fake" || n.Labels["run.ai/simulated-gpu-node-pool"] != ""
	return f
}

// hasGPULabel finds a node with an NVIDIA GPU by labels that outlast a broken driver.
func hasGPULabel(labels map[string]string) bool {
	present := []string{
		"nvidia.com/gpu.present", "feature.node.kubernetes.io/pci-10de.present",
		"feature.node.kubernetes.io/pci-0300_10de.present", "feature.node.kubernetes.io/pci-0302_10de.present",
	}
	return slices.ContainsFunc(present, func(key string) bool { return labels[key] == "true" }) ||
		labels[LabelProduct] != "" || labels["kubernetes.azure.com/accelerator"] == "nvidia" || cloudNamesNVIDIA(labels)
}

// cloudNamesNVIDIA reads a cloud's labels, which name any maker's accelerator.
func cloudNamesNVIDIA(labels map[string]string) bool {
	maker := cmp.Or(labels["karpenter.k8s.aws/instance-gpu-manufacturer"], labels["eks.amazonaws.com/instance-gpu-manufacturer"],
		labels["karpenter.azure.com/sku-gpu-manufacturer"])
	if maker != "" {
		return strings.EqualFold(maker, "nvidia")
	}
	others := []string{"amd", "radeon", "instinct", "mi2", "mi3", "intel", "habana", "gaudi", "tpu", "neuron", "inferentia", "trainium"}
	return slices.ContainsFunc(productLabels(), func(key string) bool {
		product := "-" + strings.ToLower(labels[key])
		return product != "-" && !slices.ContainsFunc(others, func(other string) bool { return strings.Contains(product, "-"+other) })
	})
}

// Product is the name of the group's GPU, or "".
func (g *NodeGroup) Product() string {
	for _, key := range productLabels() {
		if product := g.Labels[key]; product != "" {
			return product
		}
	}
	return ""
}
