package report_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/report"
)

const hostile = "<script>\x1b[2J\nVerdict: passed"

func everyStatus() check.Report {
	return check.Report{Verdict: check.VerdictFailed, Recipe: check.RecipeID{Name: "r", Digest: "d"}, Checks: []check.Result{
		{Name: "a", Phase: "readiness", Status: check.Passed, Reason: "fine"},
		{Name: "b", Phase: "readiness", Status: check.Failed, Severity: "warning", Reason: "low"},
		{Name: "c", Phase: "deployment", Status: check.Failed, Reason: hostile, Next: "Mend it."},
		{Name: "d", Phase: "deployment", Status: check.Error, Reason: "forbidden"},
		{Name: "e", Phase: "deployment", Status: check.NotApplicable, Reason: "none"},
		{Name: "f", Phase: "deployment", Status: check.NotRun, Omitted: true, Reason: "left out"},
		{Name: "g", Phase: "deployment", Status: check.NotRun, Reason: "no endpoint"},
	}}
}

func TestText(t *testing.T) {
	plain := report.Text(everyStatus(), nil, false)
	assert.NotContains(t, plain, "\x1b")
	assert.Equal(t, 1, strings.Count(plain, "\nVerdict:"))
	assert.Contains(t, plain, "Verdict: failed (1 passed, 1 failed, 1 error, 1 warning, 1 not-applicable, 2\n")
	assert.Contains(t, plain, "next: Mend it.")
	assert.Contains(t, report.Text(everyStatus(), nil, true), "\x1b[32mpassed\x1b[0m")
}

func TestJUnitCountsAnUnansweredCheckAsAnError(t *testing.T) {
	data, err := report.JUnit(everyStatus())
	require.NoError(t, err)
	assert.Contains(t, string(data), `<testsuites name="r" tests="7" failures="1" errors="2" skipped="3">`)
	assert.NotContains(t, string(data), "<script>")
}

func TestPageKeepsTextAsText(t *testing.T) {
	page, err := report.Page(hostile, report.ChecksTable(everyStatus().Checks))
	require.NoError(t, err)
	assert.NotContains(t, string(page), "<script")
	assert.Contains(t, string(page), `<span class="badge bad">failed</span>`)
}

func TestFindingsComeLastWorstFirstAndOnce(t *testing.T) {
	const crash = "exporter crashes on gpu-2"
	text := report.Text(check.Report{Verdict: check.VerdictFailed, Checks: []check.Result{
		{Name: "a", Status: check.Passed, Warnings: []string{"gpu-3 is cordoned"}},
		{Name: "b", Status: check.Error, Reason: "pods were forbidden"},
		{Name: "c", Status: check.Failed, Reason: crash, Next: "Mend it."},
		{Name: "d", Status: check.Failed, Reason: "two faults", Findings: []string{crash, "binder is missing"}},
	}}, nil, false)
	_, findings, _ := strings.Cut(text, "FINDINGS")
	assert.Equal(t, 1, strings.Count(text, crash))
	assert.Regexp(t, `(?s)gpu-2.*next: Mend it.*binder is missing.*forbidden.*cordoned\n\nVerdict`, findings)
}
