package probe

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/recipes"
)

func TestOnlyAnImageThatRunsMakesAProbeCustom(t *testing.T) {
	for name, c := range map[string]struct {
		options Options
		want    bool
	}{
		"a mirror":       {Options{Registry: "mirror.example/gpu"}, false},
		"another role":   {Options{Images: map[string]string{shellImage: "example.com/mine:1"}}, false},
		"the same image": {Options{Images: map[string]string{cudaImage: "nvcr.io/nvidia/cuda:12.9.0-base-ubuntu24.04"}}, false},
		"its role":       {Options{Images: map[string]string{cudaImage: "example.com/mine:1"}}, true},
	} {
		c.options.Live = clusterOf(nil)
		tr := &trial{run: &run{Options: c.options}}
		nodes, _, err := tr.nodes(allocatable)
		require.NoError(t, err)
		tr.smiPod("0", nodes[0])
		assert.Equal(t, c.want, tr.custom.Load(), name)
	}
}

func TestAJobIsCustomUnlessItIsTheEmbeddedOne(t *testing.T) {
	edited := func(name, old, with string) fs.FS {
		data, err := fs.ReadFile(recipes.FS(), templateDir+name)
		require.NoError(t, err)
		return fstest.MapFS{templateDir + name: {Data: []byte(strings.ReplaceAll(string(data), old, with))}}
	}
	for name, c := range map[string]struct {
		catalog fs.FS
		file    string
		want    bool
	}{
		"embedded":           {recipes.FS(), "", false},
		"a copy with CRLF":   {edited("plain.yaml", "\n", "\r\n"), "", false},
		"a catalog's pod":    {edited("plain.yaml", "public.ecr.aws", "example.com"), "", true},
		"a catalog's script": {edited("launch.sh", "-c 1", "-c 0"), "", true},
		"a file":             {recipes.FS(), "../../../../recipes/probes/nccl/efa.yaml", true},
	} {
		template, err := LoadTemplate(c.catalog, &recipe.Recipe{}, AllReduceCheck, c.file)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, template.custom, name)
	}
}
