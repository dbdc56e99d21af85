package listing

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// Leaves is a table. It omits the intent and the platform, for which 80 columns have
// no room. They end each name. The values of a profile go under their overlay.
func Leaves(leaves []recipe.Leaf) []byte {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tSERVICE\tACCELERATOR\tOS")
	for i, leaf := range leaves {
		c := leaf.Criteria
		if i > 0 && leaves[i-1].File == leaf.File {
			fmt.Fprintf(table, "  --profile %s\t\t\t\n", leaf.Profile)
			continue
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", leaf.Name, c.Service, c.Accelerator, cmp.Or(c.OS, "any"))
		if leaf.Profile != "" {
			fmt.Fprintf(table, "  --profile %s (default)\t\t\t\n", leaf.Profile)
		}
	}
	_ = table.Flush()
	var lines strings.Builder
	for line := range strings.Lines(out.String()) {
		lines.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return []byte(lines.String())
}

// Lint is a catalog's findings, counted.
type Lint struct {
	Errors   int              `json:"errors"`
	Warnings int              `json:"warnings"`
	Findings []recipe.Finding `json:"findings"`
}

// NewLint counts findings.
func NewLint(findings []recipe.Finding) Lint {
	lint := Lint{Findings: append([]recipe.Finding{}, findings...)}
	for _, f := range findings {
		if f.Severity == "error" {
			lint.Errors++
		} else {
			lint.Warnings++
		}
	}
	return lint
}

// Text gives each finding under its place, as a compiler does.
func (l Lint) Text() []byte {
	var text strings.Builder
	for _, f := range l.Findings {
		where := f.File
		if f.Line > 0 {
			where += ":" + strconv.Itoa(f.Line)
		}
		fmt.Fprintf(&text, "%s: %s\n%s", safetext.Terminal(where), f.Severity, safetext.Wrap("  ", f.Message+" ["+f.Rule+"]"))
	}
	fmt.Fprintf(&text, "errors: %d, warnings: %d\n", l.Errors, l.Warnings)
	return []byte(text.String())
}

// Changes lists what differs between two recipes.
func Changes(changes []recipe.Change) []byte {
	var text strings.Builder
	for _, change := range changes {
		// Only a change's first line starts at the margin.
		text.WriteString(strings.TrimPrefix(safetext.Wrap("  ", change.String()), "  "))
	}
	return []byte(text.String())
}
