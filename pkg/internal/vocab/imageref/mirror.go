package imageref

import (
	"slices"
	"strings"
)

// Mirror says that the images under From are served from To. Each is a registry,
// with or without the start of a path.
type Mirror struct{ From, To string }

// Apply returns where the mirror serves image, and whether it serves it.
func (m Mirror) Apply(image string) (string, bool) {
	rest, ok := strings.CutPrefix(image, m.From)
	whole := strings.Contains(m.From, "/") && strings.IndexAny(rest, ":@") == 0 // From is the repository itself
	if !ok || rest != "" && rest[0] != '/' && !whole {
		return image, false
	}
	return m.To + rest, true
}

// Origin returns r as it is called where it came from, if one of the mirrors
// serves one of the known repositories there: under its path, or by its name alone.
func (r Ref) Origin(known []Ref, mirrors []Mirror) (Ref, bool) {
	var byName []Ref
	for _, mirror := range mirrors {
		_, under := Mirror{From: mirror.To}.Apply(r.Repository())
		for _, origin := range known {
			copied, served := mirror.Apply(origin.Repository())
			origin.Tag, origin.Digest = r.Tag, r.Digest
			if served && copied == r.Repository() {
				return origin, true
			}
			if served && under && origin.Name() == r.Name() {
				byName = append(byName, origin)
			}
		}
	}
	if len(byName) == 0 {
		return r, false
	}
	return byName[0], true
}

// NamedIn returns the last part of each repository that Helm values set.
func NamedIn(values map[string]any) []string {
	var names []string
	for key, value := range values {
		key = strings.ToLower(key)
		switch v := value.(type) {
		case map[string]any:
			names = append(names, NamedIn(v)...)
		case string:
			if v != "" && (strings.HasSuffix(key, "repository") || strings.HasSuffix(key, "image")) {
				names = append(names, Parse(v).Name())
			}
		}
	}
	slices.Sort(names)
	return names
}
