package imagelock

import (
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// Match is an expected image that a running one is a version of.
type Match struct {
	recipe.Image
	// Copied is set where it runs from another registry or prefix.
	Copied bool
	// Same is set where the tag, or a digest in its place, is the expected one.
	Same bool
	// Rebuilt is set where the tag is, but the two pin different digests.
	Rebuilt bool
}

// Nearest finds the expected image that running is most like. The name
// alone counts only where no whole path matches.
func Nearest(expected []recipe.Image, running imageref.Ref) (best Match, ok bool) {
	top := -1
	for _, image := range expected {
		ref := imageref.Parse(image.Ref)
		if running.Name() != ref.Name() {
			continue
		}
		m := compare(image, ref, running)
		score := 0
		for _, better := range []bool{running.Copies(ref), m.Same, m.Use != Disabled, !m.Copied} {
			if score *= 2; better {
				score++
			}
		}
		if score > top {
			best, top = m, score
		}
	}
	return best, top >= 0
}

func compare(image recipe.Image, want, running imageref.Ref) Match {
	m := Match{Image: image, Copied: running.Repository() != want.Repository()}
	switch {
	case running.Digest != "" && (running.Digest == want.Digest || running.Digest == image.Digest):
		m.Same = true
	case image.Incomplete && want.Tag == "":
		m.Same = true // the lock expects no tag in particular
	case want.Tag != "":
		m.Same = running.Tag == want.Tag || image.Incomplete && strings.HasPrefix(running.Tag, want.Tag+"-")
		m.Rebuilt = m.Same && running.Digest != "" && want.Digest != ""
	}
	return m
}

// Observed says of a recipe's images that they are those which a cluster ran, and come from no lock.
const Observed = "observed"
