package recipe_test

import (
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// files is a catalog's files by path. An empty text deletes one.
type files map[string]string

// overlay and mixin put a header of three lines and "spec:" before a spec, so
// that the spec's first line is line 5.
func overlay(name string, spec ...string) string { return layer("RecipeMetadata", name, spec) }
func mixin(name string, spec ...string) string   { return layer("RecipeMixin", name, spec) }

func layer(kind, name string, spec []string) string {
	return "apiVersion: aicr.run/v1beta1\nkind: " + kind + "\nmetadata: {name: " + name + "}\nspec:\n  " + strings.Join(spec, "\n  ") + "\n"
}

// leaf is the overlay that most tests vary and resolve. Its own lines start at line 7.
func leaf(spec ...string) files {
	return files{"overlays/leaf.yaml": overlay("leaf", append([]string{"base: cloud", "criteria: {service: eks, accelerator: h100}"}, spec...)...)}
}

const smallRegistry = `components:
  - name: driver
    helm: {defaultRepository: "https://charts.example", defaultChart: example/driver-chart, defaultVersion: 1.2.3, defaultNamespace: gpu}
    health:
      workloads: [{name: driver, kind: DaemonSet, labels: {app: driver}}]
  - name: certs
    helm: {defaultRepository: "oci://charts.example", defaultVersion: 2.0.0, defaultNamespace: certs}
  - name: extras
    kustomize: {defaultSource: "https://git.example/extras", defaultPath: deploy, defaultTag: v1}
`

func small() files {
	return leaf().with(files{
		"registry.yaml": smallRegistry,
		"overlays/base.yaml": overlay("base",
			`constraints: [{name: K8s.server.version, value: ">= 1.30"}]`,
			"componentRefs:",
			"  - {name: driver, valuesFile: components/driver/values.yaml, dependencyRefs: [certs], manifestFiles: [components/driver/quota.yaml]}",
			"  - {name: certs}"),
		"overlays/cloud.yaml": overlay("cloud",
			"criteria: {service: eks}",
			"validation:",
			"  deployment:",
			"    checks: [operator-health, gpu-operator-version]",
			`    constraints: [{name: Deployment.gpu-operator.version, value: ">= v25.10.0"}]`,
			"  conformance: {checks: [platform-health], timeout: 5m}"),
		"components/driver/values.yaml": "driver:\n  version: 580.95.05\n  args: [a, b]\nmig: {enabled: true}\n",
		"components/driver/quota.yaml":  "kind: ResourceQuota\nmetadata:\n  namespace: {{ .Release.Namespace }}\n",
	})
}

func (f files) with(more ...files) files {
	out := maps.Clone(f)
	for _, m := range more {
		maps.Copy(out, m)
	}
	return out
}

// replacing edits one file of the small catalog.
func replacing(name, old, text string) files {
	if !strings.Contains(small()[name], old) {
		panic(name + " has no " + old)
	}
	return files{name: strings.Replace(small()[name], old, text, 1)}
}

func (f files) fs() fstest.MapFS {
	out := fstest.MapFS{}
	for name, text := range f {
		if text != "" {
			out[name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	return out
}

func open(t *testing.T, edits ...files) *recipe.Catalog {
	t.Helper()
	c, err := recipe.Open("c", small().with(edits...).fs())
	require.NoError(t, err)
	return c
}

func resolve(t *testing.T, edits ...files) *recipe.Recipe {
	t.Helper()
	r, err := open(t, edits...).Recipe("leaf")
	require.NoError(t, err)
	return r
}

func embedded(t testing.TB) *recipe.Catalog {
	t.Helper()
	c, err := recipe.Embedded()
	require.NoError(t, err)
	return c
}
