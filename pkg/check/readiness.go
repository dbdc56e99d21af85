package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraint"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// CriteriaMatch names the result that says whether the cluster is the kind that the recipe is for.
const CriteriaMatch = "criteria-match"

func criteriaMatch() definition {
	return definition{name: CriteriaMatch, revision: 1, judge: judgeCriteria}
}

func judgeCriteria(in input) Result {
	var f findings
	var wanted []string
	c := in.recipe.Criteria
	for _, criterion := range [][2]string{{"service", c.Service}, {"accelerator", c.Accelerator}, {"os", c.OS}} {
		name, want := criterion[0], criterion[1]
		if want == "" || want == "any" {
			continue
		}
		wanted = append(wanted, name+" "+want)
		if !f.known(snapshot.ListNodes, in.snapshot.State(snapshot.ListNodes)) {
			continue
		}
		readings := in.snapshot.Criterion(name)
		if len(readings) == 0 {
			f.failf("%s %s was not seen: the cluster has no GPU node", name, want)
		}
		for _, v := range byValue(readings) {
			if v.value != want {
				f.failf("%s is %s, not %s,%s", name, cmp.Or(v.value, "unknown"), want, v.where(in.snapshot))
			}
		}
	}
	if len(wanted) == 0 {
		return notApplicable("the recipe names no service, accelerator or OS")
	}
	expected := strings.Join(wanted, ", ")
	return f.result(expected, expected+coverage(in.snapshot),
		"Pick the recipe for this cluster with 'aicr recipe -s SNAPSHOT', or one pool of it with --node-selector.")
}

// coverage says which nodes a fact was read on.
func coverage(s *snapshot.Snapshot) string {
	gpu := snapshot.Count(s.GPUNodes())
	switch {
	case gpu == 0:
		return ""
	case s.Metadata.Imported && gpu > 1:
		return fmt.Sprintf(" (an imported snapshot: OS facts are from 1 of %d GPU nodes)", gpu)
	}
	return " on " + plural(gpu, "GPU node")
}

// valueOn is one value of a fact, with the groups that have it.
type valueOn struct {
	value  string
	groups []snapshot.NodeGroup
}

func byValue(readings []snapshot.Reading) []valueOn {
	var values []valueOn
	for _, r := range readings {
		i := slices.IndexFunc(values, func(v valueOn) bool { return v.value == r.Value })
		if i < 0 {
			i, values = len(values), append(values, valueOn{value: r.Value})
		}
		if r.Nodes != nil {
			values[i].groups = append(values[i].groups, *r.Nodes)
		}
	}
	return values
}

// where is " on 1 of 4 GPU nodes (name)", or "" for a fact of the whole cluster.
func (v valueOn) where(s *snapshot.Snapshot) string {
	if len(v.groups) == 0 {
		return ""
	}
	names := s.Names(v.groups[0])
	if len(v.groups) > 1 {
		names += ", and others"
	}
	among := plural(snapshot.Count(s.GPUNodes()), "GPU node")
	if !v.groups[0].GPU {
		among = plural(snapshot.Count(s.Nodes), "node")
	}
	return fmt.Sprintf(" on %d of %s (%s)", snapshot.Count(v.groups), among, names)
}

// factConstraint makes a check of a constraint on a fact of the snapshot.
func factConstraint(c recipe.Constraint) definition {
	return definition{
		name: c.Name, revision: 1,
		needs: func(*recipe.Recipe) snapshot.Needs { return snapshot.FactNeeds(c.Name) },
		judge: func(in input) Result { return judgeFact(in.snapshot, c) },
	}
}

func judgeFact(s *snapshot.Snapshot, c recipe.Constraint) Result {
	var f findings
	readings, err := s.Fact(c.Name)
	if err != nil {
		f.doubtf("the snapshot lacks %s: %v", c.Name, err)
	}
	var seen []string
	on := ""
	for _, v := range byValue(readings) {
		if len(v.groups) > 0 {
			on = coverage(s)
		}
		if v.value == "" {
			f.doubtf("the snapshot lacks %s%s", c.Name, v.where(s))
			continue
		}
		seen = append(seen, v.value)
		f.compare(c, v.value, v.where(s))
	}
	values := strings.Join(seen, ", ")
	r := f.result(c.Value, values+on, cmp.Or(c.Remediation, "Change the cluster so that "+c.Name+" is "+c.Value+"."))
	r.Seen = cmp.Or(values, r.Seen)
	return r
}

// compare records a value that does not meet a constraint, or cannot be compared with it.
func (f *findings) compare(c recipe.Constraint, value, where string) {
	expr, err := constraint.Parse(c.Value)
	holds := false
	if err == nil {
		holds, err = expr.Holds(value)
	}
	switch {
	case err != nil:
		f.doubtf("cannot compare %s with %s%s: %v", value, c.Value, where, err)
	case !holds:
		f.failf("found %s%s, and the recipe needs %s", value, where, c.Value)
	}
}

// isBound tells a floor, a ceiling or an exact version from a plain setting.
func isBound(c recipe.Constraint) bool {
	return strings.IndexAny(strings.TrimSpace(c.Value), "<>=!") == 0 || strings.HasPrefix(c.Name, "Deployment.")
}

// unmeasured stands for a bound that none of the recipe's checks looks at.
func unmeasured(c recipe.Constraint) definition {
	return definition{name: c.Name, revision: 1, judge: func(input) Result {
		return Result{
			Status: NotRun, Expected: c.Value,
			Reason: "the bound " + c.Value + " was not measured: none of the recipe's checks reads it",
			Next:   "List the check that measures it in the recipe, or remove the constraint.",
		}
	}}
}
