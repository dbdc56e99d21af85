package recipe

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
)

// applyMixins applies each mixin that the draft's overlays name, once.
func (c *Catalog) applyMixins(d *draft) error {
	seen := map[string]bool{}
	for _, o := range d.applied {
		for _, name := range o.Mixins {
			if seen[name] {
				continue
			}
			seen[name] = true
			mixin := c.mixins[name]
			if mixin == nil {
				return o.spec.at("mixins", name).errorf("%s", unknown("mixin", name, c.mixins))
			}
			mixin = mixin.whole()
			if err := cmp.Or(mixin.fault, d.admits(mixin, o)); err != nil {
				return err
			}
			c.apply(d, mixin)
		}
	}
	return nil
}

// admits keeps a mixin, which applies last, from silently undoing an overlay.
func (d *draft) admits(mixin, user *overlay) error {
	for _, con := range mixin.Constraints {
		if indexOf(d.constraints, con.Name) >= 0 {
			return mixin.spec.at("constraints", con.Name).errorf(
				"the chain of %s already has constraint %s; a mixin may only add new ones", user.name, con.Name)
		}
	}
	for _, rule := range mixin.Rules {
		if slices.ContainsFunc(d.rules, func(had Rule) bool { return had.Name == rule.Name }) {
			return mixin.spec.at("rules", rule.Name).errorf("the chain of %s already has rule %s; a mixin may only add new ones", user.name, rule.Name)
		}
	}
	for _, r := range mixin.ComponentRefs {
		if err := admitsRef(d.refs[r.Name], r, user); err != nil {
			return err
		}
	}
	return nil
}

func admitsRef(had, r *componentRef, user *overlay) error {
	if had == nil {
		return nil
	}
	_, switches := r.Overrides["enabled"]
	amends := cmp.Or(r.Source, r.Chart, r.Version, r.Tag, r.Path, r.ValuesFile, r.HealthCheckAsserts) != "" ||
		len(r.Patches)+len(r.ExpectedResources) > 0 || r.HealthCheckSkip || r.Cleanup || switches
	if amends || r.Type != "" && r.Type != cmp.Or(had.Type, typeHelm) {
		return r.at.errorf("the chain of %s already has component %s; a mixin may set only its namespace, "+
			"dependencyRefs, manifestFiles, preManifestFiles, and overrides other than enabled", user.name, r.Name)
	}
	if paths := replacedPaths(had.Overrides, r.Overrides); len(paths) > 0 {
		return r.at.errorf("the chain of %s already overrides %s of %s; a mixin may only add overrides, so remove one of the two",
			user.name, paths[0], r.Name)
	}
	return nil
}

// replacedPaths lists, in order, what lower sets and upper sets otherwise.
func replacedPaths(lower, upper map[string]any) []string {
	var paths []string
	for _, key := range slices.Sorted(maps.Keys(upper)) {
		was, set := lower[key]
		below, belowIsMap := was.(map[string]any)
		above, aboveIsMap := upper[key].(map[string]any)
		switch {
		case belowIsMap && aboveIsMap:
			for _, path := range replacedPaths(below, above) {
				paths = append(paths, key+"."+path)
			}
		case set && !reflect.DeepEqual(was, upper[key]):
			paths = append(paths, key)
		}
	}
	return paths
}
