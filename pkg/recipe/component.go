package recipe

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

const (
	typeHelm      = "Helm"
	typeKustomize = "Kustomize"

	maxComponents = 500
)

// builtComponent is a resolved component with its part of the material.
type builtComponent struct {
	Component
	pinnedAt  place
	canonical func() []byte
}

func newBuilt(c Component, pinnedAt place) *builtComponent {
	return &builtComponent{c, pinnedAt, sync.OnceValue(func() []byte { return canonical(c.material()) })}
}

func (r *componentRef) disabled() bool { return r.Overrides["enabled"] == false }

// components returns the draft's enabled components by name.
func (c *Catalog) components(d *draft) ([]*builtComponent, error) {
	if len(d.refs) > maxComponents {
		return nil, d.applied[len(d.applied)-1].spec.at().errorf("more than the limit of %d components in one recipe", maxComponents)
	}
	isDisabled := func(name string) bool { return d.refs[name].disabled() }
	parts := make([]*builtComponent, 0, len(d.refs))
	for _, name := range slices.Sorted(maps.Keys(d.refs)) {
		ref := d.refs[name]
		if ref.disabled() {
			// A misspelt name would leave the real component on.
			if err := c.checkKnown(ref); err != nil {
				return nil, err
			}
			continue
		}
		for _, dependency := range ref.DependencyRefs {
			if d.refs[dependency] == nil {
				return nil, d.dependencyAt(name, dependency).errorf("%s depends on %s", name, unknown("component", dependency, d.refs))
			}
		}
		part, err := c.build(ref)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(part.DependencyRefs, isDisabled) {
			pruned := part.Component
			pruned.DependencyRefs = slices.DeleteFunc(slices.Clone(pruned.DependencyRefs), isDisabled)
			part = newBuilt(pruned, part.pinnedAt)
		}
		parts = append(parts, part)
	}
	return parts, nil
}

func (c *Catalog) checkKnown(ref *componentRef) error {
	if !c.registry.has(ref.Name) && ref.Source == "" &&
		len(ref.ManifestFiles)+len(ref.PreManifestFiles)+len(ref.ExpectedResources) == 0 {
		return ref.at.errorf("it has no source, and %s has no entry for it: %s", registryFile, unknown("component", ref.Name, c.registry))
	}
	return nil
}

func (c *Catalog) build(ref *componentRef) (*builtComponent, error) {
	if part := c.built[ref]; part != nil {
		return part, nil
	}
	if err := c.checkKnown(ref); err != nil {
		return nil, err
	}
	entry := c.registry.entry(ref.Name)
	if entry.fault != nil {
		return nil, entry.fault
	}
	out := withDefaults(ref, entry)
	var err error
	out.Values, err = c.effectiveValues(ref)
	if err != nil {
		return nil, err
	}
	out.PreManifests, err = c.readManifests(ref.PreManifestFiles)
	if err != nil {
		return nil, err
	}
	out.Manifests, err = c.readManifests(ref.ManifestFiles)
	if err != nil {
		return nil, err
	}
	if !ref.HealthCheckSkip {
		out.Health = entry.health
		if out.Health == nil {
			out.Health = BorrowedHealth(ref.Name)
			out.HealthBorrowed = out.Health != nil
		}
	}
	pinnedAt := ref.at
	if ref.Version == "" {
		pinnedAt = cmp.Or(entry.at, ref.at)
	}
	c.built[ref] = newBuilt(out, pinnedAt)
	return c.built[ref], nil
}

// withDefaults fills from the registry what the layers left empty.
func withDefaults(ref *componentRef, entry *registryEntry) Component {
	out := Component{
		Name: ref.Name, Type: ref.Type, Source: ref.Source, Chart: ref.Chart, Version: ref.Version,
		Namespace: ref.Namespace, Tag: ref.Tag, Path: ref.Path, Patches: ref.Patches, Cleanup: ref.Cleanup,
		DependencyRefs: union(nil, ref.DependencyRefs), ExpectedResources: ref.ExpectedResources, NotSecret: ref.NotSecret,
	}
	if k := entry.Kustomize; k != nil && out.Type != typeHelm {
		out.Type = typeKustomize
		out.Source, out.Tag, out.Path = cmp.Or(out.Source, k.Source), cmp.Or(out.Tag, k.Tag), cmp.Or(out.Path, k.Path)
	}
	if out.Type == typeKustomize {
		return out
	}
	out.Type = typeHelm
	if h := entry.Helm; h != nil {
		out.Source, out.Version = cmp.Or(out.Source, h.Repository), cmp.Or(out.Version, h.Version)
		out.Namespace = cmp.Or(out.Namespace, h.Namespace)
		if out.Chart == "" && h.Chart != "" {
			out.Chart = path.Base(h.Chart)
		}
	}
	if out.Source != "" {
		out.Chart = cmp.Or(out.Chart, out.Name)
	}
	return out
}

func (c *Catalog) readManifests(names []string) ([]Manifest, error) {
	var manifests []Manifest
	for _, name := range union(nil, names) {
		l := c.files.layerOf(name)
		data, err := l.read(name)
		if err != nil {
			return nil, err
		}
		line := yamldoc.NotUTF8(data)
		if line > 0 {
			return nil, yamldoc.Errorf(l.display(name), 0, "not UTF-8 text in line %d; save it as UTF-8", line)
		}
		if err := yamldoc.CheckMerged(l.display(name), data); err != nil {
			return nil, err
		}
		manifests = append(manifests, Manifest{Path: name, Text: manifestText(data)})
	}
	return manifests, nil
}
