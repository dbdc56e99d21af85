package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// findings gathers what a check finds as it goes. A failure outweighs an error.
type findings struct {
	in                       input
	failures, errs, warnings []string
	said                     map[string]bool
}

func (in input) findings() findings { return findings{in: in} }

func (f *findings) add(kind string, list *[]string, text string) {
	if f.said == nil {
		f.said = map[string]bool{}
	}
	if !f.said[kind+text] {
		f.said[kind+text] = true
		*list = append(*list, text)
	}
}

// failf records that the cluster is wrong.
func (f *findings) failf(format string, args ...any) {
	f.add("failure", &f.failures, fmt.Sprintf(format, args...))
}

// errorf records that the snapshot does not tell.
func (f *findings) errorf(format string, args ...any) {
	f.add("error", &f.errs, fmt.Sprintf(format, args...))
}

// warnf records something that does not change the status.
func (f *findings) warnf(format string, args ...any) {
	f.add("warning", &f.warnings, fmt.Sprintf(format, args...))
}

// addBound takes in what a comparison with a bound found. Its failures are warnings if the bound is one.
func (f *findings) addBound(bound recipe.Constraint, found findings) {
	f.errs = append(f.errs, found.errs...)
	if bound.Severity == severityWarning {
		f.warnings = append(f.warnings, found.failures...)
	} else {
		f.failures = append(f.failures, found.failures...)
	}
}

// known reports whether a list tells what the cluster holds, and records an error if it does not.
func (f *findings) known(key string, state snapshot.State) bool {
	switch state {
	case snapshot.Listed, snapshot.NotServed:
		return true
	case snapshot.Forbidden:
		f.errorf("listing %s was forbidden ('aicr rbac' prints the role that is needed)", key)
	case snapshot.NotCollected:
		f.errorf("the snapshot did not collect %s ('aicr snapshot -r RECIPE' does)", key)
	}
	return false
}

// result makes the result. Seen is the reason if all is well, and next the step if the cluster is wrong.
func (f *findings) result(expected, seen, next string) Result {
	r := Result{Status: Passed, Reason: seen, Expected: expected, Seen: seen, Warnings: f.warnings}
	all := slices.Concat(f.failures, f.errs)
	switch {
	case len(f.failures) > 0:
		r.Status, r.Next = Failed, next
	case len(f.errs) > 0:
		r.Status, r.Next = Error, "Supply what is missing, and run again."
	default:
		return r
	}
	r.Reason = firstFew(3, all, "; ")
	r.Seen = r.Reason
	if len(all) > 1 {
		r.Findings = all
	}
	return r
}

// firstFew joins at most n items, and counts the rest.
func firstFew(n int, items []string, separator string) string {
	if len(items) <= n {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:n], separator), separator, len(items)-n)
}

func notApplicable(reason string) Result { return Result{Status: NotApplicable, Reason: reason} }

// plural counts things: "1 node", "2 nodes".
func plural(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
