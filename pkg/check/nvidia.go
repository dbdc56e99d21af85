package check

import (
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraintname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// Lacking names the checks of NVIDIA/aicr that a recipe may list, and that are always not-run.
func Lacking() []string { return checkname.Lacking() }

// lacking stands for a check of NVIDIA/aicr that aicr does not have. Its bound has its name.
func lacking(name string) definition {
	return definition{name: name, revisions: []revision{{bounds: []string{name}, judge: func(input) Result {
		return Result{
			Status: NotRun, Reason: "only NVIDIA/aicr has the check " + name,
			Next: "Run it with NVIDIA/aicr, or pass --skip-check " + name + ".",
		}
	}}}}
}

// driverBound is NVIDIA/aicr's bound on the driver, in a phase. The first revision did not read it.
func driverBound(c recipe.Constraint) definition {
	d := factConstraint(c)
	d.revisions[0] = unmeasured(c).revisions[0]
	return d
}

// factOf gives the fact that a constraint bounds.
func (in input) factOf(c recipe.Constraint) string {
	if c.Name == constraintname.DriverVersion && in.edition >= secondEdition {
		return "GPU.smi.driver"
	}
	return c.Name
}
