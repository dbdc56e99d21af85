package gittree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// tree is a part of a commit, in memory. It follows no link.
type tree struct {
	entries map[string]*entry
	blobs   map[string][]byte
	err     error // why nothing can be opened
}

type entry struct {
	name, id string
	mode     fs.FileMode
	size     int64
	children []fs.DirEntry
}

func newTree() *tree {
	return &tree{entries: map[string]*entry{".": {name: ".", mode: fs.ModeDir}}}
}

// add also makes the folders above. A path that no checkout could hold is left out.
func (t *tree) add(name string, e *entry) {
	if !fs.ValidPath(name) || t.entries[name] != nil {
		return
	}
	t.add(path.Dir(name), &entry{mode: fs.ModeDir})
	e.name, t.entries[name] = path.Base(name), e
	parent := t.entries[path.Dir(name)]
	parent.children = append(parent.children, fs.FileInfoToDirEntry(e))
}

func (t *tree) Open(name string) (fs.File, error) {
	e, err := t.entries[name], t.err
	switch {
	case err != nil:
	case e == nil:
		err = fs.ErrNotExist
	case e.IsDir():
		byName := func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) }
		return &folder{entry: e, rest: slices.SortedFunc(slices.Values(e.children), byName)}, nil
	case e.readable():
		return &file{entry: e, Reader: bytes.NewReader(t.blobs[e.id])}, nil
	case e.mode.IsRegular():
		err = fmt.Errorf("larger than the limit of %d MiB", yamldoc.MaxSize>>20)
	default:
		err = errors.New("a link or a submodule, which is not followed")
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: err}
}

func (e *entry) Name() string               { return e.name }
func (e *entry) Size() int64                { return e.size }
func (e *entry) Mode() fs.FileMode          { return e.mode }
func (e *entry) ModTime() time.Time         { return time.Time{} }
func (e *entry) IsDir() bool                { return e.mode.IsDir() }
func (e *entry) Sys() any                   { return nil }
func (e *entry) Stat() (fs.FileInfo, error) { return e, nil }
func (e *entry) Close() error               { return nil }

type file struct {
	*entry
	io.Reader
}

type folder struct {
	*entry
	rest []fs.DirEntry
}

func (f *folder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.name, Err: errors.New("is a directory")}
}

func (f *folder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.rest) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.rest) {
		n = len(f.rest)
	}
	next := f.rest[:n:n]
	f.rest = f.rest[n:]
	return next, nil
}
