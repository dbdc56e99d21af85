package jsondoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	exact "sigs.k8s.io/json"
)

// Tree decodes a document of any shape. It refuses an object that has a key
// twice, in whatever letter case: readers differ on which of the two counts.
func Tree(data []byte) (any, error) {
	var tree any
	repeated, err := exact.UnmarshalStrict(data, &tree, exact.DisallowDuplicateFields)
	if err != nil {
		return nil, err
	}
	if len(repeated) > 0 {
		return nil, repeated[0]
	}
	return tree, checkCase(tree)
}

func checkCase(tree any) error {
	switch v := tree.(type) {
	case []any:
		for _, item := range v {
			if err := checkCase(item); err != nil {
				return err
			}
		}
	case map[string]any:
		spellings := map[string]string{}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			folded := strings.ToLower(strings.ToUpper(key))
			if other, seen := spellings[folded]; seen {
				return fmt.Errorf("the keys %q and %q differ only in case", other, key)
			}
			spellings[folded] = key
			if err := checkCase(v[key]); err != nil {
				return err
			}
		}
	}
	return nil
}

// Same reports whether two documents say the same to every reader, however they are laid out.
func Same(a, b []byte) bool {
	x, errA := Tree(a)
	y, errB := Tree(b)
	return errA == nil && errB == nil && reflect.DeepEqual(x, y)
}

// Decode fills a T, and returns the paths of the keys that it has no field for.
// It refuses what Tree does, and a key that is a field's but for its case.
func Decode[T any](data []byte) (v T, unknown []string, err error) {
	if _, err := Tree(data); err != nil {
		return v, nil, err
	}
	strays, err := exact.UnmarshalStrict(data, &v, exact.DisallowUnknownFields)
	if err != nil || len(strays) == 0 {
		return v, nil, err
	}

	var inAnyCase T
	if json.Unmarshal(data, &inAnyCase) != nil || !reflect.DeepEqual(v, inAnyCase) {
		return v, nil, errors.New("a key differs only in case from one of its schema")
	}
	for _, stray := range strays {
		if field, ok := errors.AsType[exact.FieldError](stray); ok {
			unknown = append(unknown, field.FieldPath())
		}
	}
	return v, unknown, nil
}
