package yamldoc

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/nearest"
)

// Decode fills v from a tree, and ignores keys that v has no field for.
// A string field gets a scalar as it was written, so an unquoted 24.10 stays 24.10.
func Decode(file string, root *yaml.Node, v any) error {
	return decode(file, root, v, false)
}

// DecodeStrict is Decode, but an unknown key is an error that names the nearest known one.
func DecodeStrict(file string, root *yaml.Node, v any) error {
	return decode(file, root, v, true)
}

// Unmarshal is Parse, then DecodeStrict.
func Unmarshal(file string, data []byte, v any) error {
	root, err := Parse(file, data)
	if err != nil {
		return err
	}
	return DecodeStrict(file, root, v)
}

// Get follows keys down through mappings. It returns nil where one is missing.
func Get(n *yaml.Node, keys ...string) *yaml.Node {
	n = dealias(n)
	if n == nil || len(keys) == 0 {
		return n
	}
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if n.Content[i].Value == keys[0] {
			return Get(n.Content[i+1], keys[1:]...)
		}
	}
	return nil
}

// Text is the scalar at keys, or "".
func Text(n *yaml.Node, keys ...string) string {
	if n = Get(n, keys...); n == nil || n.Kind != yaml.ScalarNode {
		return ""
	}
	return n.Value
}

func dealias(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func decode(file string, root *yaml.Node, v any, strict bool) error {
	s := shape{file: file, strict: strict}
	if err := s.check(root, reflect.TypeOf(v), "the document"); err != nil {
		return err
	}
	err := root.Decode(v)
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		return located(file, mismatch.Errors[0])
	}
	if own, ok := errors.AsType[*Error](err); ok {
		return &Error{File: file, Line: own.Line, Message: own.Message}
	}
	if err != nil {
		return located(file, err.Error())
	}
	return nil
}

// shape compares a tree with a Go type, to word its faults in the user's terms.
type shape struct {
	file   string
	strict bool
}

var kindNames = map[yaml.Kind]string{
	yaml.MappingNode:  "a mapping (key: value)",
	yaml.SequenceNode: "a list (- item)",
	yaml.ScalarNode:   "a single value",
}

func (s shape) check(n *yaml.Node, t reflect.Type, name string) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	n = dealias(n)
	want := kindOf(t)
	switch {
	case want == 0 || n.Tag == "!!null":
		return nil
	case n.Kind != want:
		return Errorf(s.file, n.Line, "%s must be %s, not %s", name, kindNames[want], kindNames[n.Kind])
	case want == yaml.MappingNode:
		return s.checkMapping(n, t, name)
	case want == yaml.ScalarNode:
		return s.checkScalar(n, t, name)
	}
	for _, item := range n.Content {
		if err := s.check(item, t.Elem(), "each item of "+name); err != nil {
			return err
		}
	}
	return nil
}

func (s shape) checkScalar(n *yaml.Node, t reflect.Type, name string) error {
	var want string
	switch {
	case n.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.Tag, "!!"):
		// YAML takes the operator of "!= ubuntu" for a tag, which would leave its opposite.
		return Errorf(s.file, n.Line, "%s starts with %s, which YAML takes for a tag; put it in quotes", name, n.Tag)
	case t == reflect.TypeFor[time.Time]():
		want = "a time such as 2026-01-31T12:00:00Z"
	case t.Kind() == reflect.Bool && n.Tag != "!!bool":
		want = "true or false, without quotes"
	case t.Kind() == reflect.Int && n.Tag != "!!int":
		want = "a whole number, without quotes"
	}
	if want != "" && n.Decode(reflect.New(t).Interface()) != nil {
		return Errorf(s.file, n.Line, "%s must be %s, not %q", name, want, n.Value)
	}
	return nil
}

func (s shape) checkMapping(n *yaml.Node, t reflect.Type, name string) error {
	for i := 0; i < len(n.Content); i += 2 {
		key, value := n.Content[i], dealias(n.Content[i+1])
		var err error
		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			err = s.check(value, reflect.SliceOf(t), name)
		case key.Tag == "!!merge":
			err = s.check(value, t, name)
		case t.Kind() == reflect.Map:
			err = s.check(value, t.Elem(), key.Value)
		case fieldsOf(t)[key.Value] != nil:
			err = s.check(value, fieldsOf(t)[key.Value], key.Value)
		case s.strict:
			err = s.unknownKey(key, slices.Sorted(maps.Keys(fieldsOf(t))))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unknownKey does not take a known key in other letter case for a later release's.
func (s shape) unknownKey(key *yaml.Node, known []string) error {
	return &Error{
		File: s.file, Line: key.Line, Message: fmt.Sprintf("unknown key %q; %s", key.Value, nearest.Hint(key.Value, known)),
		Unknown: !slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, key.Value) }),
	}
}

// kindOf is the kind of node that fills t, or 0 if t takes any.
func kindOf(t reflect.Type) yaml.Kind {
	switch t.Kind() {
	case reflect.Interface:
		return 0
	case reflect.Struct, reflect.Map, reflect.Slice:
		switch {
		case t == reflect.TypeFor[yaml.Node]() || reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]()):
			return 0
		case t == reflect.TypeFor[time.Time]():
			return yaml.ScalarNode
		case t.Kind() == reflect.Slice:
			return yaml.SequenceNode
		}
		return yaml.MappingNode
	default:
		return yaml.ScalarNode
	}
}

// fieldCache maps a struct type to what fieldsOf found.
var fieldCache sync.Map

func fieldsOf(t reflect.Type) map[string]reflect.Type {
	if fields, ok := fieldCache.Load(t); ok {
		return fields.(map[string]reflect.Type)
	}
	fields := map[string]reflect.Type{}
	for f := range t.Fields() {
		key, options, _ := strings.Cut(f.Tag.Get("yaml"), ",")
		switch {
		case options == "inline" && f.Type.Kind() == reflect.Struct:
			maps.Copy(fields, fieldsOf(f.Type))
		case key != "-" && f.IsExported():
			fields[cmp.Or(key, strings.ToLower(f.Name))] = f.Type
		}
	}
	fieldCache.Store(t, fields)
	return fields
}
