package check

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func TestWhatALivingClusterMayLack(t *testing.T) {
	const check = "expected-resources"
	type pods = snapshot.PodGroup
	// web has four pods, of which the last is this one.
	web := func(ready int, last pods, edit func(*snapshot.Workload)) func(*recorded) {
		return func(c *recorded) {
			c.withNodes(4)
			w := c.workload("binder")
			last.Count, last.Nodes = 1, []string{"hushcorp-cpu-1"}
			w.Desired, w.Ready, w.Pods = 4, ready, []pods{{Count: 3, Phase: "Running"}, last}
			edit(w)
		}
	}
	asIs := func(*snapshot.Workload) {}
	rolling := func(most int) func(*snapshot.Workload) {
		return func(w *snapshot.Workload) { w.Rolling, w.Outdated, w.MaxUnavailable = true, 2, most }
	}
	starting, crashing := pods{Unready: true, Problem: "ContainerCreating"}, pods{Unready: true, Problem: "CrashLoopBackOff"}
	// exporter has a pod that is not ready, on a node that was edited so.
	exporter := func(edit nodeEdit, troubled bool) func(*recorded) {
		return func(c *recorded) {
			c.withNodes(4, edit)
			w := c.workload("dcgm-exporter")
			w.Ready, w.Pods = 3, []pods{{Count: 3}, {Count: 1, Unready: true, NodeTroubled: troubled, Nodes: []string{"hushcorp-gpu-2"}}}
			c.policy()["status.state"] = "notReady"
		}
	}
	for _, tt := range []struct {
		damage
		warning string
	}{
		{damage{"a rollout within its bounds", web(3, starting, rolling(1)), check, Passed, ""}, "rolling out within its bounds, with 3 of 4"},
		{damage{"a rollout past them", web(3, starting, rolling(0)), check, Failed, "3 of 4 pods ready"}, ""},
		{damage{"a rollout to a broken image", web(4, crashing, rolling(1)), check, Failed, "cannot finish its rollout"}, ""},
		{damage{"a rollout that leaves none", web(0, starting, rolling(4)), check, Failed, "0 of 4"}, ""},
		{damage{"a stalled rollout", web(4, starting, func(w *snapshot.Workload) { w.Rolling, w.Stalled = true, true }), check, Failed, "past its deadline"}, ""},
		{damage{"a crash, and no rollout", web(3, crashing, asIs), check, Failed, "(CrashLoopBackOff on hushcorp-cpu-1)"}, ""},
		{damage{"a replica on a node that is down", web(3, pods{Unready: true, NodeTroubled: true}, asIs), check, Passed, ""}, "since a node is down"},
		{damage{"the only replica there", web(0, pods{Unready: true, NodeTroubled: true}, func(w *snapshot.Workload) { w.Desired = 1 }), check, Failed, "0 of 1"}, ""},
		{damage{"a restart loop", web(4, pods{Restarting: true}, asIs), check, Passed, ""}, "restart loop on hushcorp-cpu-1"},
		{damage{"an operand on a node in repair", exporter(all(cordoned, down), true), check, Passed, ""}, "notReady until its operands have settled"},
		{damage{"an operand on another node", exporter(all(cordoned, down), false), check, Failed, "(not ready on hushcorp-gpu-2)"}, ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			c := loadRecorded(t)
			tt.do(c)
			result := named(t, c.judge(Selection{ReadOnly: true}), tt.check)
			assert.Equal(t, tt.status, result.Status, result.Reason)
			assert.Contains(t, result.Reason, tt.reason)
			assert.Empty(t, result.Findings, "one cause, one finding")
			assert.Contains(t, strings.Join(result.Warnings, "\n"), tt.warning)
		})
	}
}

func TestADaemonSetThatBelongsOnEveryGPUNode(t *testing.T) {
	const check = "platform-health"
	missing := func(name string, nodes ...string) func(*recorded) {
		return func(c *recorded) {
			c.withNodes(4)
			w := c.workload(name)
			w.Desired, w.Ready, w.Missing, w.MissingOn = w.Desired-len(nodes), w.Ready-len(nodes), len(nodes), nodes
		}
	}
	judgeEach(t, []damage{
		{"the DRA plugin", missing("kubelet-plugin", "hushcorp-gpu-1", "hushcorp-gpu-2"), check, Failed, "only 2 of 4 GPU nodes; it is not on hushcorp-gpu-1, hushcorp-gpu-2"},
		{"one that CPU nodes make up for", missing("discovery-worker", "hushcorp-gpu-1"), check, Failed, "not on hushcorp-gpu-1"},
		{"the MIG manager", missing("mig-manager", "hushcorp-gpu-1"), check, Passed, ""},
		{"two that share the nodes", func(c *recorded) {
			missing("dcgm-4.x", "hushcorp-gpu-1")(c)
			other := c.workload("dcgm-3.x")
			other.Desired, other.Ready, other.Missing = 1, 1, 3
		}, check, Passed, ""},
		{"outside the selector", func(c *recorded) {
			c.withNodes(4, labelled("pool=a"), labelled("pool=b"))
			w := c.workload("kubelet-plugin")
			w.Desired, w.Ready, w.Missing, w.MissingOn = 3, 3, 1, []string{"hushcorp-gpu-1"}
			require.NoError(t, c.s.Narrow(map[string]string{"pool": "a"}))
		}, check, Passed, ""},
	})
}

func TestNVIDIADrivers(t *testing.T) {
	const check = "gpu-operator-health"
	driver := func(list snapshot.State, state string) func(*recorded) {
		return func(c *recorded) {
			c.withNodes(4)
			c.policy()[driverMode] = "true"
			c.s.Lists[nvidiaDriverNeed().Key()] = snapshot.List{State: list, Kept: []string{"status.state"}}
			if state != "" {
				c.s.Lists[nvidiaDriverNeed().Key()] = snapshot.List{State: list, Kept: []string{"status.state"}, Objects: []snapshot.Object{
					{Name: "hushcorp", Fields: map[string]string{"status.state": state}},
				}}
			}
		}
	}
	judgeEach(t, []damage{
		{"ready", driver(snapshot.Listed, "ready"), check, Passed, ""},
		{"not ready", driver(snapshot.Listed, "notReady"), check, Failed, "NVIDIADriver hushcorp is notReady"},
		{"forbidden", driver(snapshot.Forbidden, ""), check, Error, "nvidiadrivers"},
		{"forbidden, and not in use", func(c *recorded) { driver(snapshot.Forbidden, "")(c); c.policy()[driverMode] = "false" }, check, Passed, ""},
	})
}
