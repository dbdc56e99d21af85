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

// An imageJudge holds what one component's workloads run to its lock.
type imageJudge struct {
	*findings
	component recipe.Component
	// running are the names of the known images that were seen.
	running map[string]bool
	// strangers are the images in the templates' main containers that are none of the component's.
	strangers []stranger
	// renamed is set if an image runs that only the values name. It may stand for any of the lock's.
	renamed bool
}

type stranger struct {
	workload snapshot.Workload
	image    imageref.Ref
}

// locked is false if the lock does not know what the component runs.
func (j *imageJudge) locked() bool {
	return j.component.ImagesFrom != imagelock.Unknown && j.component.ImagesFrom != "" && len(j.component.Images) > 0
}

// match finds the lock's image that one is a version of. It is not Copied if it comes from an expected mirror.
func (j *imageJudge) match(image string) (imagelock.Match, bool) {
	origin, _ := j.in.snapshot.ImageOrigin(image, j.component.Images)
	return imagelock.Nearest(j.component.Images, imageref.Parse(origin))
}

// isOwn also takes an image that the recipe's values name, since a declared entry cannot know it.
func (j *imageJudge) isOwn(image string) bool {
	_, known := j.match(image)
	return known || slices.Contains(imageref.NamedIn(j.component.Values), imageref.Parse(image).Name())
}

// runsNoneOfItsOwn records the failure too.
func (j *imageJudge) runsNoneOfItsOwn(w snapshot.Workload) bool {
	main := w.MainImages()
	if !j.locked() || len(main) == 0 || slices.ContainsFunc(main, j.isOwn) {
		return false
	}
	j.failf("%s: %s runs %s, and none of the component's own images", j.component.Name, w, imageref.Parse(main[0]))
	return true
}

// workload judges its template and its live pods, which differ after an injection
// or during a rollout. It reports whether an image shows the pinned version.
func (j *imageJudge) workload(w snapshot.Workload) (told bool) {
	if j.runsNoneOfItsOwn(w) {
		return false
	}
	for _, image := range w.MainImages() {
		if !j.isOwn(image) {
			j.strangers = append(j.strangers, stranger{w, imageref.Parse(image)})
		}
	}

	for _, image := range w.Images {
		told = j.image(w, snapshot.Container{Image: image}, j.failf) || told
	}
	for _, pods := range w.Pods {
		record := j.failf
		if w.Outdated > 0 && !w.Paused || pods.NodeTroubled { // these are on their way out
			record = j.warnf
		}
		if pods.Phase != "Succeeded" && pods.Phase != "Failed" {
			told = j.pods(w, pods, record) || told
		}
	}
	return told
}

func (j *imageJudge) pods(w snapshot.Workload, pods snapshot.PodGroup, record func(string, ...any)) (told bool) {
	own := func(c snapshot.Container) bool { return j.isOwn(c.Image) }
	if j.locked() && len(pods.Containers) > 0 && !slices.ContainsFunc(pods.Containers, own) {
		record("%s: a pod of %s runs %s, and none of the component's own images", j.component.Name, w, imageref.Parse(pods.Containers[0].Image))
		return false
	}
	for _, c := range pods.Containers {
		// What the template has too is not on its way out.
		if slices.Contains(w.Images, c.Image) {
			told = j.image(w, c, j.failf) || told
		} else {
			told = j.image(w, c, record) || told
		}
	}
	return told
}

// image reports whether a container shows the pinned version.
func (j *imageJudge) image(w snapshot.Workload, c snapshot.Container, record func(string, ...any)) bool {
	ref, name := imageref.Parse(c.Image), j.component.Name
	m, known := j.match(c.Image)
	if !known {
		if j.isOwn(c.Image) {
			j.renamed = true
		} else if j.locked() {
			j.warnf("%s: %s also runs %s, which the lock does not have", name, w, ref)
		}
		return false
	}
	want := imageref.Parse(m.Ref)
	j.running[want.Name()] = true
	pinned, seen := cmp.Or(want.Digest, m.Digest), cmp.Or(ref.Digest, c.Digest)
	otherBuild := pinned != "" && seen != "" && seen != pinned

	switch {
	case !m.Same && j.component.ImagesFrom != imagelock.Rendered && setsTag(j.component.Values, ref.Tag):
	// The recipe asks for this tag, which a declared entry cannot know.
	case !m.Same && ref.Tag == "" && ref.Digest != "" && pinned == "" && j.component.ImagesFrom != imagelock.Observed:
		j.warnf("%s: %s runs %s by a digest that the lock does not have", name, w, want.Repository())
		j.registry(ref, m)
		return false
	case !m.Same:
		record("%s: %s runs %s, not %s", name, w, ref, cmp.Or(want.Tag, want.Digest))
		return false
	case otherBuild && ref.Digest == "" && ref.Repository() == want.Repository():
		// Some runtimes report the digest of one platform's image, and the lock has that of the index.
		j.warnf("%s: the nodes of %s report another digest of %s than the lock's", name, w, ref)
	case otherBuild:
		record("%s: %s runs %s with the digest %s, and the lock has %s", name, w, ref.Repository(), seen, pinned)
		return false
	}
	j.registry(ref, m)
	return want.Tag != "" || want.Digest != ""
}

// registry judges where a known image comes from.
func (j *imageJudge) registry(ref imageref.Ref, m imagelock.Match) {
	if !m.Copied {
		return
	}
	text := fmt.Sprintf("%s: %s comes from %s", j.component.Name, imageref.Parse(m.Ref).Repository(), ref.Repository())
	if len(j.in.snapshot.Metadata.Mirrors) > 0 {
		j.failf("%s, which is under no --mirror", text)
	} else {
		j.warnf("%s; if that is your mirror, say so with --mirror", text)
	}
}

// gone finds an image that was replaced in a pod which has others of the component's too.
// Without a stranger in its place, a missing image may be one that the values switch off.
func (j *imageJudge) gone() {
	for _, image := range j.component.Images {
		want := imageref.Parse(image.Ref)
		for _, s := range j.strangers {
			isFirst := imageref.Parse(s.workload.Images[0]) == s.image // a sidecar is added after the others
			if !j.renamed && !j.running[want.Name()] && (image.Use == imagelock.Pod || image.Use == imagelock.Operand && isFirst) {
				j.failf("%s: its image %s runs nowhere, and %s runs %s", j.component.Name, want.Repository(), s.workload, s.image)
				return
			}
		}
	}
}

// swapped finds a workload that runs the image that a sibling is named for, and not the one that it is named for itself.
func (j *imageJudge) swapped() {
	c, s := j.component, j.in.snapshot
	rules := cmp.Or(c.Health, &recipe.Health{}).Workloads
	namedFor := func(rule recipe.WorkloadRule, image string) bool {
		return strings.Contains(rule.Name, strings.TrimPrefix(imageref.Parse(image).Name(), "k8s-"))
	}
	for _, rule := range rules {
		i := slices.IndexFunc(c.Images, func(image recipe.Image) bool { return namedFor(rule, image.Ref) })
		for _, w := range s.Matching(c.Namespace, rule) {
			if i < 0 || len(w.Images) == 0 || slices.ContainsFunc(w.Images, func(image string) bool { return namedFor(rule, image) }) {
				continue
			}
			_, known := j.match(w.Images[0])
			if known && slices.ContainsFunc(rules, func(sibling recipe.WorkloadRule) bool { return namedFor(sibling, w.Images[0]) }) {
				j.failf("%s: %s runs %s in the place of its own image", c.Name, w, imageref.Parse(w.Images[0]))
			}
		}
	}
}

// setsTag reports whether some key of the values sets an image to that tag, or to its start.
func setsTag(values map[string]any, tag string) bool {
	for key, value := range values {
		if inner, ok := value.(map[string]any); ok && setsTag(inner, tag) {
			return true
		}
		key = strings.ToLower(key)
		text := fmt.Sprint(value)
		if (strings.HasSuffix(key, "tag") || strings.HasSuffix(key, "version")) && tag != "" && (tag == text || strings.HasPrefix(tag, text+"-")) {
			return true
		}
	}
	return false
}
