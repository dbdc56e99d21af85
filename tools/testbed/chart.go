package testbed

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"text/template"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// chart returns what the component's chart makes. If dir has that chart rendered,
// its workloads take the place of ours, but for those that the values turn off.
func (in installation) chart(dir string) ([]object, error) {
	rendered, err := readChart(dir, in.component)
	if err != nil {
		return nil, err
	}
	if rendered == nil {
		return slices.Concat(in.workloads(false), in.others(false)), nil
	}
	rendered = slices.DeleteFunc(rendered, func(o object) bool {
		return slices.ContainsFunc(in.Workloads, func(w workload) bool { return w.Name == nameOf(o) && !in.holds(w.When) })
	})
	return overlay(rendered, in.others(false)), nil
}

// readChart returns nil if dir does not have the component.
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
	return decodeObjects(file.Name(), file, component.Namespace)
}

// renderManifests knows only what the catalog's manifests use of Helm's templates.
func renderManifests(component recipe.Component, manifests []recipe.Manifest) ([]object, error) {
	var text bytes.Buffer
	for _, m := range manifests {
		t, err := template.New(m.Path).Option("missingkey=error").Parse(m.Text + "\n---\n")
		if err != nil {
			return nil, err
		}
		if err := t.Execute(&text, object{"Release": object{"Namespace": component.Namespace}, "Values": component.Values}); err != nil {
			return nil, err
		}
	}
	return decodeObjects("the manifests of "+component.Name, &text, component.Namespace)
}

// decodeObjects returns the documents that stay in a cluster.
func decodeObjects(label string, documents io.Reader, namespace string) ([]object, error) {
	var objects []object
	for decoder := yaml.NewYAMLToJSONDecoder(documents); ; {
		var item unstructured.Unstructured
		if err := decoder.Decode(&item.Object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", label, err)
		}
		// Hooks are gone once they have run, and an APIService that nothing
		// serves would break discovery.
		if item.Object == nil || item.GetAnnotations()["helm.sh/hook"] != "" || item.GetKind() == "APIService" {
			continue
		}
		item.SetNamespace(cmp.Or(item.GetNamespace(), namespace))
		objects = append(objects, item.Object)
	}
}

// overlay adds ours to the rendered objects. Where both have one, ours is laid
// over it: that gives a ClusterPolicy the recipe's values.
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
