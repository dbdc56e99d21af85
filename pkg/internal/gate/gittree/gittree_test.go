package gittree_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/gate/gittree"
)

func TestReadGivesTheSelectedPathsOfACommit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"a/b/é f.yaml": {Data: []byte("one\n\n")}, "a/b.yaml": {}, "a/twin": {Data: []byte("one\n\n")}, "ab": {Data: []byte("not selected")},
	}))
	for _, args := range [][]string{{"init"}, {"add", "."}, {"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=first"}} {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	require.NoError(t, os.Remove(filepath.Join(dir, "a", "twin")))

	repo, err := gittree.Open(t.Context(), filepath.Join(dir, "a"))
	require.NoError(t, err)
	assert.Equal(t, dir, repo.Root)
	for _, typed := range []string{"b", "../a/b/", filepath.Join(dir, "a", "b")} {
		path, err := repo.Path(typed)
		require.NoError(t, err)
		assert.Equal(t, "a/b", path)
	}
	_, err = repo.Path("../..")
	assert.ErrorContains(t, err, "outside the repository")
	_, err = repo.Commit(t.Context(), "--all")
	assert.ErrorContains(t, err, "unknown ref")

	commit, err := repo.Commit(t.Context(), "HEAD")
	require.NoError(t, err)
	trees, err := repo.Read(t.Context(), gittree.Selection{Commit: commit, Paths: []string{"a", "absent"}})
	require.NoError(t, err)
	require.NoError(t, fstest.TestFS(trees[0], "a/b/é f.yaml", "a/b.yaml", "a/twin"))
	data, err := fs.ReadFile(trees[0], "a/twin")
	require.NoError(t, err)
	assert.Equal(t, "one\n\n", string(data))
	_, err = fs.Stat(trees[0], "ab")
	assert.ErrorIs(t, err, fs.ErrNotExist)
}
