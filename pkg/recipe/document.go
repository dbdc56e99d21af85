package recipe

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

const (
	kindOverlay  = "RecipeMetadata"
	kindMixin    = "RecipeMixin"
	kindRegistry = "ComponentRegistry"
	kindResult   = "RecipeResult"

	// resultVersion marks a resolved recipe that is self-contained.
	resultVersion = "aicr-toolkit/v1"
)

// The others are those that NVIDIA/aicr has written. They share one schema.
var apiVersions = []string{
	resultVersion,
	"aicr.run/v1", "aicr.run/v1beta2", "aicr.run/v1beta1", "aicr.run/v1alpha3", "aicr.run/v1alpha2",
	"aicr.nvidia.com/v1alpha1", "eidos.nvidia.com/v1alpha1",
}

// place is a line of a file.
type place struct {
	file string
	line int
}

func (p place) errorf(format string, args ...any) error {
	return yamldoc.Errorf(p.file, p.line, format, args...)
}

// document is a parsed file, kept so that faults found later have a line.
type document struct {
	file string
	root *yaml.Node
}

func parseDocument(file string, data []byte) (document, error) {
	root, err := yamldoc.Parse(file, data)
	return document{file, root}, err
}

// is ignores letter case, since early files spell the kind recipeMetadata.
func (d document) is(kind string) bool { return strings.EqualFold(yamldoc.Text(d.root, "kind"), kind) }

func (d document) isOverlay() bool {
	return d.is(kindOverlay) || d.is("") && yamldoc.Get(d.root, "spec") != nil
}

func (d document) checkHeader(kind string) error {
	if !d.is(kind) && !d.is("") {
		return d.at("kind").errorf("the kind is %q, and must be %s here", yamldoc.Text(d.root, "kind"), kind)
	}
	if v := yamldoc.Text(d.root, "apiVersion"); v != "" && !slices.Contains(apiVersions, v) {
		return yamldoc.Unknownf(d.file, d.at("apiVersion").line, "unknown apiVersion %q; upgrade aicr, or use one of: %s", v, strings.Join(apiVersions, ", "))
	}
	return nil
}

// at follows steps as far as they lead. In a list, a step picks the last item
// that is, or is named, that text: of two alike, the later one is at fault.
func (d document) at(steps ...string) place {
	node, line := d.root, d.root.Line
	for _, step := range steps {
		var next *yaml.Node
		for i, child := range node.Content {
			switch {
			case node.Kind == yaml.MappingNode && i%2 == 0 && child.Value == step:
				next, line = node.Content[i+1], child.Line
			case node.Kind == yaml.SequenceNode && (child.Value == step || yamldoc.Text(child, "name") == step):
				next, line = child, child.Line
			}
		}
		node = next
		if node == nil {
			break
		}
	}
	return place{d.file, line}
}

// Names become file names, release names and parts of commands.
var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

const maxNameLength = 200

func checkName(what, name string) error {
	switch {
	case name == "":
		return fmt.Errorf("the %s has no name", what)
	case len(name) > maxNameLength:
		return fmt.Errorf("the %s's name is longer than the limit of %d characters", what, maxNameLength)
	case !validName.MatchString(name):
		return fmt.Errorf("%q is no %s name; use letters, digits, '-', '_' and '.'", name, what)
	}
	return nil
}

// repeated returns the first name that occurs twice.
func repeated[T any](items []T, name func(T) string) (string, bool) {
	seen := make(map[string]bool, len(items))
	for _, item := range items {
		if seen[name(item)] {
			return name(item), true
		}
		seen[name(item)] = true
	}
	return "", false
}
