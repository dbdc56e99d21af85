package cli

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/catalogdir"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// checkoutCatalog is the folder recipes, here or at the top of this git work tree; else "".
func checkoutCatalog() string {
	top := "."
	abs, _ := filepath.Abs(top) // without it, only this folder is looked in
	for abs != filepath.Dir(abs) && !exists(filepath.Join(abs, ".git")) {
		abs, top = filepath.Dir(abs), filepath.Join(top, "..")
	}
	candidates := []string{defaultCatalogDir}
	if exists(filepath.Join(abs, ".git")) {
		candidates = append(candidates, filepath.Join(top, defaultCatalogDir))
	}
	for _, dir := range candidates {
		if exists(filepath.Join(dir, "registry.yaml")) {
			return dir
		}
	}
	return ""
}

// checkoutNote is for someone who names a recipe in a checkout, and gets the
// embedded one, which is nil if there is none. It is empty if the two agree.
func checkoutNote(name string, profile *recipe.Profile, embedded *recipe.Recipe) string {
	dir := checkoutCatalog()
	if dir == "" {
		return ""
	}
	flag := "--data"
	if exists(filepath.Join(dir, "overlays", "base.yaml")) {
		flag = "--catalog"
	}
	own, err := checkoutRecipe(dir, name, profile)
	switch {
	case embedded == nil && err != nil:
		return ""
	case embedded == nil:
		return fmt.Sprintf("The embedded catalog lacks %s, and the folder %s has it: pass '%s %s'.", name, dir, flag, dir)
	case err != nil:
		return fmt.Sprintf("Warning: %s is the embedded catalog's. The folder %s differs: it does not resolve there; '%s %s' shows why.", name, dir, flag, dir)
	}
	changes := slices.Concat(recipe.Diff(embedded, own), recipe.DiffExpectations(embedded, own))
	if len(changes) == 0 {
		return ""
	}
	// Only the place is named: a value may be a secret.
	return fmt.Sprintf("Warning: %s is the embedded catalog's. The one in the folder %s differs, first in %s; to use that one, pass '%s %s'.",
		name, dir, changes[0].What, flag, dir)
}

func checkoutRecipe(dir, name string, profile *recipe.Profile) (*recipe.Recipe, error) {
	c, err := catalogdir.Open("", "", dir)
	if err != nil {
		return nil, err
	}
	r, err := c.WithProfile(profile).Recipe(name)
	if err != nil {
		return nil, err
	}
	return r, bom.Attach(r, c)
}
