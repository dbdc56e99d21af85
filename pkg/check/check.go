// Package check judges a snapshot against a recipe. It does no I/O, so anyone
// who has the two can replay every verdict.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/nearest"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/celrule"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// input is all that a check may look at.
type input struct {
	recipe   *recipe.Recipe
	snapshot *snapshot.Snapshot
	// nodes and gpuNodes are counted once, since every finding may state them.
	nodes, gpuNodes int
	health          func() *nodeHealth
	// budget is what the recipe's rules may still cost.
	budget *celrule.Budget
	// edition is that of the revision at work.
	edition edition
}

func newInput(r *recipe.Recipe, s *snapshot.Snapshot) input {
	return input{
		recipe: r, snapshot: s, nodes: snapshot.Count(s.Nodes), gpuNodes: s.CountGPUNodes(), budget: &celrule.Budget{},
		health: sync.OnceValue(func() *nodeHealth { return assess(r, s) }),
	}
}

func (in input) hasNoGPUNode() bool {
	return in.gpuNodes == 0 && in.health().known && len(in.health().gpu) == 0
}

// threshold returns the phase constraint of that name.
func threshold(r *recipe.Recipe, name string) (recipe.Constraint, bool) {
	for _, c := range r.Validation.Constraints() {
		if c.Name == name {
			return c, true
		}
	}
	return recipe.Constraint{}, false
}

// Selection is how a user narrowed a run. The criteria and the recipe's own constraints are always judged.
type Selection struct {
	Phases   []string `json:"phases,omitempty"` // empty for all
	Skip     []string `json:"skip,omitempty"`
	ReadOnly bool     `json:"readOnly,omitempty"` // no probe ran
	// ReadReleases allowed reading Helm's records. It adds installed-config to any recipe.
	ReadReleases bool `json:"readReleases,omitempty"`
}

// Validate refuses an unknown phase or check.
func (sel Selection) Validate() error {
	for _, phase := range sel.Phases {
		if !slices.Contains(checkname.Phases(), phase) {
			return fmt.Errorf("unknown phase %q; %s", phase, nearest.Hint(phase, checkname.Phases()))
		}
	}
	for _, name := range sel.Skip {
		if err := checkname.Check(name); err != nil && !checkname.IsRule(name) {
			return err
		}
	}
	return nil
}

// added gives the recipe's checks with the one that a flag asks for, at the end of its phase.
func (sel Selection) added(all []declared) []declared {
	if !sel.ReadReleases || slices.ContainsFunc(all, func(d declared) bool { return d.name == InstalledConfig }) {
		return all
	}
	all = append(all, declared{definition: lookup(InstalledConfig), listed: true})
	slices.SortStableFunc(all, func(a, b declared) int { return comparePhases(a.phase, b.phase) })
	return all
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

// Needs returns what the checks of the recipes read of a cluster.
func Needs(recipes ...*recipe.Recipe) snapshot.Needs {
	var needs snapshot.Needs
	for _, r := range recipes {
		for _, d := range declare(r, Revisions{}) {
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
	for _, d := range declare(r, Revisions{}) {
		if d.probe != nil && !sel.ReadOnly && sel.leavesOut(d) == "" {
			names = append(names, d.name)
		}
	}
	return names
}

// Run judges the criteria, the constraints and every check that the recipe declares.
func Run(r *recipe.Recipe, s *snapshot.Snapshot, sel Selection) Report {
	return RunAt(r, s, sel, Revisions{})
}

// RunAt is Run as an earlier release did it. A check is judged at its latest
// revision if this release lacks the one that is asked for, and its result
// says which it was: 0 if this release lacks the check.
func RunAt(r *recipe.Recipe, s *snapshot.Snapshot, sel Selection, at Revisions) Report {
	in := newInput(r, s)
	results := in.judge(sel, at)
	id := RecipeID{Name: r.Metadata.Name, Digest: r.Digest(), Profile: r.Metadata.SelectedProfile.String()}
	report := Report{Verdict: at.Verdict(results), Recipe: id, Checks: results}
	if at.list().judgesGPUNodes {
		report.Nodes = in.health().nodes()
	}
	return report
}

func (in input) judge(sel Selection, at Revisions) []Result {
	var results []Result
	for _, d := range sel.added(declare(in.recipe, at)) {
		number, rev := at.of(d.definition)
		in.edition = rev.edition
		result := d.run(rev, in, sel)
		if at.list().judgesGPUNodes && d.needsGPUNode && !result.Omitted && in.hasNoGPUNode() {
			result = Result{Status: NotRun, Reason: "there is no GPU node to judge", Omitted: true}
		}
		result.Name, result.Phase, result.Revision, result.Probe = d.name, d.phase, number, d.probe != nil
		if d.severity == severityWarning {
			result.Severity = severityWarning
		}
		results = append(results, result)
	}
	return append(results, preflightResults(in, at)...)
}

func (d declared) run(rev revision, in input, sel Selection) Result {
	if why := sel.leavesOut(d); why != "" {
		return Result{Status: NotRun, Reason: why, Omitted: true}
	}
	_, probed := cmp.Or(in.snapshot.Probes, &snapshot.Probes{}).Attempts[d.name]
	switch {
	case len(in.snapshot.Lists) == 0:
		return Result{Status: NotRun, Reason: "no cluster and no snapshot", Omitted: true}
	case d.probe == nil || probed:
		return rev.judge(in)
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
	replayed := Run(r, published, sel)
	for i, result := range newInput(r, s).judge(sel, Revisions{}) {
		if i >= len(replayed.Checks) || replayed.Checks[i].Status != result.Status {
			return nil, Report{}, fmt.Errorf("%s would not replay from the publishable snapshot; "+
				"please report this, and meanwhile use --full or --skip-check", result.Name)
		}
	}
	return published, replayed, nil
}
