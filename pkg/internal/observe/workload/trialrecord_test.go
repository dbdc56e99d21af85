package workload

import (
	"compress/gzip"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func trialStage(t *testing.T, name string) *snapshot.Snapshot {
	file, err := os.Open("testdata/trial/" + name + ".yaml.gz")
	require.NoError(t, err)
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	require.NoError(t, err)
	data, err := io.ReadAll(unpacked)
	require.NoError(t, err)
	s, err := snapshot.Parse(name, data)
	require.NoError(t, err)
	return s
}

// "make trial" wrote the table: what the real controllers did with each workload, on two recorded clusters.
func TestEveryVerdictAgreesWithWhatTheRealControllersDid(t *testing.T) {
	stages := map[string]*snapshot.Snapshot{"idle": trialStage(t, "idle"), "busy": trialStage(t, "busy")}
	table, err := os.ReadFile("testdata/trial/outcomes.tsv")
	require.NoError(t, err)
	rows := slices.Collect(strings.Lines(string(table)))[1:]
	require.GreaterOrEqual(t, len(rows), 200)
	untold := 0
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		stage, started, onlyTheServerKnows, manifest := cells[0], cells[3] == "started", cells[4] == "true", cells[5]
		var set Set
		require.NoError(t, set.Add("w.yaml", []byte(manifest)))
		switch got := judge(&set, stages[stage]); {
		case got == check.VerdictIncomplete:
			untold++
		case !onlyTheServerKnows:
			assert.Equal(t, started, got == check.VerdictPassed, row)
		}
	}
	assert.LessOrEqual(t, 10*untold, len(rows))
}
