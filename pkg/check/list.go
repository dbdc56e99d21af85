package check

import (
	"slices"
	"strings"
	"sync"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraintname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// A list is one revision of which results a recipe gets, and of how they sum up.
type list struct {
	// automatic are the readiness checks that are judged whatever the recipe lists.
	automatic []definition
	verdict   func([]Result) Verdict
	// judgesGPUNodes leaves it to gpu-nodes to say that there is none.
	judgesGPUNodes bool
	// isBound tells a constraint that some check must read from a plain setting.
	isBound func(recipe.Constraint) bool
}

// lists are numbered from 1. Like a check's revisions, none ever changes.
var lists = sync.OnceValue(func() []list {
	return []list{
		{automatic: []definition{criteriaMatch()}, verdict: listedCheckPassed, isBound: isBound},
		{automatic: []definition{criteriaMatch(), gpuNodes()}, verdict: healthPassed, isBound: isBoundByName, judgesGPUNodes: true},
	}
})

// ListRevision returns the latest revision of the list of automatic checks.
// This release has every one from 1 to it.
func ListRevision() int { return len(lists()) }

// Revisions say how a release judged. What they leave out is the latest.
type Revisions struct {
	// List is the revision of the automatic checks, and of how results make a verdict.
	List int
	// Checks are by the result's name.
	Checks map[string]int
}

func (at Revisions) list() list {
	if at.List < 1 || at.List > ListRevision() {
		at.List = ListRevision()
	}
	return lists()[at.List-1]
}

// of picks a check's revision.
func (at Revisions) of(d definition) (number int, rev revision) {
	if len(d.revisions) == 0 {
		return 0, revision{judge: func(input) Result {
			return Result{Status: NotRun, Reason: "this aicr has no such check", Next: "Upgrade aicr."}
		}}
	}
	number = at.Checks[d.name]
	if number < 1 || number > len(d.revisions) {
		number = len(d.revisions)
	}
	return number, d.revisions[number-1]
}

// Has reports whether this release has that revision of a check that is automatic, or that a recipe may list.
func Has(name string, revision int) bool {
	d := lookup(name)
	for _, automatic := range (Revisions{}).list().automatic {
		if automatic.name == name {
			d = automatic
		}
	}
	return revision >= 1 && revision <= len(d.revisions)
}

// Verdict sums up results as that release did.
func (at Revisions) Verdict(results []Result) Verdict { return at.list().verdict(results) }

// VerdictOf sums up results. A check of the components' health must be among
// those that passed: the right hardware alone does not show that the recipe works.
func VerdictOf(results []Result) Verdict { return Revisions{}.Verdict(results) }

func healthPassed(results []Result) Verdict {
	verdict := listedCheckPassed(results)
	if verdict == VerdictPassed && !slices.ContainsFunc(results, func(r Result) bool { return r.Status == Passed && lookup(r.Name).health }) {
		return VerdictIncomplete
	}
	return verdict
}

// isBoundByName also knows a floor that was written without its operator.
func isBoundByName(c recipe.Constraint) bool {
	name, _, _ := strings.Cut(c.Name, "/")
	return isBound(c) || slices.ContainsFunc(definitions(), func(d definition) bool { return slices.Contains(d.revisions[0].bounds, name) })
}

func listedCheckPassed(results []Result) Verdict {
	count, listed := map[Status]int{}, map[Status]int{}
	for _, r := range results {
		if r.Counts() {
			count[r.Status]++
		}
		if len(lookup(r.Name).revisions) > 0 {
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

// declared is a check, or a constraint that counts as one, in its place in a recipe.
type declared struct {
	definition
	severity string
	listed   bool // it stands in a list of checks
}

func inPhase(phase string, d definition) definition {
	d.phase = phase
	return d
}

// declare gives the results that a recipe gets, in order.
func declare(r *recipe.Recipe, at Revisions) []declared {
	var all []declared
	for _, d := range at.list().automatic {
		all = append(all, declared{definition: d})
	}
	for _, c := range r.Constraints {
		all = append(all, declared{definition: inPhase(checkname.Readiness, factConstraint(c)), severity: c.Severity})
	}
	bounds := at.bounds(r)
	for phase, p := range r.Validation.Phases() {
		for _, name := range p.Checks {
			if !slices.ContainsFunc(all, func(d declared) bool { return d.listed && d.name == name }) {
				all = append(all, declared{definition: inPhase(phase, lookup(name)), listed: true})
			}
		}
		for _, c := range p.Constraints {
			d := unmeasured(c)
			switch {
			case snapshot.IsFact(c.Name):
				d = factConstraint(c)
			case c.Name == constraintname.DriverVersion:
				d = driverBound(c)
			case !at.list().isBound(c) || isRead(r, c, bounds):
				continue
			}
			if slices.ContainsFunc(all, func(other declared) bool { return other.name == d.name }) {
				d.name += " (" + phase + ")"
			}
			all = append(all, declared{definition: inPhase(phase, d), severity: c.Severity})
		}
	}
	for _, rule := range r.Rules {
		all = append(all, declared{definition: ownRule(rule), severity: rule.Severity})
	}
	slices.SortStableFunc(all, func(a, b declared) int { return comparePhases(a.phase, b.phase) })
	return all
}

// bounds names the constraints that the recipe's checks look up.
func (at Revisions) bounds(r *recipe.Recipe) []string {
	var names []string
	for _, phase := range r.Validation.Phases() {
		for _, name := range phase.Checks {
			_, rev := at.of(lookup(name))
			names = append(names, rev.bounds...)
		}
	}
	return names
}

// isRead reports whether a check looks c up. Of two with one name, in two phases, it finds the first.
func isRead(r *recipe.Recipe, c recipe.Constraint, bounds []string) bool {
	name, _, _ := strings.Cut(c.Name, "/")
	found, _ := threshold(r, c.Name)
	return slices.Contains(bounds, name) && found.Value == c.Value && found.Severity == c.Severity
}
