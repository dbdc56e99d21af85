package check

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/celrule"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// ownRule makes a check of one of a recipe's rules.
func ownRule(rule recipe.Rule) definition {
	return definition{
		name: rule.Name, phase: rule.InPhase(), needsGPUNode: rule.For.Type == recipe.GPUNodes,
		needs:     func(*recipe.Recipe) snapshot.Needs { return snapshot.Needs{Rules: []recipe.Rule{rule}} },
		revisions: []revision{{judge: func(in input) Result { return judgeRule(in, rule) }}},
	}
}

func judgeRule(in input, rule recipe.Rule) Result {
	f, record := in.findings(), in.snapshot.Rule(rule)
	next := cmp.Or(rule.Remedy, "Change what is named, so that the rule's expression holds.")
	code, err := celrule.Compile(celrule.Source{Type: rule.For.ListedType(), Variables: rule.Variables, Expression: rule.Expression})
	if err != nil {
		f.errorf("%s: %v", rule.Name, err)
		return f.result(rule.Expression, "", next)
	}
	if !f.known(rule.For.ListedType()+" for "+rule.Name, record.State) {
		return f.result(rule.Expression, "", next)
	}

	total := 0
	for _, g := range record.Groups {
		total += g.Count
	}
	switch {
	case record.State == snapshot.NotServed && rule.AllowNone: // it may be misspelt, so this is no pass
		r := notApplicable("the cluster has no " + rule.For.Type)
		r.Warnings = []string{fmt.Sprintf("%s: the API %s is not served; compare it with 'kubectl api-resources'", rule.Name, rule.For.Type)}
		return r
	case record.State == snapshot.NotServed:
		f.failf("%s: the API %s is not served", rule.Name, rule.For.Type)
		next = "Compare the rule's type with 'kubectl api-resources'."
	case total == 0 && !rule.AllowNone:
		f.failf("%s: it matches no object: there are no %s", rule.Name, selection(rule.For))
		next = "Install what the rule is for. If there need be none, give it allowNone."
	}
	f.ruleGroups(rule, code, record.Groups, total)

	r := f.result(rule.Expression, fmt.Sprintf("holds of %d %s", total, selection(rule.For)), next)
	if r.Status == Error {
		r.Next = "Mend the rule or the snapshot: docs/rules.md has the limits, and how to read a field that may be absent."
	}
	return r
}

func (f *findings) ruleGroups(rule recipe.Rule, code *celrule.Rule, groups []snapshot.RuleGroup, total int) {
	for _, g := range groups {
		which := fmt.Sprintf("%d of %d %s", g.Count, total, rule.For.Type)
		if len(g.Names) > 0 {
			which += " (" + nodeNames(g.Names) + ")"
		}
		if g.Unread != "" {
			f.errorf("%s: cannot read %s of %s%s", rule.Name, g.Unread, which, strings.TrimSuffix(": "+g.Cause, ": "))
			continue
		}
		holds, err := code.Holds(g.Values, f.in.budget)
		switch {
		case errors.Is(err, celrule.ErrLimit):
			f.errorf("%s: %v", rule.Name, err)
			return
		case err != nil:
			f.errorf("%s: cannot judge %s, with %s: %v", rule.Name, which, g.Values, err)
		case !holds:
			f.failf("%s: it does not hold of %s, with %s", rule.Name, which, g.Values)
		}
	}
}

// selection is "deployments.apps in web with app=shop".
func selection(of recipe.Objects) string {
	text := of.Type
	if of.Name != "" {
		text += " named " + of.Name
	}
	if of.Namespace != "" {
		text += " in " + of.Namespace
	}
	if len(of.Labels) > 0 {
		text += " with " + selector(of.Labels)
	}
	return text
}
