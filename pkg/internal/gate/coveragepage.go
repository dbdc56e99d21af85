package gate

import (
	"maps"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/aicr-toolkit/aicr/pkg/internal/render/report"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

type platform struct{ accelerator, service string }

// HTML is one self-contained page: the matrix of accelerator by service, then every leaf.
func (c *Coverage) HTML() ([]byte, error) {
	cells := map[platform][]*Entry{}
	accelerators, served := map[string]bool{}, map[string]bool{}
	for _, e := range c.Leaves {
		at := platform{e.Criteria.Accelerator, e.Criteria.Service}
		cells[at] = append(cells[at], e)
		accelerators[at.accelerator], served[at.service] = true, true
	}
	services := slices.Sorted(maps.Keys(served))
	heads := []string{"Recipe", "State", "Age", "Signer", "How it was made", "Why"}

	var matrix, list []g.Node
	for _, accelerator := range slices.Sorted(maps.Keys(accelerators)) {
		var row []g.Node
		for _, service := range services {
			leaves := cells[platform{accelerator, service}]
			row = append(row, report.Cell(service, stateBadges(leaves)))
			if len(leaves) > 0 {
				list = append(list, report.GroupRow(len(heads), accelerator+" on "+service))
				list = append(list, g.Map(leaves, (*Entry).row)...)
			}
		}
		matrix = append(matrix, report.Row(g.Text(accelerator), row...))
	}

	const title = "Recipe evidence coverage"
	return report.Page(title,
		h.H1(g.Text(title)),
		h.P(stateBadges(c.Leaves)),
		h.P(h.Class("muted"), g.Textf("Verified on %s UTC. Fresh evidence is trusted, passed, and is for the recipe as it stands. "+
			"Stale evidence passed for another version of it.", c.At.Format("2 January 2006 at 15:04"))),
		report.Table(append([]string{"Accelerator"}, services...), matrix),
		h.P(h.Class("muted"), g.Text("An empty cell has no recipe.")),
		h.H2(g.Text("Leaves")),
		report.Table(heads, list),
		g.If(len(c.Orphans) > 0, h.H2(g.Text("Pointers that no leaf has the name of"))),
		report.List(c.Orphans, report.Code),
	)
}

func stateBadges(leaves []*Entry) g.Node {
	return g.Map(countStates(leaves), func(n count) g.Node {
		return g.Group{h.Span(h.Style("white-space: nowrap; margin-right: .6rem"), g.Textf("%d ", n.N), report.Badge(n.State)), g.Text(" ")}
	})
}

func (e *Entry) row() g.Node {
	var made string
	if e.Claim != nil {
		made = e.Claim.Method.String()
	}
	return report.Row(g.Group{g.Text(e.Recipe), g.If(e.Profile != "", g.Group{h.Br(), g.Text(e.Profile)})},
		h.Td(report.Badge(e.State)),
		report.Cell("Age", g.Text(e.Age)),
		report.Cell("Signer", g.Text(e.Signer)),
		report.Cell("Made", g.Text(made)),
		report.Cell("Why", g.Text(e.Reason), report.List(e.Changes, func(c recipe.Change) g.Node { return report.Code(c.String()) })),
	)
}
