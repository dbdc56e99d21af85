package bom

import (
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/recipes"
)

// Attach gives each component of r the images that the catalog's lock has for
// it, else those of the embedded lock. A component that came with its images
// keeps them. The recipe's digest does not change.
func Attach(r *recipe.Recipe, catalog *recipe.Catalog) error {
	lock, err := imagelock.Read(catalog.FS())
	if err != nil {
		return err
	}
	lock.Attach(r, catalog.ImageTags())
	if !slices.ContainsFunc(r.Components, func(c recipe.Component) bool { return c.ImagesFrom == imagelock.Unknown }) {
		return nil
	}
	if lock, err = imagelock.Read(recipes.FS()); err != nil {
		return err
	}
	lock.Attach(r, catalog.ImageTags())
	return nil
}
