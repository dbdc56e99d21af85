package recipe

import (
	"cmp"
	"errors"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraint"
)

// applyProfile lays the recipe's value over all else.
func (c *Catalog) applyProfile(d *draft, selected *Profile) error {
	var chosen *overlay
	var faults []error
	for _, o := range d.applied {
		for _, v := range o.variants {
			// Each value is fitted, so that a fault does not wait for someone to choose it.
			layer, err := d.fit(v)
			faults = append(faults, err)
			if v.is(selected) {
				chosen = layer
			}
		}
	}
	err := errors.Join(faults...)
	if err == nil && chosen != nil {
		c.apply(d, chosen)
	}
	return err
}

// fit gives a value's layer for this draft. It keeps the value from adding a
// component by a slip, and from loosening a constraint.
func (d *draft) fit(v *variant) (*overlay, error) {
	for _, ref := range v.layer.ComponentRefs {
		if d.refs[ref.Name] == nil {
			return nil, ref.at.errorf("a profile sets values of the components that a recipe has: %s", unknown("component", ref.Name, d.refs))
		}
	}
	layer := *v.layer
	var err error
	layer.Constraints, err = d.narrow(v, "constraints", d.constraints, layer.Constraints)
	if own := layer.Validation.Readiness; own != nil && err == nil {
		had := cmp.Or(d.validation.Readiness, &Phase{})
		layer.Validation.Readiness = &Phase{}
		layer.Validation.Readiness.Constraints, err = d.narrow(v, "readinessConstraints", had.Constraints, own.Constraints)
	}
	return &layer, err
}

// narrow joins each of a value's constraints with the chain's of that name.
func (d *draft) narrow(v *variant, field string, had, own []Constraint) ([]Constraint, error) {
	own = slices.Clone(own)
	for i, con := range own {
		at := indexOf(had, con.Name)
		if at < 0 {
			continue
		}
		was := had[at]
		before, _ := constraint.Parse(was.Value) // a layer with one that does not parse is never applied
		now, _ := constraint.Parse(con.Value)
		both, ok := before.And(now)
		if !ok || con.Severity != was.Severity {
			return nil, v.layer.spec.at(field, con.Name).errorf(
				"the chain of %s already has constraint %s; a profile may only add new ones, or narrow a range of versions at the same severity",
				d.applied[len(d.applied)-1].name, con.Name)
		}
		own[i].Value, own[i].Remediation = both, cmp.Or(con.Remediation, was.Remediation)
	}
	return own, nil
}
