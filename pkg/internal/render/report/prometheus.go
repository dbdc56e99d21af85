package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/check"
)

// Run is what metrics say of a run, beside its report.
type Run struct {
	Cluster string
	// Seen is when the cluster was looked at: for a snapshot file, when that was taken.
	Seen time.Time
	Took time.Duration
	// Strict is set if a warning fails the run.
	Strict bool
	// Unfinished is set if the run was cut short, or its evidence was not signed or pushed.
	Unfinished bool
}

var labelValue = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// Prometheus is a report in the text format that Prometheus scrapes.
func Prometheus(r check.Report, run Run) []byte {
	var out strings.Builder
	family := func(name, help string) func(value float64, labels ...string) {
		fmt.Fprintf(&out, "# HELP aicr_%s %s\n# TYPE aicr_%[1]s gauge\n", name, help)
		return func(value float64, labels ...string) {
			var pairs []string
			for pair := range slices.Chunk(append([]string{"cluster_name", run.Cluster, "recipe", r.Recipe.Name}, labels...), 2) {
				pairs = append(pairs, pair[0]+`="`+labelValue.Replace(strings.ToValidUTF8(pair[1], "?"))+`"`)
			}
			fmt.Fprintf(&out, "aicr_%s{%s} %s\n", name, strings.Join(pairs, ","), strconv.FormatFloat(value, 'f', -1, 64))
		}
	}
	is := map[bool]float64{true: 1}

	sample := family("verdict", "1 for the run's verdict, and 0 for the others.")
	for _, verdict := range []check.Verdict{check.VerdictPassed, check.VerdictFailed, check.VerdictIncomplete} {
		sample(is[r.Verdict == verdict], "verdict", string(verdict))
	}
	family("undecided", "1 if a check that was asked for could not tell, or the evidence was not signed or pushed.")(is[r.Undecided() || run.Unfinished])
	family("warned", "1 if there was a warning.")(is[r.Warned()], "strict", strconv.FormatBool(run.Strict))
	sample = family("check_status", "1 for each check, with its status.")
	for _, c := range r.Checks {
		sample(1, "check", c.Name, "phase", c.Phase, "status", string(c.Status), "severity", cmp.Or(c.Severity, "error"))
	}

	counts := map[check.NodeState]int{}
	sample = family("gpu_node_state", "1 for each GPU node that is not healthy, with its state.")
	for _, n := range r.Nodes {
		counts[n.State] += max(1, n.Count)
		if n.State != check.NodeHealthy && n.Count == 0 { // a count stands for nodes that have no names
			sample(1, "node", n.Name, "state", string(n.State))
		}
	}
	if len(r.Nodes) > 0 || slices.ContainsFunc(r.Checks, judgedNodes) { // else "0 sick" would be a guess
		sample = family("gpu_nodes", "The GPU nodes in each state.")
		for _, state := range []check.NodeState{check.NodeHealthy, check.NodeSick, check.NodeOutOfService} {
			sample(float64(counts[state]), "state", string(state))
		}
	}
	family("run_timestamp_seconds", "When the cluster was looked at.")(float64(run.Seen.Unix()))
	family("run_duration_seconds", "How long the run took.")(run.Took.Round(time.Millisecond).Seconds())
	return []byte(out.String())
}

func judgedNodes(c check.Result) bool {
	return c.Name == check.GPUNodes && (c.Status == check.Passed || c.Status == check.Failed)
}
