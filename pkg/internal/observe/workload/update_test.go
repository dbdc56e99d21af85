package workload

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// wholeNodes is a Job's spec for pods that take a node each.
func wholeNodes(more string) string {
	return "{" + more + " template: {spec: {restartPolicy: Never, containers: [{name: c, image: 'c:1', resources: {limits: {nvidia.com/gpu: 8}}}]}}}"
}

func TestACronJobGetsItsOwnRunsRoomUnlessRunsOverlap(t *testing.T) {
	for policy, room := range map[string]int64{"Replace": 1, "Forbid": 1, "Allow": 0} {
		c := newCluster(1)
		c.node(0).Used[gpu] = 8
		c.Running = []snapshot.Running{{Kind: "Job.batch", Namespace: "default", Name: "w-29981234", Requests: snapshot.Resources{gpu: 8}, Nodes: []string{"node-0"}}}
		g := observe(t, c.Snapshot, fmt.Sprintf("{apiVersion: batch/v1, kind: CronJob, metadata: {name: w}, "+
			"spec: {schedule: '@daily', concurrencyPolicy: %s, jobTemplate: {spec: %s}}}", policy, wholeNodes("")))[0]
		assert.Equal(t, room, g.Room.AtMost, policy)
	}
}

func TestPodsThatAQuotaHoldsBackTakeNoNode(t *testing.T) {
	c := newCluster(2)
	c.put(quotas, "default/q", "spec.hard.requests.nvidia.com/gpu=8")
	gangs := observe(t, c.Snapshot,
		"{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: "+wholeNodes("parallelism: 4,")+"}",
		"{apiVersion: batch/v1, kind: Job, metadata: {name: b, namespace: other}, spec: "+wholeNodes("parallelism: 2,")+"}")
	assert.EqualValues(t, 1, gangs[1].Room.AtMost)
}

func TestWhatAJobHasFinishedNeedsNoRoom(t *testing.T) {
	set := Set{DryRun: func(string, string, string, any) (scheduling.Answer, error) {
		return scheduling.Answer{Judged: true, Exists: true, Before: []byte(`{"status": {"succeeded": 3}}`)}, nil
	}}
	require.NoError(t, set.Add("w.yaml", []byte("{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: "+wholeNodes("parallelism: 4, completions: 4,")+"}")))
	assert.EqualValues(t, 1, set.Observe(nil, newCluster(1).Snapshot).Files[0].Gangs[0].Members)
}

func TestPodsOnOneNodeMayShareADisk(t *testing.T) {
	c := newCluster(1)
	c.put(claims, "default/d", "spec.accessModes.0=ReadWriteOnce", "status.phase=Bound")
	g := observe(t, c.Snapshot, "{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {parallelism: 2, template: {spec: {restartPolicy: Never, "+
		"nodeSelector: {kubernetes.io/hostname: node-0}, volumes: [{name: d, persistentVolumeClaim: {claimName: d}}], containers: [{name: c, image: 'c:1'}]}}}}")[0]
	require.Len(t, g.Notes, 1)
	assert.Equal(t, "no-gang", g.Notes[0].Rule)
}
