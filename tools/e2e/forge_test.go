//go:build e2e

package e2e

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
)

func digestOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

// forge pushes an edited copy of a pointer's bundle, with every digest made right
// and none of our code. It writes the new predicate to a file, for cosign, and
// returns the copy's reference.
func (term terminal) forge(pointer, predicate string, edit func(files map[string][]byte)) string {
	t := term.t
	t.Helper()
	ref, err := name.NewDigest(term.pushed(pointer))
	require.NoError(t, err)
	pushed, err := remote.Get(ref)
	require.NoError(t, err)
	manifest, err := v1.ParseManifest(bytes.NewReader(pushed.Manifest))
	require.NoError(t, err)
	old := manifest.Layers[0]

	files, header := term.unpack(ref.Context().Digest(old.Digest.String()))
	edit(files)
	files["manifest.json"] = term.relisted(files)
	term.write(predicate, string(files["manifest.json"]))

	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		header.Name, header.Size = path, int64(len(files[path]))
		require.NoError(t, archive.WriteHeader(header))
		_, err = archive.Write(files[path])
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, remote.WriteLayer(ref.Context(), static.NewLayer(layer.Bytes(), old.MediaType)))

	pushed.Manifest = bytes.Replace(pushed.Manifest, []byte(old.Digest.String()), []byte(digestOf(layer.Bytes())), 1)
	pushed.Manifest = bytes.Replace(pushed.Manifest, fmt.Appendf(nil, `"size":%d,`, old.Size), fmt.Appendf(nil, `"size":%d,`, layer.Len()), 1)
	forged := ref.Context().Digest(digestOf(pushed.Manifest))
	require.NoError(t, remote.Put(forged, rawManifest(pushed.Manifest)))
	return forged.String()
}

type rawManifest []byte

func (m rawManifest) RawManifest() ([]byte, error)      { return m, nil }
func (rawManifest) MediaType() (types.MediaType, error) { return types.OCIManifestSchema1, nil }

// unpack returns a layer's files, and the header of one of them.
func (term terminal) unpack(blob name.Digest) (files map[string][]byte, header *tar.Header) {
	layer, err := remote.Layer(blob)
	require.NoError(term.t, err)
	content, err := layer.Compressed()
	require.NoError(term.t, err)
	defer content.Close()

	files = map[string][]byte{}
	for archive := tar.NewReader(content); ; {
		next, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, header
		}
		require.NoError(term.t, err)
		header = next
		files[header.Name], err = io.ReadAll(archive)
		require.NoError(term.t, err)
	}
}

// relisted returns manifest.json with the digests that the files have now.
func (term terminal) relisted(files map[string][]byte) []byte {
	var claim map[string]json.RawMessage
	require.NoError(term.t, json.Unmarshal(files["manifest.json"], &claim))
	var listed []evidence.File
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if path != "manifest.json" {
			listed = append(listed, evidence.File{Path: path, Size: len(files[path]), SHA256: digestOf(files[path])})
		}
	}
	var err error
	claim["files"], err = json.Marshal(listed)
	require.NoError(term.t, err)
	data, err := json.Marshal(claim)
	require.NoError(term.t, err)
	return data
}
