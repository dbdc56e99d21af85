package bom

import (
	"fmt"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
)

// Mirror says that the images under From are served from To. Each is a registry,
// with or without the start of a path.
type Mirror struct{ From, To string }

// ParseMirror reads FROM=TO.
func ParseMirror(s string) (Mirror, error) {
	from, to, _ := strings.Cut(s, "=")
	m := Mirror{From: strings.Trim(from, "/ "), To: strings.Trim(to, "/ ")}
	for _, prefix := range []*string{&m.From, &m.To} {
		ref := imageref.Parse(*prefix + "/a/b")
		if *prefix == "" || strings.ContainsAny(*prefix, "=@ ") || strings.ContainsAny(ref.Path, ":") || strings.Contains(*prefix, "//") {
			return Mirror{}, fmt.Errorf("%q is not a mirror; write FROM=TO without a scheme, such as nvcr.io=registry.example.com/nvcr", s)
		}
		*prefix = strings.TrimSuffix(ref.String(), "/a/b")
	}
	return m, nil
}

// Apply returns where the mirror serves image, and whether it serves it.
func (m Mirror) Apply(image string) (string, bool) { return imageref.Mirror(m).Apply(image) }
