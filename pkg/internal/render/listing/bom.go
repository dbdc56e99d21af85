// Package listing writes images, leaves, findings and changes as text.
package listing

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func stateWords(state bom.State) string {
	if state == bom.OtherTag {
		return "another tag"
	}
	return strings.ReplaceAll(string(state), "-", " ")
}

// BOM gives each image a row under its component. References are too long
// for a column beside them, so remarks go below.
func BOM(b *bom.BOM) []byte {
	var out strings.Builder
	states, distinct := map[bom.State]int{}, map[string]bool{}
	for _, c := range b.Components {
		out.WriteString(safetext.Wrap("", fmt.Sprintf("%s %s (%s)", c.Name, c.Version, c.From)))
		for _, image := range c.Images {
			states[image.State]++
			distinct[image.Ref] = true
			lead := fmt.Sprintf("  %-10s", safetext.Terminal(image.Use))
			if image.State == bom.Idle {
				lead = fmt.Sprintf("%-14s", lead)
			} else if b.Observed {
				lead = fmt.Sprintf("  %-12s", stateWords(image.State))
			}
			name, _, _ := strings.Cut(image.Ref, "@")
			for _, line := range append([]string{name}, remarksOn(image)...) {
				out.WriteString(safetext.Wrap(lead, line))
				lead = strings.Repeat(" ", len(lead))
			}
		}
	}
	fmt.Fprintf(&out, "\n%d in all", len(distinct))
	if b.Observed {
		for _, state := range []bom.State{bom.AsExpected, bom.OtherTag, bom.Unexpected, bom.NotRunning} {
			fmt.Fprintf(&out, ", %d %s", states[state], stateWords(state))
		}
	}
	return []byte(out.String() + "\n")
}

// Running gives each image a row under its namespace.
func Running(b *bom.BOM) []byte {
	var out strings.Builder
	distinct := map[string]bool{}
	for _, c := range b.Components {
		out.WriteString(safetext.Wrap("", c.Name))
		for _, image := range c.Images {
			distinct[image.Ref] = true
			pods := 0
			for _, build := range image.Running {
				pods += build.Pods
			}
			lead := fmt.Sprintf("  %5d  ", pods)
			name, _, _ := strings.Cut(image.Ref, "@")
			for _, line := range append([]string{name}, remarksOn(image)...) {
				out.WriteString(safetext.Wrap(lead, line))
				lead = strings.Repeat(" ", len(lead))
			}
		}
	}
	return fmt.Appendf(nil, "   PODS  IMAGE\n%s\n%d in all\n", out.String(), len(distinct))
}

// Images holds only what a copying tool can pull, and notes what it leaves out.
func Images(b *bom.BOM, notef func(format string, args ...any)) []byte {
	var lines []string
	for _, c := range b.Components {
		for _, image := range c.Images {
			switch {
			case strings.HasPrefix(image.Ref, snapshot.MaskedRegistry+"/"):
				notef("warning: left out %s, whose name the evidence masks", image.Ref)
			case image.Incomplete:
				notef("warning: left out %s, which is incomplete: %s", image.Ref, whyIncomplete(image))
			case image.Digest != "" && image.Ref == image.Expected && !strings.Contains(image.Ref, "@"):
				lines = append(lines, safetext.Terminal(image.Ref+"@"+image.Digest)+"\n")
			default:
				lines = append(lines, safetext.Terminal(image.Ref)+"\n")
			}
		}
	}
	slices.Sort(lines)
	return []byte(strings.Join(slices.Compact(lines), ""))
}

func remarksOn(image bom.Image) []string {
	var remarks []string
	ref, expected := imageref.Parse(image.Ref), imageref.Parse(image.Expected)
	digest := cmp.Or(ref.Digest, image.Digest)
	if digest != "" {
		remarks = append(remarks, "- pinned to "+shortSum(digest))
	}
	switch {
	case image.Incomplete:
		remarks = append(remarks, "- incomplete: "+whyIncomplete(image))
	case image.State == bom.OtherTag:
		remarks = append(remarks, "- expected "+expected.Tag+" "+shortSum(expected.Digest))
	case image.CopyOf != "":
		remarks = append(remarks, "- a mirror's copy? "+mirrorHint(ref, imageref.Parse(image.CopyOf)))
	case image.Use == imagelock.Disabled:
		remarks = append(remarks, "- switched off in the recipe")
	}
	var builds []string
	for _, build := range image.Running {
		if build.Digest != "" {
			builds = append(builds, fmt.Sprintf("%s (pods: %d)", shortSum(build.Digest), build.Pods))
		}
	}
	if len(builds) > 1 {
		remarks = append(remarks, fmt.Sprintf("- one tag, %d digests: %s", len(builds), strings.Join(builds, ", ")))
	}
	return remarks
}

func whyIncomplete(image bom.Image) string {
	if imageref.Parse(image.Ref).Tag == "" {
		return "it has no tag"
	}
	return "its operator adds to the tag"
}

func mirrorHint(copied, origin imageref.Ref) string {
	if copied.Registry == snapshot.MaskedRegistry {
		return "Its registry is masked"
	}
	from, to := origin.Repository(), copied.Repository()
	for strings.Contains(from, "/") && strings.Contains(to, "/") && path.Base(from) == path.Base(to) {
		from, to = path.Dir(from), path.Dir(to)
	}
	return "Pass --mirror " + safetext.Shell(from+"="+to)
}

func shortSum(digest string) string { return digest[:min(len(digest), len("sha256:")+12)] }
