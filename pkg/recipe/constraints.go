package recipe

import (
	"errors"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraint"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraintname"
)

// checkConstraints also gives each constraint its one spelling.
func checkConstraints(doc document, list []Constraint, within ...string) error {
	at := func(name string) place { return doc.at(append(within, "constraints", name)...) }
	for i := range list {
		c := &list[i]
		c.Value = strings.TrimSpace(c.Value)
		if c.Name == "" {
			return at(c.Name).errorf("a constraint has no name")
		}
		if _, err := constraint.Parse(c.Value); err != nil {
			return at(c.Name).errorf("%s: %v", c.Name, err)
		}
		switch c.Severity = strings.ToLower(c.Severity); c.Severity {
		case "", "warning":
		case "error":
			c.Severity = ""
		default:
			return at(c.Name).errorf("%s: unknown severity %q; use error or warning", c.Name, c.Severity)
		}
	}
	if name, ok := repeated(list, func(c Constraint) string { return c.Name }); ok {
		return at(name).errorf(`constraint %q is listed twice; join the two, as in ">= 1.32 < 1.35"`, name)
	}
	return nil
}

// checkReadable refuses each constraint that this release would drop or misread.
func checkReadable(doc document, top []Constraint, v Validation) error {
	var faults []error
	check := func(phase string, list []Constraint) {
		for _, c := range list {
			_, err := constraint.Parse(c.Value)
			if err != nil || c.Name == "" {
				continue // checkConstraints reports it
			}
			err = constraintname.Check(phase, c.Name, c.Value)
			if err != nil {
				faults = append(faults, doc.constraintAt(phase, c.Name).errorf("%v", err))
			}
		}
	}
	check("", top)
	for name, phase := range v.Phases() {
		check(name, phase.Constraints)
	}
	return errors.Join(faults...)
}

// constraintAt takes the phase "" for the top level.
func (d document) constraintAt(phase, name string) place {
	if phase == "" {
		return d.at("constraints", name)
	}
	return d.at("validation", phase, "constraints", name)
}

// checkSettingPhases refuses a setting in a phase where its probe does not look.
// It needs the whole recipe, since another layer may list the check.
func checkSettingPhases(v Validation, at func(phase, name string) place) error {
	for name, phase := range v.Phases() {
		for _, c := range phase.Constraints {
			check := constraintname.ProbeOf(c.Name)
			home := v.phaseListing(check)
			if home != "" && home != name {
				return at(name, c.Name).errorf("%s: %s does not read it in this phase; move it to validation.%s.constraints", c.Name, check, home)
			}
		}
	}
	return nil
}

// phaseListing returns the first phase that lists a check, or "".
func (v Validation) phaseListing(check string) string {
	for name, phase := range v.Phases() {
		if slices.Contains(phase.Checks, check) {
			return name
		}
	}
	return ""
}

// constraintAt finds the layer that gave a phase one of its constraints.
func (d *draft) constraintAt(phase, name string) place {
	for _, o := range slices.Backward(d.applied) {
		own := o.Validation.Phase(phase)
		if own != nil && indexOf(own.Constraints, name) >= 0 {
			return o.spec.constraintAt(phase, name)
		}
	}
	return place{}
}
