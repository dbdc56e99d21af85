package recipe

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/recipes"
)

func asEmbedded(fsys fs.FS) layer { return layer{label: "c", fsys: fsys, embedded: true} }

// Parsing only a part of the embedded catalog is sound only while this passes.
func TestTheEmbeddedCatalogGivesWhatAFullParseDoes(t *testing.T) {
	full, err := Open("c", recipes.FS())
	require.NoError(t, err)
	quick, err := open(asEmbedded(recipes.FS()))
	require.NoError(t, err)

	require.ElementsMatch(t, slices.Collect(maps.Keys(full.files.all())), slices.Collect(maps.Keys(quick.files.all())))
	require.ElementsMatch(t, slices.Collect(maps.Keys(full.overlays)), slices.Collect(maps.Keys(quick.overlays)))
	require.ElementsMatch(t, slices.Collect(maps.Keys(full.mixins)), slices.Collect(maps.Keys(quick.mixins)))
	require.ElementsMatch(t, slices.Collect(maps.Keys(full.registry)), slices.Collect(maps.Keys(quick.registry)))
	for name := range full.overlays {
		require.NoError(t, quick.overlays[name].whole().fault)
		wantRecipe, wantErr := full.Recipe(name)
		got, err := quick.Recipe(name)
		assert.Equal(t, wantErr, err, name)
		assert.Equal(t, wantRecipe, got, name)
	}
	for name := range full.registry {
		want := *full.registry.entry(name)
		want.embedded = true
		assert.Equal(t, &want, quick.registry.entry(name))
	}
	assert.Equal(t, full.Leaves(), quick.Leaves())
	assert.Equal(t, full.ImageTags(), quick.ImageTags())
	assert.Equal(t, full.OnDemandImages(), quick.OnDemandImages())
	for repository, want := range full.ImageTags() {
		rule, found := quick.ImageTag(repository)
		assert.True(t, found, repository)
		assert.Equal(t, want, rule, repository)
	}
	for _, repository := range full.OnDemandImages() {
		assert.True(t, quick.IsOnDemand(repository), repository)
		assert.False(t, quick.IsOnDemand(repository[1:]), repository)
	}
	assert.Equal(t, full.Lint(true), quick.Lint(true))
}

// edited is the embedded catalog with one text replaced in one file.
func edited(t *testing.T, file, old, text string) fs.FS {
	t.Helper()
	data, err := fs.ReadFile(recipes.FS(), file)
	require.NoError(t, err)
	require.Contains(t, string(data), old)
	top := fstest.MapFS{file: {Data: bytes.Replace(data, []byte(old), []byte(text), 1)}}
	return oneReplaced{recipes.FS(), top, file}
}

type oneReplaced struct {
	below, top fs.FS
	file       string
}

func (o oneReplaced) Open(name string) (fs.File, error) {
	if name == o.file {
		return o.top.Open(name)
	}
	return o.below.Open(name)
}

func TestAnEmbeddedFaultStopsOnlyTheRecipesThatUseIt(t *testing.T) {
	const user, other = "h100-eks-ubuntu-training-kubeflow", "a100-oke-training"
	for _, c := range []struct{ file, old, text string }{
		{"overlays/eks.yaml", "componentRefs:", "componentRef:"},
		{"mixins/platform-kubeflow.yaml", "componentRefs:", "componentRef:"},
		{"registry.yaml", "- name: ebs-csi-node", "- nam: ebs-csi-node"},
	} {
		t.Run(c.file, func(t *testing.T) {
			fsys := edited(t, c.file, c.old, c.text)
			_, want := Open("c", fsys)
			require.ErrorContains(t, want, "c/"+c.file, "a user's catalog is parsed whole")

			catalog, err := open(asEmbedded(fsys))
			require.NoError(t, err)
			_, err = catalog.Recipe(other)
			assert.NoError(t, err)
			_, err = catalog.Recipe(user)
			assert.EqualError(t, err, want.Error())
			assert.Contains(t, catalog.Lint(false), Findings(want)[0])
		})
	}
}

func TestAnEmbeddedOverlayThatAQueryWouldMissIsAFault(t *testing.T) {
	for _, c := range []struct{ old, text, want string }{
		{"name: oke-training", "name: other", "call it other.yaml"},
		{"intent: training", "intent: tuning", "call it oke-tuning, or add it to namedFreely"},
	} {
		catalog, err := open(asEmbedded(edited(t, "overlays/oke-training.yaml", c.old, c.text)))
		require.NoError(t, err)
		_, err = catalog.Recipe("oke-training")
		assert.ErrorContains(t, err, c.want)
		assert.Contains(t, catalog.Lint(false), Findings(err)[0])
	}
}

func TestAUsersOverlayJoinsTheEmbeddedOneWithItsCriteria(t *testing.T) {
	c, err := Embedded()
	require.NoError(t, err)
	c, err = c.Extend("d", fstest.MapFS{
		registryFile:         {Data: []byte("components: []")},
		"overlays/mine.yaml": {Data: []byte("metadata: {name: mine}\nspec: {criteria: {service: eks}}")},
	})
	require.NoError(t, err)
	r, err := c.Resolve(Criteria{Service: "eks"})
	require.NoError(t, err)
	assert.Equal(t, []string{"base", "monitoring-hpa", "eks", "mine"}, r.Metadata.AppliedOverlays)
}

func TestANameThatAnEmbeddedOverlayHasIsRefusedWithBothFiles(t *testing.T) {
	c, err := Embedded()
	require.NoError(t, err)
	for file, want := range map[string]string{
		"overlays/a.yaml": `embedded:recipes/overlays/eks.yaml:4: the name "eks" is already that of d/overlays/a.yaml`,
		"overlays/z.yaml": `d/overlays/z.yaml:1: the name "eks" is already that of embedded:recipes/overlays/eks.yaml`,
	} {
		_, err = c.Extend("d", fstest.MapFS{registryFile: {Data: []byte("components: []")}, file: {Data: []byte("metadata: {name: eks}")}})
		assert.ErrorContains(t, err, want)
	}
}

// grown is the embedded catalog with that many times its overlays, mixins,
// component files and registry entries. An archive finds a file as embed.FS does.
func grown(b *testing.B, times int) fs.FS {
	b.Helper()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	write := func(name, text string) {
		f, err := w.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		require.NoError(b, err)
		_, err = f.Write([]byte(text))
		require.NoError(b, err)
	}
	files := map[string]layer{}
	require.NoError(b, embeddedLayer().index(files))
	for name, l := range files {
		data, err := l.read(name)
		require.NoError(b, err)
		text := string(data)
		folder, rest, inFolder := strings.Cut(name, "/")
		_, entries, _ := strings.Cut(text, "\ncomponents:")
		for i := 1; i < times; i++ {
			prefix := fmt.Sprintf("copy%d-", i)
			switch {
			case name == registryFile:
				text += strings.NewReplacer("\n  - name: ", "\n  - name: "+prefix, ".io/", ".io/"+prefix).Replace(entries)
			case inFolder:
				rename := strings.NewReplacer("\n  name: ", "\n  name: "+prefix,
					" service: ", " service: "+prefix, " intent: ", " intent: "+prefix)
				write(folder+"/"+prefix+rest, rename.Replace(text))
			}
		}
		write(name, text)
	}
	require.NoError(b, w.Close())
	fsys, err := zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	require.NoError(b, err)
	return fsys
}

// BenchmarkQuery opens a catalog and resolves one recipe, as a command does.
func BenchmarkQuery(b *testing.B) {
	query := Criteria{Service: "oke", Accelerator: "a100", OS: "ubuntu", Intent: "training", Platform: "kubeflow"}
	for _, times := range []int{1, 10} {
		fsys := grown(b, times)
		for _, embedded := range []bool{true, false} {
			b.Run(fmt.Sprintf("size=%dx/embedded=%t", times, embedded), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					c, err := open(layer{label: "c", fsys: fsys, embedded: embedded})
					require.NoError(b, err)
					_, err = c.Resolve(query)
					require.NoError(b, err)
					require.True(b, c.IsOnDemand("quay.io/thanos/thanos"))
				}
			})
		}
	}
}
