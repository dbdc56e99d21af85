package evidenceview

import (
	"fmt"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/report"
)

// Verification is a verifier's result for a terminal.
func Verification(r *evidence.Result) string {
	var out strings.Builder
	line := func(lead, text string) {
		if text != "" {
			out.WriteString(safetext.Wrap(lead, text))
		}
	}
	line("Bundle   ", r.Location)
	line("Digest   ", r.Digest)
	p := r.Predicate
	if p != nil {
		line("Recipe   ", p.Recipe.Name)
		line("Profile  ", p.Recipe.Profile)
		line("Name     ", p.Cluster)
		line("Cluster  ", report.Cluster(p.Fingerprint))
		line("Claims   ", fmt.Sprintf("%s (%s)", p.Verdict, report.Totals(r.Contents.Report.Checks)))
	}
	out.WriteString("\n")
	for _, step := range r.Steps {
		line(fmt.Sprintf("  %-7s  %-10s ", step.Status, step.Name), step.Detail)
	}
	if len(r.Clusters) > 1 {
		out.WriteString("\nEach cluster:\n")
		for _, c := range r.Clusters {
			line(fmt.Sprintf("  %-10s ", c.Outcome), c.Title())
		}
	}
	if len(r.Changes) > 0 {
		out.WriteString("\nWhat changed in the recipe since:\n")
	}
	for _, change := range r.Changes {
		line("  - ", change)
	}
	for _, signer := range r.Signers {
		if signer.PolicyEntry != "" && r.Outcome == evidence.Untrusted {
			out.WriteString("\nTo trust this signer, once you know who it is, add to the policy:\n")
			out.WriteString(safetext.Lines(signer.PolicyEntry))
			out.WriteString("\nIf the policy has that list already, add only the item to it.\n")
		}
	}
	out.WriteString("\n")
	for _, warning := range r.Warnings {
		line("Warning: ", warning)
	}
	line("Result: ", fmt.Sprintf("%s: %s", r.Outcome, r.Reason))
	return out.String()
}
