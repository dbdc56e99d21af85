package testbed

import (
	"context"
	"fmt"
	"regexp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	gpuPresent = "nvidia.com/gpu.present"
	// nvidiaDevice is PCI class 0302, a 3D controller, of NVIDIA's.
	nvidiaDevice = "feature.node.kubernetes.io/pci-0302_10de.present"
)

// labelsOf returns the labels that the running components give a node.
func (o *operators) labelsOf(m machine) map[string]string {
	labels := map[string]string{}
	o.asNFD(m, labels)
	o.asFeatureDiscovery(m, labels)
	o.asGPUOperator(labels)
	o.asLabeler(m, labels)
	return labels
}

// asNFD follows source/system and source/pci in node-feature-discovery v0.18.3.
// The worker on a node finds the features, and the master writes them.
func (o *operators) asNFD(m machine, labels map[string]string) {
	if !o.ready.anywhere("nfd-node-feature-discovery-master") || !o.ready.on(m, "nfd-node-feature-discovery-worker") {
		return
	}
	labels["feature.node.kubernetes.io/system-os_release.ID"] = m.os.id
	labels["feature.node.kubernetes.io/system-os_release.VERSION_ID"] = m.os.version
	if m.gpu.count > 0 {
		labels[nvidiaDevice] = "true"
	}
}

// asFeatureDiscovery follows nvml.go, resource.go and imex.go in internal/lm of NVIDIA/k8s-device-plugin.
func (o *operators) asFeatureDiscovery(m machine, labels map[string]string) {
	if !o.ready.on(m, "gpu-feature-discovery") {
		return
	}
	labels["nvidia.com/gpu.product"] = m.gpu.product
	labels["nvidia.com/gpu.count"] = strconv.Itoa(m.gpu.count)
	labels["nvidia.com/cuda.driver-version.full"] = DriverVersion
	labels["nvidia.com/mig.capable"] = "true" // as each of the test bed's GPUs is
	if m.clique != "" {
		labels["nvidia.com/gpu.clique"] = m.clique
	}
}

// asGPUOperator follows labelGPUNodes in controllers/state_manager.go of
// NVIDIA/gpu-operator v26.3.2, which also labels for the operands that are off.
func (o *operators) asGPUOperator(labels map[string]string) {
	if !o.ready.anywhere(gpuOperator) || labels[nvidiaDevice] != "true" {
		return
	}
	labels[gpuPresent] = "true"
	for _, operand := range []string{
		"driver", "container-toolkit", "device-plugin", "gpu-feature-discovery",
		"dcgm", "dcgm-exporter", "node-status-exporter", "operator-validator",
	} {
		labels["nvidia.com/gpu.deploy."+operand] = "true"
	}
	if labels["nvidia.com/mig.capable"] != "true" {
		return
	}
	labels["nvidia.com/gpu.deploy.mig-manager"] = "true"
	if in := o.installed(gpuOperator); in.holds("migManager.enabled") && in.value("migManager.config.default") == "all-disabled" {
		labels["nvidia.com/mig.config"] = "all-disabled"
	}
}

var dcgmImage = regexp.MustCompile(`dcgm:([34])\.`)

// asLabeler follows labeler/pkg/labeler/labeler.go in NVIDIA/NVSentinel v1.9.0.
// The test bed has no Kata node, and no pod of GKE's driver installer.
func (o *operators) asLabeler(m machine, labels map[string]string) {
	const prefix = "nvsentinel.dgxc.nvidia.com/"
	if !o.ready.anywhere("labeler") {
		return
	}
	labels[prefix+"kata.enabled"] = "false"
	assumed := o.installed("nvsentinel").holds("labeler.assumeDriverInstalled") && labels[gpuPresent] == "true"
	if assumed || o.ready.on(m, "nvidia-driver-daemonset") {
		labels[prefix+"driver.installed"] = "true"
	}
	if o.ready.on(m, "nvidia-dcgm") {
		if major := dcgmImage.FindStringSubmatch(o.ready["nvidia-dcgm"][m.name].Spec.Containers[0].Image); major != nil {
			labels[prefix+"dcgm.version"] = major[1] + ".x"
		}
	}
}

// slicesOf follows driver.go in cmd/*-kubelet-plugin of dra-driver-nvidia-gpu v0.4.1.
// The chart gives the plugin's pod a container for each kind of resource that is on.
func (o *operators) slicesOf(m machine) []object {
	if !o.ready.on(m, "dra-driver-nvidia-gpu-kubelet-plugin") {
		return nil
	}
	var slices []object
	in := o.installed("nvidia-dra-driver-gpu")
	if in.holds("resources.computeDomains.enabled") {
		slices = append(slices, resourceSlice(m.name, "compute-domain.nvidia.com", "channel", 1))
	}
	if in.holds("resources.gpus.enabled") {
		slices = append(slices, resourceSlice(m.name, "gpu.nvidia.com", "gpu", m.gpu.count))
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

// asDevicePlugin does what a kubelet does once a device plugin has registered with it.
func (o *operators) asDevicePlugin() error {
	for _, m := range o.machines {
		registered := o.ready.on(m, "nvidia-device-plugin-daemonset") || o.ready.on(m, "nvidia-gpu-device-plugin")
		if !registered || o.offering.Has(m.name) {
			continue
		}
		gpus := object{gpuResource: strconv.Itoa(m.gpu.count)}
		if err := o.setStatus("v1/nodes", "", m.name, object{"capacity": gpus, "allocatable": gpus}); err != nil {
			return err
		}
		o.offering.Insert(m.name)
	}
	return nil
}

// asTopologyUpdater follows Run in pkg/nfd-topology-updater of node-feature-discovery
// v0.18.3, which exits when it cannot write its node's NodeResourceTopology.
func (o *operators) asTopologyUpdater() error {
	const updater = "nfd-node-feature-discovery-topology-updater"
	_, err := o.resource("topology.node.k8s.io/v1alpha2/noderesourcetopologies").List(context.Background(), metav1.ListOptions{Limit: 1})
	if !apierrors.IsNotFound(err) {
		return err
	}
	for _, pod := range o.ready[updater] {
		o.crashing.Store(updater, true)
		container := pod.Status.ContainerStatuses[0]
		container.Ready, container.RestartCount = false, 1
		container.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
		if err := o.setStatus("v1/pods", pod.Namespace, pod.Name, object{
			"conditions":        []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse}},
			"containerStatuses": []corev1.ContainerStatus{container},
		}); err != nil {
			return err
		}
	}
	return nil
}
