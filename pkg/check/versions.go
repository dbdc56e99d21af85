package check

import (
	"cmp"
	"fmt"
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
		passes: "Each component runs its own images, at the lock's tags, and its chart label and the GPU nodes' driver are the " +
			"pinned ones: see [images and versions](bom.md#the-checks).",
		inapplicable: "no component has a workload",
		needs:        versionNeeds,
		revisions:    []revision{{judge: judgeVersions((*findings).versionV1)}, {judge: judgeVersions((*findings).version)}},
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

// judgeVersions takes what judges one component that has workloads.
func judgeVersions(component func(*findings, recipe.Component, []snapshot.Workload)) func(input) Result {
	return func(in input) Result { return versionsOf(in, component) }
}

func versionsOf(in input, component func(*findings, recipe.Component, []snapshot.Workload)) Result {
	const (
		expected = "each component runs the version that the recipe pins"
		next     = "Install the pinned versions ('aicr recipe --values-dir DIR' writes the commands); 'aicr bom -r RECIPE -s SNAPSHOT' shows all drift."
	)
	f := in.findings()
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
			component(&f, c, workloads)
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

// labelledVersion is the version in a workload's label for the component's own chart, or "".
func labelledVersion(c recipe.Component, w snapshot.Workload) string {
	if c.Version == "" {
		return ""
	}
	return w.ChartVersion(c.Chart)
}

// isChartVersion allows for what Flux and Argo CD add to a chart's version as build metadata.
func isChartVersion(label, pinned string) bool {
	label, pinned = asLabel(label), asLabel(pinned)
	return label == pinned || strings.HasPrefix(label, pinned+"_") && !strings.Contains(pinned, "_")
}

// version judges one component by its chart label and by its images.
func (f *findings) version(c recipe.Component, workloads []snapshot.Workload) {
	before := len(f.failures)
	images := imageJudge{findings: f, component: c, running: map[string]bool{}}
	told := false
	for _, w := range workloads {
		label := labelledVersion(c, w)
		if label != "" && !isChartVersion(label, c.Version) {
			f.failf("%s: %s is of chart version %s, not %s", c.Name, w, label, c.Version)
			continue // its images would only say so again
		}
		byImage := images.workload(w)
		told = told || byImage || label != ""
	}
	if len(f.failures) == before {
		images.gone()
		images.swapped()
	}
	if len(f.failures) == before && c.Name == gpuOperator {
		f.driver(c)
	}
	if !told && len(f.failures) == before {
		why := "the image lock has none of its images ('make bom-docs' renders a new pin)"
		if len(c.Images) > 0 {
			why = "it runs no image of the lock by its tag"
		}
		f.errorf("%s: cannot tell its version: it has no chart label, and %s", c.Name, why)
	}
}

// pinnedDrivers are the versions of the driver that the recipe installs. Pools may each have their own.
func pinnedDrivers(c recipe.Component) []string {
	if switchedOff(c.Values, "driver.enabled") {
		return nil
	}
	var versions []string
	for _, image := range c.Images {
		if ref := imageref.Parse(image.Ref); ref.Name() == "driver" && image.Use != imagelock.Disabled {
			versions = append(versions, ref.Tag)
		}
	}
	if set := valueAt(c.Values, "driver.version"); set != nil && set != "" {
		versions = []string{fmt.Sprint(set)}
	}
	for i, version := range versions {
		versions[i], _, _ = strings.Cut(version, "-") // the operator adds the nodes' system
	}
	return slices.Compact(slices.DeleteFunc(versions, func(version string) bool {
		return version == "" || strings.Trim(version, "0123456789.") != "" // a digest
	}))
}

// driver holds the one that is loaded, which the nodes' labels tell, to the pin:
// a node may have kept its own, or the last one, whatever its pod's image is.
func (f *findings) driver(c recipe.Component) {
	pinned := pinnedDrivers(c)
	readings, _ := f.in.snapshot.Fact("GPU.smi.driver") // without nodes there is nothing to hold
	readings = slices.DeleteFunc(readings, func(r snapshot.Reading) bool { return r.Nodes.Cordoned || r.Nodes.NotReady })
	for _, v := range byValue(readings) {
		// A precompiled driver is pinned by its branch.
		isPinned := slices.ContainsFunc(pinned, func(pin string) bool { return strings.HasPrefix(v.value+".", pin+".") })
		if len(pinned) > 0 && v.value == "" {
			f.warnf("%s: no label tells the driver%s, so it was not held to the pin", c.Name, f.in.where(v.groups...))
		} else if len(pinned) > 0 && !isPinned {
			f.failf("%s: the driver is %s%s, and the recipe pins %s", c.Name, v.value, f.in.where(v.groups...), strings.Join(pinned, " or "))
		}
	}
}
