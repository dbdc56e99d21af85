package constraint

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// HoldsV1 is Holds as the first revisions of checks had it, which replay their
// evidence. It drops all of a suffix but GKE's build.
func (e Expr) HoldsV1(actual string) (bool, error) {
	for _, t := range slices.Concat(e.alternatives...) {
		if _, err := parseVersionV1(t.operand); err != nil && t.orders() {
			return false, err
		}
	}
	actual = strings.TrimSpace(actual)
	return e.evaluate(func(t term) (int, error) {
		if t.op == "" {
			return strings.Compare(actual, t.operand), nil
		}
		got, gotErr := parseVersionV1(actual)
		want, wantErr := parseVersionV1(t.operand)
		switch {
		case t.orders():
			return got.order(want), gotErr
		case gotErr == nil && wantErr == nil && strings.Contains(t.operand, "."):
			return got.identity(want), nil
		default:
			return strings.Compare(actual, t.operand), nil
		}
	})
}

type versionV1 struct {
	parts     [3]uint64
	precision int
	gkeBuild  uint64 // 0 without a "-gke.N" suffix
}

func parseVersionV1(text string) (versionV1, error) {
	var v versionV1
	core, suffix := strings.TrimPrefix(text, "v"), ""
	if i := strings.IndexAny(core, "-+"); i >= 0 {
		core, suffix = core[:i], core[i:]
	}
	for part := range strings.SplitSeq(core, ".") {
		n, err := strconv.ParseUint(part, 10, 64)
		if err != nil || v.precision == len(v.parts) {
			return versionV1{}, fmt.Errorf("%q is not a version of one to three numbers", text)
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
func (v versionV1) order(w versionV1) int {
	n := min(v.precision, w.precision)
	if c := slices.Compare(v.parts[:n], w.parts[:n]); c != 0 || n < len(v.parts) {
		return c
	}
	return cmp.Compare(v.gkeBuild, w.gkeBuild)
}

// identity compares with missing parts as 0. The build counts only if the
// wanted version names one.
func (v versionV1) identity(want versionV1) int {
	if want.gkeBuild == 0 {
		v.gkeBuild = 0
	}
	return v.exact(want)
}

func (v versionV1) exact(w versionV1) int {
	return cmp.Or(slices.Compare(v.parts[:], w.parts[:]), cmp.Compare(v.gkeBuild, w.gkeBuild))
}
