package check

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraintname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// judgeLabel holds a label of every GPU node to a constraint.
func judgeLabel(in input, c recipe.Constraint, label constraintname.Label) Result {
	f := in.findings()
	values, known := in.snapshot.GPUNodeLabel(label.Key)
	if !known {
		f.errorf("the snapshot lacks the GPU nodes' label %s", label.Key)
	}

	total, seen := 0, []string(nil)
	for _, v := range values {
		total += v.Count
	}
	for _, v := range values {
		where := fmt.Sprintf(" on %d of %s", v.Count, plural(total, "GPU node"))
		if len(v.Names) > 0 {
			where += " (" + nodeNames(v.Names) + ")"
		}
		f.label(c, label, v, where)
		if v.Unset {
			v.Value = "unset"
		}
		seen = append(seen, v.Value)
	}

	shown := firstFew(8, seen, ", ")
	r := f.result(c.Value, shown+in.coverage(), cmp.Or(c.Remediation, "Change the label "+label.Key+" on those nodes."))
	r.Seen = cmp.Or(shown, r.Seen)
	return r
}

func (f *findings) label(c recipe.Constraint, label constraintname.Label, v snapshot.LabelValue, where string) {
	switch {
	case label.Absent && !v.Unset:
		f.failf("the label %s is set%s, and the recipe needs it absent", label.Key, where)
	case label.Absent, v.Unset && onlyExcludes(label.Bound):
	case v.Unset:
		f.failf("the label %s is not set%s, and the recipe needs %s", label.Key, where, c.Value)
	case label.Bound != "":
		f.compare(c, v.Value, where)
	case v.Value != label.Exactly:
		f.failf("the label %s is %s%s, and the recipe needs %s", label.Key, v.Value, where, c.Value)
	}
}

// onlyExcludes is true of "!= a", which a node without the label meets, as in a Kubernetes selector.
func onlyExcludes(bound string) bool {
	return strings.HasPrefix(bound, "!=") && !strings.ContainsAny(strings.ReplaceAll(bound, "!=", ""), "<>=|")
}
