package recipe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
)

// Change is one material difference between two recipes.
type Change struct {
	// What names the place, as in "gpu-operator values driver.version".
	What string `json:"what"`
	// From is empty for what was added, and To for what was removed.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

func (c Change) String() string {
	switch {
	case c.From == "":
		return c.What + ": added " + c.To
	case c.To == "":
		return c.What + ": removed " + c.From
	}
	return c.What + ": " + c.From + " → " + c.To
}

// Diff lists the material differences from a to b. It is empty if, and only
// if, their digests are equal.
func Diff(a, b *Recipe) []Change {
	var d differ
	ma, mb := a.material(), b.material()
	ka, kb := ma.Criteria.key(), mb.Criteria.key()
	for i, name := range dimensions {
		d.text("criteria "+name, ka[i], kb[i])
	}
	d.profile(ma.Profile, mb.Profile)
	d.constraints("constraint ", ma.Constraints, mb.Constraints)
	for _, name := range keysOf(componentsByName(a), componentsByName(b)) {
		d.component(name, a.Component(name), b.Component(name))
	}
	for _, name := range checkname.Phases() {
		d.phase(name, cmp.Or(ma.Validation.Phase(name), &Phase{}), cmp.Or(mb.Validation.Phase(name), &Phase{}))
	}
	d.rules(ma.Rules, mb.Rules)
	return d.changes
}

func componentsByName(r *Recipe) map[string]Component {
	return byName(r.Components, func(c Component) string { return c.Name })
}

func byName[T any](items []T, name func(T) string) map[string]T {
	out := make(map[string]T, len(items))
	for _, item := range items {
		out[name(item)] = item
	}
	return out
}

func keysOf[T any](a, b map[string]T) []string {
	return sortedSet(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))
}

type differ struct{ changes []Change }

func (d *differ) text(what, from, to string) {
	if from != to {
		d.changes = append(d.changes, Change{what, from, to})
	}
}

func (d *differ) set(what string, from, to []string) {
	for _, item := range from {
		if !slices.Contains(to, item) {
			d.text(what, cmp.Or(item, `""`), "")
		}
	}
	for _, item := range to {
		if !slices.Contains(from, item) {
			d.text(what, "", cmp.Or(item, `""`))
		}
	}
}

func (d *differ) constraints(prefix string, from, to []Constraint) {
	name := func(c Constraint) string { return c.Name }
	a, b := byName(from, name), byName(to, name)
	for _, name := range keysOf(a, b) {
		d.text(prefix+name, a[name].Value, b[name].Value)
		if a[name].Value != "" && b[name].Value != "" {
			d.text(prefix+name+" severity", cmp.Or(a[name].Severity, "error"), cmp.Or(b[name].Severity, "error"))
			d.text(prefix+name+" unit", a[name].Unit, b[name].Unit)
		}
	}
}

func (d *differ) phase(name string, a, b *Phase) {
	d.set(name+" checks", a.Checks, b.Checks)
	d.constraints(name+" constraint ", a.Constraints, b.Constraints)
	d.text(name+" timeout", a.Timeout, b.Timeout)
	d.text(name+" infrastructure", a.Infrastructure, b.Infrastructure)
	d.object(name+" nodeSelection ", asObject(a.NodeSelection), asObject(b.NodeSelection))
}

func (d *differ) component(name string, from, to *Component) {
	if from == nil || to == nil {
		d.text("component", from.summary(), to.summary())
		return
	}
	a, b := from.material(), to.material()
	d.text(name+" type", a.Type, b.Type)
	d.guarded(from, to, func() { d.text(name+" source", a.Source, b.Source) })
	d.text(name+" chart", a.Chart, b.Chart)
	d.text(name+" version", a.Version, b.Version)
	d.text(name+" tag", a.Tag, b.Tag)
	d.text(name+" path", a.Path, b.Path)
	d.text(name+" namespace", a.Namespace, b.Namespace)
	d.set(name+" dependencies", a.Dependencies, b.Dependencies)
	d.set(name+" expectedResources", resourceNames(a.ExpectedResources), resourceNames(b.ExpectedResources))
	d.guarded(from, to, func() {
		d.object(name+" values ", a.Values, b.Values)
		d.manifests(name+" pre-manifest", from.PreManifests, to.PreManifests)
		d.manifests(name+" manifest", from.Manifests, to.Manifests)
	})
	if !reflect.DeepEqual(a.Health, b.Health) {
		d.object(name+" health ", asObject(a.Health), asObject(b.Health))
	}
}

// guarded compares parts that may hold a credential.
func (d *differ) guarded(from, to *Component, compare func()) {
	before := len(d.changes)
	compare()
	hideCredentials(d.changes[before:], *from, *to)
}

func resourceNames(resources []ExpectedResource) []string {
	var names []string
	for _, r := range resources {
		names = append(names, strings.TrimSuffix(r.Kind+"/"+r.Name+" in "+r.Namespace, " in "))
	}
	return names
}

func (c *Component) summary() string {
	if c == nil {
		return ""
	}
	return strings.TrimSpace(c.Name + " " + cmp.Or(c.Version, c.Tag))
}

// manifests pairs files by position, since their names are not material.
func (d *differ) manifests(what string, from, to []Manifest) {
	same := func(a, b Manifest) bool { return manifestText([]byte(a.Text)) == manifestText([]byte(b.Text)) }
	from, to, _ = trimCommon(from, to, same)
	for i := range max(len(from), len(to)) {
		switch {
		case i >= len(from):
			d.text(what, "", path.Base(to[i].Path))
		case i >= len(to):
			d.text(what, path.Base(from[i].Path), "")
		case !same(from[i], to[i]):
			d.lines(what+" "+path.Base(to[i].Path), from[i].Text, to[i].Text)
		}
	}
}

// lines reports the first line that differs, and how far the difference reaches.
func (d *differ) lines(what, from, to string) {
	split := func(s string) []string { return strings.Split(manifestText([]byte(s)), "\n") }
	a, b, skipped := trimCommon(split(from), split(to), func(a, b string) bool { return a == b })
	what = fmt.Sprintf("%s line %d", what, skipped+1)
	if n := max(len(a), len(b)); n > 1 {
		what += fmt.Sprintf(" (first of %d)", n)
	}
	first := func(lines []string, form func(string) string) string {
		if len(lines) == 0 {
			return ""
		}
		return cmp.Or(form(lines[0]), `""`)
	}
	if x, y := first(a, strings.TrimSpace), first(b, strings.TrimSpace); x != y {
		d.text(what, x, y)
	} else {
		d.text(what, first(a, compact), first(b, compact))
	}
}

// trimCommon drops what two lists share at their start and their end.
func trimCommon[T any](a, b []T, same func(T, T) bool) (restA, restB []T, skipped int) {
	for len(a) > 0 && len(b) > 0 && same(a[0], b[0]) {
		a, b, skipped = a[1:], b[1:], skipped+1
	}
	for len(a) > 0 && len(b) > 0 && same(a[len(a)-1], b[len(b)-1]) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b, skipped
}

func (d *differ) object(prefix string, a, b map[string]any) {
	for _, name := range keysOf(a, b) {
		from, had := a[name]
		to, has := b[name]
		switch {
		case !had:
			d.leaves(prefix+name, to, func(what, value string) { d.text(what, "", value) })
		case !has:
			d.leaves(prefix+name, from, func(what, value string) { d.text(what, value, "") })
		default:
			d.value(prefix+name, from, to)
		}
	}
}

// leaves spells out a subtree that only one side has.
func (d *differ) leaves(what string, v any, report func(what, value string)) {
	object, _ := v.(map[string]any)
	if len(object) == 0 {
		report(what, show(v))
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		d.leaves(what+"."+name, object[name], report)
	}
}

func (d *differ) value(what string, from, to any) {
	objectA, isObjectA := from.(map[string]any)
	objectB, isObjectB := to.(map[string]any)
	listA, isListA := from.([]any)
	listB, isListB := to.([]any)
	switch {
	case isObjectA && isObjectB:
		d.object(what+".", objectA, objectB)
	case isListA && isListB:
		d.list(what, listA, listB)
	case show(from) != show(to):
		d.text(what, show(from), show(to))
	default: // such as 1 and "1"
		d.text(what, compact(from), compact(to))
	}
}

func (d *differ) list(what string, from, to []any) {
	from, to, skipped := trimCommon(from, to, func(a, b any) bool { return compact(a) == compact(b) })
	for i := range max(len(from), len(to)) {
		item := fmt.Sprintf("%s[%d]", what, skipped+i)
		switch {
		case i >= len(from):
			d.text(item, "", show(to[i]))
		case i >= len(to):
			d.text(item, show(from[i]), "")
		default:
			d.value(item, from[i], to[i])
		}
	}
}

// show gives a value as a person would write it, on one line and never empty.
func show(v any) string {
	if s, ok := v.(string); ok && s != "" && s == strings.TrimSpace(s) && !strings.Contains(s, "\n") {
		return s
	}
	return compact(v)
}

func compact[T any](v T) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return fmt.Sprint(v)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// asObject lets a struct of the material be compared key by key.
func asObject[T Health | NodeSelection | Rule](v *T) map[string]any {
	var object map[string]any
	_ = json.Unmarshal([]byte(compact(v)), &object) // these hold only text, numbers and flags
	return object
}
