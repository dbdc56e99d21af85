package constraint

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// version is one to three numbers. A suffix names a vendor's build, never a
// pre-release, so only GKE's, which is ordered, is kept.
type version struct {
	parts     [3]uint64
	precision int
	gkeBuild  uint64 // 0 without a "-gke.N" suffix
}

func parseVersion(text string) (version, error) {
	var v version
	core, suffix := strings.TrimPrefix(text, "v"), ""
	if i := strings.IndexAny(core, "-+"); i >= 0 {
		core, suffix = core[:i], core[i:]
	}
	for part := range strings.SplitSeq(core, ".") {
		n, err := strconv.ParseUint(part, 10, 64)
		if err != nil || v.precision == len(v.parts) {
			return version{}, fmt.Errorf("%q is not a version of one to three numbers", text)
		}
		v.parts[v.precision] = n
		v.precision++
	}
	if build, ok := strings.CutPrefix(suffix, "-gke."); ok {
		build, _, _ = strings.Cut(build, "+")
		if n, err := strconv.ParseUint(build, 10, 64); err == nil {
			v.gkeBuild = n
		}
	}
	return v, nil
}

// order compares as far as the shorter side goes: 1.30.9 is neither above nor
// below 1.30.
func (v version) order(w version) int {
	n := min(v.precision, w.precision)
	if c := slices.Compare(v.parts[:n], w.parts[:n]); c != 0 || n < len(v.parts) {
		return c
	}
	return cmp.Compare(v.gkeBuild, w.gkeBuild)
}

// identity compares with missing parts as 0. The build counts only if the
// wanted version names one.
func (v version) identity(want version) int {
	if want.gkeBuild == 0 {
		v.gkeBuild = 0
	}
	return v.exact(want)
}

func (v version) exact(w version) int {
	return cmp.Or(slices.Compare(v.parts[:], w.parts[:]), cmp.Compare(v.gkeBuild, w.gkeBuild))
}
