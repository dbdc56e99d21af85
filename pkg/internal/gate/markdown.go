package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

const (
	// maxReport leaves room, in the 65,536 characters of a GitHub comment, for a workflow's marker.
	maxReport = 64_000
	// maxUnfolded is how many leaves that never had evidence may stand in the main table.
	maxUnfolded = 10
	// maxText is how much of one text from the change is shown.
	maxText = 300
	// maxDetails is how many changes are shown for one recipe.
	maxDetails = 20
)

// Markdown is the report as a pull request's comment. However large the
// change, it fits: every list is cut to the greatest length that does.
func (r *Report) Markdown(strict bool) []byte {
	for limit := 512; ; limit /= 2 {
		m := &markdown{Report: r, limit: limit}
		m.write(strict)
		if m.out.Len() <= maxReport || limit == 1 {
			return []byte(m.out.String())
		}
	}
}

type markdown struct {
	*Report
	limit int // of items in one list
	out   strings.Builder
}

func (m *markdown) printf(format string, args ...any) { fmt.Fprintf(&m.out, format, args...) }

// paragraph writes words of our own, broken so that they also read in a terminal.
func (m *markdown) paragraph(text string) { m.printf("\n%s", safetext.Wrap("", text)) }

// code shows text from the change as text.
func code(s string) string { return safetext.Markdown(clip(s)) }

func clip(s string) string {
	if len(s) > maxText {
		return strings.ToValidUTF8(s[:maxText], "") + "…"
	}
	return s
}

// each writes the first items of a list, and says how many it left out.
func each[T any](m *markdown, limit int, items []T, lead string, write func(T)) {
	eachOf(m, min(limit, m.limit), items, lead, write)
}

// eachOf is each for a list that may be longer than the others.
func eachOf[T any](m *markdown, limit int, items []T, lead string, write func(T)) {
	shown := items[:min(len(items), limit)]
	for _, item := range shown {
		write(item)
	}
	if len(shown) < len(items) {
		m.printf("%s… and %d more; `--format json` lists them all\n", lead, len(items)-len(shown))
	}
}

func (m *markdown) list(title string, items []string) {
	if len(items) > 0 {
		m.printf("\n### %s\n\n", title)
		each(m, m.limit, items, "- ", func(item string) { m.printf("- %s\n", code(item)) })
	}
}

func (m *markdown) write(strict bool) {
	m.printf("## Recipe evidence check\n\nAffected leaf overlays: %d\n", len(m.Affected))
	if m.Warnings+len(m.Affected)+len(m.RemovedLeaves)+len(m.RemovedPointers) == 0 && !m.Policy.Changed {
		m.paragraph("No recipe, pointer or policy changes.") // the action opens no comment on this line
	}
	m.list("The head does not resolve", m.Errors)
	m.list("The merge base does not resolve, so every leaf counts as new", m.BaseErrors)
	m.tables()
	m.edits()
	m.policy()
	m.details()
	m.entries()
	m.changes()
	m.list("Removed leaves", m.RemovedLeaves)
	m.list("Removed pointers", m.RemovedPointers)
	m.orphans()
	m.refresh()
	if strict {
		m.paragraph(fmt.Sprintf("Warnings: %d. The check is warning-only by default; with `--strict`, as here, a warning fails it.", m.Warnings))
	} else {
		m.paragraph(fmt.Sprintf("Warnings: %d. This check is warning-only: it never blocks a merge.", m.Warnings))
	}
}

func (m *markdown) where(keep func(*Affected) bool) []*Affected {
	return slices.DeleteFunc(slices.Clone(m.Affected), func(a *Affected) bool { return !keep(a) })
}

// sentence keeps a long old value from crowding out the new one.
func sentence(c recipe.Change) string {
	if len(c.From) > maxText/3 {
		c.From = strings.ToValidUTF8(c.From[:maxText/3], "") + "…"
	}
	return c.String()
}

// changes names each difference once, since one edit often reaches many leaves.
func (m *markdown) changes() {
	reached := map[string][]string{}
	var added []string
	for _, a := range m.Affected {
		if a.New {
			added = append(added, a.Recipe)
		}
		for _, c := range a.Changes {
			reached[sentence(c)] = append(reached[sentence(c)], a.Recipe)
		}
	}
	if len(reached)+len(added) == 0 {
		return
	}
	m.printf("\n### What changes\n\n")
	if len(added) > 0 {
		m.printf("- New leaves: %s\n", some(added))
	}
	widestFirst := func(a, b string) int { return cmp.Or(len(reached[b])-len(reached[a]), strings.Compare(a, b)) }
	each(m, 50, slices.SortedFunc(maps.Keys(reached), widestFirst), "- ", func(change string) {
		m.printf("- %s\n  in %s\n", code(change), some(reached[change]))
	})
}

func some(names []string) string {
	if len(names) == 1 {
		return code(names[0])
	}
	return fmt.Sprintf("%s and %d more", code(names[0]), len(names)-1)
}

func (m *markdown) orphans() {
	var fresh, old []string
	for _, o := range m.Orphans {
		if o.New {
			fresh = append(fresh, o.File)
		} else {
			old = append(old, o.File)
		}
	}
	m.list("Orphan pointers: no leaf has their name", fresh)
	m.list("Orphan pointers from before this change", old)
}
