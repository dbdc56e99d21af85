package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
)

// maxEntry is the length of the longest policy entry that is shown. One that was cut could not be pasted.
const maxEntry = 4 * maxText

func (m *markdown) policy() {
	p := m.Policy
	hasPointers := slices.ContainsFunc(m.Affected, func(a *Affected) bool { return a.Pointer == pointerPresent })
	switch {
	case p.Error != "":
		m.printf("\nThe base's policy cannot be read, so no pointer was followed: %s\n", code(p.Error))
	case hasPointers && p.File == "":
		m.printf("\nNo pointer was followed, because the base has no policy.\nAdd %s to it.\n", code(m.options.policyFiles()[0]))
	case hasPointers && p.AnyRegistry:
		m.paragraph("The policy lists no `registries`, so a change can have this check contact any host. List those that you use.")
	}
	if !p.Changed {
		return
	}
	m.printf("\n### The policy\n")
	m.paragraph("**The trust policy is being changed.** This report uses the policy at the tip of the base: " +
		"the new one counts only once it is merged. Review whom it trusts.")
	if p.HeadError != "" {
		m.printf("\nThe changed policy cannot be read: %s\n", code(p.HeadError))
	}
	m.policyDiff()
	m.effects()
}

func (m *markdown) policyDiff() {
	if m.Policy.Diff == "" {
		return
	}
	// Each line of a difference starts with a sign or a space, but a fence may be indented.
	lines := strings.Split(strings.TrimSuffix(m.Policy.Diff, "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(safetext.Terminal(clip(line)), "```", "` ` `")
	}
	m.printf("\n```diff\n")
	eachOf(m, rowsPerItem*m.limit, lines, "", func(line string) { m.printf("%s\n", line) })
	m.printf("```\n")
}

func (m *markdown) effects() {
	switch p := m.Policy; {
	case p.File == "" || p.Error != "":
		m.paragraph("With no policy to go by on the base, no evidence was fetched to see what this would admit.")
		return
	case len(p.Effects) == 0:
		m.paragraph("It would void or admit no leaf's evidence.")
		return
	}
	m.printf("\n| Recipe | Effect | Before | After | Signer | Why |\n|---|---|---|---|---|---|\n")
	eachOf(m, rowsPerItem*m.limit, m.Policy.Effects, "\n", func(e Effect) {
		of := code(e.Recipe)
		if e.Cluster != "" {
			of += " on " + code(e.Cluster)
		}
		m.printf("| %s | %s | %s | %s | %s | %s |\n",
			of, e.Effect, e.Before, e.After, cmp.Or(code(e.Signer), dash), cmp.Or(code(e.Reason), dash))
	})
}

// entries gives each signer's entry once, however many leaves they signed.
func (m *markdown) entries() {
	seen := map[string]bool{}
	var untrusted []*Affected
	for _, a := range m.Affected {
		if a.PolicyEntry != "" && len(a.PolicyEntry) <= maxEntry && !seen[a.PolicyEntry] {
			seen[a.PolicyEntry] = true
			untrusted = append(untrusted, a)
		}
	}
	if len(untrusted) == 0 {
		return
	}
	m.printf("\n### To trust a signer\n")
	each(m, m.limit, untrusted, "\n", func(a *Affected) {
		entry := m.Policy.fit(a.PolicyEntry)
		fence := "```"
		for strings.Contains(entry.lines, fence) {
			fence += "`"
		}
		m.printf("\nOnce you know who %s is, paste this %s:\n", code(a.signerName), entry.where)
		m.printf("\n%syaml\n%s%s\n", fence, safetext.Lines(entry.lines), fence)
	})
}
