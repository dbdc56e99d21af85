package recipe

import (
	"maps"
	"math"
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// values are Helm values: a JSON object. They are never changed once read.
type values map[string]any

// UnmarshalYAML reads values as Helm would.
func (v *values) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return yamldoc.Errorf("", node.Line, "values must be a mapping (key: value)")
	}
	if err := retag(node, ""); err != nil {
		return err
	}
	return node.Decode((*map[string]any)(v))
}

// retag has a tree decode to what Helm, which reads YAML 1.1 into JSON, makes
// of it: keys and dates are text, and a bare no or off is false.
func retag(node *yaml.Node, key string) error {
	switch node.Kind {
	case yaml.AliasNode:
		return retag(node.Alias, key)
	case yaml.ScalarNode:
		return retagScalar(node, key)
	}
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode || i%2 == 1 {
			if err := retag(child, key); err != nil {
				return err
			}
			continue
		}
		if child.Kind != yaml.ScalarNode {
			return yamldoc.Errorf("", child.Line, "a key must be plain text; values are not templates, so quote any {{ }}")
		}
		key = child.Value
		if child.Tag != "!!merge" {
			child.Tag = "!!str"
		}
	}
	return nil
}

var endsInZero = regexp.MustCompile(`^\d+\.\d*0$`)

func retagScalar(node *yaml.Node, key string) error {
	switch node.Tag {
	case "!!timestamp", "!!binary":
		node.Tag = "!!str"
	case "!!float":
		var f float64
		if err := node.Decode(&f); err != nil || math.IsInf(f, 0) || math.IsNaN(f) {
			return yamldoc.Errorf("", node.Line, "%s is no number that a chart can take; quote it", node.Value)
		}
		// Nobody who writes the version 24.10 means 24.1.
		key = strings.ToLower(key)
		if (strings.HasSuffix(key, "version") || strings.HasSuffix(key, "tag")) && endsInZero.MatchString(node.Value) {
			node.Tag = "!!str"
		}
	case "!!str":
		if node.Style != 0 {
			break
		}
		if strings.Contains(node.Value, ":\u00a0") { // pasted from a web page; it looks like a key and is none
			return yamldoc.Errorf("", node.Line, "a no-break space follows a colon; replace it with a plain one")
		}
		switch node.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
			node.Tag, node.Value = "!!bool", "true"
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
			node.Tag, node.Value = "!!bool", "false"
		}
	}
	return nil
}

// Value returns the effective value at a dotted path, or nil.
func (c *Component) Value(path string) any {
	var value any = c.Values
	for key := range strings.SplitSeq(path, ".") {
		block, _ := value.(map[string]any)
		value = block[key]
	}
	return value
}

// nullRule says what a null in the upper layer does.
type nullRule bool

const (
	nullStays   nullRule = false
	nullDeletes nullRule = true
)

// mergeValues lays upper over lower. Maps merge; all else replaces. A subtree
// that lower lacks is taken as it is, so that its nulls reach Helm.
func mergeValues(lower, upper map[string]any, nulls nullRule) map[string]any {
	if len(upper) == 0 {
		return lower
	}
	out := make(map[string]any, len(lower)+len(upper))
	maps.Copy(out, lower)
	for name, value := range upper {
		below, belowIsMap := out[name].(map[string]any)
		above, aboveIsMap := value.(map[string]any)
		switch {
		case value == nil && nulls == nullDeletes:
			delete(out, name)
		case belowIsMap && aboveIsMap:
			out[name] = mergeValues(below, above, nulls)
		default:
			out[name] = value
		}
	}
	return out
}

func defaultValuesFile(component string) string {
	return path.Join("components", component, "values.yaml")
}

// effectiveValues are the component's values.yaml, then its values file, then its overrides.
func (c *Catalog) effectiveValues(ref *componentRef) (map[string]any, error) {
	var effective map[string]any
	if ref.ValuesFile != "" {
		own, err := c.readValues(ref.ValuesFile)
		if err != nil {
			return nil, err
		}
		effective = own
		first := defaultValuesFile(ref.Name)
		if first != ref.ValuesFile && c.files.has(first) {
			effective, err = c.readValues(first)
			if err != nil {
				return nil, err
			}
			effective = mergeValues(effective, own, nullDeletes)
		}
	}
	overrides := maps.Clone(ref.Overrides)
	if _, isSwitch := overrides["enabled"].(bool); isSwitch {
		delete(overrides, "enabled")
	}
	return mergeValues(effective, overrides, nullDeletes), nil
}

func (c *Catalog) readValues(name string) (values, error) {
	if v, ok := c.values[name]; ok {
		return v, nil
	}
	l := c.files.layerOf(name)
	data, err := l.read(name)
	if err != nil {
		return nil, err
	}
	var v values
	if err := yamldoc.Unmarshal(l.display(name), data, &v); err != nil {
		return nil, err
	}
	c.values[name] = v
	return v, nil
}
