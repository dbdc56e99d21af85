package recipe

import (
	"maps"
	"slices"
	"strings"
)

// maxProfileValues bounds the recipes that one leaf stands for.
const maxProfileValues = 16

// profileSpec is an overlay's spec.profile: the ways to run one kind of cluster, of which a recipe has one.
type profileSpec struct {
	Name        string                  `yaml:"name"`
	Description string                  `yaml:"description"`
	Default     string                  `yaml:"default"`
	Values      map[string]profileValue `yaml:"values"`
}

type profileValue struct {
	Advertiser           string       `yaml:"advertiser"`
	Constraints          []Constraint `yaml:"constraints"`
	ReadinessConstraints []Constraint `yaml:"readinessConstraints"`
	ComponentRefs        []profileRef `yaml:"componentRefs"`
}

type profileRef struct {
	Name      string `yaml:"name"`
	Overrides values `yaml:"overrides"`
}

// variant is one value of a profile, as a layer that applies last.
type variant struct {
	Profile
	isDefault bool
	layer     *overlay
}

// nameOf leaves the overlay's own name to the default, so that adding a profile renames no recipe.
func (v *variant) nameOf(overlay string) string {
	if v.isDefault {
		return overlay
	}
	return overlay + v.suffix()
}

// variants returns the values, the default first. The document is rooted at the profile.
func (p *profileSpec) variants(doc document) ([]*variant, error) {
	if p == nil {
		return nil, nil
	}
	names := slices.Sorted(maps.Keys(p.Values))
	if err := p.check(doc, names); err != nil {
		return nil, err
	}
	var all []*variant
	for _, name := range union([]string{p.Default}, names) {
		value := p.Values[name]
		v := &variant{Profile: Profile{p.Name, name, value.Advertiser}, isDefault: name == p.Default}
		err := v.validate()
		if err != nil {
			return nil, doc.at("values", name).errorf("%v", err)
		}
		v.layer, err = value.asLayer(v.String(), doc.within("values").within(name))
		if err != nil {
			return nil, err
		}
		all = append(all, v)
	}
	return all, nil
}

func (p *profileSpec) check(doc document, names []string) error {
	twin, hasTwin := repeated(names, strings.ToLower)
	switch err := checkName("profile", p.Name); {
	case err != nil:
		return doc.at("name").errorf("%v", err)
	case len(names) == 0:
		return doc.at("values").errorf("profile %s has no values; list them under values", p.Name)
	case len(names) > maxProfileValues:
		return doc.at("values").errorf("profile %s has more than the limit of %d values", p.Name, maxProfileValues)
	case hasTwin:
		return doc.at("values").errorf("two values of profile %s are %q but for letter case; rename one", p.Name, twin)
	case !slices.Contains(names, p.Default):
		return doc.at("default").errorf("the default of profile %s is %q; write one of: %s", p.Name, p.Default, strings.Join(names, ", "))
	}
	return nil
}

func (v profileValue) asLayer(name string, doc document) (*overlay, error) {
	var spec overlaySpec
	spec.Constraints = v.Constraints
	if len(v.ReadinessConstraints) > 0 {
		spec.Validation.Readiness = &Phase{Constraints: v.ReadinessConstraints}
	}
	for _, ref := range v.ComponentRefs {
		spec.ComponentRefs = append(spec.ComponentRefs, &componentRef{Name: ref.Name, Overrides: ref.Overrides})
	}
	layer, err := newOverlay(name, doc, spec)
	if err != nil {
		return nil, err
	}
	return layer, layer.fault
}

// declarer returns the one layer that has a profile, or nil.
func declarer(applied []*overlay) (*overlay, error) {
	var found *overlay
	for _, o := range applied {
		switch {
		case o.Profile == nil:
		case o.fault != nil:
			return nil, o.fault
		case found != nil:
			return nil, o.spec.at("profile").errorf("%s has a profile already, and a recipe has only one; add these values to that one", found.name)
		default:
			found = o
		}
	}
	return found, nil
}
