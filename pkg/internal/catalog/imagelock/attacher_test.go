package imagelock

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

const someLeaf = "a100-oke-ubuntu-training-kubeflow"

func resolve(t testing.TB, catalog *recipe.Catalog, name string) *recipe.Recipe {
	t.Helper()
	r, err := catalog.Recipe(name)
	require.NoError(t, err)
	return r
}

// Skimming the embedded lock is sound only while this passes.
func TestSkimmingFindsEveryEntryOfTheEmbeddedLock(t *testing.T) {
	full, err := Parse(File, []byte(embedded().text))
	require.NoError(t, err)
	want, got := map[subject][]Entry{}, map[subject][]Entry{}
	for _, e := range full.Entries {
		s := subject{e.Chart, e.Version, e.Text}
		want[s] = append(want[s], e)
	}
	for s, parsers := range embedded().entries {
		for _, parse := range parsers {
			e, err := parse()
			require.NoError(t, err)
			got[s] = append(got[s], e)
		}
	}
	require.NotEmpty(t, got)
	assert.Equal(t, want, got)
}

func TestOneAttacherGivesEveryLeafTheImagesOfTheWholeLock(t *testing.T) {
	full, err := Parse(File, []byte(embedded().text))
	require.NoError(t, err)
	catalog, err := recipe.Embedded()
	require.NoError(t, err)
	attacher, err := NewAttacher(catalog)
	require.NoError(t, err)
	for _, leaf := range catalog.Leaves() {
		t.Run(leaf.Name, func(t *testing.T) {
			t.Parallel()
			want, got := resolve(t, catalog, leaf.Name), resolve(t, catalog, leaf.Name)
			full.Attach(want, catalog)
			require.NoError(t, attacher.Attach(got))
			assert.Equal(t, want, got)
		})
	}
}

func withLock(t *testing.T, text string) *recipe.Catalog {
	t.Helper()
	catalog, err := recipe.Embedded()
	require.NoError(t, err)
	catalog, err = catalog.Extend("d", fstest.MapFS{"registry.yaml": {Data: []byte("components: []")}, File: {Data: []byte(text)}})
	require.NoError(t, err)
	return catalog
}

func TestACatalogsOwnLockComesBeforeTheEmbeddedOne(t *testing.T) {
	const own = "kind: ImageLock\nschemaVersion: 1\nentries: [{chart: cert-manager, version: %s, from: declared, images: [{ref: 'example.com/own:1', use: pod}]}]"
	version := resolve(t, withLock(t, ""), someLeaf).Component("cert-manager").Version
	catalog := withLock(t, fmt.Sprintf(own, version))
	attacher, err := NewAttacher(catalog)
	require.NoError(t, err)
	r := resolve(t, catalog, someLeaf)
	require.NoError(t, attacher.Attach(r))
	assert.Equal(t, []recipe.Image{{Ref: "example.com/own:1", Use: Pod}}, r.Component("cert-manager").Images)
	assert.NotEmpty(t, r.Component("gpu-operator").Images)
}

func TestACatalogsOwnLockIsCheckedWhole(t *testing.T) {
	_, err := NewAttacher(withLock(t, embedded().text+"  - {chart: unused, from: guessed}\n"))
	assert.ErrorContains(t, err, `unused: from is "guessed"`)
}

// BenchmarkFirstAttach is what a command pays for the images of its one recipe.
func BenchmarkFirstAttach(b *testing.B) {
	catalog, err := recipe.Embedded()
	require.NoError(b, err)
	r := resolve(b, catalog, someLeaf)
	_, entries, _ := strings.Cut(embedded().text, "\nentries:")
	for _, times := range []int{1, 10} {
		parts := []string{embedded().text}
		for i := 1; i < times; i++ {
			prefix := fmt.Sprintf("copy%d-", i)
			parts = append(parts, strings.NewReplacer(" chart: ", " chart: "+prefix, " text: ", " text: "+prefix).Replace(entries))
		}
		text := strings.Join(parts, "")
		b.Run(fmt.Sprintf("size=%dx", times), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				part, err := skimLock(text).partFor(r)
				require.NoError(b, err)
				require.NotEmpty(b, part.Entries)
			}
		})
	}
}
