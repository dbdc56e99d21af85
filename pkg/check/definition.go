package check

import "github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"

// Definition describes a check that a recipe may name.
type Definition struct {
	Name, Phase string
	// Probe is nil for a check that only reads.
	Probe *Probe
}

// Probe is the work on a cluster that a check judges.
type Probe struct{}

// Definitions returns every check that a recipe may name.
func Definitions() []Definition {
	var all []Definition
	for _, c := range checkname.All() {
		d := Definition{Name: c.Name, Phase: c.Phase}
		if c.Probe {
			d.Probe = &Probe{}
		}
		all = append(all, d)
	}
	return all
}
