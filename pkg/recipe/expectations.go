package recipe

import (
	"reflect"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
)

// DiffExpectations lists what two recipes expect otherwise of a cluster though it
// is outside their digests: the lock's images and the borrowed health rules.
func DiffExpectations(a, b *Recipe) []Change {
	var d differ
	for _, from := range a.Components {
		to := b.Component(from.Name)
		if to == nil {
			continue
		}
		if (from.HealthBorrowed || to.HealthBorrowed) && !reflect.DeepEqual(from.Health, to.Health) {
			d.object(from.Name+" borrowed health ", asObject(from.Health), asObject(to.Health))
		}
		d.text(from.Name+" images from", from.ImagesFrom, to.ImagesFrom)
		d.images(from.Name+" image", from.Images, to.Images)
	}
	return d.changes
}

// images pairs those of one repository, so that a new tag is one change.
func (d *differ) images(what string, from, to []Image) {
	byRepository := func(images, except []Image) map[string]string {
		texts := map[string]string{}
		for _, image := range images {
			if !slices.Contains(except, image) {
				repository := imageref.Parse(image.Ref).Repository()
				texts[repository] = strings.TrimPrefix(texts[repository]+", "+image.summary(), ", ")
			}
		}
		return texts
	}
	a, b := byRepository(from, to), byRepository(to, from)
	for _, repository := range keysOf(a, b) {
		d.changes = append(d.changes, Change{what, a[repository], b[repository]})
	}
}

func (i Image) summary() string {
	notes := strings.Fields(i.Use + " " + i.Digest)
	if i.Incomplete {
		notes = append(notes, "incomplete")
	}
	return i.Ref + " (" + strings.Join(notes, ", ") + ")"
}
