package cluster

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// podImages counts pods, by a PodImage that has no count.
type podImages map[snapshot.PodImage]int

// add takes the containers that the pod was made with, and finds those that were added to it.
func (all podImages) add(pod *corev1.Pod, containers []snapshot.Container) {
	whole := snapshot.PodGroup{Containers: slices.Clip(containers)}
	for i := range pod.Spec.EphemeralContainers {
		added := corev1.Container(pod.Spec.EphemeralContainers[i].EphemeralContainerCommon)
		addContainers(&whole, []corev1.Container{added}, pod.Status.EphemeralContainerStatuses)
	}
	for _, c := range whole.Containers {
		all[snapshot.PodImage{Namespace: pod.Namespace, Image: c.Image, Digest: c.Digest}]++
	}
}

func (all podImages) sorted() []snapshot.PodImage {
	var images []snapshot.PodImage
	for image, pods := range all {
		image.Pods = pods
		images = append(images, image)
	}
	slices.SortFunc(images, func(a, b snapshot.PodImage) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Image, b.Image), cmp.Compare(a.Digest, b.Digest))
	})
	return images
}
