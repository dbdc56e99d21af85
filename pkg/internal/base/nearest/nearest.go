// Package nearest finds the name that a user most likely meant.
package nearest

import (
	"fmt"
	"strings"
)

// longest bounds the work done for a name that nobody typed by hand.
const longest = 200

// Name returns the choice closest to name, or "" if none is close.
func Name(name string, choices []string) string {
	if len(name) > longest {
		return ""
	}
	best, limit := "", len(name)/3+2
	for _, choice := range choices {
		if d := distance(strings.ToLower(name), strings.ToLower(choice)); d < limit {
			best, limit = choice, d
		}
	}
	return best
}

// Hint is the next step for an unknown name: the nearest choice, or all of them.
func Hint(name string, choices []string) string {
	if best := Name(name, choices); best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "use one of: " + strings.Join(choices, ", ")
}

// distance is the Levenshtein distance.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
