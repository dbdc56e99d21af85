package workload

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func (c testCluster) reserve(queue, flavor string, gpus int) {
	const first = "status.flavorsReservation.0."
	c.put(clusterQueues, queue, first+"name="+flavor, first+"resources.0.name="+gpu, fmt.Sprint(first, "resources.0.total=", gpus))
}

// gpuQuota is a ClusterQueue or a Cohort with a quota of the example's flavor.
func gpuQuota(kind, name, fields, quota string) string {
	return fmt.Sprintf("---\napiVersion: kueue.x-k8s.io/v1beta2\nkind: %s\nmetadata: {name: %s}\nspec: {%s resourceGroups: "+
		"[{coveredResources: [nvidia.com/gpu], flavors: [{name: gpu-nodes, resources: [{name: nvidia.com/gpu, %s}]}]}]}\n", kind, name, fields, quota)
}

func TestBorrowingInACohort(t *testing.T) {
	member := func(name, quota string) string { return gpuQuota("ClusterQueue", name, "cohortName: lab,", quota) }
	for name, tt := range map[string]struct {
		own, others        string
		ownUse, othersUse  int
		wantCap, wantTaken int64
	}{
		"alone":                 {"", "", 4, 0, 24, 4},
		"another's quota":       {"", member("other", "nominalQuota: 10"), 4, 6, 34, 10},
		"another cohort's":      {"", gpuQuota("ClusterQueue", "other", "cohortName: far,", "nominalQuota: 10"), 0, 6, 24, 0},
		"a borrowing limit":     {", borrowingLimit: 2", member("other", "nominalQuota: 10"), 0, 6, 26, 0},
		"a lending limit":       {"", member("other", "nominalQuota: 10, lendingLimit: 3"), 0, 8, 27, 1},
		"lent out":              {"", member("other", "nominalQuota: 10"), 0, 30, 34, 30},
		"what it does not lend": {", lendingLimit: 4", member("other", "nominalQuota: 10"), 0, 14, 34, 14},
		"a parent's quota": {"", gpuQuota("Cohort", "lab", "parentName: top,", "nominalQuota: 1, borrowingLimit: 5") +
			gpuQuota("Cohort", "top", "", "nominalQuota: 100"), 0, 0, 30, 0},
	} {
		c := newCluster(4)
		c.reserve("shared", "gpu-nodes", tt.ownUse)
		c.reserve("other", "gpu-nodes", tt.othersUse)
		g := observe(t, c.Snapshot, edit(t, example(t, queued), "nominalQuota: 24", "nominalQuota: 24"+tt.own, "  namespaceSelector", "  cohortName: lab\n  namespaceSelector")+tt.others)[0]
		require.Len(t, g.Limits, 1, name)
		l := g.Limits[0]
		assert.Equal(t, []int64{tt.wantCap, tt.wantTaken}, []int64{l.Max[gpu], l.Used[gpu]}, name)
		assert.Equal(t, snapshot.Resources{gpu: 16, cpu: 34_000}, l.Asks, "Kueue counts the Job that ends first, too")
	}

	loop := gpuQuota("Cohort", "a", "parentName: b,", "nominalQuota: 1") + gpuQuota("Cohort", "b", "parentName: a,", "nominalQuota: 1")
	assert.Equal(t, []string{"kueue-unsure"}, weighty(observe(t, nil, example(t, queued)+loop)[0]))
}

func TestAFlavorDecidesTheNodes(t *testing.T) {
	queues := edit(t, example(t, queued), "nominalQuota: 24}\n", "nominalQuota: 16}\n"+
		"        - {name: spot, resources: [{name: cpu, nominalQuota: 100}, {name: nvidia.com/gpu, nominalQuota: 16}]}\n") +
		"  nodeLabels: {pool: own}\n---\n" +
		"{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: spot}, spec: {nodeLabels: {pool: spot}}}\n"
	next := edit(t, ending(object("batch/v1", "Job", "suspend: true, parallelism: 2, completionMode: Indexed, template: POD8")),
		"{name: a}", "{name: a, labels: {kueue.x-k8s.io/queue-name: research}}")
	c := newCluster(4)
	for i, pool := range []string{"own", "own", "own", "spot"} {
		c.node(i).Labels["pool"] = pool
	}
	gangs := observe(t, c.Snapshot, queues, next, next)
	assert.Equal(t, "shared/gpu-nodes", gangs[0].Limits[0].Name)
	assert.Equal(t, "shared/spot", gangs[1].Limits[0].Name, "the first flavor is full")
	assert.Equal(t, map[string]int{"not selected": 3}, gangs[1].Pods[0].Barred)
	assert.Len(t, gangs[1].Notes, 1, "no gang, and no word of being suspended")
	assert.Equal(t, snapshot.Resources{gpu: 16}, gangs[2].Limits[0].Earlier, "both are full")

	selective := edit(t, next, "{containers:", "{nodeSelector: {pool: spot, unrelated: a}, containers:")
	assert.Equal(t, "shared/spot", observe(t, nil, selective, queues)[0].Limits[0].Name)
}

func TestTheDefaultLocalQueueTakesWhatNamesNone(t *testing.T) {
	unlabelled := edit(t, example(t, queued), "kueue.x-k8s.io/queue-name", "team")
	assert.Empty(t, observe(t, nil, unlabelled)[0].Limits)
	assert.Len(t, observe(t, nil, edit(t, unlabelled, "  name: research", "  name: default"))[0].Limits, 1)
}

func TestKueueDoesNotCountAWorkloadAgainstItself(t *testing.T) {
	c := newCluster(2)
	c.reserve("shared", "gpu-nodes", 20)
	c.run("JobSet.jobset.x-k8s.io", "finetune", 0, 1)
	assert.Equal(t, snapshot.Resources{gpu: 4}, observe(t, c.Snapshot, example(t, queued))[0].Limits[0].Used)
}
