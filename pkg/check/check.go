// Package check judges a snapshot against a recipe. It does no I/O, so anyone
// who has the two can replay every verdict.
package check

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/nearest"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// definition is one check that a recipe may name.
type definition struct {
	name string
	// revision goes up whenever the same recipe and snapshot could get another status.
	revision int
	// reads names the bounds that the check looks up. A name also stands for
	// all that go on from it with a slash.
	reads []string
	needs func(*recipe.Recipe) snapshot.Needs
	// observed, for a probe, reports whether the snapshot holds its observations.
	observed func(*snapshot.Snapshot) bool
	judge    func(input) Result
}

// input is all that a check may look at.
type input struct {
	recipe   *recipe.Recipe
	snapshot *snapshot.Snapshot
}

// threshold returns the phase constraint of that name.
func threshold(r *recipe.Recipe, name string) (recipe.Constraint, bool) {
	for _, phase := range checkname.Phases() {
		if p := r.Validation.Phase(phase); p != nil {
			if i := slices.IndexFunc(p.Constraints, func(c recipe.Constraint) bool { return c.Name == name }); i >= 0 {
				return p.Constraints[i], true
			}
		}
	}
	return recipe.Constraint{}, false
}

var definitions = sync.OnceValue(func() []definition {
	return slices.Concat(healthChecks(), versionChecks(), schedulingChecks(), probeChecks())
})

func lookup(name string) definition {
	for _, d := range definitions() {
		if d.name == name {
			return d
		}
	}
	return definition{name: name, judge: func(input) Result {
		return Result{Status: NotRun, Reason: "this aicr has no such check", Next: "Upgrade aicr."}
	}}
}

// Selection is how a user narrowed a run. The criteria and the recipe's own constraints are always judged.
type Selection struct {
	Phases   []string `json:"phases,omitempty"` // empty for all
	Skip     []string `json:"skip,omitempty"`
	ReadOnly bool     `json:"readOnly,omitempty"` // no probe ran
}

// Validate refuses an unknown phase or check.
func (sel Selection) Validate() error {
	for _, phase := range sel.Phases {
		if !slices.Contains(checkname.Phases(), phase) {
			return fmt.Errorf("unknown phase %q; %s", phase, nearest.Hint(phase, checkname.Phases()))
		}
	}
	for _, name := range sel.Skip {
		if _, err := checkname.Lookup(name); err != nil {
			return err
		}
	}
	return nil
}

// leavesOut says why the user did not ask for a check, or "".
func (sel Selection) leavesOut(d declared) string {
	switch {
	case slices.Contains(sel.Skip, d.name):
		return "left out by --skip-check"
	case len(sel.Phases) > 0 && !slices.Contains(sel.Phases, d.phase) && d.phase != checkname.Readiness:
		return "left out by --phase"
	}
	return ""
}

// declared is a check, or a constraint that counts as one, in its place in a recipe.
type declared struct {
	definition
	phase    string
	severity string
	named    bool // it stands in a list of checks
	probe    bool
}

func declare(r *recipe.Recipe) []declared {
	all := []declared{{definition: criteriaMatch(), phase: checkname.Readiness}}
	for _, c := range r.Constraints {
		all = append(all, declared{definition: factConstraint(c), phase: checkname.Readiness, severity: c.Severity})
	}
	var reads []string
	for _, phase := range checkname.Phases() {
		if p := r.Validation.Phase(phase); p != nil {
			for _, name := range p.Checks {
				reads = append(reads, lookup(name).reads...)
			}
		}
	}
	for _, phase := range checkname.Phases() {
		p := r.Validation.Phase(phase)
		if p == nil {
			continue
		}
		for _, name := range p.Checks {
			if !slices.ContainsFunc(all, func(d declared) bool { return d.named && d.name == name }) {
				known, _ := checkname.Lookup(name)
				all = append(all, declared{definition: lookup(name), phase: phase, named: true, probe: known.Probe})
			}
		}
		for _, c := range p.Constraints {
			d := declared{definition: unmeasured(c), phase: phase, severity: c.Severity}
			if snapshot.IsFact(c.Name) {
				d.definition = factConstraint(c)
			} else if !isBound(c) || isRead(r, c, reads) {
				continue
			}
			if slices.ContainsFunc(all, func(other declared) bool { return other.name == d.name }) {
				d.name += " (" + phase + ")"
			}
			all = append(all, d)
		}
	}
	return all
}

// isRead reports whether a check looks c up. Of two with one name, in two phases, it finds the first.
func isRead(r *recipe.Recipe, c recipe.Constraint, reads []string) bool {
	name, _, _ := strings.Cut(c.Name, "/")
	found, _ := threshold(r, c.Name)
	return slices.Contains(reads, name) && found.Value == c.Value && found.Severity == c.Severity
}

// Needs returns what the checks of the recipes read of a cluster.
func Needs(recipes ...*recipe.Recipe) snapshot.Needs {
	var needs snapshot.Needs
	for _, r := range recipes {
		for _, d := range declare(r) {
			if d.needs != nil {
				needs.Add(d.needs(r))
			}
		}
	}
	return needs
}

// Probes returns the recipe's probes that sel asks for, in the recipe's order.
func Probes(r *recipe.Recipe, sel Selection) []string {
	var names []string
	for _, d := range declare(r) {
		if d.probe && !sel.ReadOnly && sel.leavesOut(d) == "" {
			names = append(names, d.name)
		}
	}
	return names
}

// Run judges the criteria, the constraints and every check that the recipe declares.
func Run(r *recipe.Recipe, s *snapshot.Snapshot, sel Selection) Report {
	in := input{recipe: r, snapshot: s}
	var results []Result
	for _, d := range declare(r) {
		result := d.run(in, sel)
		result.Name, result.Phase, result.Revision, result.Probe = d.name, d.phase, d.revision, d.probe
		if d.severity == severityWarning {
			result.Severity = severityWarning
		}
		results = append(results, result)
	}
	results = append(results, preflightResults(in)...)
	return Report{Verdict: VerdictOf(results), Recipe: RecipeID{Name: r.Metadata.Name, Digest: r.Digest()}, Checks: results}
}

func (d declared) run(in input, sel Selection) Result {
	if why := sel.leavesOut(d); why != "" {
		return Result{Status: NotRun, Reason: why, Omitted: true}
	}
	switch {
	case len(in.snapshot.Lists) == 0:
		return Result{Status: NotRun, Reason: "no cluster and no snapshot", Omitted: true}
	case !d.probe || d.observed != nil && d.observed(in.snapshot):
		return d.judge(in)
	case sel.ReadOnly:
		return Result{Status: NotRun, Reason: "a probe, and the run was read-only", Omitted: true}
	}
	return Result{Status: NotRun, Reason: "the run ended before this probe", Next: "Run validate again."}
}

// Publish returns the snapshot's publishable form and the report judged from
// it, which names nothing that the form does not. It refuses a form that would
// not replay the verdicts.
func Publish(r *recipe.Recipe, s *snapshot.Snapshot, sel Selection, realNames bool) (*snapshot.Snapshot, Report, error) {
	published := s.Publishable(r, Needs(r), realNames)
	seen, replayed := Run(r, s, sel), Run(r, published, sel)
	for i, result := range seen.Checks {
		if i >= len(replayed.Checks) || replayed.Checks[i].Status != result.Status {
			return nil, Report{}, fmt.Errorf("%s would not replay from the publishable snapshot; "+
				"please report this, and meanwhile use --full or --skip-check", result.Name)
		}
	}
	return published, replayed, nil
}
