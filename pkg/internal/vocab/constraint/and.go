package constraint

import (
	"slices"
	"strings"
)

// maxNarrowed bounds the alternatives that each take a copy of another expression.
const maxNarrowed = 16

// And writes the constraint that holds where both do. It is false unless both
// are ranges of versions.
func (e Expr) And(other Expr) (string, bool) {
	if !e.isRanges() || !other.isRanges() || len(e.alternatives)*len(other.alternatives) > maxNarrowed {
		return "", false
	}
	if e.isFloor() && other.isFloor() && e.Weakens(other) {
		return other.text, true
	}
	if e.isFloor() && other.isFloor() && other.Weakens(e) || e.text == other.text {
		return e.text, true
	}
	var alternatives []string
	for alternative := range strings.SplitSeq(e.text, "||") {
		for narrower := range strings.SplitSeq(other.text, "||") {
			alternatives = append(alternatives, strings.TrimSpace(alternative)+" "+strings.TrimSpace(narrower))
		}
	}
	return strings.Join(alternatives, " || "), true
}

func (e Expr) isRanges() bool {
	return !slices.ContainsFunc(slices.Concat(e.alternatives...), func(t term) bool { return !t.orders() })
}

func (e Expr) isFloor() bool {
	terms := slices.Concat(e.alternatives...)
	return len(terms) == 1 && terms[0].op == ">="
}
