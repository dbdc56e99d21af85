package oci

import (
	"archive/tar"
	"bytes"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func archiveOf(t testing.TB, headers ...tar.Header) []byte {
	var buf bytes.Buffer
	w := tar.NewWriter(&buf)
	for _, h := range headers {
		require.NoError(t, w.WriteHeader(&h))
		_, err := w.Write(make([]byte, h.Size))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return buf.Bytes()
}

var smallLimits = Limits{Entries: 3, Bytes: 100}

func TestUntar(t *testing.T) {
	files, err := Untar(bytes.NewReader(archiveOf(t, tar.Header{Name: "./"}, tar.Header{Name: "./a/b", Size: 2})), smallLimits)
	require.NoError(t, err)
	assert.Equal(t, Files{"a/b": {0, 0}}, files)

	for name, tt := range map[string]struct {
		headers []tar.Header
		want    string
	}{
		"parent":    {[]tar.Header{{Name: "a/../../b"}}, "leaves the bundle"},
		"absolute":  {[]tar.Header{{Name: "/b"}}, "leaves the bundle"},
		"backslash": {[]tar.Header{{Name: `..\b`}}, "leaves the bundle"},
		"symlink":   {[]tar.Header{{Name: "a", Typeflag: tar.TypeSymlink, Linkname: "b"}}, "is a link"},
		"hard link": {[]tar.Header{{Name: "a", Typeflag: tar.TypeLink, Linkname: "b"}}, "is a link"},
		"twice":     {[]tar.Header{{Name: "a"}, {Name: "./a"}}, "twice"},
		"too many":  {[]tar.Header{{Name: "a"}, {Name: "b"}, {Name: "c/"}, {Name: "d/"}}, "more than the 3 files"},
		"too large": {[]tar.Header{{Name: "a", Size: 60}, {Name: "b", Size: 60}}, "larger than"},
	} {
		_, err := Untar(bytes.NewReader(archiveOf(t, tt.headers...)), smallLimits)
		assert.ErrorContains(t, err, tt.want, name)
	}
}

func FuzzUntar(f *testing.F) {
	f.Add(archiveOf(f, tar.Header{Name: "a/"}, tar.Header{Name: "a/b", Size: 9}))
	f.Fuzz(func(t *testing.T, data []byte) {
		files, _ := Untar(bytes.NewReader(data), smallLimits)
		total := 0
		for path, content := range files {
			assert.True(t, fs.ValidPath(path), path)
			total += len(content)
		}
		assert.LessOrEqual(t, total, int(smallLimits.Bytes))
	})
}

func sampleArtifacts(t testing.TB) (root, referrer *Artifact) {
	root, err := NewArtifact(Spec{Type: "application/x-root", LayerType: "text/plain"}, []byte("root"))
	require.NoError(t, err)
	referrer, err = NewArtifact(Spec{Type: "application/x-note", LayerType: "text/plain", Subject: root.Manifest}, []byte("note"))
	require.NoError(t, err)
	return root, referrer
}

func TestLayout(t *testing.T) {
	root, referrer := sampleArtifacts(t)
	data, err := WriteLayout(root, "v1", []*Artifact{referrer})
	require.NoError(t, err)
	layout, err := ReadLayout(bytes.NewReader(data), 1<<20)
	require.NoError(t, err)
	assert.Equal(t, root.Digest(), layout.Root)
	listed, err := layout.Referrers(t.Context(), root.Digest())
	require.NoError(t, err)
	assert.Equal(t, referrer.Digest(), listed[0].Digest.String())
	blob, err := layout.Blob(t.Context(), referrer.Layers[0])
	require.NoError(t, err)
	assert.Equal(t, "note", string(blob))

	other, err := NewArtifact(Spec{Type: "application/x-root"}, []byte("other"))
	require.NoError(t, err)
	data, err = WriteLayout(root, "v1", []*Artifact{other})
	require.NoError(t, err)
	_, err = ReadLayout(bytes.NewReader(data), 1<<20)
	assert.ErrorContains(t, err, "more than one artifact")
}

func FuzzReadLayout(f *testing.F) {
	root, referrer := sampleArtifacts(f)
	seed, err := WriteLayout(root, "v1", []*Artifact{referrer})
	require.NoError(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		layout, err := ReadLayout(bytes.NewReader(data), 1<<20)
		if err != nil {
			require.NotEmpty(t, CauseOf(err))
			return
		}
		m, err := layout.Manifest(t.Context(), layout.Root)
		require.NoError(t, err)
		assert.Equal(t, layout.Root, m.Digest())
	})
}
