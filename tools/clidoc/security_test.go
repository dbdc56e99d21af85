package main

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachPromiseOfSecurityNamesATestThatExists(t *testing.T) {
	root := os.DirFS("../..")
	declared, declaration := map[string]bool{}, regexp.MustCompile(`(?m)^func (Test\w+)`)
	for _, folder := range []string{"pkg", "tools"} {
		require.NoError(t, fs.WalkDir(root, folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := fs.ReadFile(root, path)
			for _, match := range declaration.FindAllSubmatch(source, -1) {
				declared[string(match[1])] = true
			}
			return err
		}))
	}

	page, err := fs.ReadFile(root, "SECURITY.md")
	require.NoError(t, err)
	rows := regexp.MustCompile(`(?m)^\| .*`).FindAllString(string(page), -1)
	require.NotEmpty(t, rows)
	for _, row := range rows {
		names := regexp.MustCompile(`Test\w+`).FindAllString(row, -1)
		assert.True(t, len(names) > 0 || strings.HasSuffix(row, "| Test |"), row)
		for _, name := range names {
			assert.True(t, declared[name], "there is no %s", name)
		}
	}
}
