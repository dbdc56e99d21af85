package oci

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Reference is HOST/PATH with an optional tag and an optional digest.
type Reference struct {
	Repository string
	Tag        string
	Digest     string
}

// The grammar of the distribution specification. The library's is looser: it
// lets ".." into a path, which would slip past a policy's list of prefixes.
const pathPart = `[a-z0-9]+(?:(?:\.|_|__|-+)[a-z0-9]+)*`

var (
	pathPattern = regexp.MustCompile(`^` + pathPart + `(?:/` + pathPart + `)*$`)
	hostPattern = regexp.MustCompile(`^(?:\w[\w.-]*|\[[0-9a-fA-F:]+\])(?::\d{1,5})?$`)
	tagPattern  = regexp.MustCompile(`^\w[\w.-]*$`)
)

// ParseReference reads [oci://]HOST/PATH[:TAG][@DIGEST]. The host must be
// there: evidence never goes to Docker Hub by default.
func ParseReference(s string) (Reference, error) {
	ref, err := splitReference(strings.TrimPrefix(s, "oci://"))
	if err != nil {
		named, _, _ := strings.Cut(s, "@sha256:")
		at := strings.LastIndex(named, "@")
		if at >= 0 {
			s = "…" + s[at:] // what precedes may be a password
			err = errors.New(`"@" may only precede a sha256: digest, and credentials come from "docker login"`)
		}
		return Reference{}, fmt.Errorf("%q is not a registry reference such as ghcr.io/you/aicr-evidence: %w", s, err)
	}
	return ref, nil
}

// ParseDestination is ParseReference for a place to push to.
func ParseDestination(s string) (Reference, error) {
	ref, err := ParseReference(s)
	if err == nil && ref.Digest != "" {
		return Reference{}, fmt.Errorf("cannot push to a digest: give only the repository, %s", ref.Repository)
	}
	return ref, err
}

func splitReference(s string) (Reference, error) {
	if strings.Contains(s, "://") {
		return Reference{}, errors.New("leave out the scheme")
	}
	rest, digest, pinned := strings.Cut(s, "@")
	if pinned && !IsDigest(digest) {
		return Reference{}, errors.New(`"@" must be followed by sha256: and 64 hex digits`)
	}
	host, path, ok := strings.Cut(rest, "/")
	if !ok || !strings.ContainsAny(host, ".:") && host != "localhost" || strings.HasPrefix(host, ".") {
		return Reference{}, errors.New("it needs a registry host and a path")
	}
	if !hostPattern.MatchString(host) {
		return Reference{}, errors.New("its host is not valid")
	}
	path, tag, tagged := strings.Cut(path, ":")
	lower := strings.ToLower(path)
	if lower != path && pathPattern.MatchString(lower) {
		mended := strings.Replace(s, "/"+path, "/"+lower, 1)
		return Reference{}, fmt.Errorf("its path must be lower-case, even if the owner's name is not: use %s", mended)
	}
	if len(path) > 255 || !pathPattern.MatchString(path) {
		return Reference{}, errors.New("its path may have only lower-case letters and digits, joined by . _ - or /")
	}
	if tagged && (len(tag) > 128 || !tagPattern.MatchString(tag)) {
		return Reference{}, errors.New("its tag may have only letters, digits and . _ -, 128 at most")
	}
	return Reference{Repository: strings.ToLower(host) + "/" + path, Tag: tag, Digest: digest}, nil
}

func (r Reference) String() string {
	s := r.Repository
	if r.Tag != "" {
		s += ":" + r.Tag
	}
	if r.Digest != "" {
		s += "@" + r.Digest
	}
	return s
}
