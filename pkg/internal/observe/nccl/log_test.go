package nccl

import (
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
	"github.com/aicr-toolkit/aicr/tools/testenv"
)

// These logs are written for the tests. They are no measurements.
const (
	devices = `# Collective test starting: all_reduce_perf
#  Rank  0 Group  0 Pid     11 on     left device  0 [0000:01:00] NVIDIA H200
#  Rank  1 Group  0 Pid     12 on     left device  1 [0000:02:00] NVIDIA H200
#  Rank  2 Group  0 Pid     11 on    right device  0 [0000:01:00] NVIDIA H200
#  Rank  3 Group  0 Pid     12 on    right device  1 [0000:02:00] NVIDIA H200
`
	header = "#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong\n" +
		"#   (B)  (elements)  (us)  (GB/s)  (GB/s)  (us)  (GB/s)  (GB/s)\n"
	small  = "  1024   256  float  sum  -1  20.0  0.05  0.08  0  20.0  0.05  0.08  0\n"
	large  = "  8192  2048  float  sum  -1  30.0  200  300.5  0  30.0  201  301.5  0\n"
	footer = "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 150.3 \n"
	table  = header + small + large + footer

	asJSON = `{"args": ["./build/all_reduce_perf"], "results": [
		{"size": 8192, "out_of_place": {"bus_bw": 300.5, "nwrong": 0.0}, "in_place": {"bus_bw": 301.5, "nwrong": 0.0}},
		{"size": 1024, "out_of_place": {"bus_bw": 0.08, "nwrong": 0.0}, "in_place": {"bus_bw": 0.08, "nwrong": 0.0}}],
		"out_of_bounds": {"count": 0, "okay": "true"}, "average_bus_bandwidth": {"bandwidth": 150.3}}`
)

func tagged(tag, log string) string { return tag + strings.ReplaceAll(log, "\n", "\n"+tag) }

func TestEveryFormatGivesTheSameRun(t *testing.T) {
	for name, log := range map[string]string{
		"current": table,
		"before 2022": "# size count type redop time algbw busbw error time algbw busbw error\n" +
			"0 0 float sum 9 0.00 0.00 0e+00 9 0.00 0.00 0e+00\n8192 2048 float sum 30 200 300.5 5e-07 30 201 301.5 5e-07\n" + footer,
		"per iteration": "# size count type redop root time algbw busbw #wrong i_min i_max i_p99 i_cv% time algbw busbw #wrong i_min i_max i_p99 i_cv%\n" +
			"8192 2048 float sum -1 30 200 300.5 0 1 2 3 4 30 201 301.5 0 1 2 3 4\n" + footer,
		"timestamps":     strings.NewReplacer("#wrong\n", "#wrong timestamp\n", "  0\n", "  0 2026-01-02 03:04:05\n").Replace(table),
		"exponents":      strings.NewReplacer("30.0", "1.2e+07", "300.5", "3.005e+02").Replace(table),
		"mpirun tags":    tagged("[1,0]<stdout>:", table),
		"srun labels":    tagged(" 0: ", table),
		"CRLF and a BOM": "\ufeff" + strings.ReplaceAll(table, "\n", "\r\n"),
		"INFO lines":     header + small + "left:11:11 [0] NCCL INFO Launch mode Parallel\n" + large + footer,
		"a broken row":   header + "  1024  256  float  sum  -1left:11:11 [0] NCCL INFO Connected all rings\n 20.0 0.05 0.08 0\n" + large + footer,
		"slowest cycle":  header + strings.ReplaceAll(large, "300.5", "400") + large + small + strings.ReplaceAll(large, "300.5", "350") + footer,
		"JSON":           asJSON,
	} {
		run, err := Parse([]byte(log))
		require.NoError(t, err, name)
		assert.Equal(t, snapshot.AllReduce{Bytes: 8192, BusBandwidth: 300.5, InPlace: 301.5, Average: 150.3}, run, name)
	}
}

func TestWhatCastsDoubtIsRecorded(t *testing.T) {
	type flags struct{ cutShort, unchecked, wrong bool }
	for name, c := range map[string]struct {
		log  string
		want flags
	}{
		"no footer":             {header + small + large, flags{cutShort: true}},
		"largest row broken":    {header + small + "8192 2048 float sum -1\n" + footer, flags{cutShort: true}},
		"a crash, then a rerun": {header + small + table, flags{cutShort: true}},
		"NaN":                   {strings.Replace(table, "300.5", "NaN", 1), flags{cutShort: true}},
		"checking off":          {strings.ReplaceAll(table, "  0\n", "  N/A\n"), flags{unchecked: true}},
		"wrong in a row":        {strings.Replace(table, "0.08  0\n", "0.08  16\n", 1), flags{wrong: true}},
		"wrong in the footer":   {strings.Replace(table, "0 OK", "2 FAILED", 1), flags{wrong: true}},
		"wrong in JSON":         {strings.Replace(asJSON, `"nwrong": 0.0`, `"nwrong": 3.0`, 1), flags{wrong: true}},
		"unchecked JSON":        {strings.ReplaceAll(asJSON, `"nwrong": 0.0`, `"nwrong": null`), flags{unchecked: true}},
	} {
		run, err := Parse([]byte(c.log))
		require.NoError(t, err, name)
		assert.Equal(t, c.want, flags{run.CutShort, run.Unchecked, run.Wrong}, name)
	}
}

func TestDevicesAndTransports(t *testing.T) {
	const info = "left:11:11 [0] NCCL INFO "
	for lines, want := range map[string]snapshot.Transports{
		info + "Using network IB\n" + info + "NVLS multicast support is available on dev 0\n":      {},
		info + "Channel 00/0 : 1[1] -> 2[0] [send] via NET/Libfabric/0/GDRDMA\n":                   {Net: true},
		info + "Channel 00/0 : 1[1] -> 2[0] [send] via NET/Socket/0\n":                             {Socket: true},
		info + "Channel 00/0 : 1[1] -> 2[0] via P2P/MNNVL\n" + info + "NVLS comm 0x1 headRank 0\n": {MNNVL: true, NVLS: true},
	} {
		run, err := Parse([]byte(devices + lines + table))
		require.NoError(t, err)
		assert.Equal(t, want, run.Transports, lines)
		assert.Equal(t, []any{2, 4, []string{"NVIDIA H200"}}, []any{run.Hosts, run.Ranks, run.Models})
	}
}

func TestRefusals(t *testing.T) {
	for log, want := range map[string]string{
		"": "no result rows",
		"left:11:11 [0] NCCL INFO Bootstrap : Using eth0\n":             "no result rows",
		header + "0 0 float sum -1 9 0 0 0 9 0 0 0\n" + footer:          "no result rows",
		strings.Replace(devices, "all_reduce", "all_gather", 1) + table: `"all_gather_perf", not of all_reduce_perf`,
		strings.Replace(asJSON, "all_reduce", "alltoall", 1):            `"alltoall_perf"`,
		strings.ReplaceAll(table, "sum", "none"):                        "another collective",
		strings.Replace(table, "2048", "128", 1):                        "another collective",
		asJSON[:80]:                                                     "not the JSON",
	} {
		_, err := Parse([]byte(log))
		assert.ErrorContains(t, err, want)
	}
}

func TestRecordedLogs(t *testing.T) {
	for file, want := range map[string]snapshot.AllReduce{
		"nccl-old-a100-1node.log": {
			Bytes: 8589934592, BusBandwidth: 235.26, InPlace: 235.03, Average: 68.4048,
			Unchecked: true, Hosts: 1, Ranks: 8, Models: []string{"A100-SXM4-40GB"},
		},
		"nccl-mpitag-aws.log": {Bytes: 17179869184, BusBandwidth: 483.05, InPlace: 483.35, Average: 156.742},
		"nccl-2.18-gh200-2node.log": {
			Bytes: 134217728, BusBandwidth: 22.86, InPlace: 22.88, Average: 14.9966,
			Hosts: 2, Ranks: 2, Models: []string{"NVIDIA GH200 120GB"},
		},
	} {
		log, err := os.ReadFile(testenv.ReferenceData(t, "workloads", file))
		require.NoError(t, err)
		run, err := Parse(log)
		require.NoError(t, err)
		assert.Equal(t, want, run, file)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{devices + table, tagged("[1,0]<stdout>:", table), asJSON, "# size busbw busbw\n1 1 1 1"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, log []byte) {
		if run, err := Parse(log); err == nil {
			assert.Positive(t, run.Bytes)
			assert.LessOrEqual(t, run.Hosts, run.Ranks)
			assert.True(t, run.BusBandwidth >= 0 && !math.IsInf(run.BusBandwidth, 0), run.BusBandwidth)
		}
	})
}
