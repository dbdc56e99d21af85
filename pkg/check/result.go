package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Status is the outcome of one check.
type Status string

// The statuses.
const (
	Passed        Status = "passed"
	Failed        Status = "failed"
	Error         Status = "error"          // it could not tell
	NotApplicable Status = "not-applicable" // the recipe or the platform has no such thing
	NotRun        Status = "not-run"
)

// Verdict is the outcome of a run.
type Verdict string

// The verdicts.
const (
	VerdictPassed     Verdict = "passed"
	VerdictFailed     Verdict = "failed"
	VerdictIncomplete Verdict = "incomplete"
)

const severityWarning = "warning"

// Result is what one check found.
type Result struct {
	Name     string `json:"name"`
	Phase    string `json:"phase"`
	Status   Status `json:"status"`
	Reason   string `json:"reason"`
	Expected string `json:"expected,omitempty"`
	Seen     string `json:"seen,omitempty"`
	Next     string `json:"next,omitempty"`
	// Findings are all the faults, where Reason has room only for the first.
	Findings []string `json:"findings,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Figures are the measurements that were compared with a bound.
	Figures []Figure `json:"figures,omitempty"`
	// Severity is "warning" for a constraint whose failure does not count against the verdict.
	Severity string `json:"severity,omitempty"`
	Revision int    `json:"revision"`
	// Probe marks a check that a read-only run leaves out.
	Probe bool `json:"probe,omitempty"`
	// Imported marks a result that rests on a run made elsewhere, or on an endpoint that the user named.
	Imported bool `json:"imported,omitempty"`
	// Omitted marks a check that is not-run because the user did not ask for it.
	Omitted bool `json:"omitted,omitempty"`
}

// Figure is a measurement beside its bound.
type Figure struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	Unit  string  `json:"unit"`
	Bound string  `json:"bound"` // as the recipe has it: >= 100
	// Holds allows for the recipe's tolerance.
	Holds bool `json:"holds"`
}

// Counts reports whether the result bears on the verdict.
func (r Result) Counts() bool { return r.Severity != severityWarning }

// Report is the outcome of a run.
type Report struct {
	Verdict Verdict  `json:"verdict"`
	Recipe  RecipeID `json:"recipe"`
	Checks  []Result `json:"checks"`
}

// RecipeID names a recipe. The digest is bare hex.
type RecipeID struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
}

// Undecided reports whether a check that was asked for ended in error or could not run.
func (r Report) Undecided() bool {
	return slices.ContainsFunc(r.Checks, func(c Result) bool {
		return c.Counts() && (c.Status == Error || c.Status == NotRun && !c.Omitted)
	})
}

// VerdictOf sums up results. Where a recipe lists checks, one of those must
// pass: the right hardware alone does not show that the recipe works.
func VerdictOf(results []Result) Verdict {
	count, listed := map[Status]int{}, map[Status]int{}
	names := checkname.Names()
	for _, r := range results {
		if r.Counts() {
			count[r.Status]++
		}
		if slices.Contains(names, r.Name) {
			listed[r.Status]++
		}
	}
	switch {
	case count[Failed] > 0:
		return VerdictFailed
	case count[Passed] == 0 || count[Error]+count[NotRun] > 0 || len(listed) > 0 && listed[Passed] == 0:
		return VerdictIncomplete
	}
	return VerdictPassed
}

// findings gathers what a check finds as it goes. A fault outweighs a doubt.
type findings struct {
	faults, doubts, warnings []string
}

func addOnce(list *[]string, format string, args []any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

// failf records that the cluster is wrong.
func (f *findings) failf(format string, args ...any) { addOnce(&f.faults, format, args) }

// doubtf records that the snapshot does not tell.
func (f *findings) doubtf(format string, args ...any) { addOnce(&f.doubts, format, args) }

// warnf records something that does not change the status.
func (f *findings) warnf(format string, args ...any) { addOnce(&f.warnings, format, args) }

// known reports whether a list tells what the cluster holds, and records a doubt if it does not.
func (f *findings) known(key string, state snapshot.State) bool {
	switch state {
	case snapshot.Listed, snapshot.NotServed:
		return true
	case snapshot.Forbidden:
		f.doubtf("listing %s was forbidden ('aicr rbac' prints the role that is needed)", key)
	case snapshot.NotCollected:
		f.doubtf("the snapshot did not collect %s ('aicr snapshot -r RECIPE' does)", key)
	}
	return false
}

// result makes the result. Seen is the reason if all is well, and next the step if the cluster is wrong.
func (f *findings) result(expected, seen, next string) Result {
	r := Result{Status: Passed, Reason: seen, Expected: expected, Seen: seen, Warnings: f.warnings}
	all := slices.Concat(f.faults, f.doubts)
	switch {
	case len(f.faults) > 0:
		r.Status, r.Next = Failed, next
	case len(f.doubts) > 0:
		r.Status, r.Next = Error, "Supply what is missing, and run again."
	default:
		return r
	}
	const shown = 3
	r.Reason = strings.Join(all[:min(shown, len(all))], "; ")
	if len(all) > shown {
		r.Reason += fmt.Sprintf("; and %d more", len(all)-shown)
	}
	if r.Seen = r.Reason; len(all) > 1 {
		r.Findings = all
	}
	return r
}

func notApplicable(reason string) Result { return Result{Status: NotApplicable, Reason: reason} }

// plural counts things: "1 node", "2 nodes".
func plural(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
