package evidenceview

import (
	"strconv"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/check"
)

// gauge is a measurement, drawn on a scale that also holds its bound.
type gauge struct {
	check.Figure
	Limit, Scale float64 // zero unless the bound is one number
	Imported     bool
}

// Gauges are the measurements of all checks.
func (c *Claim) Gauges() []gauge {
	var gauges []gauge
	for _, result := range c.Checks {
		for _, figure := range result.Figures {
			g := gauge{Figure: figure, Imported: result.Imported}
			limit, err := strconv.ParseFloat(strings.TrimLeft(figure.Bound, "<>= "), 64)
			if err == nil && limit > 0 {
				g.Limit, g.Scale = limit, max(limit, figure.Value)
			}
			gauges = append(gauges, g)
		}
	}
	return gauges
}

// Percent is the measurement as a share of its bound.
func (g gauge) Percent() int { return int(100 * g.Value / g.Limit) }
