package report

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	// Unlike html/template it calls no method by name, which would keep every
	// method of every type in the binary.
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

//go:embed page.css
var pageStyle string

// Page puts a body in a page that has no script and fetches nothing.
func Page(title string, body ...g.Node) ([]byte, error) {
	var out bytes.Buffer
	err := h.Doctype(h.HTML(h.Lang("en"),
		h.Head(
			h.Meta(h.Charset("utf-8")),
			h.Meta(h.Name("viewport"), h.Content("width=device-width, initial-scale=1")),
			h.Meta(g.Attr("http-equiv", "Content-Security-Policy"), h.Content("default-src 'none'; style-src 'unsafe-inline'")),
			h.TitleEl(g.Text(title)),
			h.StyleEl(g.Raw(pageStyle)),
		),
		h.Body(h.Main(lines(body))),
	)).Render(&out)
	return append(out.Bytes(), '\n'), err
}

func lines(nodes []g.Node) g.Node {
	return g.Map(nodes, func(node g.Node) g.Node { return g.Group{g.Text("\n"), node} })
}

// Table becomes a stack of labelled lines on a narrow screen.
func Table(heads []string, rows []g.Node) g.Node {
	head := g.Map(heads, func(text string) g.Node { return h.Th(g.Attr("scope", "col"), g.Text(text)) })
	return h.Table(h.Class("stack"), h.THead(h.Tr(head)), h.TBody(lines(rows)))
}

// Row is a row of a Table, under a head of its own.
func Row(head g.Node, cells ...g.Node) g.Node {
	return h.Tr(h.Th(g.Attr("scope", "row"), head), g.Group(cells))
}

// GroupRow heads the rows after it.
func GroupRow(columns int, text string) g.Node {
	return h.Tr(h.Class("group"), h.Th(h.ColSpan(strconv.Itoa(columns)), g.Text(text)))
}

// Cell has a label, which stands in for its column's head on a narrow screen.
func Cell(label string, content ...g.Node) g.Node {
	return h.Td(h.Data("label", label), g.Group(content))
}

// List is a list with bullets, or nothing if it has no items.
func List[T any](items []T, show func(T) g.Node) g.Node {
	return g.If(len(items) > 0, h.Ul(g.Map(items, func(item T) g.Node { return h.Li(show(item)) })))
}

// Code is text in a fixed width.
func Code(text string) g.Node { return h.Code(g.Text(text)) }

// Badge is a word in its colour.
func Badge(word string) g.Node { return h.Span(h.Class("badge "+Tone(word)), g.Text(word)) }

// BadgeIf is a Badge that follows other content, where it applies.
func BadgeIf(applies bool, word string) g.Node {
	return g.If(applies, g.Group{g.Text(" "), Badge(word)})
}

// Tone is the CSS class that colours a word.
func Tone(word string) string {
	switch word {
	case "passed", "fresh", "verified", "expected":
		return "good"
	case "failed", "invalid", "tampered", "revoked", "sick":
		return "bad"
	case "not-run", "not-applicable", "missing":
		return "quiet"
	}
	return "warn"
}

// ChecksTable has the results, by phase.
func ChecksTable(results []check.Result) g.Node {
	heads := []string{"Check", "Status", "Expected", "Seen"}
	var rows []g.Node
	for i, r := range results {
		if i == 0 || r.Phase != results[i-1].Phase {
			rows = append(rows, GroupRow(len(heads), r.Phase))
		}
		seen := g.Group{List(r.Findings, g.Text), g.If(len(r.Findings) == 0, g.Text(r.Reason))}
		for _, warning := range r.Warnings {
			seen = append(seen, h.Div(h.Class("muted"), g.Text("Warning: "+warning)))
		}
		seen = append(seen, g.If(r.Next != "", h.Div(h.Class("muted"), g.Text(r.Next))))
		rows = append(rows, Row(g.Text(r.Name), h.Td(Badge(Label(r))), Cell("Expected", g.Text(r.Expected)), Cell("Seen", seen)))
	}
	return Table(heads, rows)
}

// NodesTable has a row for each group of nodes.
func NodesTable(groups []snapshot.NodeGroup) g.Node {
	return Table([]string{"Nodes", "GPU", "Driver", "System", "Kernel", "Kubelet"}, g.Map(groups, func(n snapshot.NodeGroup) g.Node {
		return Row(
			g.Group{g.Text(countNodes(n.Count, n.GPU)), BadgeIf(n.Simulated, "simulated"), BadgeIf(n.Cordoned, "cordoned"), BadgeIf(n.NotReady, "not ready")},
			Cell("GPU", g.If(n.GPU, g.Textf("%d × %s", n.GPUs, cmp.Or(n.Product(), "unknown")))),
			Cell("Driver", g.Text(n.Labels[snapshot.LabelDriver])),
			Cell("System", g.Text(n.OSImage)),
			Cell("Kernel", g.Text(n.Kernel)),
			Cell("Kubelet", g.Text(n.Kubelet)),
		)
	}))
}

// NodeStates has a line for the GPU nodes that are not healthy, which a table of groups cannot show.
func NodeStates(nodes []check.Node) g.Node {
	return g.Map(nodes, func(n check.Node) g.Node {
		who := n.Name
		if n.Count > 0 {
			who = countNodes(n.Count, true)
		}
		return g.If(n.State != check.NodeHealthy, h.P(Badge(string(n.State)), g.Textf(" %s: %s", who, strings.Join(n.Reasons, "; "))))
	})
}

func countNodes(count int, gpu bool) string {
	kind := "CPU node"
	if gpu {
		kind = "GPU node"
	}
	if count != 1 {
		kind += "s"
	}
	return fmt.Sprint(count, " ", kind)
}
