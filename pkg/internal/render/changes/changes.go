// Package changes tells what changed in a cluster between two times.
package changes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	none = "(none)"
	// digestOf starts a field that is known only while a pod runs that image.
	digestOf = "digest of "
	// named is how many of a change's things a line names.
	named = 3
)

// Change is what happened alike to some things.
type Change struct {
	// Section is cluster, nodes, workloads, gpu-operator or checks.
	Section string `json:"section"`
	// Kind is added, removed or changed.
	Kind  string   `json:"kind"`
	Field string   `json:"field,omitempty"`
	From  string   `json:"from,omitempty"`
	To    string   `json:"to,omitempty"`
	Of    []string `json:"of,omitempty"`
}

// Between returns the changes from a to b, by section.
func Between(a, b Side) []Change {
	var nodes []Change
	switch {
	case a.Snapshot.State(snapshot.ListNodes) != b.Snapshot.State(snapshot.ListNodes): // the cluster's section says so
	case a.namesNodes() && b.namesNodes():
		nodes = compare("nodes", a.nodes(), b.nodes())
	default:
		nodes = compare("nodes", a.pools(), b.pools())
	}
	return slices.Concat(
		compare("cluster", a.cluster(), b.cluster()), nodes,
		compare("workloads", a.workloads(b), b.workloads(a)),
		compare("gpu-operator", a.settings(b), b.settings(a)),
		compare("checks", a.checks(), b.checks()),
	)
}

func union[V any](a, b map[string]V) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}

func compare(section string, a, b facts) []Change {
	type alike struct{ kind, field, from, to string }
	groups := map[alike][]string{}
	for _, name := range union(a, b) {
		add := func(c alike) { groups[c] = append(groups[c], name) }
		before, had := a[name]
		after, has := b[name]
		switch {
		case !had:
			add(alike{kind: "added"})
		case !has:
			add(alike{kind: "removed"})
		default:
			for _, field := range union(before, after) {
				from, to := before[field], after[field]
				if from != to && (!strings.HasPrefix(field, digestOf) || from != "" && to != "") {
					add(alike{"changed", field, from, to})
				}
			}
		}
	}
	var all []Change
	for c, names := range groups {
		all = append(all, Change{section, c.kind, c.field, c.from, c.to, slices.DeleteFunc(names, func(name string) bool { return name == "" })})
	}
	rank := map[string]int{"removed": -2, "added": -1}
	slices.SortFunc(all, func(x, y Change) int {
		return cmp.Or(rank[x.Kind]-rank[y.Kind], cmp.Compare(x.Field, y.Field), cmp.Compare(x.From, y.From), cmp.Compare(x.To, y.To))
	})
	return all
}

// String is the change in a line, whose texts are not escaped.
func (c Change) String() string {
	things := strings.Join(c.Of[:min(len(c.Of), named)], ", ")
	if len(c.Of) > named {
		things += fmt.Sprintf(" and %d more", len(c.Of)-named)
	}
	move := cmp.Or(c.From, none) + " -> " + cmp.Or(c.To, none)
	switch {
	case c.Kind != "changed":
		return c.Kind + ": " + things
	case c.Field == "":
		return things + ": " + move
	case things == "":
		return c.Field + ": " + move
	}
	return c.Field + ": " + move + " (" + things + ")"
}

// Text is the changes for a terminal.
func Text(all []Change) string {
	return write(all, strings.ToUpper, func(line string) string { return safetext.Wrap("  - ", line) })
}

// Markdown is the changes for a comment or a chat.
func Markdown(all []Change) string {
	return write(all, func(section string) string { return "### " + section + "\n" }, func(line string) string { return "- " + safetext.Markdown(line) + "\n" })
}

func write(all []Change, head, item func(string) string) string {
	if len(all) == 0 {
		return "No changes.\n"
	}
	var out strings.Builder
	for i, c := range all {
		if i == 0 || c.Section != all[i-1].Section {
			out.WriteString("\n" + head(c.Section) + "\n")
		}
		out.WriteString(item(c.String()))
	}
	return out.String()[1:]
}
