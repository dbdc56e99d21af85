package workload

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func ownVolcanoConfig(c testCluster) {
	c.operator("vc-scheduler").Flags = map[string]string{"scheduler-conf": "true"}
}

func withHierarchy(c testCluster) {
	const plugin = volcanoFile + ".tiers.0.plugins.0"
	c.put(volcanoConfigMap().Key(), "system/volcano-scheduler-configmap",
		volcanoFile+".actions=enqueue, allocate", plugin+".name=capacity", plugin+".enableHierarchy=true")
}

func volcanoCases() []noteCase {
	return []noteCase{
		{"volcano-config-assumed", training, "queue-name", nil, ownVolcanoConfig},
		{"volcano-config-unread", training, "queue-name", nil, func(c testCluster) {
			ownVolcanoConfig(c)
			c.put(volcanoQueues, "child", "spec.parent=default")
		}},
	}
}

func volcanoVerdict(t *testing.T, c testCluster, name string) check.Verdict {
	path := filepath.Join("testdata", "volcano-queues", name)
	before, _ := filepath.Glob(path + ".before.yaml")
	return verdict(t, c.Snapshot, append(before, path+".yaml")...)
}

// These are what KubeRay 1.7.0 and Volcano 1.15.1 did, as their charts configure them, on 4 nodes of 8 GPUs.
func TestVolcanosQueuesAsItsChartHasThem(t *testing.T) {
	for name, starts := range map[string]bool{
		"queue-parent-cap": true, "queue-has-child": true, "queue-root": true, "queue-cpu-zero": true, "queue-pods-cap": true,
		"fit-replicas-above-max": false, "quota-needs-memory": false, "quota-submitter-limits": false,
	} {
		c := newCluster(4)
		c.put(volcanoQueues, volcanoRoot, "status.state=Open")
		assert.Equal(t, map[bool]check.Verdict{true: check.VerdictPassed, false: check.VerdictFailed}[starts], volcanoVerdict(t, c, name), name)
	}
}

func TestAGangThatVolcanoAdmittedAndCannotPlaceHoldsItsRoom(t *testing.T) {
	const name = "testdata/volcano-queues/queue-stuck-gang-ahead"
	c := newCluster(4)
	assert.Equal(t, check.VerdictPassed, verdict(t, c.Snapshot, name+".yaml"))
	assert.Equal(t, check.VerdictFailed, verdict(t, c.Snapshot, name+".before.yaml", name+".yaml"), "in the same run")

	c.put(volcanoGroups, "default/stuck", "spec.queue=default", "status.phase=Inqueue", "spec.minResources.nvidia.com/gpu=25")
	assert.Equal(t, check.VerdictFailed, verdict(t, c.Snapshot, name+".yaml"), "in the cluster")
}

func TestParentsCountOnlyWithVolcanosHierarchy(t *testing.T) {
	for _, name := range []string{"queue-parent-cap", "queue-has-child"} {
		c := newCluster(4)
		withHierarchy(c)
		assert.Equal(t, check.VerdictFailed, volcanoVerdict(t, c, name), name)

		c.state(volcanoConfigMap().Key(), snapshot.Forbidden)
		ownVolcanoConfig(c)
		assert.Equal(t, check.VerdictIncomplete, volcanoVerdict(t, c, name), name)
	}
}
