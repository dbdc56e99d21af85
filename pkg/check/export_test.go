package check

import (
	"fmt"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Judge is RunAt without the recipe's digest, which is most of its time.
func Judge(r *recipe.Recipe, s *snapshot.Snapshot, sel Selection, at Revisions) []Result {
	return newInput(r, s).judge(sel, at)
}

// Revised names every revision of a check that this release has, as NAME@REVISION.
func Revised() []string {
	var ids []string
	for _, d := range slices.Concat(definitions(), Revisions{}.list().automatic) {
		for i := range d.revisions {
			ids = append(ids, fmt.Sprintf("%s@%d", d.name, i+1))
		}
	}
	return ids
}
