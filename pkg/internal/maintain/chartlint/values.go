package chartlint

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// unknownValues finds the values that have no default and change nothing. Either
// alone proves little: charts read values that they only show in a comment, and
// a value may repeat its default.
func (r renderer) unknownValues(ctx context.Context, files map[string]string) []Fault {
	var defaults map[string]any
	for _, part := range r.parts {
		if part.Defaults != nil {
			defaults = part.Defaults
		}
	}
	paths := undeclared(r.component.Values, defaults, nil)
	if len(paths) == 0 {
		return nil
	}
	// A file with a random key differs every time, and so says nothing.
	again, _ := r.files(ctx, r.component.Values)

	var faults []Fault
	for _, path := range paths {
		other, err := r.files(ctx, without(r.component.Values, path))
		changed := err != nil || len(other) != len(files)
		for name, text := range files {
			changed = changed || text == again[name] && text != other[name]
		}
		if !changed {
			faults = append(faults, faultf(UnknownValue, "%s has no default and changes nothing; check its spelling", strings.Join(path, ".")))
		}
	}
	return faults
}

// undeclared lists the paths of the values that the defaults lack. An empty default takes any keys.
func undeclared(values, defaults map[string]any, above []string) [][]string {
	var paths [][]string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		path := append(slices.Clone(above), key)
		byDefault, declared := defaults[key]
		block, _ := values[key].(map[string]any)
		blockDefaults, _ := byDefault.(map[string]any)
		switch {
		case declared && len(blockDefaults) == 0:
		case len(block) > 0:
			paths = append(paths, undeclared(block, blockDefaults, path)...)
		case !declared:
			paths = append(paths, path)
		}
	}
	return paths
}

func without(values map[string]any, path []string) map[string]any {
	rest := maps.Clone(values)
	if block, ok := values[path[0]].(map[string]any); ok && len(path) > 1 {
		rest[path[0]] = without(block, path[1:])
	} else {
		delete(rest, path[0])
	}
	return rest
}
