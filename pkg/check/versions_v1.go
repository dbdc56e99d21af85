package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// This file is the first revision of component-versions. It only replays evidence.

// versionV1 judges one component by its chart label, else by its images.
func (f *findings) versionV1(c recipe.Component, workloads []snapshot.Workload) {
	before := len(f.failures)
	labelled := slices.ContainsFunc(workloads, func(w snapshot.Workload) bool { return labelledVersion(c, w) != "" })
	told := labelled
	for _, w := range workloads {
		version := labelledVersion(c, w)
		if version != "" && asLabel(version) != asLabel(c.Version) {
			f.failf("%s: %s is of chart version %s, not %s", c.Name, w, version, c.Version)
			continue // its images would only say so again
		}
		for _, image := range imagesOfV1(w) {
			told = f.imageV1(c, w, image, labelled) || told
		}
	}
	if !told && len(f.failures) == before {
		why := "the image lock has none of its images ('make bom-docs' renders a new pin)"
		if len(c.Images) > 0 {
			why = "it runs no image of the lock by its tag"
		}
		f.errorf("%s: cannot tell its version: it has no chart label, and %s", c.Name, why)
	}
}

// imagesOfV1 are those of a workload's template and of its live pods, which
// differ after an injection or during a rollout.
func imagesOfV1(w snapshot.Workload) []imageref.Ref {
	names := slices.Clone(w.Images)
	for _, pods := range w.Pods {
		if pods.Phase != "Succeeded" && pods.Phase != "Failed" {
			for _, c := range pods.Containers {
				names = append(names, c.Image)
			}
		}
	}
	refs := make([]imageref.Ref, len(names))
	for i, name := range names {
		refs[i] = imageref.Parse(name)
	}
	return refs
}

// imageV1 judges one image, and reports whether it shows the pinned version.
// A mirror's copy counts as the image itself.
func (f *findings) imageV1(c recipe.Component, w snapshot.Workload, ref imageref.Ref, labelled bool) bool {
	m, known := imagelock.Nearest(c.Images, ref)
	want := imageref.Parse(m.Ref)
	switch {
	case !known:
		if c.ImagesFrom != imagelock.Unknown && c.ImagesFrom != "" {
			f.warnf("%s: %s also runs %s, which the lock does not have", c.Name, w, ref)
		}
	case m.Rebuilt:
		f.warnf("%s: %s pins another digest of %s:%s", c.Name, w, want.Repository(), want.Tag)
		return true
	case m.Same:
		return want.Tag != "" || want.Digest != ""
	case c.ImagesFrom != imagelock.Rendered && setsTagV1(c.Values, ref.Tag):
		return true // the recipe asks for this tag, which a declared entry cannot know
	case ref.Tag == "" && ref.Digest != "" && want.Tag != "":
		f.warnf("%s: %s runs %s by a digest that the lock does not have", c.Name, w, want.Repository())
	case !labelled || m.Use == imagelock.Pod && (labelledVersion(c, w) != "" || asLabel(want.Tag) == asLabel(c.Version)):
		// Setting an image by hand leaves the label as it was.
		f.failf("%s: %s runs %s, not %s", c.Name, w, ref, cmp.Or(want.Tag, want.Digest))
	default:
		f.warnf("%s: %s runs %s, not %s", c.Name, w, ref, cmp.Or(want.Tag, want.Digest))
	}
	return false
}

// setsTagV1 reports whether some key of the values sets an image to that tag.
func setsTagV1(values map[string]any, tag string) bool {
	for key, value := range values {
		if inner, ok := value.(map[string]any); ok && setsTagV1(inner, tag) {
			return true
		}
		key = strings.ToLower(key)
		if (strings.HasSuffix(key, "tag") || strings.HasSuffix(key, "version")) && tag != "" && fmt.Sprint(value) == tag {
			return true
		}
	}
	return false
}
