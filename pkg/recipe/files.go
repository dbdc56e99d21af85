package recipe

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// layer is one tree of catalog files. Its label goes before their names in messages.
type layer struct {
	label    string
	fsys     fs.FS
	embedded bool
}

func (l layer) display(name string) string { return path.Join(l.label, name) }

func (l layer) read(name string) ([]byte, error) {
	f, err := l.fsys.Open(name)
	if err != nil {
		return nil, l.failed(name, err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, yamldoc.MaxSize+1))
	if err != nil {
		return nil, l.failed(name, err)
	}
	if len(data) > yamldoc.MaxSize {
		return nil, yamldoc.Errorf(l.display(name), 0, "larger than the limit of %d MiB", yamldoc.MaxSize>>20)
	}
	return data, nil
}

func (l layer) failed(name string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return yamldoc.Errorf(l.display(name), 0, "%v", err)
}

// index adds the layer's files to those of the layers below it.
func (l layer) index(files map[string]layer) error {
	return fs.WalkDir(l.fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return l.failed(name, err)
		case name == ".":
		case strings.HasPrefix(entry.Name(), "."), name == "evidence":
			// Editors' leavings, .git and pointers are no part of any recipe.
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type().IsRegular():
			files[name] = l
		case !entry.IsDir():
			return yamldoc.Errorf(l.display(name), 0, "a catalog holds no links or special files; put the file itself here")
		}
		return nil
	})
}

// fileIndex says which layer has a file. The embedded layer, which is the
// lowest, is asked and not walked.
type fileIndex struct {
	users    map[string]layer
	embedded *layer
}

func (x *fileIndex) add(l layer) error {
	if l.embedded {
		x.embedded = &l
		return nil
	}
	return l.index(x.users)
}

func (x *fileIndex) has(name string) bool {
	_, found := x.users[name]
	if found || x.embedded == nil {
		return found
	}
	info, err := fs.Stat(x.embedded.fsys, name)
	return err == nil && !info.IsDir()
}

// layerOf takes the name of a file that the catalog has.
func (x *fileIndex) layerOf(name string) layer {
	l, found := x.users[name]
	if !found {
		return *x.embedded
	}
	return l
}

func (x *fileIndex) all() map[string]layer {
	files := map[string]layer{}
	if x.embedded != nil {
		_ = x.embedded.index(files) // it is built in, and a test walks it
	}
	maps.Copy(files, x.users)
	return files
}

// stack is layers as one fs.FS. The last one is on top.
type stack []layer

func (s stack) Open(name string) (f fs.File, err error) {
	for _, l := range slices.Backward(s) {
		f, err = l.fsys.Open(name)
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return f, err
}

// manifestText drops what an editor may add without changing a file's meaning.
func manifestText(data []byte) string {
	return strings.ReplaceAll(string(bytes.TrimPrefix(data, []byte("\ufeff"))), "\r", "")
}

// has is true of a file that cannot be read too, so that reading it says why.
func (l layer) has(name string) bool {
	_, err := fs.Stat(l.fsys, name)
	return !errors.Is(err, fs.ErrNotExist)
}
