package gate

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// rowsPerItem lets the table outlast the lists under it when the report is cut.
const rowsPerItem = 8

const dash = "—"

func (m *markdown) tables() {
	never := m.where(func(a *Affected) bool { return a.rank() == rankNeverRun })
	if len(m.Affected) > maxUnfolded && len(never) < len(m.Affected) {
		m.paragraph("Worst first: " + m.totals() + ".")
	}
	if len(never) <= maxUnfolded {
		m.table(m.Affected)
		return
	}
	m.table(m.Affected[:len(m.Affected)-len(never)])
	m.printf("\n<details>\n<summary>%d affected recipes have never had evidence</summary>\n", len(never))
	m.table(never)
	m.printf("\n</details>\n")
}

// totals counts every leaf, so that it also speaks for rows that were cut.
func (m *markdown) totals() string {
	counts := map[string]int{}
	var states []string
	for _, a := range m.Affected {
		state := a.state()
		if a.rank() == rankEdited {
			state = "with attestations removed or edited"
		}
		if counts[state] == 0 {
			states = append(states, state)
		}
		counts[state]++
	}
	for i, state := range states {
		states[i] = fmt.Sprintf("%d %s", counts[state], state)
	}
	return strings.Join(states, ", ")
}

func (m *markdown) table(rows []*Affected) {
	if len(rows) == 0 {
		return
	}
	columns := []string{"Recipe", "Pointer", "Verify", "Digest match"}
	for _, a := range rows {
		if a.Claim != nil {
			columns = append(columns, "How it was made", "Cluster", "Date", "Signer")
			break
		}
	}
	m.printf("\n| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
	eachOf(m, rowsPerItem*m.limit, rows, "\n", func(a *Affected) {
		m.printf("| %s |\n", strings.Join(a.cells()[:len(columns)], " | "))
	})
}

func (a *Affected) cells() []string {
	name, verify, digest := code(a.Recipe), a.Verify, a.Digest
	if verify == verifySkipped {
		verify = dash
	}
	if digest == digestUnknown {
		digest = dash
	}
	if len(a.Edits) > 0 {
		name += " **attestations removed or edited**"
	}
	made, cluster, date := dash, dash, dash
	if a.Claim != nil {
		made = code(a.Claim.Method.String()) + "; " + a.Claim.checks()
		cluster = code(a.Claim.hardware())
	}
	if !a.Date.IsZero() {
		date = a.Date.UTC().Format(time.DateOnly)
	}
	return []string{name, a.Pointer, verify, digest, made, cluster, date, cmp.Or(code(a.signerName), dash)}
}

func (m *markdown) edits() {
	edited := m.where(func(a *Affected) bool { return len(a.Edits) > 0 })
	if len(edited) == 0 {
		return
	}
	m.printf("\n### Attestations that this change removes or edits\n")
	m.paragraph("The newest attestation decides, so this can turn a failure into an older pass. " +
		"Restore them, or ask why. To withdraw evidence, list it under the policy's `revoked`.")
	m.printf("\n")
	each(m, m.limit, edited, "- ", func(a *Affected) {
		m.printf("- %s\n", code(a.Recipe))
		each(m, maxDetails, a.Edits, "  - ", func(e Edit) {
			if e.Removed {
				m.printf("  - Removed: %s\n", code(e.String()))
			}
			m.drift("Edited: "+code(e.String()), e.Changes)
		})
	})
}

func (m *markdown) details() {
	shown := m.where(func(a *Affected) bool { return a.Signer != "" || a.Reason != "" || a.Digest == digestStale })
	if len(shown) > 0 {
		m.printf("\n### Evidence\n\n")
		each(m, m.limit, shown, "- ", m.detail)
	}
}

func (m *markdown) detail(a *Affected) {
	line := func(label, text string) {
		if text != "" {
			m.printf("  - %s: %s\n", label, text)
		}
	}
	m.printf("- %s\n", code(a.Recipe))
	line("Signer", code(a.Signer))
	if a.Claim != nil {
		line("Not run", code(strings.Join(a.Claim.NotRun, ", ")))
	}
	line("GPUs", code(a.GPUs.String()))
	each(m, 4, a.Audit.Lines(), "  - ", func(text string) { line("Audit of its images", code(text)) })
	line("Why it does not count", code(a.Reason))
	line("Next", a.advice())
	each(m, 3, a.Notes, "  - ", func(note string) { line("Note", code(note)) })
	if a.Digest != digestStale {
		return
	}
	m.drift("Drift that this change brings", a.Changes)
	if a.New {
		m.drift("Drift from the evidence to this new leaf", a.EarlierDrift)
	} else {
		m.drift("Drift that was there before this change", a.EarlierDrift)
	}
}

func (m *markdown) drift(title string, changes []recipe.Change) {
	if len(changes) > 0 {
		m.printf("  - %s:\n", title)
		each(m, maxDetails, changes, "    - ", func(c recipe.Change) { m.printf("    - %s\n", code(sentence(c))) })
	}
}

func (m *markdown) refresh() {
	lacking := m.where((*Affected).needsRun)
	if len(lacking) == 0 {
		return
	}
	m.printf("\n### To refresh the evidence\n")
	m.paragraph("On a cluster that runs the recipe, from the top of the repository, with `REPO` set to a public " +
		"registry repository of yours that the policy allows. Then commit the pointer.")
	m.printf("\n```sh\n")
	// Each leaf that had evidence gets its command. Those that never did get a few, as examples.
	had := len(m.where(func(a *Affected) bool { return a.needsRun() && a.Pointer != pointerMissing }))
	each(m, max(had, maxUnfolded), lacking, "# ", func(a *Affected) {
		named := a.File
		if m.options.Layered { // its overlay may be the embedded catalog's
			named = a.Recipe
		}
		m.printf("aicr validate -r %s", safetext.Shell(clip(named)))
		if a.Profile != "" {
			m.printf(" --profile %s", safetext.Shell(a.Profile))
		}
		if a.Claim != nil && a.Claim.ClusterName != "" { // no other name's evidence overrules it
			m.printf(" --cluster-name %s", safetext.Shell(a.Claim.ClusterName))
		}
		m.printf(" \\\n  --emit-attestation --push \"$REPO\" --pointer-dir %s", safetext.Shell(m.options.Evidence))
		if m.options.Layered {
			m.printf(" --data %s", safetext.Shell(m.options.Catalog))
		}
		m.printf("\n")
	})
	m.printf("```\n")
}
