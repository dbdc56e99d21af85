package testbed

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

const (
	// DriverVersion is what the GPU nodes' labels say they run.
	DriverVersion = "580.126.20"

	poolLabel   = Private + ".example/pool"
	gpuResource = "nvidia.com/gpu"
)

// GPUNode returns the name of the GPU node with that index, counted from 0.
func GPUNode(index int) string { return fmt.Sprintf("%s-gpu-%d", Private, index) }

type system struct{ id, version, image, kernel string }

func (s system) tag() string { return s.id + s.version }

func systemOf(name string) system {
	return cmp.Or(map[string]system{
		"cos":         {"cos", "121", "Container-Optimized OS from Google", "6.12.55+"},
		"amazonlinux": {"amzn", "2023", "Amazon Linux 2023.9.20251117", "6.12.55-74.119.amzn2023.x86_64"},
		"rhel":        {"rhel", "9.6", "Red Hat Enterprise Linux 9.6 (Plow)", "5.14.0-570.12.1.el9_6.x86_64"},
	}[name], system{"ubuntu", "24.04", "Ubuntu 24.04.3 LTS", "6.8.0-87-generic"})
}

type provider struct{ idFormat, poolLabel string }

func providerOf(service string) provider {
	return cmp.Or(map[string]provider{
		"eks":  {"aws:///us-east-1a/i-%s", "eks.amazonaws.com/nodegroup"},
		gke:    {"gce://" + Private + "/us-central1-a/%s", "cloud.google.com/gke-nodepool"},
		"aks":  {"azure:///subscriptions/" + Private + "/virtualMachines/%s", "kubernetes.azure.com/cluster"},
		"kind": {"kind://docker/" + Private + "/%s", poolLabel},

		recipe.GenericService: {"%.0s", poolLabel}, // bare metal has no provider id
	}[service], provider{"ocid1.instance.oc1.phx.%s", "oke.oraclecloud.com/pool.name"})
}

type accelerator struct {
	product, onGKE, arch string
	count                int
}

func acceleratorOf(name string) accelerator {
	return cmp.Or(map[string]accelerator{
		"h100":         {"NVIDIA-H100-80GB-HBM3", "nvidia-h100-mega-80gb", "amd64", 8},
		"h200":         {"NVIDIA-H200", "nvidia-h200-141gb", "amd64", 8},
		"b200":         {"NVIDIA-B200", "nvidia-b200", "amd64", 8},
		"gb200":        {"NVIDIA-GB200", "nvidia-gb200", "arm64", 4},
		"rtx-pro-6000": {"NVIDIA-RTX-PRO-6000-Blackwell-Server-Edition", "nvidia-rtx-pro-6000", "amd64", 8},
	}[name], accelerator{"NVIDIA-A100-SXM4-80GB", "nvidia-a100-80gb", "amd64", 8})
}

// A machine is what a node is before any component has looked at it.
type machine struct {
	name, service, clique string
	os                    system
	gpu                   accelerator
}

// machines returns two CPU nodes and the GPU nodes. The CPU nodes run another
// system, which a check that looks at the wrong nodes will trip over.
func machines(criteria recipe.Criteria, layout Layout) []machine {
	var all []machine
	for i := range 2 {
		all = append(all, machine{
			name: fmt.Sprintf("%s-cpu-%d", Private, i), service: criteria.Service,
			os: system{"debian", "11", "Debian GNU/Linux 11 (bullseye)", "5.10.0-35-amd64"}, gpu: accelerator{arch: "amd64"},
		})
	}
	var cliques []string
	for clique, size := range layout.Cliques {
		for range size {
			cliques = append(cliques, fmt.Sprintf("%s-fabric.%d", Private, clique))
		}
	}
	for i := range cmp.Or(layout.GPUNodes, 4) {
		m := machine{name: GPUNode(i), service: criteria.Service, os: systemOf(criteria.OS), gpu: acceleratorOf(criteria.Accelerator)}
		if i < len(cliques) {
			m.clique = cliques[i]
		}
		all = append(all, m)
	}
	return all
}

// node has what the kubelet and the cloud give it, and the labels that components have added.
func (m machine) node(kubeletPort int32, added map[string]string) object {
	cloud := providerOf(m.service)
	labels := map[string]string{cloud.poolLabel: Private}
	maps.Copy(labels, map[string]string{
		poolLabel:                "cpu",
		"kubernetes.io/hostname": m.name,
		"kubernetes.io/os":       "linux",
		"kubernetes.io/arch":     m.gpu.arch,
	})
	maps.Copy(labels, added)
	spec := object{"providerID": fmt.Sprintf(cloud.idFormat, m.name)}
	if m.gpu.count > 0 {
		labels[poolLabel], labels["node.kubernetes.io/instance-type"] = "gpu", "simulated-gpu"
		if m.service == gke {
			labels["cloud.google.com/gke-accelerator"] = m.gpu.onGKE
			spec["taints"] = []object{{"key": gpuResource, "value": "present", "effect": "NoSchedule"}}
		}
	}
	capacity := object{"cpu": "192", "memory": "2Ti", "ephemeral-storage": "1Ti", "pods": "110"}
	return object{
		"apiVersion": "v1", "kind": "Node",
		"metadata": object{"name": m.name, "labels": labels, "annotations": object{"kwok.x-k8s.io/node": "fake"}},
		"spec":     spec,
		"status": object{
			"capacity": capacity, "allocatable": capacity,
			"daemonEndpoints": object{"kubeletEndpoint": object{"Port": kubeletPort}},
			"nodeInfo": object{
				"operatingSystem": "linux", "architecture": m.gpu.arch, "osImage": m.os.image, "kernelVersion": m.os.kernel,
				"kubeletVersion": "v" + kubernetesVersion, "containerRuntimeVersion": "containerd://2.1.4",
			},
		},
	}
}
