package testbed

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// readChart returns what stays in a cluster of a component's rendered chart, or
// nil if dir has none.
func readChart(dir string, component recipe.Component) ([]object, error) {
	if dir == "" {
		return nil, nil
	}
	file, err := os.Open(filepath.Join(dir, component.Name+".yaml"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	var objects []object
	for decoder := yaml.NewYAMLToJSONDecoder(file); ; {
		var item unstructured.Unstructured
		if err := decoder.Decode(&item.Object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name(), err)
		}
		// Hooks are gone once they have run, and an APIService that nothing
		// serves would break discovery.
		if item.Object == nil || item.GetAnnotations()["helm.sh/hook"] != "" || item.GetKind() == "APIService" {
			continue
		}
		item.SetNamespace(cmp.Or(item.GetNamespace(), component.Namespace))
		objects = append(objects, item.Object)
	}
}

// overlay adds ours to the rendered objects. Where both have one, ours is laid
// over it: that gives a ClusterPolicy the recipe's values and a status.
func overlay(rendered, ours []object) []object {
	for _, o := range ours {
		i := slices.IndexFunc(rendered, func(r object) bool { return r["kind"] == o["kind"] && nameOf(r) == nameOf(o) })
		if i < 0 {
			rendered = append(rendered, o)
		} else {
			rendered[i] = merged(rendered[i], o)
		}
	}
	return rendered
}
