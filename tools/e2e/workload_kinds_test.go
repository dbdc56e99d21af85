//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/tools/testbed"
)

// splitExample returns an example's workload, and the objects that follow it.
func splitExample(t *testing.T, name string) (workload, rest string) {
	t.Helper()
	data, err := os.ReadFile(workloadExample(t, name))
	require.NoError(t, err)
	workload, rest, _ = strings.Cut(string(data), "---\n")
	return workload, rest
}

func TestWorkloadsAgainstWhatTheClusterHolds(t *testing.T) {
	c := own(t, filled("a100-oke-ubuntu-training-kubeflow", testbed.Layout{GPUNodes: 4}))
	term := newTerminal(t).on(c)
	judge := func(part, manifest string, args ...string) check.Result {
		term.write("w.yaml", manifest)
		return resultsByName(t, term, append(args, "--workload", "w.yaml")...)["workload-1/"+part]
	}
	for _, crd := range []string{"LocalQueue localqueues Namespaced", "ClusterQueue clusterqueues Cluster", "ResourceFlavor resourceflavors Cluster"} {
		require.NoError(t, c.Define("kueue.x-k8s.io/v1beta2 "+crd))
	}
	trainJob, runtime := splitExample(t, "trainjob.yaml")
	jobSet, queues := splitExample(t, "jobset-kueue.yaml")
	require.NoError(t, c.Apply(runtime+"---\n"+queues))

	term.aicr("snapshot", "-o", "snapshot.yaml").exits(0)
	for _, from := range [][]string{nil, {"--no-cluster", "-s", "snapshot.yaml"}} {
		assert.Equal(t, check.Passed, judge("nodes", trainJob, from...).Status)
		assert.Contains(t, judge("nodes", strings.Replace(trainJob, "numNodes: 2", "numNodes: 64", 1), from...).Reason, "at most 4 of its 64 pods")
		assert.Equal(t, check.Passed, judge("queue", jobSet, from...).Status)
		assert.Contains(t, judge("queue", strings.ReplaceAll(jobSet, ": 2\n", ": 4\n"), from...).Reason, "nvidia.com/gpu 32, and the cap is 24")
	}

	// The real scheduler and controllers run these.
	manifest := func(apiVersion, kind, name, spec, limits string) string {
		return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {%s template: {metadata: {labels: {job-name: %[3]s}}, spec: {
			restartPolicy: %[6]s, terminationGracePeriodSeconds: 0, tolerations: [{operator: Exists}], containers: [{name: c, image: "example.com/c:1", resources: {limits: {%[5]s}}}]}}}}`,
			apiVersion, kind, name, spec, limits, map[bool]string{true: "Never", false: "Always"}[kind == "Job"])
	}
	awaitPods := func(name string, want int) {
		require.Eventually(t, func() bool {
			return len(strings.Fields(strings.Join(nodesOfJobs(t, c)[name], " "))) == want
		}, time.Minute, 100*time.Millisecond)
	}
	turns := manifest("batch/v1", "Job", "turns", "parallelism: 8,", "nvidia.com/gpu: 8")
	assert.Contains(t, strings.Join(judge("nodes", turns).Warnings, ""), "at most 4 of its 8 pods at a time")
	require.NoError(t, c.Apply(turns))
	awaitPods("turns", 4)
	kubectl(t, c, "delete", "job", "turns", "--cascade=foreground")

	serving := manifest("apps/v1", "Deployment", "serving", "replicas: 4, selector: {matchLabels: {job-name: serving}},", "nvidia.com/gpu: 8")
	require.NoError(t, c.Apply(serving))
	awaitPods("serving", 4)
	assert.Equal(t, check.Passed, judge("nodes", serving).Status)
	assert.Equal(t, check.Failed, judge("nodes", strings.ReplaceAll(serving, "serving", "another")).Status)

	require.NoError(t, c.Apply(manifest("apps/v1", "DaemonSet", "agent", "selector: {matchLabels: {job-name: agent}},", "cpu: 100m")))
	awaitPods("agent", len(strings.Fields(kubectl(t, c, "get", "nodes", "-o", "name"))))
	all := kubectl(t, c, "get", "node", testbed.GPUNode(0), "-o", "jsonpath={.status.allocatable.cpu}")
	assert.Contains(t, judge("nodes", manifest("batch/v1", "Job", "whole", "", "cpu: "+all)).Reason, "the platform's own pods")
}
