package export

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

func TestOnlyAWholePassOnRealNodesMeetsARequirement(t *testing.T) {
	type edit func(*check.Result, *evidence.Result)
	status := func(s check.Status) edit { return func(c *check.Result, _ *evidence.Result) { c.Status = s } }
	for name, tt := range map[string]struct {
		check string
		edit  edit
		want  string
	}{
		"passed":         {"gang-scheduling", status(check.Passed), implemented},
		"failed":         {"gang-scheduling", status(check.Failed), "Not Implemented"},
		"not run":        {"gang-scheduling", status(check.NotRun), ""},
		"error":          {"gang-scheduling", status(check.Error), ""},
		"not applicable": {"gang-scheduling", status(check.NotApplicable), ""},
		"only a part":    {"inference-gateway", status(check.Passed), ""},
		"not listed":     {"gang-scheduling", func(c *check.Result, _ *evidence.Result) { c.Name = "operator-health" }, ""},
		"a warning":      {"gang-scheduling", func(c *check.Result, _ *evidence.Result) { c.Warnings = []string{"a"} }, ""},
		"old revision":   {"gang-scheduling", func(c *check.Result, _ *evidence.Result) { c.Revision-- }, ""},
		"imported":       {"gang-scheduling", func(c *check.Result, _ *evidence.Result) { c.Imported = true }, ""},
		"simulated":      {"gang-scheduling", func(_ *check.Result, r *evidence.Result) { r.Predicate.Method.Simulated = true }, ""},
		"not replayed":   {"gang-scheduling", func(_ *check.Result, r *evidence.Result) { r.Recipe = nil }, ""},
		"a custom image": {"gang-scheduling", func(c *check.Result, r *evidence.Result) { r.Predicate.Method.CustomProbes = []string{c.Name} }, ""},
	} {
		definition, _ := check.Lookup(tt.check)
		checks := []check.Result{{Name: tt.check, Status: check.Passed, Revision: definition.Revision}}
		r := &evidence.Result{Recipe: &recipe.Recipe{}, Predicate: &evidence.Predicate{}, Contents: &evidence.Contents{Report: check.Report{Checks: checks}}}
		tt.edit(&checks[0], r)
		answer := answerFor(r, definition.Requirement)
		assert.Equal(t, tt.want, answer.status, name)
		assert.NotEmpty(t, answer.notes, name)
	}
}
