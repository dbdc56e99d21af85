package installed_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/installed"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

func TestTheNearestRecipeHasTheClustersProfile(t *testing.T) {
	catalog, err := recipe.Open("c", fstest.MapFS{
		"registry.yaml":      {Data: []byte("components: [{name: gpu-operator, helm: {defaultRepository: 'oci://charts.example'}}]")},
		"overlays/base.yaml": {Data: []byte("metadata: {name: base}\nspec: {componentRefs: [{name: gpu-operator}]}")},
		"overlays/leaf.yaml": {Data: []byte(`
metadata: {name: leaf}
spec:
  criteria: {service: oke, accelerator: a100}
  profile:
    name: plugin
    default: chart
    values:
      chart: {componentRefs: [{name: gpu-operator, overrides: {devicePlugin: {enabled: true}}}]}
      cloud: {componentRefs: [{name: gpu-operator, overrides: {devicePlugin: {enabled: false}}}]}
`)},
	})
	require.NoError(t, err)
	finder, err := installed.NewFinder(catalog)
	require.NoError(t, err)
	for enabled, want := range map[string]string{"true": "leaf", "false": "leaf-plugin-cloud"} {
		c, _ := recorded(t)
		c.policy().Fields["spec.devicePlugin.enabled"] = enabled
		assert.Equal(t, want, finder.Judge(c.Snapshot).Survey.Nearest)
	}
}
