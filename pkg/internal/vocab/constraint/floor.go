package constraint

import (
	"cmp"
	"strings"
)

// Weakens tells whether e lowers or drops the version floor of parent.
func (e Expr) Weakens(parent Expr) bool {
	return lowersFloor(e, parent, parseBound, compareBounds)
}

// WeakensNumber is Weakens for measured figures.
func (e Expr) WeakensNumber(parent Expr) bool {
	return lowersFloor(e, parent, parseNumber, cmp.Compare[float64])
}

func lowersFloor[T any](child, parent Expr, parse func(string) (T, error), compare func(a, b T) int) bool {
	was, had := floor(parent, parse, compare)
	now, has := floor(child, parse, compare)
	// A plain setting, such as "8", is no floor.
	return had && strings.Contains(parent.text, ">") && (!has || compare(now, was) < 0)
}

// floor is the lowest value that any alternative admits, if each has one.
func floor[T any](e Expr, parse func(string) (T, error), compare func(a, b T) int) (lowest T, ok bool) {
	for _, terms := range e.alternatives {
		var highest T
		bounded := false
		for _, t := range terms {
			bound, err := parse(t.operand)
			if err != nil || t.op == "<" || t.op == "<=" || t.op == "!=" {
				continue
			}
			if !bounded || compare(bound, highest) > 0 {
				highest, bounded = bound, true
			}
		}
		if !bounded {
			return lowest, false
		}
		if !ok || compare(highest, lowest) < 0 {
			lowest, ok = highest, true
		}
	}
	return lowest, ok
}
