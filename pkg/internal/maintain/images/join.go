package images

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
)

// parts are the fields that one reference is split over. Any may be missing.
type parts struct {
	registry, repository, name, tag, digest field
}

func (p parts) fields() []field {
	return []field{p.registry, p.repository, p.name, p.tag, p.digest}
}

func (p parts) join() string {
	var s string
	for _, f := range []field{p.name, p.repository, p.registry} {
		prefix := strings.Trim(f.text(), "/")
		switch {
		case s == "":
			s = prefix
		case prefix != "" && !hasRegistry(s):
			s = prefix + "/" + s
		}
	}
	own, tag, digest := imageref.Parse(s), p.tag.text(), p.digest.text()
	if strings.HasPrefix(tag, "sha256:") {
		tag, digest = "", tag
	}
	if tag != "" && own.Tag == "" && own.Digest == "" {
		s += ":" + tag
	}
	if digest != "" && !strings.Contains(s, "@") {
		if !strings.Contains(digest, ":") {
			digest = "sha256:" + digest
		}
		s += "@" + strings.TrimPrefix(digest, "@")
	}
	return s
}

// block joins a mapping that spells out one image, and returns its other fields.
func (w *walker) block(fields []field, at place) []field {
	p := parts{
		registry:   find(fields, "registry", "image registry", "hub"),
		repository: find(fields, "repository", "repo"),
		name:       find(fields, "image", "image name", "base image"),
		tag:        find(fields, "tag", "image tag", "image version", "default image version", "version"),
		digest:     find(fields, "digest", "image digest", "sha", "sha256", "container sha"),
	}
	labelled := at.name.role() == holder || find(fields, "pull policy", "image pull policy").text() != ""
	if p.name.text() == "" && labelled {
		p.name = nameIn(fields, p.repository.text())
	}
	if p.name.name.is("image") && !strings.ContainsAny(p.join(), "/:") {
		p.registry, p.tag = at.defaults.registry, at.defaults.tag
	}
	first := p.name
	if first.text() == "" {
		first = p.repository
	}
	e := named
	switch {
	case first.text() == "":
		return fields
	case at.container, p.name.text() == "" && at.name.role() == holder && valid(p.join()):
		e = certain
	case p.name.text() == "" && !labelled:
		// Charts and git checkouts have a repository and a version too.
		if !p.tag.name.is("tag") && p.digest.text() == "" || find(fields, "chart").text() != "" {
			return fields
		}
		e = shaped
	}
	s := p.join()
	if s == first.text() && p.name.name.is("image") {
		at = at.key(first.key)
	}
	if !w.consider(s, e, first.value, at) {
		return fields
	}
	return without(fields, p.fields()...)
}

// nameIn returns a block's name where it is the last part of the path, not a
// label for a repository that is whole already.
func nameIn(fields []field, repository string) field {
	f := find(fields, "name", "reference")
	if strings.HasSuffix("/"+repository, "/"+f.text()) {
		return field{}
	}
	return f
}

// siblings joins references that are split over fields with a common stem, such
// as PROXY_IMAGE and PROXY_IMAGE_TAG, and returns the other fields.
func (w *walker) siblings(fields []field, enter func(key string) place) []field {
	if !slices.ContainsFunc(fields, func(f field) bool { return f.name.role() != other }) {
		return fields
	}
	byName := map[string]field{}
	for _, f := range fields {
		if f.text() != "" {
			byName[strings.Join(f.name, " ")] = f
		}
	}
	used := map[*yaml.Node]bool{}
	for _, f := range fields {
		p, ok := partsAround(f, byName)
		if s := p.join(); ok && s != f.text() && w.consider(s, named, f.value, enter(f.key)) {
			for _, part := range p.fields() {
				used[part.value] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return used[f.value] })
}

// partsAround gathers the siblings of f, if f is the field that leads them: the
// image's name or, where there is none, its repository.
func partsAround(f field, byName map[string]field) (p parts, ok bool) {
	i := slices.IndexFunc(f.name, isImageWord)
	if i < 0 || f.text() == "" {
		return p, false
	}
	stem, owner := strings.Join(f.name[:i+1], " "), strings.Join(f.name[:i], " ")
	sibling := func(words ...string) field {
		for _, word := range words {
			for _, prefix := range []string{stem, owner} {
				if found, ok := byName[prefix+" "+word]; ok {
					return found
				}
			}
		}
		return field{}
	}
	p = parts{registry: sibling("registry"), repository: sibling("repository", "repo"), tag: sibling("tag", "version"), digest: sibling("digest")}
	if f.name.role() == holder {
		p.name = f
		return p, true
	}
	return p, f.value == p.repository.value && p.tag.text() != "" && byName[stem].text()+byName[stem+" name"].text() == ""
}
