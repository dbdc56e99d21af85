package oci

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"
)

// Files maps slash-separated paths to contents.
type Files map[string][]byte

// Limits bound what is read from an archive or a folder.
type Limits struct {
	Entries int // files and folders
	Bytes   int64
}

// Tar returns an uncompressed archive that depends on nothing but the paths
// and the contents.
func (f Files) Tar() ([]byte, error) {
	var buf bytes.Buffer
	w := tar.NewWriter(&buf)
	for _, path := range slices.Sorted(maps.Keys(f)) {
		header := &tar.Header{
			Typeflag: tar.TypeReg, Name: path, Size: int64(len(f[path])),
			Mode: 0o644, ModTime: time.Unix(0, 0), Format: tar.FormatUSTAR,
		}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(f[path]); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return buf.Bytes(), err
}

// Untar reads an archive into memory. It refuses links, devices, paths that
// leave the archive, and a path that is there twice.
func Untar(r io.Reader, limits Limits) (Files, error) {
	// The outer limit also stops a run of extended headers, which Next swallows.
	archive := tar.NewReader(io.LimitReader(r, limits.Bytes+int64(limits.Entries+1)*4096))
	c := collector{files: Files{}, limits: limits}
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return c.files, nil
		}
		if err != nil {
			return nil, failure(Corrupt, "not a whole tar archive: %v", err)
		}
		mode := fs.ModeIrregular
		if header.Typeflag == tar.TypeReg || header.Typeflag == tar.TypeDir {
			mode = header.FileInfo().Mode()
		}
		path := strings.TrimPrefix(header.Name, "./")
		if err := c.admit(path, mode, header.Size); err != nil {
			return nil, err
		}
		if mode.IsDir() {
			continue
		}
		c.files[path], err = io.ReadAll(archive)
		if err != nil {
			return nil, failure(Corrupt, "not a whole tar archive: %v", err)
		}
	}
}

// ReadFolder reads a folder into memory under the same rules as Untar.
func ReadFolder(folder fs.FS, limits Limits) (Files, error) {
	c := collector{files: Files{}, limits: limits}
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if err := c.admit(path, info.Mode(), info.Size()); err != nil || entry.IsDir() {
			return err
		}
		c.files[path], err = fs.ReadFile(folder, path)
		return err
	})
	return c.files, err
}

type collector struct {
	files   Files
	limits  Limits
	entries int
	bytes   int64
}

func (c *collector) admit(path string, mode fs.FileMode, size int64) error {
	if c.entries++; c.entries > c.limits.Entries {
		return failure(TooLarge, "it has more than the %d files allowed", c.limits.Entries)
	}
	if mode.IsDir() {
		return nil // never made, so its name can do no harm
	}
	_, seen := c.files[path]
	switch {
	case !fs.ValidPath(path) || path == "." || strings.ContainsAny(path, `\:`):
		return failure(Corrupt, "the path %q leaves the bundle", path)
	case !mode.IsRegular():
		return failure(Corrupt, "%q is a link or a device, and only plain files are allowed", path)
	case seen:
		return failure(Corrupt, "%q is there twice", path)
	case size > c.limits.Bytes-c.bytes:
		return failure(TooLarge, "it is larger than the %d MiB allowed", c.limits.Bytes>>20)
	}
	c.bytes += size
	return nil
}
