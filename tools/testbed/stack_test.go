package testbed

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

func TestEveryComponentOfTheCatalogCanBeInstalled(t *testing.T) {
	catalog, err := recipe.Embedded()
	require.NoError(t, err)
	seen := map[string]bool{}
	for _, leaf := range catalog.Leaves() {
		r, err := catalog.Recipe(leaf.Name)
		require.NoError(t, err)
		for _, component := range r.Components {
			if !seen[component.Name] {
				seen[component.Name] = true
				_, err := readInstallation(component, "ubuntu24.04")
				assert.NoError(t, err)
			}
			if o, found := origins()[component.Name]; found && component.Name != "kai-scheduler" {
				_, version, _ := strings.Cut(o.module, "@v")
				require.Equal(t, strings.TrimPrefix(component.Version+component.Tag, "v"), version, "the module of %s in sources.go", component.Name)
			}
		}
	}
	assert.Contains(t, seen, "gpu-operator")

	_, err = readInstallation(recipe.Component{Name: "unheard-of", Health: &recipe.Health{}}, "")
	assert.ErrorContains(t, err, "add it to stack.yaml")
}

func TestOperandsFollowTheValues(t *testing.T) {
	installed := func(driver object) string {
		component := recipe.Component{Name: "gpu-operator", Version: "v1", Values: object{"driver": driver}}
		in, err := readInstallation(component, "ubuntu24.04")
		require.NoError(t, err)
		data, err := json.Marshal(in.workloads(true))
		require.NoError(t, err)
		return string(data)
	}
	assert.Contains(t, installed(object{"version": "590.1"}), "nvcr.io/nvidia/driver:590.1-ubuntu24.04")
	assert.NotContains(t, installed(object{"enabled": false}), "nvidia-driver-daemonset")
}
