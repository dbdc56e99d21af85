package workload

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// tree is a part of a manifest as it was written, for the rules that ask little
// of many fields. The zero value is a part that is absent. As an inline field of
// a struct, it gets the mapping that the struct is decoded from.
type tree struct{ node *yaml.Node }

func (t *tree) UnmarshalYAML(n *yaml.Node) error {
	t.node = cmp.Or(t.node, n) // a later call has a mapping that is merged into the first
	return nil
}

func treeOf(n *yaml.Node) tree {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if n.Tag == "!!null" {
		return tree{}
	}
	return tree{n}
}

func (t tree) is(kind yaml.Kind) bool { return t.node != nil && t.node.Kind == kind }

func (t tree) given() bool { return t.node != nil }

func (t tree) line() int {
	if t.node == nil {
		return 0
	}
	return t.node.Line
}

// fields returns a mapping's entries, with those that it merges.
func (t tree) fields() map[string]tree {
	if !t.is(yaml.MappingNode) {
		return nil
	}
	all, own := map[string]tree{}, map[string]tree{}
	for pair := range slices.Chunk(t.node.Content, 2) {
		value := treeOf(pair[1])
		if pair[0].Tag != "!!merge" {
			own[pair[0].Value] = value
			continue
		}
		for _, merged := range slices.Backward(append(value.items(), value)) {
			maps.Copy(all, merged.fields())
		}
	}
	maps.Copy(all, own)
	return all
}

func (t tree) items() []tree {
	if !t.is(yaml.SequenceNode) {
		return nil
	}
	var all []tree
	for _, n := range t.node.Content {
		all = append(all, treeOf(n))
	}
	return all
}

func (t tree) at(keys ...string) tree {
	for _, key := range keys {
		t = t.fields()[key]
	}
	return t
}

// first returns the first item of a list.
func (t tree) first() tree { return cmp.Or(t.items()...) }

// with returns the first item of a list that has one of the values under a key.
func (t tree) with(key string, values ...string) tree {
	for _, item := range t.items() {
		if slices.Contains(values, item.at(key).text()) {
			return item
		}
	}
	return tree{}
}

// filled returns t, unless it is an empty text, list or mapping.
func (t tree) filled() tree {
	if t.node == nil || t.node.Value == "" && len(t.node.Content) == 0 {
		return tree{}
	}
	return t
}

// when returns t if the condition holds.
func (t tree) when(holds bool) tree {
	if holds {
		return t
	}
	return tree{}
}

func (t tree) text() string {
	if !t.is(yaml.ScalarNode) {
		return ""
	}
	return t.node.Value
}

func (t tree) number() int64 {
	n, _ := strconv.ParseInt(t.text(), 0, 64)
	return n
}

func (t tree) isTrue() bool { return t.plain() == true }

var (
	// kubectl reads YAML 1.1, which has more booleans.
	olderTrue  = regexp.MustCompile(`^([yY]|[yY]es|YES|[oO]n|ON)$`)
	olderFalse = regexp.MustCompile(`^([nN]|[nN]o|NO|[oO]ff|OFF)$`)
	// Were it a quantity, it would take the library minutes to round.
	longExponent = regexp.MustCompile(`^\s*[-+]?[\d.]+[eE][-+]?\d{3,}\s*$`)
)

// plain returns the values that kubectl would send as JSON.
func (t tree) plain() any {
	switch {
	case t.node == nil:
		return nil
	case t.is(yaml.MappingNode):
		all := map[string]any{}
		for key, value := range t.fields() {
			all[key] = value.plain()
		}
		return all
	case t.is(yaml.SequenceNode):
		all := []any{}
		for _, item := range t.items() {
			all = append(all, item.plain())
		}
		return all
	case longExponent.MatchString(t.node.Value):
		return "0"
	case t.node.Style == 0 && (olderTrue.MatchString(t.node.Value) || olderFalse.MatchString(t.node.Value)):
		return olderTrue.MatchString(t.node.Value)
	}
	var value any
	if !slices.Contains([]string{"!!bool", "!!int", "!!float"}, t.node.Tag) || t.node.Decode(&value) != nil {
		return t.node.Value
	}
	if f, ok := value.(float64); ok && (math.IsInf(f, 0) || math.IsNaN(f)) {
		return t.node.Value
	}
	return value
}
