package report

import (
	"bytes"
	_ "embed"
	"html/template"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

var (
	//go:embed page.html
	pageFrame string
	//go:embed page.css
	pageStyle string
)

// Page puts a body, the text of an html/template over data, in a page that has
// no script and fetches nothing. The body may use the templates "badge" (a
// word), "checks" (a []check.Result) and "nodes" (a *snapshot.Snapshot), and
// the functions "cluster", "caveats" and "totals".
func Page[T any](title, body string, data T) ([]byte, error) {
	t, err := template.New("page").Funcs(template.FuncMap{
		"label": Label, "totals": Totals, "cluster": Cluster, "caveats": Caveats, "tone": tone,
		"style":   func() template.CSS { return template.CSS(pageStyle) },
		"product": func(g snapshot.NodeGroup) string { return g.Product() },
		"driver":  func(g snapshot.NodeGroup) string { return g.Labels[snapshot.LabelDriver] },
	}).Parse(pageFrame)
	if err == nil {
		_, err = t.New("body").Parse(body)
	}
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.ExecuteTemplate(&out, "page", struct {
		Title string
		Data  T
	}{title, data})
	return out.Bytes(), err
}

// tone is the CSS class that colours a word.
func tone(word string) string {
	switch word {
	case "passed", "fresh", "verified", "expected":
		return "good"
	case "failed", "invalid", "tampered", "revoked":
		return "bad"
	case "not-run", "not-applicable", "missing":
		return "quiet"
	}
	return "warn"
}
