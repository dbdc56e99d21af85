package audit

import (
	"fmt"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
)

// flawsShown is how many of an image's vulnerabilities the table names.
const flawsShown = 5

// Table is the report for a terminal: a row for each image, and under it what the row rests on.
func (r *Report) Table() []byte {
	var out strings.Builder
	const row = "%-10s  %-12s  %-10s  %5s  %s\n"
	fmt.Fprintf(&out, row, "RESULT", "SIGNATURE", "PROVENANCE", "FLAWS", "IMAGE")
	for _, i := range r.Images {
		provenance, flaws := "none", "?"
		switch {
		case i.Provenance != nil && i.Provenance.Trusted:
			provenance = "trusted"
		case i.Provenance != nil:
			provenance = "untrusted"
		case i.Signature.State == NotChecked:
			provenance = "?"
		}
		if i.Counts != nil {
			flaws = fmt.Sprint(len(i.Vulnerabilities))
		}
		fmt.Fprintf(&out, row, i.Result(), i.Signature.State, provenance, flaws, safetext.Terminal(i.Ref()))
		i.details(&out)
	}
	out.WriteString("\n" + safetext.Wrap("", r.Summary.String()+"."))
	if r.Database.Problem != "" {
		out.WriteString(safetext.Wrap("Warning: ", r.Database.Problem+"."))
	}
	return []byte(out.String())
}

// Result is the image in a word: its worst finding, or else its status.
func (i *Image) Result() string {
	if i.Status == Findings {
		return i.Severity.word()
	}
	return string(i.Status)
}

// word keeps a flaw without a rating from reading as an unknown result.
func (s Severity) word() string {
	if s == Unknown {
		return "unrated"
	}
	return string(s)
}

func (i *Image) details(out *strings.Builder) {
	line := func(label, text string) {
		if text != "" {
			out.WriteString(safetext.Wrap(fmt.Sprintf("  %-10s", label+" "), text))
		}
	}
	if len(i.Tags) > 0 && i.Digest != "" {
		line("digest", fmt.Sprintf("%.19s", i.Digest))
	}
	line("scanned", strings.Join(i.Platforms, ", "))
	for _, gap := range i.Gaps {
		line("gap", gap.String())
	}
	if i.Signature.State != Unsigned {
		line("signed", i.Signature.String())
	}
	if i.Provenance != nil {
		line("built", i.Provenance.String())
	}
	for _, v := range i.Vulnerabilities[:min(flawsShown, len(i.Vulnerabilities))] {
		line(v.Severity.word(), v.String())
	}
	if len(i.Vulnerabilities) > flawsShown {
		line("in all", i.Counts.String()+"; --format json lists them")
	}
	for _, v := range i.RuledOut[:min(flawsShown, len(i.RuledOut))] {
		line("ruled out", v.ID+" in "+v.Package+", "+v.VEX)
	}
	if len(i.RuledOut) > flawsShown {
		line("ruled out", fmt.Sprintf("%d more", len(i.RuledOut)-flawsShown))
	}
}
