package install_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/render/install"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

func TestTheScriptPassesEachWordAsItIs(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	r, err := recipe.Parse("r.yaml", []byte(`
componentRefs:
  - {name: a, source: "https://charts.example", chart: a, version: ">= 1 '$(id)", dependencyRefs: [c], preManifests: [{text: "kind: A"}]}
  - {name: b, type: Kustomize, source: "https://git.example/b", path: deploy, tag: v1}
  - {name: c, source: "file://charts/c", namespace: own}
`))
	require.NoError(t, err)
	script, err := install.Write(t.TempDir(), r, "/catalog")
	require.NoError(t, err)

	tools := t.TempDir()
	for _, name := range []string{"helm", "kubectl"} {
		require.NoError(t, os.WriteFile(filepath.Join(tools, name), []byte("#!/bin/sh\nprintf '%s,' "+name+" \"$@\"\necho"), 0o755))
	}
	t.Setenv("PATH", tools+string(os.PathListSeparator)+os.Getenv("PATH"))
	out, err := exec.Command("sh", script).CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Equal(t, `kubectl,apply,--server-side,--kustomize,https://git.example/b//deploy?ref=v1,
helm,upgrade,--install,c,/catalog/charts/c,--namespace,own,--create-namespace,--values,c.values.yaml,--wait,--timeout,15m,
helm,upgrade,--install,a-pre-manifests,./a-pre-manifests,--namespace,a,--create-namespace,--values,a.values.yaml,--wait,--timeout,15m,
helm,upgrade,--install,a,a,--repo,https://charts.example,--version,>= 1 '$(id),--namespace,a,--create-namespace,--values,a.values.yaml,--wait,--timeout,15m,
`, string(out))
}
