package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	libraryFile = "pkg/lib/lib.go"
	library     = "package lib\n\nfunc Open(name string) {}\n"
)

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
}

func run(t *testing.T, dir, line string) string {
	t.Helper()
	out, err := git(dir, strings.Fields("-c user.name=t -c user.email=t@example.com -c commit.gpgsign=false "+line)...)
	require.NoError(t, err)
	return strings.TrimSpace(string(out))
}

// release makes a repository with one commit.
func release(t *testing.T) (dir, commit string) {
	t.Helper()
	dir = t.TempDir()
	write(t, dir, "go.mod", "module example.com/m\n\ngo 1.26\n")
	write(t, dir, libraryFile, library)
	write(t, dir, "pkg/internal/inner/inner.go", "package inner\n\nfunc Old() {}\n")
	write(t, dir, "tools/tool/tool.go", "package tool\n\nfunc Old() {}\n")
	write(t, dir, "recipes/embed.go", "package recipes\n\nfunc FS() {}\n")
	run(t, dir, "init")
	run(t, dir, "add .")
	run(t, dir, "commit -m release")
	return dir, run(t, dir, "rev-parse HEAD")
}

func TestOnlyABreakOfAPublicPackageFails(t *testing.T) {
	for _, c := range []struct{ name, file, text, want string }{
		{"an added name", libraryFile, library + "func Close() {}\n", ""},
		{"an internal package", "pkg/internal/inner/inner.go", "package inner\n", ""},
		{"a tool", "tools/tool/tool.go", "package tool\n", ""},
		{"a removed name", libraryFile, "package lib\n", "pkg/lib.Open: removed"},
		{"a changed signature", libraryFile, "package lib\n\nfunc Open(id int) {}\n", "Open: changed from func(string) to func(int)"},
		{"a removed package", libraryFile, "//go:build ignore\n\npackage lib\n", "pkg/lib: removed"},
		{"the catalog's package", "recipes/embed.go", "package recipes\n", "FS: removed"},
		{"code that does not build", libraryFile, library + "var _ = missing\n", "does not build"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir, commit := release(t)
			write(t, dir, c.file, c.text)
			err := check(dir, []string{commit})
			if c.want == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, c.want)
			}
		})
	}
}

func TestAShallowCloneIsToldHowToFetch(t *testing.T) {
	origin, commit := release(t)
	run(t, origin, "commit --allow-empty -m later")
	clone := t.TempDir()
	_, err := git(clone, "clone", "--depth=1", "file://"+origin, ".")
	require.NoError(t, err)
	assert.ErrorContains(t, check(clone, []string{commit}), "run 'git fetch --unshallow'")

	run(t, clone, "fetch --unshallow")
	assert.NoError(t, check(clone, []string{commit}))
}

func TestReleasesAreWholeHashes(t *testing.T) {
	commits := commitsIn(releases)
	require.NotEmpty(t, commits)
	for _, commit := range commits {
		assert.Regexp(t, `^[0-9a-f]{40}$`, commit)
	}
}
