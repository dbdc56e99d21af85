package nccl

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// The logs in testdata have nccl-tests' format. Their figures are made up.
func sample(t *testing.T, name string) string {
	t.Helper()
	log, err := os.ReadFile("testdata/" + name + ".log")
	require.NoError(t, err)
	return string(log)
}

func parsed(t *testing.T, log string) snapshot.AllReduce {
	t.Helper()
	run, err := Parse([]byte(log))
	require.NoError(t, err)
	return run
}

func twoNodes(bytes int64) snapshot.AllReduce {
	return snapshot.AllReduce{
		Hosts: 2, Ranks: 16, Models: []string{"NVIDIA H100 80GB HBM3"}, Bytes: bytes, BusBandwidth: 400, InPlace: 400, Average: 400,
	}
}

func TestEveryCollectorLeavesTheSameRun(t *testing.T) {
	const now = "2026-01-02T03:04:05.123456789Z"
	behind := func(prefix string) func(string) string {
		return func(line string) string { return prefix + line }
	}
	inJSON := func(key, text string) string {
		entry, err := json.Marshal(map[string]string{key: text, "time": now})
		require.NoError(t, err)
		return string(entry)
	}
	collectors := map[string]func(string) string{
		"none": behind(""), "Open MPI": behind("[1,0]<stdout>:"), "Open MPI 5": behind("[prterun-a-1@1,0]<stdout>: "),
		"Hydra": behind("[0] "), "srun": behind(" 0: "), "torchrun": behind("[default0]:"),
		"kubectl": behind("[pod/job-0/nccl] " + now + " "), "syslog": behind("Jan  2 03:04:05 node-a nccl[7]: "),
		"numbers": behind("1767323045 12 "), "BuildKit": behind("#12 0.5 "), "braces": behind("{0} "),
		"stern":  behind("\x1b[32mjob-0\x1b[0m \x1b[34mnccl\x1b[0m "),
		"colour": func(line string) string { return "\x1b[1;32m" + line + "\x1b[0m" },
		"CRI": func(line string) string {
			half := len(line) / 2
			return now + " stdout P " + line[:half] + "\n" + now + " stderr F noise\n" + now + " stdout F " + line[half:]
		},
		"Docker":       func(line string) string { return inJSON("log", line+"\n") },
		"stern's JSON": func(line string) string { return inJSON("message", "[1,0]<stdout>:"+line) },
	}
	logs := map[string]int64{"whole": 8 << 30, "rank-tag": 8 << 30, "kubectl-prefix": 8 << 30, "last-row": 8 << 30, "only-row": 16 << 30}
	for name, collect := range collectors {
		for file, bytes := range logs {
			t.Run(name+"/"+file, func(t *testing.T) {
				var log strings.Builder
				for line := range strings.Lines(sample(t, file)) {
					log.WriteString(collect(strings.TrimSuffix(line, "\n")) + "\n")
				}
				assert.Equal(t, twoNodes(bytes), parsed(t, log.String()))
			})
		}
	}
}

func TestARowIsJoinedAtEachPiece(t *testing.T) {
	const start, half = "  8192  2048  float  sum  -1", "  30.0  200  300.5  0"
	for _, between := range []string{
		"left:11:11 [0] NCCL INFO Channel 00/16 : 0 1 2 3\n",
		"3f2a1b:11:11 [0] NCCL INFO Connected\n10-0-1-5:1:1 [0] NCCL INFO Trees 1 2 3 4\n",
		"\n[2026-01-02 03:04:05] left:11:11 [0] net.cc:12 NCCL WARN slow\n",
		"NCCL version 2.27.7+cuda12.8\n",
	} {
		row := start + between + half + between + half + between + "\n"
		want := snapshot.AllReduce{Bytes: 8192, BusBandwidth: 300.5, InPlace: 300.5, Average: 150.3}
		assert.Equal(t, want, parsed(t, header+row+footer), between)

		wrong := start + half + "  30.0  200  300.5  16" + between + footer
		assert.True(t, parsed(t, header+wrong).Wrong, between)
	}
	withinAFigure := start + "  30.0  200  30left:11:11 [0] NCCL INFO Connected\n0.5  0" + half + "\n"
	assert.True(t, parsed(t, header+small+withinAFigure+footer).CutShort)
	labelled := "0: " + start + "0: " + half + "0: " + half + "\n"
	assert.InDelta(t, 300.5, parsed(t, header+labelled+footer).BusBandwidth, 0)
}

func TestAnotherExperimentIsRecorded(t *testing.T) {
	assert.Equal(t, 2, parsed(t, sample(t, "group-per-node")).Groups)
	assert.Equal(t, 8, parsed(t, sample(t, "group-per-rail")).Groups)

	product := strings.NewReplacer("float  sum", "double  prod", "300.5", "90", "8192", "16384").Replace(large)
	run := parsed(t, header+product+footer)
	assert.Equal(t, []string{"double", "prod"}, []string{run.DataType, run.Operation})
	assert.Equal(t, parsed(t, table), parsed(t, header+product+large+product+footer), "of several, the sum of floats counts")

	oneNode := strings.ReplaceAll(devices, "right", "left")
	assert.True(t, parsed(t, oneNode+table+devices+table).UnlikeRuns)
	assert.False(t, parsed(t, devices+table+devices+table).UnlikeRuns)
	firstHost, _, _ := strings.Cut(devices, "#  Rank  2")
	assert.Equal(t, 1, parsed(t, devices+firstHost+table).Hosts, "a run that crashed before its table lends no devices")

	_, err := Parse([]byte(strings.ReplaceAll(table, "-1", "0")))
	assert.ErrorContains(t, err, "another collective")
}

func TestTheJSONFormRecordsTheExperiment(t *testing.T) {
	config := `"config": {"nthreads": 1, "ngpus": 8, "devices": [
		{"rank": 0, "group": 0, "hostname": "left", "device_info": "NVIDIA H200"},
		{"rank": 8, "group": 1, "hostname": "right", "device_info": "NVIDIA H200"}]}, "results"`
	report := strings.NewReplacer(`"results"`, config, `"size"`, `"type": "int8", "redop": "max", "size"`).Replace(asJSON)
	assert.Equal(t, snapshot.AllReduce{
		Hosts: 2, Ranks: 16, Groups: 2, Models: []string{"NVIDIA H200"}, DataType: "int8", Operation: "max",
		Bytes: 8192, BusBandwidth: 300.5, InPlace: 301.5, Average: 150.3,
	}, parsed(t, report))

	_, err := Parse([]byte(strings.Replace(report, `"ngpus": 8`, `"ngpus": 9000000000`, 1)))
	assert.ErrorContains(t, err, "more than")
}
