package check

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// recorded is the example snapshot with its recipe, for a test to damage.
type recorded struct {
	t *testing.T
	r *recipe.Recipe
	s *snapshot.Snapshot
}

func loadRecorded(t *testing.T) *recorded {
	t.Helper()
	catalog, err := recipe.Embedded()
	require.NoError(t, err)
	r, err := catalog.Recipe("a100-oke-ubuntu-training-kubeflow")
	require.NoError(t, err)
	require.NoError(t, bom.Attach(r, catalog))
	data, err := os.ReadFile("../../docs/examples/snapshot.yaml")
	require.NoError(t, err)
	s, err := snapshot.Parse("snapshot.yaml", data)
	require.NoError(t, err)
	return &recorded{t, r, s}
}

func (c *recorded) index(name string) int {
	i := slices.IndexFunc(c.s.Workloads, func(w snapshot.Workload) bool { return strings.HasSuffix(w.Name, name) })
	require.GreaterOrEqual(c.t, i, 0, name)
	return i
}

func (c *recorded) workload(name string) *snapshot.Workload { return &c.s.Workloads[c.index(name)] }

func (c *recorded) remove(name string) {
	i := c.index(name)
	c.s.Workloads = slices.Delete(c.s.Workloads, i, i+1)
}

func (c *recorded) forbid(key string) { c.s.Lists[key] = snapshot.List{State: snapshot.Forbidden} }

func (c *recorded) policy() map[string]string {
	return c.s.Lists["clusterpolicies.nvidia.com"].Objects[0].Fields
}

func (c *recorded) require(name, value string) {
	c.r.Constraints = slices.DeleteFunc(slices.Clone(c.r.Constraints), func(old recipe.Constraint) bool { return old.Name == name })
	c.r.Constraints = append(c.r.Constraints, recipe.Constraint{Name: name, Value: value})
}

// oddNode gives the last GPU node a group of its own.
func (c *recorded) oddNode() *snapshot.NodeGroup {
	odd := c.s.Nodes[0]
	odd.Count, odd.Members = 1, odd.Members[3:]
	c.s.Nodes[0].Count, c.s.Nodes[0].Members = 3, c.s.Nodes[0].Members[:3]
	c.s.Nodes = append(c.s.Nodes, odd)
	return &c.s.Nodes[len(c.s.Nodes)-1]
}

// judge runs the checks, and requires the stored publishable form to replay them and to name nothing private.
func (c *recorded) judge(sel Selection) Report {
	c.t.Helper()
	report := Run(c.r, c.s, sel)
	published, publishedReport, err := Publish(c.r, c.s, sel, false)
	require.NoError(c.t, err)
	data, err := published.Marshal()
	require.NoError(c.t, err)
	assert.NotContains(c.t, string(data), "hushcorp")
	reread, err := snapshot.Parse("published", data)
	require.NoError(c.t, err)
	assert.Equal(c.t, publishedReport, Run(c.r, reread, sel))
	assert.Equal(c.t, report.Verdict, publishedReport.Verdict)
	return report
}

func named(t *testing.T, report Report, name string) Result {
	t.Helper()
	i := slices.IndexFunc(report.Checks, func(r Result) bool { return r.Name == name })
	require.GreaterOrEqual(t, i, 0, name)
	return report.Checks[i]
}

type damage struct {
	name   string
	do     func(*recorded)
	check  string
	status Status
	reason string
}

func judgeEach(t *testing.T, cases []damage) {
	t.Helper()
	for _, tt := range cases {
		t.Run(tt.name, func(t *testing.T) {
			c := loadRecorded(t)
			tt.do(c)
			result := named(t, c.judge(Selection{ReadOnly: true}), tt.check)
			assert.Equal(t, tt.status, result.Status, result.Reason)
			assert.Contains(t, result.Reason, tt.reason)
			assert.Equal(t, tt.status == Failed || tt.status == Error, result.Next != "", "the next step")
		})
	}
}

func TestAHealthyClusterPassesEveryReadOnlyCheck(t *testing.T) {
	report := loadRecorded(t).judge(Selection{ReadOnly: true})
	for _, r := range report.Checks {
		if r.Probe {
			assert.True(t, r.Status == NotRun && r.Omitted, r.Name)
		} else {
			assert.Equal(t, Passed, r.Status, "%s: %s", r.Name, r.Reason)
		}
	}
	assert.Equal(t, VerdictIncomplete, report.Verdict)
	assert.False(t, report.Undecided())
}

func TestTheNamesThatRecipesMayListAreTheDefinitions(t *testing.T) {
	var names []string
	for _, d := range Definitions() {
		names = append(names, d.Name)
		assert.Positive(t, d.Revision, d.Name)
		assert.NotEmpty(t, d.Passes, d.Name)
		assert.Contains(t, checkname.Phases(), d.Phase, d.Name)
	}
	assert.Equal(t, names, checkname.Names(), "run 'make docs'")
}

func TestAProbeThatWasAskedForAndLeftNoObservationIsUndecided(t *testing.T) {
	report := loadRecorded(t).judge(Selection{})
	assert.Equal(t, VerdictIncomplete, report.Verdict)
	assert.True(t, report.Undecided())
}

func TestNarrowingNeverLeavesOutReadiness(t *testing.T) {
	c := loadRecorded(t)
	c.remove("binder")
	sel := Selection{Phases: []string{"conformance"}, Skip: []string{"platform-health", "dra-support"}, ReadOnly: true}
	report := c.judge(sel)
	assert.Equal(t, VerdictIncomplete, report.Verdict)
	assert.Equal(t, "left out by --phase", named(t, report, "expected-resources").Reason)
	assert.Equal(t, "left out by --skip-check", named(t, report, "platform-health").Reason)

	sel.ReadOnly = false
	assert.Contains(t, Probes(c.r, sel), "gang-scheduling")
	assert.NotContains(t, Probes(c.r, sel), "dra-support")
	assert.NotContains(t, Probes(c.r, sel), "check-nvidia-smi")

	c.s.Server.Version = "v1.20.0"
	assert.Equal(t, VerdictFailed, c.judge(sel).Verdict)
}

func TestVerdictOf(t *testing.T) {
	hardware := Result{Name: CriteriaMatch, Status: Passed}
	listed := func(s Status) Result { return Result{Name: "platform-health", Status: s} }
	for _, tt := range []struct {
		results []Result
		want    Verdict
	}{
		{[]Result{hardware, listed(Passed), listed(NotApplicable)}, VerdictPassed},
		{[]Result{listed(Passed), {Status: Failed, Severity: "warning"}}, VerdictPassed},
		{[]Result{hardware, {Name: GPUNodes, Status: Passed}}, VerdictIncomplete},
		{[]Result{hardware, {Name: "dra-support", Status: Passed}, listed(NotApplicable)}, VerdictIncomplete},
		{[]Result{hardware, listed(NotApplicable)}, VerdictIncomplete},
		{[]Result{listed(Passed), listed(Error)}, VerdictIncomplete},
		{[]Result{listed(Passed), listed(NotRun)}, VerdictIncomplete},
		{[]Result{listed(Error), listed(Failed)}, VerdictFailed},
		{nil, VerdictIncomplete},
	} {
		assert.Equal(t, tt.want, VerdictOf(tt.results), "%+v", tt.results)
	}
}

func TestABoundThatNoCheckReadsIsNotPassed(t *testing.T) {
	c := loadRecorded(t)
	c.r.Validation.Performance = &recipe.Phase{Constraints: []recipe.Constraint{
		{Name: "nccl-all-reduce-bw", Value: ">= 100"}, {Name: "inference-model", Value: "a/b"},
	}}
	report := c.judge(Selection{ReadOnly: true})
	assert.Contains(t, named(t, report, "nccl-all-reduce-bw").Reason, "was not measured")
	assert.True(t, report.Undecided())
	assert.False(t, slices.ContainsFunc(report.Checks, func(r Result) bool { return r.Name == "inference-model" }))
}

func TestNoBoundIsDroppedSilently(t *testing.T) {
	for name, value := range map[string]string{
		operatorFloor:                      ">= v99", // the check reads the deployment phase's
		operatorFloor + ".min":             ">= v99",
		"Deployment.kai-scheduler.version": "0.1.1",
	} {
		c := loadRecorded(t)
		c.r.Validation.Performance = &recipe.Phase{Constraints: []recipe.Constraint{{Name: name, Value: value}}}
		report := Run(c.r, c.s, Selection{ReadOnly: true})
		assert.Equal(t, NotRun, named(t, report, name).Status)
		assert.True(t, report.Undecided(), name)
	}
}
