package bom

import (
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Attach gives each component of r the images that the catalog's lock has for
// it, else those of the embedded lock. A component that came with its images
// keeps them. The recipe's digest does not change.
func Attach(r *recipe.Recipe, catalog *recipe.Catalog) error {
	attacher, err := imagelock.NewAttacher(catalog)
	if err != nil {
		return err
	}
	return attacher.Attach(r)
}

// Trim returns r without the images that say nothing of this cluster: those that
// it need not run (hooks, and operands that are on demand or switched off) and
// does not. The digest and every check's status stay the same.
func Trim(r *recipe.Recipe, s *snapshot.Snapshot) *recipe.Recipe {
	trimmed := *r
	trimmed.Components = slices.Clone(r.Components)
	for i, c := range r.Components {
		var named []imageref.Ref
		for _, w := range s.WorkloadsOf(c) {
			for _, image := range w.Images {
				named = append(named, imageref.Parse(image))
			}
			for _, pods := range w.Pods {
				for _, container := range pods.Containers {
					named = append(named, imageref.Parse(container.Image))
				}
			}
		}
		trimmed.Components[i].Images = slices.DeleteFunc(slices.Clone(c.Images), func(image recipe.Image) bool {
			origin := imageref.Parse(image.Ref)
			return !mustRun(image) && !slices.ContainsFunc(named, func(ref imageref.Ref) bool { return ref.Name() == origin.Name() })
		})
	}
	return &trimmed
}

func mustRun(image recipe.Image) bool {
	return image.Use == imagelock.Pod || image.Use == imagelock.Operand
}
