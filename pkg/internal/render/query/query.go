// Package query picks one part of a recipe by its path, as NVIDIA/aicr's "query" does.
package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/jsondoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/nearest"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// view is a recipe with its components by name.
type view struct {
	Metadata        recipe.Metadata             `yaml:"metadata"`
	Criteria        recipe.Criteria             `yaml:"criteria"`
	Constraints     []recipe.Constraint         `yaml:"constraints"`
	Components      map[string]recipe.Component `yaml:"components"`
	DeploymentOrder []string                    `yaml:"deploymentOrder"`
	Validation      recipe.Validation           `yaml:"validation"`
	Rules           []recipe.Rule               `yaml:"rules,omitempty"`
}

func viewOf(r *recipe.Recipe) view {
	v := view{r.Metadata, r.Criteria, r.Constraints, map[string]recipe.Component{}, r.DeploymentOrder, r.Validation, r.Rules}
	for _, c := range r.Components {
		v.Components[c.Name] = c
	}
	c := &v.Criteria
	for _, criterion := range []*string{&c.Service, &c.Accelerator, &c.OS, &c.Intent, &c.Platform} {
		*criterion = cmp.Or(*criterion, "any")
	}
	return v
}

// Answer is a part of a recipe.
type Answer struct{ node *yaml.Node }

// Select follows keys that are joined by dots. The empty path is the whole recipe.
func Select(r *recipe.Recipe, path string) (Answer, error) {
	node := &yaml.Node{}
	if err := node.Encode(viewOf(r)); err != nil {
		return Answer{}, err
	}
	path = strings.TrimPrefix(path, ".") // as yq writes it
	for rest := path; rest != ""; {
		walked := cmp.Or(strings.TrimSuffix(strings.TrimSuffix(path, rest), "."), r.Metadata.Name)
		keys := keysOf(node)
		if len(keys) == 0 {
			return Answer{}, fmt.Errorf("%s has no keys, so there is no %q in it; end the selector there", walked, rest)
		}
		// A key may have dots of its own, as a label's does.
		i := slices.IndexFunc(keys, func(key string) bool { return strings.HasPrefix(rest+".", key+".") })
		if i < 0 {
			first, _, _ := strings.Cut(rest, ".")
			slices.Sort(keys)
			return Answer{}, fmt.Errorf("%s has no key %q; %s", walked, first, nearest.Hint(first, keys))
		}
		node, rest = yamldoc.Get(node, keys[i]), strings.TrimPrefix(rest[len(keys[i]):], ".")
	}
	return Answer{node}, nil
}

// keysOf gives a mapping's keys, the longest first.
func keysOf(node *yaml.Node) []string {
	var keys []string
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		keys = append(keys, node.Content[i].Value)
	}
	slices.SortStableFunc(keys, func(a, b string) int { return len(b) - len(a) })
	return keys
}

// Text is a single value as it is, for a shell, and anything else as YAML.
func (a Answer) Text() ([]byte, error) {
	if a.node.Kind == yaml.ScalarNode {
		return []byte(strings.TrimSuffix(a.node.Value, "\n") + "\n"), nil
	}
	return yamldoc.Marshal(a.node)
}

// JSON is the answer as JSON.
func (a Answer) JSON() ([]byte, error) {
	var value any
	if err := a.node.Decode(&value); err != nil {
		return nil, err
	}
	return jsondoc.Indented(value)
}
