package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/sigstore/sigstore/pkg/signature/kms/cliplugin"
)

// link gives this program each plugin's name. It replaces nobody else's plugin.
func link(dir string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir = cmp.Or(dir, filepath.Dir(self))
	var failures []error
	for _, scheme := range schemes() {
		failures = append(failures, linkOne(self, filepath.Join(dir, cliplugin.PluginBinaryPrefix+scheme)))
	}
	return errors.Join(failures...)
}

func linkOne(self, name string) error {
	makeLink := os.Symlink
	if runtime.GOOS == "windows" { // where a symbolic link needs a privilege
		makeLink, name = os.Link, name+".exe"
	}
	err := makeLink(self, name)
	switch {
	case err == nil || isSameFile(self, name):
		fmt.Println(name)
		return nil
	case errors.Is(err, os.ErrExist):
		return fmt.Errorf("%s is another program, and is left alone: to use this one, remove it and link again", name)
	}
	return fmt.Errorf("cannot make %s (%w): name a folder on PATH that you can write to", name, errors.Unwrap(err))
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
