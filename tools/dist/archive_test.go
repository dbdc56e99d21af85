package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The end-to-end tests unpack and run the tar archive, but cannot run Windows'.
func TestZipHoldsItsMembersWithAFixedDate(t *testing.T) {
	data, err := packZip([]member{{"aicr.exe", 0o755, []byte("program")}, {"LICENSE", 0o644, []byte("terms")}})
	require.NoError(t, err)

	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	require.Len(t, archive.File, 2)
	assert.Equal(t, fs.FileMode(0o755), archive.File[0].Mode())
	assert.Equal(t, 2000, archive.File[0].Modified.Year())
	program, err := fs.ReadFile(archive, "aicr.exe")
	require.NoError(t, err)
	assert.Equal(t, "program", string(program))
}
