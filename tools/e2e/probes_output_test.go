//go:build e2e || e2epods

package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/check"
)

// smiOutput and allReduceOutput have the programs' formats. Their figures are made up.
func smiOutput(product, driver string, gpus int) string {
	return strings.Repeat(strings.ReplaceAll(product, "-", " ")+", "+driver+"\n", gpus)
}

func allReduceOutput(product string, hosts []string, gpus int, info string, busbw float64) string {
	var text strings.Builder
	for rank := range len(hosts) * gpus {
		fmt.Fprintf(&text, "#  Rank %2d Group  0 Pid    100 on %s device %2d [0000:01:00] %s\n", rank, hosts[rank/gpus], rank%gpus, product)
	}
	for line := range strings.Lines(info) {
		fmt.Fprintf(&text, "%s:100:100 [0] NCCL INFO %s", hosts[0], line)
	}
	return text.String() + fmt.Sprintf(`#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong
   8388608     2097152  float  sum  -1  100  1.00  2.00  0  100  1.00  2.00  0
8589934592  2147483648  float  sum  -1  100  1.00  %.2[1]f  0  100  1.00  %.2[1]f  0
# Out of bounds values : 0 OK
# Avg bus bandwidth    : 1
`, busbw)
}

// probing gives validate's arguments for a JSON report of only those probes.
func probing(recipe string, probes []string, more ...string) []string {
	args := []string{"validate", "-r", recipe, "--format", "json"}
	for _, c := range check.Definitions() {
		if !slices.Contains(probes, c.Name) {
			args = append(args, "--skip-check", c.Name)
		}
	}
	return append(args, more...)
}

// probeResults are a JSON report's results, by name.
type probeResults map[string]check.Result

func resultsIn(t *testing.T, stdout string) probeResults {
	t.Helper()
	var report check.Report
	require.NoError(t, json.Unmarshal([]byte(stdout), &report), stdout)
	results := probeResults{}
	for _, r := range report.Checks {
		results[r.Name] = r
	}
	return results
}

func (results probeResults) say(t *testing.T, status check.Status, reasons map[string]string) {
	t.Helper()
	for name, reason := range reasons {
		assert.Equal(t, status, results[name].Status, "%s: %s", name, results[name].Reason)
		assert.Contains(t, strings.Join(append(results[name].Findings, results[name].Reason), "\n"), reason, name)
		t.Logf("%s: %s: %s", name, results[name].Status, results[name].Reason)
	}
}
