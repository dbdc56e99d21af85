package recipe

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/recipes"
)

const schemaFile = "../../docs/schemas/overlay.schema.json"

type schemaNode struct {
	Ref        string                 `json:"$ref"`
	Defs       map[string]*schemaNode `json:"$defs"`
	Properties map[string]*schemaNode `json:"properties"`
	Items      *schemaNode            `json:"items"`
	Enum       []string               `json:"enum"`
}

func yamlKeys(t reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	for f := range t.Fields() {
		if tag := f.Tag.Get("yaml"); tag == ",inline" {
			maps.Copy(keys, yamlKeys(f.Type))
		} else if tag != "" {
			keys[strings.TrimSuffix(tag, ",omitempty")] = f.Type
		}
	}
	return keys
}

func TestTheSchemaHasTheKeysThatTheCodeReads(t *testing.T) {
	data, err := os.ReadFile(schemaFile)
	require.NoError(t, err)
	var root schemaNode
	require.NoError(t, json.Unmarshal(data, &root))

	var compare func(at string, node *schemaNode, typ reflect.Type)
	compare = func(at string, node *schemaNode, typ reflect.Type) {
		require.NotNil(t, node, at)
		switch {
		case node.Ref != "":
			compare(at, root.Defs[strings.TrimPrefix(node.Ref, "#/$defs/")], typ)
		case typ.Kind() == reflect.Pointer:
			compare(at, node, typ.Elem())
		case typ.Kind() == reflect.Slice:
			compare(at, node.Items, typ.Elem())
		case typ.Kind() == reflect.Struct && typ != reflect.TypeFor[yaml.Node]():
			keys := yamlKeys(typ)
			require.Equal(t, slices.Sorted(maps.Keys(keys)), slices.Sorted(maps.Keys(node.Properties)), at)
			for key, field := range keys {
				compare(at+"."+key, node.Properties[key], field)
			}
		}
	}
	compare("file", &root, reflect.TypeFor[file[yaml.Node]]())
	compare("overlay", root.Defs["overlaySpec"], reflect.TypeFor[overlaySpec]())
	compare("profile value", root.Defs["profileValue"], reflect.TypeFor[profileValue]())
	compare("mixin", root.Defs["mixinSpec"], reflect.TypeFor[mixinSpec]())
	assert.ElementsMatch(t, apiVersions, root.Properties["apiVersion"].Enum)
	assert.ElementsMatch(t, checkname.Listable(), root.Defs["phase"].Properties["checks"].Items.Enum)
}

func TestTheSchemaJudgesFilesAsTheCodeDoes(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	require.NoError(t, err)
	validate := func(data []byte) error {
		var doc any
		require.NoError(t, yaml.Unmarshal(data, &doc))
		return schema.Validate(doc)
	}
	for _, pattern := range []string{"overlays/*.yaml", "mixins/*.yaml"} {
		names, err := fs.Glob(recipes.FS(), pattern)
		require.NoError(t, err)
		require.NotEmpty(t, names)
		for _, name := range names {
			data, err := fs.ReadFile(recipes.FS(), name)
			require.NoError(t, err)
			assert.NoError(t, validate(data), name)
		}
	}
	for _, bad := range []string{
		"spec: {constrains: []}",
		"spec: {profile: {name: stack}}",
		"spec: {validation: {conformance: {checks: [gang-schedulng]}}}",
		"spec: {componentRefs: [{name: ../x}]}",
		"spec: {constraints: [{name: 'OS.release.ID ', value: ubuntu}]}",
		"kind: RecipeMixin\nspec: {base: x}",
	} {
		assert.Error(t, validate([]byte("metadata: {name: x}\n"+bad)), bad)
	}
}
