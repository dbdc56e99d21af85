package gate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// The states of most leaves. Any other is the reason why the evidence does not count.
const (
	stateFresh   = "fresh"
	stateStale   = "stale"
	stateMissing = "missing"
)

// Coverage is the state of every leaf's evidence.
type Coverage struct {
	At      time.Time `json:"checkedAt"`
	Leaves  []*Entry  `json:"leaves"`
	Orphans []string  `json:"orphanPointers"`
}

// Entry is one leaf of a Coverage.
type Entry struct {
	Status
	Criteria recipe.Criteria `json:"criteria"`
	State    string          `json:"state"`
	// Age is in whole days or hours. It is empty without evidence.
	Age string `json:"age,omitempty"`
	// Changes lead from stale evidence to the current recipe.
	Changes []recipe.Change `json:"changes,omitempty"`
}

// Cover verifies the pointer of every leaf of a catalog.
func Cover(ctx context.Context, c *recipe.Catalog, folders []Folder, v evidence.Verifier) (*Coverage, error) {
	s, err := readSide(c, folders)
	if err != nil {
		return nil, err
	}
	coverage := &Coverage{At: checkedAt(v), Leaves: []*Entry{}, Orphans: []string{}}
	var statuses []*Status
	for _, name := range slices.Sorted(maps.Keys(s.leaves)) {
		e := &Entry{Status: s.status(name), Criteria: s.leaves[name].Criteria}
		if s.leaves[name].err != nil {
			e.Reason = s.leaves[name].err.Error()
		}
		coverage.Leaves, statuses = append(coverage.Leaves, e), append(statuses, &e.Status)
	}
	s.verify(ctx, v, statuses)
	for _, e := range coverage.Leaves {
		e.State, e.Age = e.state(), age(e.Date, coverage.At)
		if e.Digest == digestStale {
			current, _ := c.Recipe(e.Recipe) // it resolved, or it would not be stale
			e.Changes = recipe.Diff(e.attested, current)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.pointers)) {
		if s.leaves[name] == nil {
			coverage.Orphans = append(coverage.Orphans, s.pointers[name].files...)
		}
	}
	return coverage, nil
}

func readSide(c *recipe.Catalog, folders []Folder) (*side, error) {
	pointers, err := readPointers(folders)
	if err != nil {
		return nil, err
	}
	s := &side{pointers: pointers}
	s.resolve(c)
	return s, nil
}

func checkedAt(v evidence.Verifier) time.Time {
	return cmp.Or(v.Now, time.Now()).UTC().Truncate(time.Second)
}

func (s *Status) state() string {
	switch {
	case s.Digest == digestUnresolved:
		return digestUnresolved
	case s.Pointer != pointerPresent:
		return s.Pointer
	case s.Verify != verifyPassed:
		return s.Verify
	case s.covered():
		return stateFresh
	}
	return stateStale
}

func age(date, now time.Time) string {
	hours := max(0, int(now.Sub(date).Hours()))
	switch {
	case date.IsZero():
		return ""
	case hours < 48:
		return fmt.Sprintf("%dh", hours)
	}
	return fmt.Sprintf("%dd", hours/24)
}

// count is how many leaves are in one state.
type count struct {
	State string
	N     int
}

// countStates goes from fresh, through what needs a look, to missing.
func countStates(entries []*Entry) []count {
	counts := map[string]int{}
	for _, e := range entries {
		counts[e.State]++
	}
	rank := map[string]int{stateFresh: -2, stateStale: -1, stateMissing: 1}
	var out []count
	for _, state := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(rank[a]-rank[b], strings.Compare(a, b)) }) {
		out = append(out, count{state, counts[state]})
	}
	return out
}

// Text is a table. A signer's identity is too long for a column, so it has a line of its own.
func (c *Coverage) Text() []byte {
	var out strings.Builder
	width := len("RECIPE")
	for _, e := range c.Leaves {
		width = max(width, len(e.Recipe))
	}
	row := func(name, state, age string) {
		out.WriteString(strings.TrimRight(fmt.Sprintf("%-*s  %-20s  %s", width, name, state, age), " ") + "\n")
	}
	row("RECIPE", "STATE", "AGE")
	for _, e := range c.Leaves {
		row(e.Recipe, e.State, e.Age)
		if e.Profile != "" && e.State != stateMissing {
			out.WriteString(safetext.Wrap("  profile: ", e.Profile))
		}
		if e.Signer != "" {
			out.WriteString(safetext.Wrap("  signer: ", e.Signer))
		}
		if e.Claim != nil {
			out.WriteString(safetext.Wrap("  made:   ", e.Claim.Method.String()))
		}
		for _, cluster := range e.Clusters {
			out.WriteString(safetext.Wrap("  cluster: ", cluster.Title()+", "+string(cluster.Outcome)))
		}
		if e.Reason != "" {
			out.WriteString(safetext.Wrap("  reason: ", e.Reason))
		}
		if len(e.Changes) > 0 {
			out.WriteString(safetext.Wrap(fmt.Sprintf("  change 1 of %d: ", len(e.Changes)), clip(sentence(e.Changes[0]))))
		}
	}
	var counts []string
	for _, n := range countStates(c.Leaves) {
		counts = append(counts, fmt.Sprintf("%d %s", n.N, n.State))
	}
	out.WriteString("\n" + safetext.Wrap("Leaves: ", cmp.Or(strings.Join(counts, ", "), "none")))
	for _, file := range c.Orphans {
		out.WriteString(safetext.Wrap("Orphan pointer: ", file))
	}
	return []byte(out.String())
}
