package chart

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/internal/maintain/images"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

const concurrency = 8

// Options say how Update gets and renders charts.
type Options struct {
	CatalogDir   string // what a source that is a folder is relative to
	CacheDir     string
	KubeVersion  string
	Tags         imagelock.Tags
	Refresh      bool // pull and render every chart, the declared and unknown ones too
	Offline      bool // pull nothing
	AllowUnknown bool // record a chart that cannot be pulled as unknown
	PlainHTTP    bool // for OCI registries, as TLS is
	TLS          *tls.Config
	Progress     func(format string, args ...any) // called concurrently
}

// job is one distinct rendering.
type job struct {
	key       imagelock.Key
	component *recipe.Component
	manifest  recipe.Manifest
	recipe    string // the first that needs it
}

// Update returns the lock for recipes: the entries of old that they still need,
// and new ones for the rest. Manifests and charts in folders can change without
// a new version and cost no download, so they are always rendered again.
func Update(ctx context.Context, old *imagelock.Lock, recipes []*recipe.Recipe, o Options) (*imagelock.Lock, error) {
	var entries []imagelock.Entry
	var todo []job
	for _, j := range jobsOf(recipes) {
		if e := old.Find(j.key); e == nil || o.Refresh || e.From == imagelock.Rendered && isFolder(j.key.Source) {
			todo = append(todo, j)
		} else {
			entries = append(entries, *e)
		}
	}
	made, err := (&puller{Options: o}).renderAll(ctx, todo, old)
	if err != nil {
		return nil, err
	}
	lock := &imagelock.Lock{}
	for _, e := range append(made, entries...) {
		if !slices.ContainsFunc(lock.Entries, func(have imagelock.Entry) bool { return have.Key == e.Key }) {
			lock.Entries = append(lock.Entries, e)
		}
	}
	return lock, nil
}

func jobsOf(recipes []*recipe.Recipe) []job {
	var jobs []job
	seen := map[imagelock.Key]bool{}
	add := func(j job) {
		if !seen[j.key] {
			seen[j.key], jobs = true, append(jobs, j)
		}
	}
	for _, r := range recipes {
		for i := range r.Components {
			c := &r.Components[i]
			if key, ok := imagelock.ChartKey(c); ok {
				add(job{key: key, component: c, recipe: r.Metadata.Name})
			}
			for _, m := range slices.Concat(c.PreManifests, c.Manifests) {
				add(job{key: imagelock.ManifestKey(c, m), component: c, manifest: m, recipe: r.Metadata.Name})
			}
		}
	}
	return jobs
}

// renderAll goes on past a failure, so that one run names every chart at fault.
func (p *puller) renderAll(ctx context.Context, jobs []job, old *imagelock.Lock) ([]imagelock.Entry, error) {
	entries, errs := make([]imagelock.Entry, len(jobs)), make([]error, len(jobs))
	var group errgroup.Group
	var done atomic.Int32
	group.SetLimit(concurrency)
	for i, j := range jobs {
		group.Go(func() error {
			entries[i], errs[i] = p.render(ctx, j, old)
			outcome := fmt.Sprintf("%s, images: %d", entries[i].From, len(entries[i].Images))
			if errs[i] != nil {
				outcome = "failed"
			}
			if n := done.Add(1); p.Progress != nil {
				p.Progress("[%d/%d] %s: %s", n, len(jobs), j.key, outcome)
			}
			return nil
		})
	}
	_ = group.Wait()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var distinct []error
	for _, err := range errs {
		if err != nil && !slices.ContainsFunc(distinct, func(e error) bool { return e.Error() == err.Error() }) {
			distinct = append(distinct, err)
		}
	}
	return entries, errors.Join(distinct...)
}

func (p *puller) render(ctx context.Context, j job, old *imagelock.Lock) (imagelock.Entry, error) {
	chart, err := p.chartOf(ctx, j)
	if err != nil && p.AllowUnknown {
		if had := old.Find(j.key); had != nil {
			return *had, nil
		}
		return imagelock.Entry{Key: j.key.Pin(), From: imagelock.Unknown}, nil
	} else if err != nil {
		return imagelock.Entry{}, fmt.Errorf("chart %s from %s: %w", j.key, j.key.Source, err)
	}
	found, err := imagesOf(ctx, chart, j.component, cmp.Or(p.KubeVersion, KubeVersion))
	if err != nil {
		return imagelock.Entry{}, fmt.Errorf("cannot render %s with the values of %s: %w", j.key, j.recipe, err)
	}
	entry := imagelock.Entry{Key: j.key, From: imagelock.Rendered}
	for _, image := range p.summarise(found, j.component.Version) {
		image.Digest = old.DigestOf(image.Ref)
		entry.Images = append(entry.Images, imagelock.Image{Image: image})
	}
	return entry, nil
}

func (p *puller) chartOf(ctx context.Context, j job) (*helmchart.Chart, error) {
	switch {
	case j.key.Manifest != "":
		return ofManifests(j.component, j.manifest), nil
	case p.Offline && !isFolder(j.key.Source):
		return nil, errors.New("the lock does not have it with these values")
	}
	return p.load(ctx, j.key)
}

// summarise turns the places that name images into a list of images.
func (p *puller) summarise(found []images.Found, version string) []recipe.Image {
	list := make([]recipe.Image, len(found))
	for i, f := range found {
		list[i].Use = f.Class
		if f.Class == images.Pod && f.Hook != "" {
			list[i].Use = imagelock.Hook
		}
		list[i].Ref, list[i].Incomplete = p.Tags.Complete(f.Image, version, "")
	}
	return imagelock.Merge(list)
}
