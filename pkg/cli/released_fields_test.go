package cli_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// A field is one place in a JSON, YAML or XML file.
type field struct {
	path  string // such as .checks[2].name
	kind  string
	value string // of a scalar
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// withType leaves out positions in lists: a report may gain items, or order them otherwise.
func (f field) withType() string { return listIndex.ReplaceAllString(f.path, "[]") + " " + f.kind }

func (f field) withValue() string { return f.path + " " + f.kind + " " + f.value }

// missing describes the fields of want that got lacks.
func missing(want, got []field, describe func(field) string) []string {
	lost := sets.New[string]()
	for _, f := range want {
		lost.Insert(describe(f))
	}
	for _, f := range got {
		lost.Delete(describe(f))
	}
	return sets.List(lost)
}

func fieldsOf(name string, data []byte) ([]field, error) {
	if filepath.Ext(name) == ".xml" {
		var root xmlElement
		err := xml.Unmarshal(data, &root)
		return root.fields(""), err
	}

	var fields []field
	documents := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(data), 4096)
	for {
		var document any
		err := documents.Decode(&document)
		if errors.Is(err, io.EOF) {
			return fields, nil
		}
		if err != nil {
			return nil, err
		}
		// The kind tells the objects of a Kubernetes manifest apart.
		object, _ := document.(map[string]any)
		kind, _ := object["kind"].(string)
		fields = append(fields, jsonFields(kind, document)...)
	}
}

func jsonFields(path string, value any) []field {
	switch value := value.(type) {
	case map[string]any:
		fields := []field{{path: path, kind: "object"}}
		for key, item := range value {
			fields = append(fields, jsonFields(path+"."+key, item)...)
		}
		return fields
	case []any:
		fields := []field{{path: path, kind: "array"}}
		for i, item := range value {
			fields = append(fields, jsonFields(fmt.Sprintf("%s[%d]", path, i), item)...)
		}
		return fields
	}
	return []field{{path: path, kind: fmt.Sprintf("%T", value), value: fmt.Sprint(value)}}
}

type xmlElement struct {
	XMLName    xml.Name
	Attributes []xml.Attr   `xml:",any,attr"`
	Children   []xmlElement `xml:",any"`
}

func (e xmlElement) fields(parent string) []field {
	path := parent + "/" + e.XMLName.Local
	fields := []field{{path: path, kind: "element"}}
	for _, attribute := range e.Attributes {
		fields = append(fields, field{path: path + "@" + attribute.Name.Local, kind: "attribute", value: attribute.Value})
	}
	for _, child := range e.Children {
		fields = append(fields, child.fields(path)...)
	}
	return fields
}

func TestALostFieldIsFound(t *testing.T) {
	for _, c := range []struct {
		name, sample, output string
		describe             func(field) string
		want                 []string
	}{
		{"grown.json", `{"a": [{"b": 1}]}`, `{"a": [{"c": 2}, {"b": 3}], "d": 4}`, field.withType, []string{}},
		{"renamed.json", `{"a": [{"b": 1}]}`, `{"a": [{"B": 1}]}`, field.withType, []string{".a[].b float64"}},
		{"retyped.json", `{"a": []}`, `{"a": null}`, field.withType, []string{".a array"}},
		{"changed.json", `{"a": ["x"]}`, "a: [z]", field.withValue, []string{".a[0] string x"}},
		{"moved.yaml", "kind: A\n---\nkind: B\nc: true\n", "kind: A\nc: true\n---\nkind: B\n", field.withType, []string{"B.c bool"}},
		{"junit.xml", `<a><b c="1"/></a>`, `<a c="1"><b/></a>`, field.withType, []string{"/a/b@c attribute"}},
	} {
		sample, err := fieldsOf(c.name, []byte(c.sample))
		require.NoError(t, err)
		output, err := fieldsOf(c.name, []byte(c.output))
		require.NoError(t, err)
		assert.Equal(t, c.want, missing(sample, output, c.describe), c.name)
	}
}
