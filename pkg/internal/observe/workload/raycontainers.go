package workload

import (
	corev1 "k8s.io/api/core/v1"
)

// The containers here are those that KubeRay adds, as far as admission and the scheduler look at them.

func addedContainer(name string, requests, limits map[string]string) corev1.Container {
	return corev1.Container{
		Name: name, Image: "rayproject/ray",
		Resources: corev1.ResourceRequirements{Requests: quantities(requests), Limits: quantities(limits)},
	}
}

func submitter() corev1.Container {
	return addedContainer("ray-job-submitter", map[string]string{cpu: "500m", memory: "200Mi"}, map[string]string{cpu: "1", memory: "1Gi"})
}

func (c *rayCluster) autoscaler() corev1.Container {
	requests := map[string]string{cpu: "500m", memory: "512Mi"}
	limits := requests
	if own := c.Autoscaler.Resources; own != nil {
		requests, limits = valuesOf(own.Requests), valuesOf(own.Limits)
	}
	sidecar := addedContainer("autoscaler", requests, limits)
	_ = decodeAs(c.Source.at("autoscalerOptions", "securityContext"), &sidecar.SecurityContext) // the CRD refuses another shape
	return sidecar
}

// waitForHead is a worker's init container, which has the rights of the worker's own.
func waitForHead(worker *template) []corev1.Container {
	size := map[string]string{cpu: "200m", memory: "256Mi"}
	waiting := addedContainer("wait-gcs-ready", size, size)
	_ = decodeAs(worker.Spec.Source.at("containers").first().at("securityContext"), &waiting.SecurityContext) // newPod notes another shape
	return []corev1.Container{waiting}
}
