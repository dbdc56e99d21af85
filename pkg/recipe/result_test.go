package recipe_test

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

func read(t *testing.T, c *recipe.Catalog, name string) []byte {
	t.Helper()
	data, err := fs.ReadFile(c.FS(), name)
	require.NoError(t, err)
	return data
}

func TestAnOverlayFileIsReadAsItStands(t *testing.T) {
	c := open(t, leaf("componentRefs: [{name: driver, version: 2.0.0}]"))
	for _, name := range []string{"leaf", "a-copy"} {
		edited := strings.Replace(leaf("componentRefs: [{name: driver, version: 3.0.0}]")["overlays/leaf.yaml"], "leaf", name, 1)
		r, err := c.Load("mine.yaml", []byte(edited))
		require.NoError(t, err)
		assert.Equal(t, []string{"base", "cloud", name}, r.Metadata.AppliedOverlays)
		assert.Equal(t, "3.0.0", r.Component("driver").Version)
	}
	r, err := c.Recipe("leaf")
	require.NoError(t, err)
	assert.Equal(t, "2.0.0", r.Component("driver").Version, "the catalog is as it was")
}

func TestAResultThatNamesItsFilesGetsThemFromTheCatalog(t *testing.T) {
	r, err := open(t).Load("theirs.yaml", []byte(`
kind: RecipeResult
apiVersion: aicr.nvidia.com/v1alpha1
metadata: {version: v0.12.0, appliedOverlays: [base], excludedOverlays: [{name: x, reason: constraint-failed}]}
criteria: {service: eks, accelerator: h100, os: any, intent: any, platform: any, nodes: 0}
constraints: [{name: K8s.server.version, value: ">= 1.30"}]
componentRefs:
  - {name: certs, type: Helm, source: "oci://charts.example"}
  - {name: driver, valuesFile: components/driver/values.yaml, dependencyRefs: [certs], manifestFiles: [components/driver/quota.yaml], healthCheckAsserts: "kind: Test"}
deploymentOrder: [certs, driver]
validation:
  deployment: {checks: [operator-health, gpu-operator-version], constraints: [{name: Deployment.gpu-operator.version, value: ">= v25.10.0"}]}
  conformance: {checks: [platform-health], timeout: 5m}
`))
	require.NoError(t, err)
	assert.Equal(t, resolve(t).Digest(), r.Digest())
	assert.Equal(t, "h100-eks", r.Metadata.Name)
}

func TestLoadRefuses(t *testing.T) {
	const own = "apiVersion: aicr-toolkit/v1\n"
	for text, want := range map[string]string{
		"":                       "this is no recipe",
		"[a]":                    "must be a mapping",
		"kind: Snapshot":         "a Snapshot is no recipe",
		overlay("x", "base: ''"): "x has no criteria",
		"metadata: {selectedProfile: {name: a}}\ncomponentRefs: []":     "the profile value has no name",
		"componentRefs: [{name: certs, valuesFile: components/a.yaml}]": "no file components/a.yaml",
		own + "componentRefs: []\nconstrains: []":                       `f:3: unknown key "constrains"`,
		own + "validation: {deployment: {checks: [operator-helth]}}":    `did you mean "operator-health"?`,
		own + "componentRefs: [{name: a}, {name: a}]":                   "listed twice",
		own + "componentRefs: [{name: a, dependencyRefs: [b]}]":         "which the recipe lacks",
		own + "componentRefs: [{name: a, dependencyRefs: [a]}]":         "cycle: a → a",
		own + "componentRefs: [{name: a, values: {b: .nan}}]":           "f:2: .nan is no number",
		own + "componentRefs: [{<<: {name: a, values: {b: .nan}}}]":     "not JSON",
		own + "componentRefs: [{name: ../a}]":                           "is no component name",
		own + "componentRefs: []\nmetadata: {name: ../a}":               "is no recipe name",
	} {
		_, err := open(t).Load("f", []byte(text))
		assert.ErrorContains(t, err, want, text)
	}
}
