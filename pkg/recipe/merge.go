package recipe

import (
	"cmp"
	"slices"
	"strings"
)

// draft is a recipe whose layers are being merged.
type draft struct {
	applied     []*overlay
	constraints []Constraint
	refs        map[string]*componentRef
	validation  Validation
	rules       []Rule
}

func (c *Catalog) apply(d *draft, o *overlay) {
	d.constraints = mergeConstraints(d.constraints, o.Constraints)
	d.rules = mergeRules(d.rules, o.Rules)
	for _, ref := range o.ComponentRefs {
		d.refs[ref.Name] = c.mergeRefs(d.refs[ref.Name], ref)
	}
	d.validation = Validation{
		Readiness:   mergePhase(d.validation.Readiness, o.Validation.Readiness),
		Deployment:  mergePhase(d.validation.Deployment, o.Validation.Deployment),
		Conformance: mergePhase(d.validation.Conformance, o.Validation.Conformance),
		Performance: mergePhase(d.validation.Performance, o.Validation.Performance),
	}
}

type refPair struct{ lower, upper *componentRef }

// mergeRefs gives the same pointer for the same pair, so that the pointer can
// stand for all the layers that made a component.
func (c *Catalog) mergeRefs(lower, upper *componentRef) *componentRef {
	if lower == nil {
		return upper
	}
	pair := refPair{lower, upper}
	if c.merged[pair] == nil {
		c.merged[pair] = &componentRef{
			Name:              upper.Name,
			Type:              cmp.Or(upper.Type, lower.Type),
			Source:            cmp.Or(upper.Source, lower.Source),
			Chart:             cmp.Or(upper.Chart, lower.Chart),
			Version:           cmp.Or(upper.Version, lower.Version),
			Namespace:         cmp.Or(upper.Namespace, lower.Namespace),
			Tag:               cmp.Or(upper.Tag, lower.Tag),
			Path:              cmp.Or(upper.Path, lower.Path),
			ValuesFile:        cmp.Or(upper.ValuesFile, lower.ValuesFile),
			Overrides:         mergeValues(lower.Overrides, upper.Overrides, nullStays),
			DependencyRefs:    union(lower.DependencyRefs, upper.DependencyRefs),
			ManifestFiles:     union(lower.ManifestFiles, upper.ManifestFiles),
			PreManifestFiles:  union(lower.PreManifestFiles, upper.PreManifestFiles),
			Patches:           replace(lower.Patches, upper.Patches),
			ExpectedResources: replace(lower.ExpectedResources, upper.ExpectedResources),
			HealthCheckSkip:   lower.HealthCheckSkip || upper.HealthCheckSkip,
			Cleanup:           lower.Cleanup || upper.Cleanup,
			NotSecret:         union(lower.NotSecret, upper.NotSecret),
			at:                lower.at,
		}
		if upper.Version != "" {
			c.merged[pair].at = upper.at
		}
	}
	return c.merged[pair]
}

// mergePhase inherits a list that upper omits, and clears one that it writes as [].
func mergePhase(lower, upper *Phase) *Phase {
	if upper == nil {
		return lower
	}
	lower = cmp.Or(lower, &Phase{})
	out := &Phase{
		Timeout:        cmp.Or(upper.Timeout, lower.Timeout),
		Infrastructure: cmp.Or(upper.Infrastructure, lower.Infrastructure),
		NodeSelection:  cmp.Or(upper.NodeSelection, lower.NodeSelection),
	}
	if upper.Checks == nil || len(upper.Checks) > 0 {
		out.Checks = union(lower.Checks, upper.Checks)
	}
	if upper.Constraints == nil || len(upper.Constraints) > 0 {
		out.Constraints = mergeConstraints(lower.Constraints, upper.Constraints)
	}
	return out
}

func mergeConstraints(lower, upper []Constraint) []Constraint {
	out := slices.Clone(lower)
	for _, con := range upper {
		if i := indexOf(out, con.Name); i >= 0 {
			out[i] = con
		} else {
			out = append(out, con)
		}
	}
	return out
}

func indexOf(list []Constraint, name string) int {
	return slices.IndexFunc(list, func(c Constraint) bool { return c.Name == name })
}

func compareConstraints(a, b Constraint) int { return strings.Compare(a.Name, b.Name) }

func union(lower, upper []string) []string {
	var out []string
	for _, item := range slices.Concat(lower, upper) {
		if !slices.Contains(out, item) {
			out = append(out, item)
		}
	}
	return out
}

func replace[T any](lower, upper []T) []T {
	if len(upper) > 0 {
		return upper
	}
	return lower
}
