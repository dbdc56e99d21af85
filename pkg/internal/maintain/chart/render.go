package chart

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/aicr-toolkit/aicr/pkg/internal/maintain/images"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// KubeVersion is the Kubernetes version that charts are rendered for by default.
const KubeVersion = "1.34.3"

// ofManifest wraps a component's own manifest, which may be a template, as a chart.
func ofManifest(c *recipe.Component, m recipe.Manifest) *helmchart.Chart {
	return &helmchart.Chart{
		Metadata:  &helmchart.Metadata{APIVersion: "v2", Name: c.Name, Version: cmp.Or(c.Version, "0.0.0")},
		Templates: []*common.File{{Name: "templates/" + m.Path, Data: []byte(m.Text)}},
	}
}

// imagesOf renders a chart as `helm template` does, hooks and tests included.
func imagesOf(ctx context.Context, chart *helmchart.Chart, c *recipe.Component, kubeVersion string) ([]images.Found, error) {
	values, err := renderValues(chart, c, kubeVersion)
	if err != nil {
		return nil, err
	}
	files, err := engine.Engine{}.RenderWithContext(ctx, chart, values)
	if err != nil {
		return nil, err
	}
	var all []images.Found
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(name, "NOTES.txt") {
			continue
		}
		found, err := images.Extract(name, []byte(strings.TrimSpace(files[name])))
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func renderValues(chart *helmchart.Chart, c *recipe.Component, kubeVersion string) (common.Values, error) {
	kube, err := common.ParseKubeVersion(kubeVersion)
	if err != nil {
		return nil, err
	}
	if want := chart.Metadata.KubeVersion; want != "" && !chartutil.IsCompatibleRange(want, kube.String()) {
		return nil, fmt.Errorf("it needs Kubernetes %s, not %s; set --kube-version", want, kube)
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *kube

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
