package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraint"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraintname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// CriteriaMatch names the result that says whether the cluster is the kind that the recipe is for.
const CriteriaMatch = "criteria-match"

func criteriaMatch() definition {
	return definition{name: CriteriaMatch, phase: checkname.Readiness, needsGPUNode: true, revisions: revision{judge: judgeCriteria}.inBothEditions()}
}

func judgeCriteria(in input) Result {
	f := in.findings()
	var wanted []string
	c := in.recipe.Criteria
	for _, criterion := range []struct{ name, want string }{{"service", c.Service}, {"accelerator", c.Accelerator}, {"os", c.OS}} {
		name, want := criterion.name, criterion.want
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
		for _, v := range byValue(in.told(readings)) {
			if v.value != want && (name != "service" || !slices.Contains(in.snapshot.Services(v.value), want)) {
				f.failf("%s is %s, not %s,%s", name, cmp.Or(v.value, "unknown"), want, in.where(v.groups...))
			}
		}
	}
	if len(wanted) == 0 {
		return notApplicable("the recipe names no service, accelerator or OS")
	}
	expected := strings.Join(wanted, ", ")
	return f.result(expected, expected+in.coverage(),
		"Pick the recipe for this cluster with 'aicr recipe -s SNAPSHOT', or one pool of it with --node-selector.")
}

// coverage says which nodes a fact was read on.
func (in input) coverage() string {
	gpu := in.gpuNodes
	switch {
	case gpu == 0:
		return ""
	case in.snapshot.Metadata.Imported && gpu > 1:
		return fmt.Sprintf(" (an imported snapshot: OS facts are from 1 of %d GPU nodes)", gpu)
	}
	return " on " + plural(gpu, "GPU node")
}

// told excuses the nodes that are out of service from having a value, as one that is
// still joining has none yet. Some other node must have one.
func (in input) told(readings []snapshot.Reading) []snapshot.Reading {
	if in.edition < secondEdition || !slices.ContainsFunc(readings, func(r snapshot.Reading) bool { return r.Value != "" }) {
		return readings
	}
	return slices.DeleteFunc(readings, func(r snapshot.Reading) bool { return r.Value == "" && r.Nodes != nil && r.Nodes.IsTakenOut() })
}

// valueOn is one value of a fact, with the indexes of the node groups that have it.
type valueOn struct {
	value  string
	groups []int
}

func byValue(readings []snapshot.Reading) []valueOn {
	var values []valueOn
	places := map[string]int{}
	for _, r := range readings {
		i, seen := places[r.Value]
		if !seen {
			i = len(values)
			places[r.Value] = i
			values = append(values, valueOn{value: r.Value})
		}
		if r.Nodes != nil {
			values[i].groups = append(values[i].groups, r.Group)
		}
	}
	return values
}

// where is " on 1 of 4 GPU nodes (name)" for node groups, or "" for none.
func (in input) where(groups ...int) string {
	if len(groups) == 0 {
		return ""
	}
	s, count := in.snapshot, 0
	for _, i := range groups {
		count += s.Nodes[i].Count
	}
	names := s.NamesAt(groups[0])
	if len(groups) > 1 {
		names += ", and others"
	}
	among := plural(in.gpuNodes, "GPU node")
	if !s.Nodes[groups[0]].GPU {
		among = plural(in.nodes, "node")
	}
	return fmt.Sprintf(" on %d of %s (%s)", count, among, names)
}

// factConstraint makes a check of a constraint on a fact of the snapshot.
func factConstraint(c recipe.Constraint) definition {
	return definition{
		name: c.Name, needsGPUNode: snapshot.IsNodeFact(c.Name) || c.Name == constraintname.DriverVersion,
		needs:     func(*recipe.Recipe) snapshot.Needs { return snapshot.FactNeeds(c.Name) },
		revisions: revision{judge: func(in input) Result { return judgeFact(in, c) }}.inBothEditions(),
	}
}

func judgeFact(in input, c recipe.Constraint) Result {
	state, _ := strings.CutPrefix(c.Name, nodeBounds)
	if in.edition >= secondEdition && (state == string(NodeSick) || state == string(NodeOutOfService)) && state != c.Name {
		return judgeNodeBound(in, c, NodeState(state))
	}
	if label, ok := constraintname.ParseLabel(c.Name, c.Value); ok && in.edition >= secondEdition {
		return judgeLabel(in, c, label)
	}
	f := in.findings()
	readings, err := in.snapshot.Fact(in.factOf(c))
	if err != nil {
		f.errorf("the snapshot lacks %s: %v", c.Name, err)
	}
	var seen []string
	on := ""
	for _, v := range byValue(in.told(readings)) {
		if len(v.groups) > 0 {
			on = in.coverage()
		}
		if v.value == "" {
			f.errorf("the snapshot lacks %s%s", c.Name, in.where(v.groups...))
			continue
		}
		seen = append(seen, v.value)
		f.compare(c, v.value, in.where(v.groups...))
	}
	values := firstFew(8, seen, ", ")
	r := f.result(c.Value, values+on, cmp.Or(c.Remediation, "Change the cluster so that "+c.Name+" is "+c.Value+"."))
	r.Seen = cmp.Or(values, r.Seen)
	return r
}

// compare records a value that does not meet a constraint, or cannot be compared with it.
func (f *findings) compare(c recipe.Constraint, value, where string) {
	expr, err := constraint.Parse(c.Value)
	holds := false
	if err == nil && f.in.edition == firstEdition {
		holds, err = expr.HoldsV1(value)
	} else if err == nil {
		holds, err = expr.Holds(value)
	}
	switch {
	case err != nil:
		f.errorf("cannot compare %s with %s%s: %v", value, c.Value, where, err)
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
	return definition{name: c.Name, revisions: []revision{{judge: func(input) Result {
		return Result{
			Status: NotRun, Expected: c.Value,
			Reason: "the bound " + c.Value + " was not measured: none of the recipe's checks reads it",
			Next:   "List the check that measures it in the recipe, or remove the constraint.",
		}
	}}}}
}
