package bom

import (
	"maps"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Running lists the images of a snapshot's pods, with a Component for each
// namespace. There is no recipe to compare with, so no image has a State.
//
// Whole is false if only the pods of workloads are known: in a snapshot of an
// earlier release, and in evidence with its names masked.
func Running(s *snapshot.Snapshot) (b *BOM, whole bool) {
	images := s.Images
	if len(images) == 0 {
		images = ofWorkloads(s)
	}
	pods := map[string]podCounts{}
	for _, i := range images {
		if pods[i.Namespace] == nil {
			pods[i.Namespace] = podCounts{}
		}
		pods[i.Namespace].add(imageref.Parse(i.Image).String(), i.Digest, i.Pods)
	}

	b = &BOM{Name: "cluster", Observed: s.State(snapshot.ListPods) == snapshot.Listed}
	for _, namespace := range slices.Sorted(maps.Keys(pods)) {
		c := Component{Name: namespace}
		for _, ref := range slices.Sorted(maps.Keys(pods[namespace])) {
			c.Images = append(c.Images, Image{Ref: ref, Running: pods[namespace].builds(ref)})
		}
		b.Components = append(b.Components, c)
	}
	return b, len(s.Images) > 0 || len(images) == 0 && !s.Metadata.Masked && s.Outdated() == ""
}

func ofWorkloads(s *snapshot.Snapshot) []snapshot.PodImage {
	var images []snapshot.PodImage
	for _, w := range s.Workloads {
		for _, group := range w.Pods {
			for _, c := range group.Containers {
				images = append(images, snapshot.PodImage{Namespace: w.Namespace, Image: c.Image, Digest: c.Digest, Pods: group.Count})
			}
		}
	}
	return images
}

// podCounts are by image, then by digest.
type podCounts map[string]map[string]int

func (p podCounts) add(ref, digest string, pods int) {
	if p[ref] == nil {
		p[ref] = map[string]int{}
	}
	p[ref][digest] += pods
}

func (p podCounts) builds(ref string) []Build {
	var builds []Build
	for _, digest := range slices.Sorted(maps.Keys(p[ref])) {
		builds = append(builds, Build{Digest: digest, Pods: p[ref][digest]})
	}
	return builds
}
