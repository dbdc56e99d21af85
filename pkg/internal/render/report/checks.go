package report

import (
	"fmt"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
)

const nameWidth = 26

// Checks is the table of results, by phase, and then what they found: the worst first, and each once.
func Checks(results []check.Result, colour bool) string {
	labelWidth := 0
	for _, r := range results {
		labelWidth = max(labelWidth, len(Label(r)))
	}
	var out strings.Builder
	phase := ""
	for _, r := range results {
		if r.Phase != phase {
			phase = r.Phase
			out.WriteString("\n" + safetext.Terminal(strings.ToUpper(phase)) + "\n")
		}
		out.WriteString(paint(row(r, labelWidth), Label(r), colour))
	}
	return out.String() + findings(results, colour)
}

func inTrouble(r check.Result) bool {
	return r.Status == check.Failed || r.Status == check.Error || r.Status == check.NotRun && !r.Omitted
}

func row(r check.Result, labelWidth int) string {
	name, text := safetext.Terminal(r.Name), r.Reason
	if inTrouble(r) {
		text = "see below"
	}
	head := fmt.Sprintf("  %-*s  %-*s ", labelWidth, Label(r), nameWidth, name)
	if len(name) <= nameWidth {
		return safetext.Wrap(head, text)
	}
	indent := labelWidth + 4
	return safetext.Wrap(head[:indent], name) + safetext.Wrap(strings.Repeat(" ", indent+nameWidth+1), text)
}

// A findingList says nothing twice, since several checks often find the same fault.
type findingList struct {
	strings.Builder
	colour bool
	said   map[string]bool
}

func findings(results []check.Result, colour bool) string {
	list := findingList{colour: colour, said: map[string]bool{}}
	for _, label := range []string{"failed", "error", "not-run", "warning"} {
		for _, r := range results {
			if Label(r) == label && inTrouble(r) {
				list.add(label, r, r.Findings, r.Next)
			}
		}
	}
	for _, r := range results {
		if len(r.Warnings) > 0 {
			list.add("warning", r, r.Warnings, "")
		}
	}
	if list.Len() == 0 {
		return ""
	}
	return "\nFINDINGS\n" + list.String()
}

func (l *findingList) add(label string, r check.Result, texts []string, next string) {
	const most = 20
	if len(texts) == 0 {
		texts = []string{r.Reason}
	}
	var fresh []string
	for _, text := range texts {
		if !l.said[text] {
			l.said[text], fresh = true, append(fresh, text)
		}
	}
	if len(fresh) == 0 {
		return
	}
	if len(fresh) > most {
		fresh = append(fresh[:most], fmt.Sprintf("and %d more, which --format json has", len(fresh)-most))
	}
	l.WriteString(paint(safetext.Wrap(fmt.Sprintf("  %-7s  ", label), r.Name), label, l.colour))
	const indent = "           "
	for _, text := range fresh {
		l.WriteString(safetext.Wrap(indent+"- ", text))
	}
	if next != "" {
		l.WriteString(safetext.Wrap(indent+"next: ", next))
	}
}
