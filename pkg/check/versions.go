package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func versionChecks() []definition {
	return []definition{{
		name: "component-versions", phase: checkname.Deployment,
		passes: "Each component's chart label, or else its images, show the version that the recipe pins: see [images " +
			"and versions](bom.md).",
		inapplicable: "no component has a workload",
		needs:        versionNeeds,
		revisions:    []revision{{judge: judgeVersions}},
	}}
}

// asLabel is a version as Helm's charts write it in a label, less any v.
func asLabel(version string) string {
	return strings.ReplaceAll(strings.TrimPrefix(version, "v"), "+", "_")
}

func versionNeeds(r *recipe.Recipe) snapshot.Needs {
	var needs snapshot.Needs
	for _, c := range r.Components {
		needs.Words = append(needs.Words, asLabel(c.Version), "v"+asLabel(c.Version))
	}
	return needs
}

func judgeVersions(in input) Result {
	const (
		expected = "each component runs the version that the recipe pins"
		next     = "Install the pinned versions ('aicr recipe --values-dir DIR' writes the commands); 'aicr bom -r RECIPE -s SNAPSHOT' shows all drift."
	)
	var f findings
	s := in.snapshot
	for _, key := range []string{
		snapshot.WorkloadList("Deployment"), snapshot.WorkloadList("DaemonSet"), snapshot.WorkloadList("StatefulSet"), snapshot.ListPods,
	} {
		f.known(key, s.State(key))
	}
	if len(f.errs) > 0 {
		return f.result(expected, "", next)
	}
	shown := 0
	var untold []string
	for _, c := range in.recipe.Components {
		switch workloads := s.WorkloadsOf(c); {
		case len(workloads) > 0:
			f.version(c, workloads)
			shown++
		case mustRun(c):
			f.failf("%s: none of its workloads is there, so it runs no version", c.Name)
		case c.Version != "":
			untold = append(untold, c.Name)
		}
	}
	if shown == 0 && len(f.failures) == 0 {
		return notApplicable("no component has a workload that would tell its version")
	}
	seen := plural(shown, "component") + " at the pinned version"
	if len(untold) > 0 {
		seen += "; cannot tell without a workload: " + strings.Join(untold, ", ")
	}
	return f.result(expected, seen, next)
}

func mustRun(c recipe.Component) bool {
	return slices.ContainsFunc(cmp.Or(c.Health, &recipe.Health{}).Workloads, func(rule recipe.WorkloadRule) bool {
		return !rule.Optional && !switchedOff(c.Values, rule.Unless)
	}) || slices.ContainsFunc(c.ExpectedResources, func(e recipe.ExpectedResource) bool {
		return e.Kind == "Deployment" || e.Kind == "DaemonSet" || e.Kind == "StatefulSet"
	})
}

var chartVersion = regexp.MustCompile(`^v?\d+\.\d`)

// labelledVersion is the version in a workload's label for the component's own
// chart, or "". A subchart's label names another chart.
func labelledVersion(c recipe.Component, w snapshot.Workload) string {
	for _, key := range []string{"helm.sh/chart", "chart"} {
		if version, ok := strings.CutPrefix(w.Labels[key], c.Chart+"-"); ok && c.Version != "" && chartVersion.MatchString(version) {
			return version
		}
	}
	return ""
}

// version judges one component by its chart label, else by its images.
func (f *findings) version(c recipe.Component, workloads []snapshot.Workload) {
	before := len(f.failures)
	labelled := slices.ContainsFunc(workloads, func(w snapshot.Workload) bool { return labelledVersion(c, w) != "" })
	told := labelled
	for _, w := range workloads {
		version := labelledVersion(c, w)
		if version != "" && asLabel(version) != asLabel(c.Version) {
			f.failf("%s: %s is of chart version %s, not %s", c.Name, w, version, c.Version)
			continue // its images would only say so again
		}
		for _, image := range imagesOf(w) {
			told = f.image(c, w, image, labelled) || told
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

// imagesOf are those of a workload's template and of its live pods, which
// differ after an injection or during a rollout.
func imagesOf(w snapshot.Workload) []imageref.Ref {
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

// image judges one image, and reports whether it shows the pinned version.
// A mirror's copy counts as the image itself.
func (f *findings) image(c recipe.Component, w snapshot.Workload, ref imageref.Ref, labelled bool) bool {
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
	case c.ImagesFrom != imagelock.Rendered && setsTag(c.Values, ref.Tag):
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

// setsTag reports whether some key of the values sets an image to that tag.
func setsTag(values map[string]any, tag string) bool {
	for key, value := range values {
		if inner, ok := value.(map[string]any); ok && setsTag(inner, tag) {
			return true
		}
		key = strings.ToLower(key)
		if (strings.HasSuffix(key, "tag") || strings.HasSuffix(key, "version")) && tag != "" && fmt.Sprint(value) == tag {
			return true
		}
	}
	return false
}
