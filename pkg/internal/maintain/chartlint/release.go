package chartlint

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/aicr-toolkit/aicr/pkg/internal/maintain/chart"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// coverage is how much is known of what a component's chart installs.
type coverage int

const (
	unseen coverage = iota
	otherValues
	whole
)

// release is what one component installs, with the faults that need no other component to tell.
type release struct {
	coverage coverage
	objects  []object
	crds     []crd
	faults   []Fault
	// first is what is applied before the chart. The release has all of it too.
	first *release
}

type crd struct {
	schema.GroupKind
	plural string
	// served is nil if the versions are not known.
	served []string
}

func (d crd) serves(kind schema.GroupVersionKind) bool {
	return d.GroupKind == kind.GroupKind() && (d.served == nil || slices.Contains(d.served, kind.Version))
}

// release is worked out once for all the leaves that have a component alike.
func (l *linter) release(ctx context.Context, c *recipe.Component, floor *version.Version) (*release, error) {
	text, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	key := floor.String() + string(text)
	if known := l.releases[key]; known != nil {
		return known, nil
	}
	local, err := chart.Find(c, l.ChartsDir, l.Options.Options)
	if err != nil {
		return nil, err
	}

	rel, parts := &release{coverage: whole}, []*chart.Local{chart.Manifests(c)}
	switch {
	case local != nil:
		parts = append(parts, local)
	case c.Source != "":
		if rel, err = l.renderings.of(c); err != nil {
			return nil, err
		}
	}
	if err := l.render(ctx, rel, renderer{c, parts, floor}); err != nil {
		rel.coverage = unseen // or all that it would have installed is a fault too
		rel.faults = append(rel.faults, faultf(Render, "it does not render: %v", err))
	}
	rel.first = preManifests(ctx, *c, floor)
	if c.Source != "" {
		l.coverage[strings.TrimSpace(cmp.Or(c.Chart, c.Name)+" "+cmp.Or(c.Version, c.Tag))] = rel.coverage
	}
	if !slices.ContainsFunc(rel.faults, func(f Fault) bool { return f.Rule == KubernetesFloor }) {
		rel.faults = append(rel.faults, newerAPIs(rel.objects, floor)...)
	}
	if rel.coverage == whole { // another's rendering may have been for a cluster that serves them
		rel.faults = append(rel.faults, betaAPIs(rel.objects)...)
	}
	rel.faults = append(rel.faults, healthFaults(c, rel, l.catalog.Operands(c.Name))...)
	l.releases[key] = rel
	return rel, context.Cause(ctx)
}

// preManifests is empty if they do not render, which the whole release reports.
func preManifests(ctx context.Context, c recipe.Component, floor *version.Version) *release {
	c.Manifests = nil
	first := &release{coverage: whole}
	files, _ := renderer{&c, []*chart.Local{chart.Manifests(&c)}, floor}.files(ctx, c.Values)
	for name, text := range files {
		_ = first.read(name, []byte(text), c.Namespace)
	}
	return first
}

// render tries the oldest Kubernetes that the leaf allows. What fails only there is the floor's fault.
func (l *linter) render(ctx context.Context, rel *release, r renderer) error {
	floor := r.kube
	files, atFloor := r.files(ctx, r.component.Values)
	if atFloor != nil {
		var err error
		r.kube = l.recent
		if files, err = r.files(ctx, r.component.Values); err != nil {
			return err
		}
		why := "does not render there: " + strings.Join(strings.Fields(atFloor.Error()), " ")
		for _, part := range r.parts {
			if needs, ok := part.Allows(floor.String()); !ok {
				why = "needs " + needs
			}
		}
		rel.faults = append(rel.faults, floorFault(floor, "the chart "+why))
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := rel.read(name, []byte(files[name]), r.component.Namespace); err != nil {
			return err
		}
	}
	if rel.coverage == whole {
		rel.faults = append(rel.faults, r.unknownValues(ctx, files)...)
	}
	return nil
}

// renderer renders a component's chart and its manifests, which share its values.
type renderer struct {
	component *recipe.Component
	parts     []*chart.Local
	kube      *version.Version
}

func (r renderer) files(ctx context.Context, values map[string]any) (map[string]string, error) {
	c := *r.component
	c.Values = values
	all := map[string]string{}
	for _, part := range r.parts {
		files, err := part.Render(ctx, &c, r.kube.String(), servedAt(r.kube))
		if err != nil {
			return nil, err
		}
		maps.Copy(all, files)
	}
	return all, nil
}
