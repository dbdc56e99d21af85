package bom_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

var digestA, digestB = "sha256:" + strings.Repeat("a", 64), "sha256:" + strings.Repeat("b", 64)

func drifted() (*recipe.Recipe, *snapshot.Snapshot) {
	labels := map[string]string{"app": "web"}
	r := &recipe.Recipe{Metadata: recipe.Metadata{Name: "test"}, Components: []recipe.Component{{
		Name: "web", Chart: "web", Version: "1.0.0", Namespace: "web", ImagesFrom: "rendered",
		Health: &recipe.Health{Workloads: []recipe.WorkloadRule{{Kind: "DaemonSet", Labels: labels}}},
		Images: []recipe.Image{
			{Ref: "docker.io/library/redis:7", Use: "pod"},
			{Ref: "r.io/a/driver:5", Use: "operand", Incomplete: true},
			{Ref: "r.io/a/exporter:1", Use: "operand"},
			{Ref: "r.io/a/gone:1", Use: "pod"},
			{Ref: "r.io/a/migrate:1", Use: "hook"},
			{Ref: "r.io/a/off:1", Use: "disabled"},
			{Ref: "r.io/a/on:1", Use: "disabled"},
			{Ref: "r.io/a/pinned:1", Use: "pod", Digest: digestA},
			{Ref: "r.io/a/web:1", Use: "pod"},
		},
	}}}
	containers := func(images ...string) (list []snapshot.Container) {
		for _, image := range images {
			list = append(list, snapshot.Container{Image: image, Digest: digestA})
		}
		return list
	}
	s := &snapshot.Snapshot{Lists: map[string]snapshot.List{}, Workloads: []snapshot.Workload{
		{Kind: "DaemonSet", Namespace: "web", Labels: labels, Pods: []snapshot.PodGroup{
			{Count: 3, Phase: "Running", Containers: containers("redis:7", "redis:7", "r.io/a/driver:5-ubuntu24.04",
				"mirror.example/r/a/exporter:1", "r.io/a/on:1", "r.io/a/pinned@"+digestA, "r.io/a/web:2", "mesh.example/proxy:1")},
			{Count: 1, Phase: "Running", Containers: []snapshot.Container{{Image: "docker.io/redis:7", Digest: digestB}}},
			{Count: 1, Phase: "Failed", Containers: containers("r.io/a/gone:1")},
		}},
		{Kind: "DaemonSet", Namespace: "tenant", Labels: labels, Pods: []snapshot.PodGroup{{Count: 1, Phase: "Running", Containers: containers("tenant:1")}}},
	}}
	for _, key := range []string{"pods", "deployments.apps", "daemonsets.apps", "statefulsets.apps"} {
		s.Lists[key] = snapshot.List{State: snapshot.Listed}
	}
	return r, s
}

func states(b *bom.BOM) map[string]bom.State {
	all := map[string]bom.State{}
	for _, image := range b.Components[0].Images {
		all[image.Ref] = image.State
	}
	return all
}

func TestNewSetsTheLockBesideWhatRuns(t *testing.T) {
	r, s := drifted()
	b := bom.New(r, s)
	assert.Equal(t, map[string]bom.State{
		"docker.io/library/redis:7":     bom.AsExpected,
		"mesh.example/proxy:1":          bom.Unexpected,
		"mirror.example/r/a/exporter:1": bom.Unexpected,
		"r.io/a/driver:5-ubuntu24.04":   bom.AsExpected,
		"r.io/a/gone:1":                 bom.NotRunning,
		"r.io/a/migrate:1":              bom.Idle,
		"r.io/a/on:1":                   bom.Unexpected,
		"r.io/a/pinned@" + digestA:      bom.AsExpected,
		"r.io/a/web:2":                  bom.OtherTag,
	}, states(b))
	assert.Equal(t, []bom.Build{{Digest: digestA, Pods: 3}, {Digest: digestB, Pods: 1}}, b.Components[0].Images[0].Running)
}

func TestAMirrorIsNoDrift(t *testing.T) {
	r, s := drifted()
	for flag, want := range map[string]bom.State{
		"r.io=mirror.example/r":                       bom.AsExpected,
		"r.io/a/=mirror.example/r/a/":                 bom.AsExpected,
		"r.io/a/exporter=mirror.example/r/a/exporter": bom.AsExpected,
		"r.io=mirror.example/other":                   bom.Unexpected,
		"other.io=mirror.example/r":                   bom.Unexpected,
		"r.io/a/export=mirror.example/r/a/export":     bom.Unexpected,
	} {
		mirror, err := bom.ParseMirror(flag)
		require.NoError(t, err)
		got := states(bom.New(r, s, mirror))
		assert.Equal(t, want, got["mirror.example/r/a/exporter:1"], flag)
		assert.Equal(t, bom.AsExpected, got["docker.io/library/redis:7"], flag)
	}
	for _, flag := range []string{"r.io", "=a.io", "r.io=", "https://r.io=a.io", "r.io/a:1=a.io", "a=b=c"} {
		_, err := bom.ParseMirror(flag)
		assert.ErrorContains(t, err, "write FROM=TO", flag)
	}
}

func TestWhatWasNotListedIsNotCalledMissing(t *testing.T) {
	r, s := drifted()
	s.Lists["pods"] = snapshot.List{State: snapshot.Forbidden}
	assert.Equal(t, bom.New(r, nil), bom.New(r, s))
	assert.False(t, bom.New(r, s).Observed)
}

func TestTrimKeepsWhatMustRunOrDoes(t *testing.T) {
	r, s := drifted()
	var kept []string
	for _, image := range bom.Trim(r, s).Components[0].Images {
		kept = append(kept, image.Ref)
	}
	assert.Subset(t, kept, []string{"r.io/a/gone:1", "r.io/a/on:1"})
	assert.NotContains(t, kept, "r.io/a/migrate:1")
	assert.NotContains(t, kept, "r.io/a/off:1")
	assert.Len(t, r.Components[0].Images, 9, "the recipe itself")
}

// officialSchema compiles a schema that a module of ours ships, with the files
// that it refers to by the addresses given.
func officialSchema(t *testing.T, module string, files ...[2]string) *jsonschema.Schema {
	t.Helper()
	// This also fetches the module where only this package has been built.
	out, err := exec.CommandContext(t.Context(), "go", "mod", "download", "-json", module).Output()
	require.NoError(t, err)
	info, err := jsonschema.UnmarshalJSON(bytes.NewReader(out))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(info.(map[string]any)["Dir"].(string), file[1]))
		require.NoError(t, err)
		doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		require.NoError(t, err)
		require.NoError(t, compiler.AddResource(file[0], doc))
	}
	schema, err := compiler.Compile(files[0][0])
	require.NoError(t, err)
	return schema
}

func TestBothFormatsPassTheirOfficialSchemas(t *testing.T) {
	const at = "http://cyclonedx.org/schema/"
	cycloneDX := officialSchema(t, "github.com/CycloneDX/cyclonedx-go",
		[2]string{at + "bom-1.6.schema.json", "schema/bom-1.6.schema.json"},
		[2]string{at + "spdx.schema.json", "schema/spdx.schema.json"},
		[2]string{at + "jsf-0.82.schema.json", "schema/jsf-0.82.schemax.json"})
	spdx := officialSchema(t, "github.com/anchore/syft", [2]string{"http://spdx.org/rdf/terms/2.3", "schema/spdx-json/spdx-schema-2.3.json"})
	check := func(schema *jsonschema.Schema, data []byte) error {
		doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		require.NoError(t, err)
		return schema.Validate(doc)
	}

	catalog, err := recipe.Embedded()
	require.NoError(t, err)
	leaf, err := catalog.Recipe("a100-oke-ubuntu-training-kubeflow")
	require.NoError(t, err)
	require.NoError(t, bom.Attach(leaf, catalog))
	for _, b := range []*bom.BOM{bom.New(drifted()), bom.New(leaf, nil), bom.New(&recipe.Recipe{}, nil)} {
		data, err := b.CycloneDX()
		require.NoError(t, err)
		assert.NoError(t, check(cycloneDX, data))
		assert.Error(t, check(spdx, data))
		data, err = b.SPDX(time.Unix(0, 0))
		require.NoError(t, err)
		assert.NoError(t, check(spdx, data))
		assert.Error(t, check(cycloneDX, data))
	}
	published, err := os.ReadFile("../../docs/user/container-images.cdx.json")
	require.NoError(t, err)
	assert.NoError(t, check(cycloneDX, published))
}

func TestCycloneDXIsTheSameEachTimeAndHoldsBothSides(t *testing.T) {
	first, err := bom.New(drifted()).CycloneDX()
	require.NoError(t, err)
	for range 5 {
		again, err := bom.New(drifted()).CycloneDX()
		require.NoError(t, err)
		require.Equal(t, string(first), string(again))
	}
	for _, digest := range []string{digestA, digestB} {
		assert.Contains(t, string(first), "pkg:oci/redis@sha256%3A"+digest[7:]+"?repository_url=docker.io%2Flibrary%2Fredis&tag=7")
	}
	assert.Regexp(t, `"other-tag"\s+},\s+{\s+"name": "aicr:expected",\s+"value": "r.io/a/web:1"`, string(first))
}

func TestAnotherCatalogBorrowsWhatIsKnownOfAComponentsImages(t *testing.T) {
	embedded, err := recipe.Embedded()
	require.NoError(t, err)
	other, err := embedded.Extend("other", fstest.MapFS{"registry.yaml": {Data: []byte(`components:
  - {name: gpu-operator, helm: {defaultRepository: "https://charts.example", defaultVersion: v26.3.2}}`)}})
	require.NoError(t, err)
	images := func(catalog *recipe.Catalog) []recipe.Image {
		r, err := catalog.Recipe("a100-oke-ubuntu-training")
		require.NoError(t, err)
		require.NoError(t, bom.Attach(r, catalog))
		return r.Component("gpu-operator").Images
	}
	require.NotEmpty(t, images(embedded))
	assert.Equal(t, images(embedded), images(other))
}
