package constraint

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A version is numbers with dots between, and what its vendor put after them:
// 6.8.0-1035-aws, 1.34.3-gke.1318000, 1.34.1+k3s1, 0.1.0-alpha.11.
type version struct {
	numbers []uint64
	suffix  []token
}

// A token is a run of digits or, if it has a word, of letters.
type token struct {
	word   string
	number uint64
}

var (
	versionForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[vV]?(\d+(?:\.\d+)*)([-+_~][-+_~.\w]*|\.[a-zA-Z][-+_~.\w]*| .*)?$`)
	})
	tokenForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d{1,18}|[a-z]+`) })
)

func parseVersion(text string) (version, error) {
	var v version
	parts := versionForm().FindStringSubmatch(text)
	if parts == nil {
		return v, fmt.Errorf("%q is not a version", text)
	}
	for digits := range strings.SplitSeq(parts[1], ".") {
		n, err := strconv.ParseUint(digits, 10, 64)
		if err != nil {
			return version{}, fmt.Errorf("%q is not a version", text)
		}
		v.numbers = append(v.numbers, n)
	}
	for _, run := range tokenForm().FindAllString(strings.ToLower(parts[2]), -1) {
		if n, err := strconv.ParseUint(run, 10, 64); err == nil {
			v.suffix = append(v.suffix, token{number: n})
		} else {
			v.suffix = append(v.suffix, token{word: run})
		}
	}
	return v, nil
}

// parseBound is stricter than parseVersion, so that "1.30 or so" and "1.x" are refused.
func parseBound(text string) (version, error) {
	v, err := parseVersion(text)
	if err == nil && (strings.Contains(text, " ") || len(v.suffix) > 0 && !strings.ContainsAny(text, "-+_~")) {
		return version{}, fmt.Errorf("%q is not a version", text)
	}
	if len(v.suffix) == 1 && v.suffix[0] == (token{}) { // Helm's "-0" means any build
		v.suffix = nil
	}
	return v, err
}

// compareNumbers compares the first n, and takes those that are missing as 0.
func compareNumbers(a, b []uint64, n int) int {
	padded := func(numbers []uint64) []uint64 { return slices.Concat(numbers, make([]uint64, n))[:n] }
	return slices.Compare(padded(a), padded(b))
}

// order compares as far as the bound goes, and that far in full: 1.30.9 is
// neither above nor below 1.30, and 6.8.0-1035-aws is below 6.8.0-1050.
func (v version) order(bound version) (int, error) {
	if len(bound.suffix) == 0 {
		c := compareNumbers(v.numbers, bound.numbers, len(bound.numbers))
		if c == 0 && len(bound.numbers) >= len(v.numbers) && len(v.suffix) > 0 && v.suffix[0].word == "gke" {
			return 1, nil // GKE orders its builds after the release that they are of
		}
		return c, nil
	}
	if c := compareNumbers(v.numbers, bound.numbers, max(len(v.numbers), len(bound.numbers))); c != 0 {
		return c, nil
	}
	for i, want := range bound.suffix {
		var got token
		if i < len(v.suffix) {
			got = v.suffix[i]
		}
		switch {
		case got == want:
		case got.word == "" && want.word == "":
			return cmp.Compare(got.number, want.number), nil
		case got.stage() != want.stage():
			return cmp.Compare(got.stage(), want.stage()), nil
		case i >= len(v.suffix):
			return -1, nil
		default:
			return 0, errors.New("they are builds of different kinds, which have no order")
		}
	}
	return 0, nil
}

// stage puts pre-releases in order, and before all else.
func (t token) stage() int {
	stages := []string{"alpha", "beta", "rc"}
	if i := slices.Index(stages, t.word); i >= 0 {
		return i
	}
	return len(stages)
}

// is takes missing numbers as 0. The suffix counts as far as want has one.
func (v version) is(want version) bool {
	return compareNumbers(v.numbers, want.numbers, max(len(v.numbers), len(want.numbers))) == 0 &&
		len(v.suffix) >= len(want.suffix) && slices.Equal(v.suffix[:len(want.suffix)], want.suffix)
}

// compareBounds orders two bounds. Those of different builds count as equal.
func compareBounds(a, b version) int {
	if c := compareNumbers(a.numbers, b.numbers, max(len(a.numbers), len(b.numbers))); c != 0 {
		return c
	}
	down, _ := a.order(b)
	up, _ := b.order(a)
	return cmp.Or(down, -up)
}
