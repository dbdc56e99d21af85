package evidence

import (
	"bytes"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

func TestBuildIsReproducible(t *testing.T) {
	one, two := build(), build()
	assert.Equal(t, one.files, two.files)
	assert.Equal(t, one.Digest(), two.Digest())
	assert.NotEqual(t, one.tag(), build(broken).tag())
}

func TestBuildMasksUnlessAsked(t *testing.T) {
	for _, b := range []*Bundle{build(), build(broken)} {
		assert.NotContains(t, string(b.artifact.Layer), "hushcorp")
	}
	full := build(func(run *Run) { run.RealNames = true })
	assert.Contains(t, string(full.File(snapshotFile)), "hushcorp-gpu-1")
	assert.NotContains(t, string(full.artifact.Layer), "hushcorp-uid")
	assert.True(t, full.Predicate().Method.RealNames)
}

func TestOneChangedByteIsTampering(t *testing.T) {
	key, random := newKey(), rand.New(rand.NewPCG(1, 2))
	dir := written(t, signed(t, build(), key))
	expect(t, Passed, "", must(trusting(key).Verify(t.Context(), dir)))
	folder := filepath.Join(dir, folderName)
	for name, original := range must(oci.ReadFolder(os.DirFS(folder), oci.Limits{Entries: 20, Bytes: 1 << 20})) {
		if name == attestationFile {
			continue
		}
		path := filepath.Join(folder, name)
		places := []int{0, bytes.IndexByte(original, ' '), len(original) - 1}
		for range 25 {
			places = append(places, random.IntN(len(original)))
		}
		for _, at := range places {
			changed := bytes.Clone(original)
			if changed[at] ^= 1; original[at] == ' ' || original[at] == '\n' {
				changed[at] = '\t' // still the same JSON
			}
			require.NoError(t, os.WriteFile(path, changed, 0o644))
			r := must(trusting(key).Verify(t.Context(), dir))
			require.Equal(t, Tampered, r.Outcome, "%s, byte %d", name, at)
			require.Nil(t, r.Predicate)
		}
		require.NoError(t, os.Remove(path))
		require.Equal(t, Tampered, must(trusting(key).Verify(t.Context(), dir)).Outcome, "without %s", name)
		require.NoError(t, os.WriteFile(path, original, 0o644))
	}
}

func TestFolderFaults(t *testing.T) {
	key := newKey()
	write := func(name string, data []byte) func(string) error {
		return func(folder string) error { return os.WriteFile(filepath.Join(folder, name), data, 0o644) }
	}
	other := signed(t, build(broken), key)
	for name, tt := range map[string]struct {
		change func(folder string) error
		want   Outcome
		reason string
	}{
		"stray file":      {write("notes.txt", nil), Tampered, "notes.txt is a stray file"},
		"link":            {func(f string) error { return os.Symlink("recipe.yaml", filepath.Join(f, "x")) }, Tampered, "is a link"},
		"CRLF":            {write(recipeFile, bytes.ReplaceAll(build().File(recipeFile), []byte("\n"), []byte("\r\n"))), Tampered, "CRLF"},
		"no signature":    {func(f string) error { return os.Remove(filepath.Join(f, attestationFile)) }, Unsigned, "not signed"},
		"junk signature":  {write(attestationFile, []byte("{}\n")), Tampered, "unreadable"},
		"moved signature": {write(attestationFile, other.signatures[0].data), Tampered, "moved from another"},
		"too large":       {func(f string) error { return os.Truncate(filepath.Join(f, bomFile), maxBundleBytes+1) }, Tampered, "32 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := written(t, signed(t, build(), key))
			require.NoError(t, tt.change(filepath.Join(dir, folderName)))
			expect(t, tt.want, tt.reason, must(trusting(key).Verify(t.Context(), dir)))
		})
	}
}

func TestWriteReplacesABundleAndNothingElse(t *testing.T) {
	dir := written(t, signed(t, build(broken), newKey()))
	require.NoError(t, build().Write(dir))
	b := must(Open(t.Context(), dir, Registry{}))
	assert.Equal(t, build().Digest(), b.Digest())
	assert.Empty(t, b.Signers(), "the old signature went with the old bundle")
	assert.Len(t, must(os.ReadDir(dir)), 1)

	notes := filepath.Join(dir, folderName, "notes.txt")
	require.NoError(t, os.WriteFile(notes, []byte("mine"), 0o644))
	assert.ErrorContains(t, CheckFolder(dir), "notes.txt")
	assert.ErrorContains(t, build().Write(dir), "would be lost")
	assert.FileExists(t, notes)
	assert.ErrorContains(t, CheckFolder(filepath.Join(notes, "out")), "cannot write")

	fresh := filepath.Join(t.TempDir(), "a", "b")
	require.NoError(t, CheckFolder(fresh))
	_, err := os.Stat(filepath.Dir(fresh))
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestBadInputIsAnErrorAndNoOutcome(t *testing.T) {
	for input, want := range map[string]string{
		t.TempDir():                  "holds no bundle",
		"missing.yaml":               "cannot read missing.yaml",
		"out":                        "no such file or folder",
		"https://127.0.0.1/evidence": "leave out the scheme",
		"127.0.0.1:1/evidence":       "names no bundle",
		"testdata/recipe.yaml":       "this is no pointer",
	} {
		_, err := Verifier{}.Verify(t.Context(), input)
		assert.ErrorContains(t, err, want, input)
	}
}
