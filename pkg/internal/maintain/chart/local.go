package chart

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// Local is a chart that needs no download.
type Local struct {
	load     func() (*helmchart.Chart, error) // afresh, since rendering changes it
	needs    string
	Defaults map[string]any // with those of its subcharts, under their names
}

// Find looks for a component's chart in a folder that is its source, then in
// dir as CHART-VERSION.tgz or CHART-VERSION, then in the cache. It may find nil.
func Find(c *recipe.Component, dir string, o Options) (*Local, error) {
	key, ok := imagelock.ChartKey(c)
	if !ok {
		return nil, nil
	}
	p := &puller{Options: o}
	if isFolder(key.Source) {
		return newLocal(key, func() (*helmchart.Chart, error) { return p.loadFolder(key) })
	}
	paths := []string{p.cachePath(key)}
	if dir != "" {
		unpacked := filepath.Join(dir, key.Chart+"-"+key.Version)
		paths = []string{unpacked + ".tgz", unpacked, paths[0]}
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			continue
		}
		local, err := newLocal(key, func() (*helmchart.Chart, error) { return loader.Load(path) })
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return local, nil
	}
	return nil, nil
}

func newLocal(key imagelock.Key, load func() (*helmchart.Chart, error)) (*Local, error) {
	chart, err := load()
	if err != nil {
		return nil, err
	}
	return &Local{load: load, needs: chart.Metadata.KubeVersion, Defaults: defaultsOf(chart)}, checkVersion(chart, key)
}

// defaultsOf takes in the subcharts that are switched off too.
func defaultsOf(chart *helmchart.Chart) map[string]any {
	defaults := chart.Values
	for _, sub := range chart.Dependencies() {
		own := defaultsOf(sub)
		below := map[string]any{sub.Name(): own}
		for _, d := range chart.Metadata.Dependencies {
			if d.Name == sub.Name() && d.Alias != "" {
				below = map[string]any{d.Alias: own}
			}
		}
		if global, ok := own["global"]; ok {
			below["global"] = global
		}
		defaults = loader.MergeMaps(below, defaults)
	}
	return defaults
}

// Manifests are a component's own, as a chart with no defaults.
func Manifests(c *recipe.Component) *Local {
	return &Local{load: func() (*helmchart.Chart, error) {
		return ofManifests(c, slices.Concat(c.PreManifests, c.Manifests)...), nil
	}}
}

// Allows reports whether the chart's kubeVersion, which it returns, takes a version.
func (l *Local) Allows(kubeVersion string) (needs string, ok bool) {
	return l.needs, l.needs == "" || chartutil.IsCompatibleRange(l.needs, kubeVersion)
}

// Render gives the text of each file that Helm would install, those of crds/
// too, on a cluster of that version that serves those APIs.
func (l *Local) Render(ctx context.Context, c *recipe.Component, kubeVersion string, apis []string) (map[string]string, error) {
	chart, err := l.load()
	if err != nil {
		return nil, err
	}
	files, err := render(ctx, chart, c, kubeVersion, apis)
	if err != nil {
		return nil, err
	}
	for _, crd := range chart.CRDObjects() {
		files[crd.Filename] = string(crd.File.Data)
	}
	return files, nil
}
