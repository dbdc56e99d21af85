package evidenceview

import (
	"fmt"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/aicr-toolkit/aicr/pkg/internal/render/report"
)

// HTML is the claim as one self-contained page.
func (c *Claim) HTML() ([]byte, error) {
	facts := append([]Fact{{"Checks", report.Totals(c.Checks)}}, c.Facts()...)
	body := []g.Node{
		h.H1(g.Text(c.Predicate.Recipe.Name+" "), report.Badge(c.Headline())),
		h.P(h.Class("notice "+report.Tone(c.Headline())), g.Text(c.Notice)),
		g.If(c.Predicate.Method.Simulated, h.P(h.Class("notice warn"), g.Text("The cluster is simulated: some nodes have no real kubelet or GPU."))),
		h.Dl(g.Map(facts, func(f Fact) g.Node { return g.Group{h.Dt(g.Text(f.Label)), h.Dd(g.Text(f.Value))} })),
	}
	if gauges := c.Gauges(); len(gauges) > 0 {
		body = append(body, h.H2(g.Text("Performance")),
			report.Table([]string{"Measure", "Status", "Measured", "Bound", "Against the bound"}, g.Map(gauges, gauge.row)))
	}
	body = append(body, h.H2(g.Text("Checks")), report.ChecksTable(c.Checks))
	if c.Snapshot != nil {
		body = append(body, h.H2(g.Text("Nodes")), report.NodeStates(c.Nodes), report.NodesTable(c.Snapshot.Nodes))
	}
	if c.Images.Observed {
		body = append(body, h.H2(g.Text("Image drift")), c.Images.section())
	}
	return report.Page("Evidence for "+c.Predicate.Recipe.Name, body...)
}

func (m gauge) row() g.Node {
	status, red := "passed", g.Group{}
	if !m.Holds {
		status, red = "failed", g.Group{g.Attr("low", "0"), g.Attr("high", "0"), g.Attr("optimum", "0")}
	}
	var meter g.Group
	if m.Scale != 0 {
		meter = g.Group{h.Meter(h.Value(fmt.Sprint(m.Value)), h.Max(fmt.Sprint(m.Scale)), red), g.Textf(" %d%%", m.Percent())}
	}
	return report.Row(g.Text(m.Name),
		h.Td(report.Badge(status), report.BadgeIf(m.Imported, "imported")),
		report.Cell("Measured", g.Textf("%v %s", m.Value, m.Unit)),
		report.Cell("Bound", g.Text(m.Bound+" "+m.Unit)),
		report.Cell("Against the bound", meter),
	)
}

func (d imageDrift) section() g.Node {
	summary := fmt.Sprintf("%d images run as the recipe expects.", d.AsExpected)
	if len(d.Rows) == 0 {
		return h.P(h.Class("muted"), g.Text(summary+" There is no drift."))
	}
	return g.Group{
		h.P(h.Class("muted"), g.Text(summary)),
		report.Table([]string{"Component", "State", "Image", "Expected"}, g.Map(d.Rows, driftRow.row)),
	}
}

func (r driftRow) row() g.Node {
	var expected g.Node
	switch {
	case r.CopyOf != "":
		expected = g.Group{g.Text("seems a mirror of "), report.Code(r.CopyOf)}
	case r.Expected != "" && r.Expected != r.Ref:
		expected = report.Code(r.Expected)
	}
	return report.Row(g.Text(r.Component), h.Td(report.Badge(r.Label())), report.Cell("Image", report.Code(r.Ref)), report.Cell("Expected", expected))
}
