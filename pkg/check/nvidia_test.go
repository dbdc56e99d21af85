package check

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraintname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func TestACheckThatOnlyNVIDIAHasIsNotRunAndTheRestIsJudged(t *testing.T) {
	for _, name := range Lacking() {
		assert.NotContains(t, checkname.Names(), name)
		c := loadRecorded(t)
		usual := len(Run(c.r, c.s, Selection{}).Checks)
		c.r.Validation.Performance = &recipe.Phase{Checks: []string{name}, Constraints: []recipe.Constraint{{Name: name, Value: ">= 1"}}}
		report := c.judge(Selection{ReadOnly: true})
		assert.Equal(t, NotRun, named(t, report, name).Status)
		assert.Equal(t, Passed, named(t, report, "operator-health").Status)
		assert.Len(t, report.Checks, usual+1, "its bound is no result of its own")
		assert.True(t, report.Undecided())
		assert.False(t, c.judge(Selection{ReadOnly: true, Skip: []string{name}}).Undecided())
	}
}

func TestNVIDIAsBoundOnTheDriverIsJudged(t *testing.T) {
	const name = constraintname.DriverVersion
	bound := func(c *recorded, value string) {
		c.r.Validation.Performance = &recipe.Phase{Constraints: []recipe.Constraint{{Name: name, Value: value}}}
	}
	judgeEach(t, []damage{
		{"met", func(c *recorded) { bound(c, ">= 580.95.05") }, name, Passed, "580."},
		{"not met", func(c *recorded) { bound(c, ">= 615") }, name, Failed, "needs >= 615"},
		{"at the top level", func(c *recorded) { c.require(name, ">= 615") }, name, Failed, "needs >= 615"},
		{"no label", func(c *recorded) {
			bound(c, ">= 580")
			delete(c.s.Nodes[0].Labels, snapshot.LabelDriver)
		}, name, Error, "lacks"},
	})

	first := Revisions{List: 1, Checks: map[string]int{name: 1}}
	c := loadRecorded(t)
	bound(c, ">= 615")
	assert.Equal(t, NotRun, named(t, RunAt(c.r, c.s, Selection{}, first), name).Status)
	c = loadRecorded(t)
	c.require(name, ">= 615")
	assert.Equal(t, Error, named(t, RunAt(c.r, c.s, Selection{}, first), name).Status)
}
