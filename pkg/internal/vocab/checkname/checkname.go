// Package checkname lists the checks that a recipe may name. It stands apart
// from pkg/check so that pkg/recipe can refuse a misspelt one. "make docs"
// writes the list from the checks' definitions.
package checkname

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/nearest"
)

// The phases, in the order that they are reported. Workload is not a recipe's:
// it holds the preflight of a user's manifests.
const (
	Readiness   = "readiness"
	Deployment  = "deployment"
	Conformance = "conformance"
	Performance = "performance"
	Workload    = "workload"
)

// Phases returns the phases that a recipe may declare, in order.
func Phases() []string { return []string{Readiness, Deployment, Conformance, Performance} }

// IsRule reports whether a name has the form of a recipe's own rule.
func IsRule(name string) bool { return strings.Contains(name, "/") }

// Check refuses a name that is no check's, and names the nearest that is.
func Check(name string) error {
	if slices.Contains(Listable(), name) {
		return nil
	}
	return fmt.Errorf("unknown check %q; %s", name, nearest.Hint(name, Listable()))
}
