package check

import "slices"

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
	// Omitted marks a check that is not-run because the user did not ask for it, or because gpu-nodes found nothing for it to judge.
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
	// Nodes are the GPU nodes, the worst first.
	Nodes []Node `json:"nodes,omitempty"`
	// Survey is set if no recipe was given.
	Survey *Survey `json:"survey,omitempty"`
}

// Warned reports whether a check has a warning, or a constraint that is only a warning does not hold.
func (r Report) Warned() bool {
	return slices.ContainsFunc(r.Checks, func(c Result) bool {
		return len(c.Warnings) > 0 || !c.Counts() && (c.Status == Failed || c.Status == Error)
	})
}

// RecipeID names a recipe. The digest is bare hex.
type RecipeID struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Profile is NAME=VALUE, if the recipe has one.
	Profile string `json:"profile,omitempty"`
}

// Undecided reports whether a check that was asked for ended in error or could not run.
func (r Report) Undecided() bool {
	return slices.ContainsFunc(r.Checks, func(c Result) bool {
		return c.Counts() && (c.Status == Error || c.Status == NotRun && !c.Omitted)
	})
}
