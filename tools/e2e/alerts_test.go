//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/tools/testbed"
)

func inChart(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join("../../charts/aicr", name))
	require.NoError(t, err)
	return path
}

func TestPrometheusFiresAnAlertAndEndsIt(t *testing.T) {
	c, gateway, rules := sharedCluster(t), own(t, testbed.StartPushgateway), inChart(t, "files/alerts.yaml")
	prometheus := own(t, func() (*testbed.Prometheus, error) { return testbed.StartPrometheus(gateway.Host, rules) })
	term := newTerminal(t).on(c).withKeys()
	audit := func(cluster string, more ...string) result {
		return term.aicr(readOnly(append(more, "--format=prometheus", "--cluster-name", cluster, "--pushgateway", "http://"+gateway.Host)...)...)
	}
	firing := func(alert, labels string) string {
		return fmt.Sprintf(`ALERTS{alertstate="firing", alertname=%q, %s}`, alert, labels)
	}

	t.Run("a node loses a GPU", func(t *testing.T) {
		node := newScene(t, 0).patchNode(`{"status": {"allocatable": {"nvidia.com/gpu": "7"}}}`, `{"status": {"allocatable": {"nvidia.com/gpu": "8"}}}`)
		lint := term.command("promtool", "check", "metrics")
		lint.Stdin = strings.NewReader(audit("east").exits(1).stdout)
		_, err := testbed.Output(lint)
		require.NoError(t, err)
		t.Cleanup(func() {
			assert.NoError(t, prometheus.Await(firing("AicrGPUNodeSick", fmt.Sprintf(`cluster_name="east", node=%q`, node))))
		})
	})
	audit("west").exits(0)
	require.NoError(t, prometheus.Await(`aicr_gpu_nodes{cluster_name="west", state="healthy"} == 4`))
	require.NoError(t, prometheus.Await(firing("AicrCheckFailed", `cluster_name="east", check="gpu-nodes"`)))

	audit("east", "--push", gateway.Host+"/no/registry", "--key", "cosign.key").exits(4)
	require.NoError(t, prometheus.Await(firing("AicrAuditUndecided", `cluster_name="east"`)))
	audit("east", "--strict", "--wait=1s").exits(1).says("with warnings") // the test bed has an image from a mirror
	require.NoError(t, prometheus.Await(firing("AicrStrictAuditWarned", `cluster_name="east"`)))
	audit("east").exits(0)
	require.NoError(t, prometheus.Await(`absent(ALERTS{alertstate="firing"})`))

	term.aicr(readOnly("--pushgateway", "http://"+sharedRegistry(t).Host)...).exits(4).says("check that it is a Pushgateway")
}

func TestPromtoolFiresTheAlertsThatTakeADay(t *testing.T) {
	term, rules := newTerminal(t), inChart(t, "files/alerts.yaml")
	term.run("promtool", "check", "rules", rules).exits(0)
	firing := func(at time.Duration, alerts string) string {
		return fmt.Sprintf(`{eval_time: %dh, expr: 'count by (alertname) (ALERTS{alertstate="firing"})', exp_samples: [%s]}`, int(at.Hours()), alerts)
	}
	term.write("test.yaml", fmt.Sprintf(`{rule_files: [%q], evaluation_interval: 1m, tests: [
  {interval: 1m, input_series: [{series: aicr_run_timestamp_seconds, values: 0x1700}], promql_expr_test: [%s, %s]},
  {interval: 1m, promql_expr_test: [%[2]s, %[4]s]}]}`, rules, firing(25*time.Hour, ""),
		firing(27*time.Hour, `{labels: '{alertname="AicrAuditLate"}', value: 1}`), firing(27*time.Hour, `{labels: '{alertname="AicrAuditMissing"}', value: 1}`)))
	term.run("promtool", "test", "rules", "test.yaml").exits(0)
}
