// Package imageref splits container image references as a container runtime
// does, but never makes up a tag.
package imageref

import (
	"regexp"
	"strings"
)

// Ref is an image reference. Tag and Digest may be empty.
type Ref struct {
	Registry string // docker.io where none was written
	Path     string // library/busybox
	Tag      string
	Digest   string // sha256:...
}

// Parse splits and normalises s. It does not validate it.
func Parse(s string) Ref {
	var r Ref
	s, r.Digest, _ = strings.Cut(s, "@")
	if i := strings.LastIndexByte(s, ':'); i > strings.LastIndexByte(s, '/') {
		s, r.Tag = s[:i], s[i+1:]
	}
	r.Registry, r.Path = "docker.io", s
	if host, path, ok := strings.Cut(s, "/"); ok && (strings.ContainsAny(host, ".:") || host == "localhost") {
		r.Registry, r.Path = host, path
	}
	if r.Registry == "index.docker.io" {
		r.Registry = "docker.io"
	}
	if r.Registry == "docker.io" && !strings.Contains(r.Path, "/") {
		r.Path = "library/" + r.Path
	}
	return r
}

var form = regexp.MustCompile(`^[\w.:\[\]-]+(/[a-z0-9]([a-z0-9._-]*[a-z0-9])?)+(:\w[\w.-]*)?(@sha\d+:[0-9a-f]+)?$`)

// Valid reports whether r has the form of an image: registry/path, then a tag, a digest, both or neither.
func (r Ref) Valid() bool { return form.MatchString(r.String()) }

// Repository is the registry and the path.
func (r Ref) Repository() string { return r.Registry + "/" + r.Path }

// Copies reports whether r is origin's repository, or a copy of it under
// another registry or prefix, as a mirror holds it.
func (r Ref) Copies(origin Ref) bool {
	return r.Path == origin.Path || strings.HasSuffix(r.Path, "/"+origin.Path)
}

// Name is the last part of the path, which is all that some mirrors keep.
func (r Ref) Name() string { return r.Path[strings.LastIndexByte(r.Path, '/')+1:] }

func (r Ref) String() string {
	s := r.Repository()
	if r.Tag != "" {
		s += ":" + r.Tag
	}
	if r.Digest != "" {
		s += "@" + r.Digest
	}
	return s
}
