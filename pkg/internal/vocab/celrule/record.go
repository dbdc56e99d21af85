package celrule

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// isData reports whether JSON holds the values of a type as they are.
func isData(t *types.Type) bool {
	switch t.Kind() {
	case types.StringKind, types.BoolKind, types.IntKind, types.DoubleKind, types.NullTypeKind, types.DynKind, types.StructKind:
		return true
	case types.ListKind, types.MapKind:
		return !slices.ContainsFunc(t.Parameters(), func(inner *types.Type) bool { return !isData(inner) })
	default:
		return false
	}
}

// A record is an object's values as one JSON object. Equal values give equal texts.
type record struct {
	values map[string]any
}

func (r *record) add(name string, value ref.Val) error {
	plain, err := toJSON(value)
	if err != nil {
		return err
	}
	if r.values == nil {
		r.values = map[string]any{}
	}
	r.values[name] = plain
	if len(r.finish()) > maxValues {
		return fmt.Errorf("the values are past the limit of %d bytes for one object; read only what the expression needs", maxValues)
	}
	return nil
}

func (r *record) finish() string {
	if r.values == nil {
		return "{}"
	}
	data, _ := json.Marshal(r.values) // toJSON gives nothing else
	return string(data)
}

func toJSON(value ref.Val) (any, error) {
	switch v := value.(type) {
	case types.Null:
		return json.RawMessage("null"), nil
	case types.String, types.Bool, types.Int:
		return v.Value(), nil
	case types.Double:
		return double(float64(v))
	case traits.Mapper:
		return mapToJSON(v)
	case traits.Lister:
		items := []any{}
		for i := v.Iterator(); i.HasNext() == types.True; {
			item, err := toJSON(i.Next())
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		return items, nil
	}
	return nil, fmt.Errorf("it gives %s, which cannot be recorded", value.Type().TypeName())
}

func mapToJSON(m traits.Mapper) (map[string]any, error) {
	entries := map[string]any{}
	for i := m.Iterator(); i.HasNext() == types.True; {
		key, isText := i.Next().(types.String)
		if !isText {
			return nil, errors.New("it gives a map whose keys are not texts, which cannot be recorded")
		}
		item, err := toJSON(m.Get(key))
		if err != nil {
			return nil, err
		}
		entries[string(key)] = item
	}
	return entries, nil
}

// double keeps the point of 2.0, or it would be read back as an int.
func double(number float64) (json.Number, error) {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return "", fmt.Errorf("it gives %v, which cannot be recorded", number)
	}
	text := strconv.FormatFloat(number, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return json.Number(text), nil
}

// Decode opens the values that [Rule.Read] gave.
func Decode(values string) (map[string]any, error) {
	var variables map[string]any
	if len(values) > maxValues || utiljson.Unmarshal([]byte(values), &variables) != nil {
		return nil, fmt.Errorf("the recorded values are no JSON object of up to %d bytes", maxValues)
	}
	return variables, nil
}
