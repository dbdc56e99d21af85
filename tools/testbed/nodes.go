package testbed

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

const (
	// DriverVersion is what the GPU nodes' labels say they run.
	DriverVersion = "580.126.20"

	poolLabel = Private + ".example/pool"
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
		"gke":  {"gce://" + Private + "/us-central1-a/%s", "cloud.google.com/gke-nodepool"},
		"aks":  {"azure:///subscriptions/" + Private + "/virtualMachines/%s", "kubernetes.azure.com/cluster"},
		"kind": {"kind://docker/" + Private + "/%s", poolLabel},

		recipe.GenericService: {"%.0s", poolLabel}, // bare metal has no provider id
	}[service], provider{"ocid1.instance.oc1.phx.%s", "oke.oraclecloud.com/pool.name"})
}

type accelerator struct {
	product, arch string
	count         int
}

func acceleratorOf(name string) accelerator {
	return cmp.Or(map[string]accelerator{
		"h100":         {"NVIDIA-H100-80GB-HBM3", "amd64", 8},
		"h200":         {"NVIDIA-H200", "amd64", 8},
		"b200":         {"NVIDIA-B200", "amd64", 8},
		"gb200":        {"NVIDIA-GB200", "arm64", 4},
		"rtx-pro-6000": {"NVIDIA-RTX-PRO-6000-Blackwell-Server-Edition", "amd64", 8},
	}[name], accelerator{"NVIDIA-A100-SXM4-80GB", "amd64", 8})
}

// nodes returns two CPU nodes and the GPU nodes. The CPU nodes run another
// system, which a check that looks at the wrong nodes will trip over.
func (c *Cluster) nodes(criteria recipe.Criteria, layout Layout) []object {
	var nodes []object
	for i := range 2 {
		nodes = append(nodes, c.node(fmt.Sprintf("%s-cpu-%d", Private, i), criteria.Service,
			system{"debian", "11", "Debian GNU/Linux 11 (bullseye)", "5.10.0-35-amd64"}, accelerator{arch: "amd64"}, nil))
	}
	var cliques []string
	for clique, size := range layout.Cliques {
		for range size {
			cliques = append(cliques, fmt.Sprintf("%s-fabric.%d", Private, clique))
		}
	}
	gpu := acceleratorOf(criteria.Accelerator)
	for i := range layout.GPUNodes {
		labels := gpuLabels(gpu)
		if i < len(cliques) {
			labels["nvidia.com/gpu.clique"] = cliques[i]
		}
		nodes = append(nodes, c.node(GPUNode(i), criteria.Service, systemOf(criteria.OS), gpu, labels))
	}
	return nodes
}

func gpuLabels(gpu accelerator) map[string]string {
	labels := map[string]string{
		poolLabel:                                     "gpu",
		"node.kubernetes.io/instance-type":            "simulated-gpu",
		"nvidia.com/gpu.present":                      "true",
		"nvidia.com/gpu.product":                      gpu.product,
		"nvidia.com/gpu.count":                        strconv.Itoa(gpu.count),
		"nvidia.com/cuda.driver-version.full":         DriverVersion,
		"nvsentinel.dgxc.nvidia.com/dcgm.version":     "4.x",
		"nvsentinel.dgxc.nvidia.com/driver.installed": "true",
		"nvsentinel.dgxc.nvidia.com/kata.enabled":     "false",
	}
	for _, operand := range []string{
		"driver", "container-toolkit", "device-plugin", "gpu-feature-discovery",
		"dcgm", "dcgm-exporter", "mig-manager", "operator-validator",
	} {
		labels["nvidia.com/gpu.deploy."+operand] = "true"
	}
	return labels
}

func (c *Cluster) node(name, service string, os system, gpu accelerator, more map[string]string) object {
	cloud := providerOf(service)
	labels := map[string]string{cloud.poolLabel: Private}
	maps.Copy(labels, map[string]string{
		poolLabel:                "cpu",
		"kubernetes.io/hostname": name,
		"kubernetes.io/os":       "linux",
		"kubernetes.io/arch":     gpu.arch,
		"feature.node.kubernetes.io/system-os_release.ID":         os.id,
		"feature.node.kubernetes.io/system-os_release.VERSION_ID": os.version,
	})
	maps.Copy(labels, more)
	capacity := object{"cpu": "192", "memory": "2Ti", "ephemeral-storage": "1Ti", "pods": "110"}
	if gpu.count > 0 {
		capacity["nvidia.com/gpu"] = strconv.Itoa(gpu.count)
	}
	return object{
		"apiVersion": "v1", "kind": "Node",
		"metadata": object{"name": name, "labels": labels, "annotations": object{"kwok.x-k8s.io/node": "fake"}},
		"spec":     object{"providerID": fmt.Sprintf(cloud.idFormat, name)},
		"status": object{
			"capacity": capacity, "allocatable": capacity,
			"daemonEndpoints": object{"kubeletEndpoint": object{"Port": c.kubelet.port()}},
			"nodeInfo": object{
				"operatingSystem": "linux", "architecture": gpu.arch, "osImage": os.image, "kernelVersion": os.kernel,
				"kubeletVersion": "v" + kubernetesVersion, "containerRuntimeVersion": "containerd://2.1.4",
			},
		},
	}
}

// resourceSlices returns what the DRA driver publishes for each node.
func resourceSlices(criteria recipe.Criteria, nodes int, offersGPUs bool) []object {
	var slices []object
	for i := range nodes {
		slices = append(slices, resourceSlice(GPUNode(i), "compute-domain.nvidia.com", "channel", 1))
		if offersGPUs {
			slices = append(slices, resourceSlice(GPUNode(i), "gpu.nvidia.com", "gpu", acceleratorOf(criteria.Accelerator).count))
		}
	}
	return slices
}

func resourceSlice(node, driver, deviceType string, count int) object {
	var devices []object
	for i := range count {
		devices = append(devices, object{
			"name": fmt.Sprintf("%s-%d", deviceType, i), "attributes": object{"type": object{"string": deviceType}},
		})
	}
	return object{
		"apiVersion": "resource.k8s.io/v1", "kind": "ResourceSlice", "metadata": object{"name": node + "-" + driver},
		"spec": object{
			"driver": driver, "nodeName": node, "devices": devices,
			"pool": object{"name": node, "generation": 1, "resourceSliceCount": 1},
		},
	}
}
