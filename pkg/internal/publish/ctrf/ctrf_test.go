package ctrf_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/ctrf"
)

func TestCTRFSkipsOnlyWhatNobodyAskedFor(t *testing.T) {
	data, err := ctrf.Marshal([]check.Result{
		{Status: check.Passed}, {Status: check.Failed, Severity: "warning"}, {Status: check.Failed}, {Status: check.Error},
		{Status: check.NotApplicable}, {Status: check.NotRun, Omitted: true}, {Status: check.NotRun},
	}, time.Unix(1, 0), "v1")
	require.NoError(t, err)
	var got ctrf.Report
	require.NoError(t, json.Unmarshal(data, &got))
	assert.Equal(t, ctrf.Summary{Tests: 7, Passed: 1, Failed: 1, Skipped: 2, Other: 3, Start: 1000, Stop: 1000}, got.Results.Summary)
	assert.Equal(t, "error", got.Results.Tests[3].RawStatus)
}
