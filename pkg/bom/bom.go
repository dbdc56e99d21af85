// Package bom sets the container images that a recipe should run beside those
// that a cluster does run, and writes them as CycloneDX or SPDX.
package bom

import (
	"cmp"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// BOM is the images of one recipe by component or, from [Running], of a cluster by namespace.
type BOM struct {
	Name   string
	Digest string // the recipe's, in bare hex
	// Observed is set if a snapshot listed all workloads and pods. Only then has an image a State.
	Observed   bool
	Components []Component
}

// Component is one of the recipe's.
type Component struct {
	Name, Chart, Version, Source string
	// From says how the lock got the expected images: rendered, declared or unknown.
	From   string
	Images []Image
}

// State is how an image that runs, or should, compares with the lock.
type State string

// The states.
const (
	AsExpected State = "as-expected"
	OtherTag   State = "other-tag"
	Unexpected State = "unexpected"
	NotRunning State = "not-running"
	Idle       State = "idle" // a hook or an on-demand image that does not run now
)

// Image is an image that is expected, that runs, or both.
type Image struct {
	// Ref is the reference that pods name or, if none does, the expected one.
	Ref   string
	State State
	// Expected is the lock's reference, and Digest what it resolved to. Both are
	// empty for an image that is like none in the lock.
	Expected, Digest string
	// Use is pod, operand, on-demand or hook, or disabled for one that runs all the same.
	Use string
	// Incomplete marks a Ref that lacks its tag, or the end of it.
	Incomplete bool
	// CopyOf is the expected repository that an unexpected image seems to mirror.
	CopyOf string
	// Running has more than one item where nodes hold different builds of one tag.
	Running []Build
}

// Build is the pods that run one digest. Digest is empty where their nodes do not tell it.
type Build struct {
	Digest string
	Pods   int
}

// New lists the images that Attach gave r, less those that are switched off.
// If s is not nil, it sets them beside what the components' workloads run.
func New(r *recipe.Recipe, s *snapshot.Snapshot, mirrors ...Mirror) *BOM {
	b := &BOM{Name: r.Metadata.Name, Digest: r.Digest(), Observed: s != nil && listsPods(s)}
	for _, c := range r.Components {
		var images []Image
		if b.Observed {
			images = running(c, s, mirrors)
		}
		for _, want := range c.Images {
			if want.Use == imagelock.Disabled || slices.ContainsFunc(images, func(i Image) bool { return i.Expected == want.Ref }) {
				continue
			}
			image := Image{Ref: want.Ref, Expected: want.Ref, Digest: want.Digest, Use: want.Use, Incomplete: want.Incomplete}
			if b.Observed && mustRun(want) {
				image.State = NotRunning
			} else if b.Observed {
				image.State = Idle
			}
			images = append(images, image)
		}
		slices.SortFunc(images, func(a, b Image) int { return cmp.Compare(a.Ref, b.Ref) })
		b.Components = append(b.Components, Component{
			Name: c.Name, Chart: c.Chart, Version: c.Version, Source: c.Source,
			From: cmp.Or(c.ImagesFrom, imagelock.Unknown), Images: images,
		})
	}
	return b
}

func listsPods(s *snapshot.Snapshot) bool {
	lists := []string{
		snapshot.ListPods, snapshot.WorkloadList("Deployment"), snapshot.WorkloadList("DaemonSet"), snapshot.WorkloadList("StatefulSet"),
	}
	return !slices.ContainsFunc(lists, func(key string) bool { return s.State(key) != snapshot.Listed })
}

func running(c recipe.Component, s *snapshot.Snapshot, mirrors []Mirror) []Image {
	pods := podCounts{}
	for _, w := range s.WorkloadsOf(c) {
		for _, group := range w.Pods {
			if group.Phase != "Running" {
				continue
			}
			counted := map[snapshot.Container]bool{}
			for _, container := range group.Containers {
				if container.Image = imageref.Parse(container.Image).String(); counted[container] {
					continue
				}
				counted[container] = true
				pods.add(container.Image, container.Digest, group.Count)
			}
		}
	}
	var images []Image
	for ref := range pods {
		image := judge(c.Images, ref, mirrors)
		image.Running = pods.builds(ref)
		images = append(images, image)
	}
	return images
}

func judge(expected []recipe.Image, ref string, mirrors []Mirror) Image {
	origin := imageref.Parse(ref)
	m, known := imagelock.Nearest(expected, origin)
	for _, mirror := range mirrors {
		if upstream, ok := (Mirror{From: mirror.To, To: mirror.From}).Apply(ref); ok && (!known || m.Copied) {
			if through, ok := imagelock.Nearest(expected, imageref.Parse(upstream)); ok && !through.Copied {
				m, known = through, true
			}
		}
	}
	switch {
	case !known:
		return Image{Ref: ref, State: Unexpected}
	case m.Copied:
		return Image{Ref: ref, State: Unexpected, Expected: m.Ref, Use: m.Use, CopyOf: imageref.Parse(m.Ref).Repository()}
	case m.Use == imagelock.Disabled:
		return Image{Ref: ref, State: Unexpected, Use: m.Use}
	}
	image := Image{Ref: ref, State: AsExpected, Expected: m.Ref, Digest: m.Digest, Use: m.Use}
	if !m.Same || m.Rebuilt {
		image.State = OtherTag
	}
	return image
}
