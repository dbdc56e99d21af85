package atomicfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/atomicfile"
)

func TestWriteReplacesALinksTargetAndLeavesNothingElse(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	require.NoError(t, atomicfile.Write(target, []byte("old"), 0o600))
	require.NoError(t, os.Symlink(target, link))
	require.NoError(t, atomicfile.Check(link))
	require.NoError(t, atomicfile.Write(link, []byte("new"), 0o600))

	data, err := os.ReadFile(target)
	require.NoError(t, err)
	assert.Equal(t, "new", string(data))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 2)
}

func TestCheckRefusesWhatCannotBeWritten(t *testing.T) {
	dir := t.TempDir()
	assert.ErrorContains(t, atomicfile.Check(dir), "it is a folder")
	assert.ErrorContains(t, atomicfile.Check(filepath.Join(dir, "absent", "file")), "check the folder")
}
