package chart

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/aicr-toolkit/aicr/pkg/internal/maintain/images"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// KubeVersion is the Kubernetes version that charts are rendered for by default.
const KubeVersion = "1.34.3"

// ofManifests wraps a component's own manifests, which may be templates, as a chart.
func ofManifests(c *recipe.Component, manifests ...recipe.Manifest) *helmchart.Chart {
	chart := &helmchart.Chart{Metadata: &helmchart.Metadata{APIVersion: "v2", Name: c.Name, Version: cmp.Or(c.Version, "0.0.0")}}
	for _, m := range manifests {
		chart.Templates = append(chart.Templates, &common.File{Name: "templates/" + m.Path, Data: []byte(m.Text)})
	}
	return chart
}

// render gives the text of each of a chart's templates, hooks and tests included.
func render(ctx context.Context, chart *helmchart.Chart, c *recipe.Component, kubeVersion string, apis common.VersionSet) (map[string]string, error) {
	values, err := renderValues(chart, c, kubeVersion, apis)
	if err != nil {
		return nil, err
	}
	files, err := engine.Engine{}.RenderWithContext(ctx, chart, values)
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	for name, text := range files {
		files[name] = asHelmSplits(text)
	}
	return files, err
}

// asHelmSplits mends what Helm forgives, such as a document that starts on the line of its "---".
func asHelmSplits(text string) string {
	documents := releaseutil.SplitManifests(text)
	order := slices.Collect(maps.Keys(documents))
	sort.Sort(releaseutil.BySplitManifestsOrder(order))
	for i, key := range order {
		order[i] = documents[key]
	}
	return strings.Join(order, "\n---\n")
}

// imagesOf renders a chart as `helm template` does.
func imagesOf(ctx context.Context, chart *helmchart.Chart, c *recipe.Component, kubeVersion string) ([]images.Found, error) {
	files, err := render(ctx, chart, c, kubeVersion, common.DefaultCapabilities.APIVersions)
	if err != nil {
		return nil, err
	}
	var all []images.Found
	for _, name := range slices.Sorted(maps.Keys(files)) {
		found, err := images.Extract(name, []byte(strings.TrimSpace(files[name])))
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func renderValues(chart *helmchart.Chart, c *recipe.Component, kubeVersion string, apis common.VersionSet) (common.Values, error) {
	kube, err := common.ParseKubeVersion(kubeVersion)
	if err != nil {
		return nil, err
	}
	if want := chart.Metadata.KubeVersion; want != "" && !chartutil.IsCompatibleRange(want, kube.String()) {
		return nil, fmt.Errorf("it needs Kubernetes %s, not %s; set --kube-version", want, kube)
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *kube, apis

	// Helm's own reader gives numbers the types that templates expect, in a copy.
	text, err := json.Marshal(c.Values)
	if err != nil {
		return nil, err
	}
	values, err := loader.LoadValues(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	for _, needed := range chart.Metadata.Dependencies {
		if !slices.ContainsFunc(chart.Dependencies(), func(sub *helmchart.Chart) bool { return sub.Name() == needed.Name }) {
			return nil, fmt.Errorf("its dependency %s is not in charts/; run 'helm dependency build'", needed.Name)
		}
	}
	if err := chartutil.ProcessDependencies(chart, values); err != nil {
		return nil, err
	}
	release := common.ReleaseOptions{Name: c.Name, Namespace: cmp.Or(c.Namespace, "default"), Revision: 1, IsInstall: true}
	return commonutil.ToRenderValues(chart, values, release, capabilities)
}
