package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/exp/apidiff"
)

// releasedAPI builds a commit in a temporary folder, with its own go.mod.
func releasedAPI(repository, commit string) (*apidiff.Module, error) {
	archive, err := git(repository, "archive", "--format=zip", "-0", commit)
	if err != nil {
		return nil, fmt.Errorf("cannot read release %.7s (%w); %s", commit, err, howToFetch(repository))
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "aicr-apidiff-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, files); err != nil {
		return nil, err
	}
	api, err := loadAPI(dir)
	if err != nil {
		return nil, fmt.Errorf("release %.7s: %w", commit, err)
	}
	return api, nil
}

func howToFetch(repository string) string {
	shallow, _ := git(repository, "rev-parse", "--is-shallow-repository") // a failure gets the other advice
	if strings.TrimSpace(string(shallow)) == "true" {
		return "this clone is shallow: run 'git fetch --unshallow'"
	}
	return "run this in a full git clone, and check the commit in tools/apidiff/releases.txt"
}

func git(repository string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stderr = repository, &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}
