package gate

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// imageSources are the files that say which images a recipe expects. They are outside its digest.
func imageSources() []string { return []string{imagelock.File, "registry.yaml"} }

// A lockComparison tells what two catalogs expect otherwise of a leaf with one digest in both.
type lockComparison struct {
	base, head         *recipe.Catalog
	baseLock, headLock *imagelock.Attacher
}

// compareLocks returns nil if the two have the same sources, or if the base's cannot be read.
func compareLocks(base, head *recipe.Catalog) (*lockComparison, error) {
	differs := func(name string) bool {
		before, _ := readFile(base.FS(), name) // a missing file counts as empty
		after, _ := readFile(head.FS(), name)
		return !bytes.Equal(before, after)
	}
	if base == nil || !slices.ContainsFunc(imageSources(), differs) {
		return nil, nil
	}
	headLock, err := imagelock.NewAttacher(head)
	baseLock, baseErr := imagelock.NewAttacher(base)
	if err != nil || baseErr != nil {
		return nil, err
	}
	return &lockComparison{base, head, baseLock, headLock}, nil
}

func (c *lockComparison) changes(leaf string) ([]recipe.Change, error) {
	if c == nil {
		return nil, nil
	}
	before, errBefore := c.base.Recipe(leaf)
	after, errAfter := c.head.Recipe(leaf)
	if err := cmp.Or(errBefore, errAfter); err != nil {
		return nil, err
	}
	if err := cmp.Or(c.baseLock.Attach(before), c.headLock.Attach(after)); err != nil {
		return nil, err
	}
	return recipe.DiffExpectations(before, after), nil
}
