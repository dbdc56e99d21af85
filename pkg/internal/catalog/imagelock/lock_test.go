package imagelock

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

func frozen(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile("testdata/frozen/v1.lock.yaml")
	require.NoError(t, err)
	return string(data)
}

func TestFrozenLockOpensWhole(t *testing.T) {
	for _, text := range []string{frozen(t), "\ufeff" + strings.ReplaceAll(frozen(t), "\n", "\r\n")} {
		lock, err := Parse(File, []byte(text))
		require.NoError(t, err)
		written, err := lock.Marshal()
		require.NoError(t, err)
		assert.Equal(t, frozen(t), string(written))
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for _, c := range []struct{ old, edited, want string }{
		{"schemaVersion: 1", "schemaVersion: 2", "use a newer one"},
		{"kind: ImageLock", "kind: Other", "not ImageLock"},
		{"use: hook", "use: job", `:17: web 1.0.0: the use of example.com/migrate:1.0 is "job"`},
		{"setBy: rdma", "setby: rdma", `did you mean "setBy"`},
		{"from: unknown", "from: guessed", "write rendered, declared or unknown"},
		{"from: rendered", "from: declared", "chart and version alone"},
		{"private\n    version: 3.0.0", "operator\n    version: v2.0.0", "listed twice"},
		{"example.com/web:1.0", "example.com/web 1.0", "not an image reference"},
	} {
		_, err := Parse(File, []byte(strings.Replace(frozen(t), c.old, c.edited, 1)))
		assert.ErrorContains(t, err, c.want)
	}
}

func TestAttach(t *testing.T) {
	type values = map[string]any
	catalog, err := recipe.Open("test", fstest.MapFS{
		"overlays/base.yaml": {Data: []byte("{kind: RecipeMetadata, apiVersion: aicr.run/v1beta1, metadata: {name: base}, spec: {}}")},
		"registry.yaml": {Data: []byte(`{kind: ComponentRegistry, apiVersion: aicr.run/v1beta1, components: [{name: operator,
  imageTags: {example.com/driver: "{tag}-{os}"}, onDemandImages: [example.com/solver]}]}`)},
	})
	require.NoError(t, err)
	lock, err := Parse(File, []byte(frozen(t)))
	require.NoError(t, err)
	operator := func(v values) recipe.Component {
		return recipe.Component{Source: "oci://anywhere", Chart: "operator", Version: "v2.0.0", Values: v}
	}
	web := func(version string, replicas int, manifest string) recipe.Component {
		return recipe.Component{
			Source: "https://charts.example.com", Chart: "web", Version: version, Values: values{"replicas": replicas},
			Manifests: []recipe.Manifest{{Path: "components/web/manifests/job.yaml", Text: manifest}},
		}
	}
	ubuntu := []recipe.Constraint{{Name: "OS.release.ID", Value: "ubuntu"}, {Name: "OS.release.VERSION_ID", Value: "24.04"}}
	for name, c := range map[string]struct {
		component   recipe.Component
		constraints []recipe.Constraint
		want        string
	}{
		"rendered":         {web("1.0.0", 2, "kind: Job"), nil, "rendered job:2=pod migrate:1.0=hook web:1.0=pod"},
		"other values":     {web("1.0.0", 3, "kind: Job"), nil, "declared job:2=pod migrate:1.0=hook web:1.0=pod"},
		"another version":  {web("1.1.0", 2, "kind: Job"), nil, "unknown job:2=pod"},
		"another manifest": {web("1.0.0", 2, "kind: Pod"), nil, "unknown migrate:1.0=hook web:1.0=pod"},
		"a kustomization":  {recipe.Component{Type: "Kustomize", Source: "https://example.com/k"}, nil, "unknown"},
		"declared": {
			operator(nil), nil, "declared driver:5.1...=operand manager:1=operand operator:v2.0.0=pod rdma:3=disabled solver:1=on-demand",
		},
		"switched by values": {
			operator(values{"driver": values{"enabled": false}, "rdma": values{"enabled": true}}), nil,
			"declared driver:5.1...=disabled manager:1=disabled operator:v2.0.0=pod rdma:3=operand solver:1=on-demand",
		},
		"a version from the values, and the recipe's system": {
			operator(values{"driver": values{"version": "6.0"}}), ubuntu,
			"declared driver:6.0-ubuntu24.04=operand manager:1=operand operator:v2.0.0=pod rdma:3=disabled solver:1=on-demand",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := &recipe.Recipe{Components: []recipe.Component{c.component}, Constraints: c.constraints}
			before := r.Digest()
			lock.Attach(r, catalog)
			got := []string{r.Components[0].ImagesFrom}
			for _, image := range r.Components[0].Images {
				got = append(got, strings.TrimPrefix(image.Ref, "example.com/")+map[bool]string{true: "..."}[image.Incomplete]+"="+image.Use)
			}
			assert.Equal(t, c.want, strings.Join(got, " "))
			assert.Equal(t, before, r.Digest())
		})
	}
}

func TestComplete(t *testing.T) {
	tags := Tags{"r.io/init": "{version}", "r.io/nic": "{tag}-{os}-{arch}"}
	for _, c := range []struct {
		image, version, want string
		incomplete           bool
	}{
		{"r.io/init", "v1", "r.io/init:v1", false},
		{"r.io/init", "", "r.io/init", true},
		{"r.io/init:own", "v1", "r.io/init:own", false},
		{"r.io/nic:3", "v1", "r.io/nic:3", true},
		{"r.io/other", "v1", "r.io/other", true},
	} {
		got, incomplete := tags.Complete(c.image, c.version, "ubuntu24.04")
		assert.Equal(t, c.want, got)
		assert.Equal(t, c.incomplete, incomplete, c.image)
	}
}
