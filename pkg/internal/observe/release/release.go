// Package release reads what Helm, Flux and Argo CD say they installed, and
// compares that with a recipe. No installed value leaves it.
package release

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// The types of Flux and of Argo CD.
const (
	FluxType = "helmreleases.helm.toolkit.fluxcd.io"
	ArgoType = "applications.argoproj.io"
)

// values are Helm's, as JSON gives them.
type values = map[string]any

// Release is one chart in one namespace of this cluster.
type Release struct {
	by, name, namespace string
	chart, version      string
	doubt               string
	values              values
	// defaults are the chart's own. Only Helm's records have them.
	defaults values
	// partial is set if other values lie under these.
	partial bool
	// pastRecord is a doubt of Flux's that Helm's record does not settle.
	pastRecord string
	// revision orders Helm's records of one release.
	revision int
}

// NamespaceOf is where a component's chart is installed.
func NamespaceOf(c recipe.Component) string { return cmp.Or(c.Namespace, c.Name) }

// Compare returns, for each tool, its releases of the component's chart. Where several components
// have that chart in that namespace, it leaves out a release that is just as another has it.
func Compare(c recipe.Component, components []recipe.Component, all []Release) []snapshot.Release {
	var found []snapshot.Release
	for _, by := range []string{snapshot.ByHelm, snapshot.ByFlux, snapshot.ByArgoCD} {
		candidates := slices.DeleteFunc(slices.Clone(all), func(r Release) bool { return r.by != by || r.namespace != NamespaceOf(c) })
		ofChart := slices.DeleteFunc(slices.Clone(candidates), func(r Release) bool { return !r.isChartOf(c) })
		if len(ofChart) == 0 { // one with the component's name has another chart, or cannot be read
			ofChart = slices.DeleteFunc(candidates, func(r Release) bool { return r.name != c.Name || r.chart == "" && r.doubt == "" })
		}
		// Flux installs with Helm, whose record has the values from every source.
		recorded := by == snapshot.ByFlux && len(found) > 0
		slices.SortFunc(ofChart, func(a, b Release) int { return cmp.Compare(a.name, b.name) })
		for _, r := range ofChart {
			switch compared := r.compare(c); {
			case recorded && r.pastRecord != "":
				found = append(found, snapshot.Release{By: by, Name: r.name, Chart: compared.Chart, Doubt: r.pastRecord})
			case !recorded && (differences(compared) == 0 || !slices.ContainsFunc(components, r.isJustAs)):
				found = append(found, compared)
			}
		}
	}
	return found
}

func (r Release) isJustAs(c recipe.Component) bool {
	return r.namespace == NamespaceOf(c) && r.isChartOf(c) && differences(r.compare(c)) == 0
}

func differences(r snapshot.Release) int { return len(r.Changed) + len(r.Missing) + len(r.Added) }

// isChartOf also takes a folder's name, since a recipe need not name a chart that it has by its path.
func (r Release) isChartOf(c recipe.Component) bool {
	return r.chart == c.Chart || strings.HasPrefix(c.Source, "file://") && r.chart == path.Base(c.Source)
}

func (r Release) compare(c recipe.Component) snapshot.Release {
	out := snapshot.Release{By: r.by, Name: r.name, Chart: r.chart, Version: r.version, Doubt: r.doubt}
	if !r.isChartOf(c) {
		return out // its values would only differ too
	}
	out.Chart = c.Chart
	if r.doubt != snapshot.DoubtUnreadable {
		differ{into: &out, partial: r.partial, knowsDefaults: r.by == snapshot.ByHelm}.maps("", c.Values, r.values, r.defaults)
	}
	return out
}

var exactVersion = regexp.MustCompile(`^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$`)

// exact is "" for a range of versions, a branch or a digest.
func exact(version string) string { return exactVersion.FindString(version) }
