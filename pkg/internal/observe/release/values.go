package release

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/credential"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// maxPaths is how many differences of each kind are kept.
const maxPaths = 100

// A differ finds where two sets of values would give a chart different input.
type differ struct {
	into          *snapshot.Release
	partial       bool
	knowsDefaults bool
}

func note(list *[]string, path string) {
	if credential.In(path) { // some charts take a URL for a key
		path = "*"
	}
	if len(*list) < maxPaths {
		*list = append(*list, path)
	}
}

func (d differ) maps(prefix string, want, got, defaults values) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(want)), maps.Keys(got))
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		path := strings.TrimPrefix(prefix+"."+key, ".")
		a, wanted := want[key]
		b, given := got[key]
		usual, hasDefault := defaults[key]
		innerA, isMapA := a.(values)
		innerB, isMapB := b.(values)
		innerUsual, isMapUsual := usual.(values)
		// A null deletes the default, so it changes nothing where there is none.
		isDefault := func(v any) bool { return d.knowsDefaults && (hasDefault || v == nil && prefix == "") && same(v, usual) }

		// An empty map changes nothing only where the chart has a map there already.
		loneEmpty := wanted != given && (isMapA || isMapB) && len(innerA)+len(innerB) == 0 && !isMapUsual
		switch {
		case (isMapA || !wanted) && (isMapB || !given) && !loneEmpty:
			d.maps(path, innerA, innerB, innerUsual)
		case wanted && given:
			d.values(path, a, b)
		case wanted && !d.partial && !isDefault(a):
			note(&d.into.Missing, path)
		case given && !isDefault(b):
			note(&d.into.Added, path)
		}
	}
}

// values names the first item in which two lists differ. Helm replaces a list whole.
func (d differ) values(path string, want, got any) {
	a, _ := want.([]any)
	b, _ := got.([]any)
	for i := range min(len(a), len(b)) {
		if !same(a[i], b[i]) {
			note(&d.into.Changed, fmt.Sprintf("%s[%d]", path, i))
			return
		}
	}
	if !same(want, got) {
		note(&d.into.Changed, path)
	}
}

// same takes 10 and "10" for one, as a template prints them. It does not take "false" for false, which a template holds true.
func same(a, b any) bool {
	mapA, isMapA := a.(values)
	mapB, isMapB := b.(values)
	listA, isListA := a.([]any)
	listB, isListB := b.([]any)
	switch {
	case isMapA && isMapB:
		return maps.EqualFunc(mapA, mapB, same)
	case isListA && isListB:
		return slices.EqualFunc(listA, listB, same)
	}
	x, _ := json.Marshal(a) // both came from JSON or YAML
	y, _ := json.Marshal(b)
	isNumber := func(text []byte) bool { return len(text) > 0 && text[0] >= '1' && text[0] <= '9' }
	return string(x) == string(y) || isNumber(x) && b == string(x) || isNumber(y) && a == string(y)
}
