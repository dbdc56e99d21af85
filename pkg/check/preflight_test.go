package check

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/workload"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// privateJob has the marker word in all that a user names.
const privateJob = `apiVersion: scheduling.run.ai/v2
kind: Queue
metadata: {name: hushcorp-queue}
spec: {resources: {gpu: {limit: 24}, cpu: {limit: -1}, memory: {limit: -1}}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: hushcorp-job
  namespace: hushcorp-shop
  labels: {kai.scheduler/queue: hushcorp-queue}
  annotations: {kai.scheduler/topology: hushcorp, kai.scheduler/topology-required-placement: nvidia.com/gpu.clique}
spec:
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      schedulerName: kai-scheduler
      nodeSelector: {hushcorp.example/pool: gpu}
      containers:
        - {name: hushcorp, image: "hushcorp.example/train:1", resources: {limits: {nvidia.com/gpu: 8}}}
`

// submit adds the preflight of files to a cluster that has all that it reads.
func (c *recorded) submit(texts ...string) {
	for _, need := range workload.Needs().Objects {
		if c.s.State(need.Key()) != snapshot.Forbidden {
			l := c.s.Lists[need.Key()]
			l.State, l.Kept = snapshot.Listed, slices.Concat(l.Kept, need.Paths())
			c.s.Lists[need.Key()] = l
		}
	}
	c.list(snapshot.Need{Type: "resourceslices.resource.k8s.io", Fields: []string{"spec"}})
	c.s.Workloads = append(c.s.Workloads, snapshot.Workload{Kind: "Deployment", Namespace: "hushcorp-shop", Name: "volcano-scheduler", Ready: 1})
	var set workload.Set
	for _, text := range texts {
		require.NoError(c.t, set.Add("/home/hushcorp/job.yaml", []byte(text)))
	}
	c.s.Preflight = set.Observe(c.r, c.s)
}

func TestPreflight(t *testing.T) {
	const manifest, queue, nodes = "workload-1/manifest", "workload-1/queue", "workload-1/nodes"
	with := func(pairs ...string) func(*recorded) {
		return onNVLink(func(c *recorded) { c.submit(strings.NewReplacer(pairs...).Replace(privateJob)) })
	}
	busy := onNVLink(func(c *recorded) {
		c.s.Nodes[0].Members[0].Used["nvidia.com/gpu"], c.s.Nodes[0].Members[1].Used["nvidia.com/gpu"] = 1, 1
		c.submit(privateJob)
	})
	twice := onNVLink(func(c *recorded) { c.submit(privateJob, privateJob) })
	judgeEach(t, []damage{
		{"sound", with(), manifest, Passed, "job.yaml:7: Job hushcorp-job: 2 members (nvidia.com/gpu 16)"},
		{"admitted", with(), queue, Passed, "fits KAI queue hushcorp-queue"},
		{"room", with(), nodes, Passed, "2 pods, kept together by nvidia.com/gpu.clique; the 4 nodes that it may use have free: nvidia.com/gpu 32"},
		{"an image", with("train:1", "train"), manifest, Failed, "job.yaml:21: image hushcorp.example/train goes by the tag latest"},
		{"a resource", with("nvidia.com/gpu: 8", "hushcorp: 8"), manifest, Failed, "hushcorp is no valid resource name"},
		{"a device", with("nvidia.com/gpu: 8", "hushcorp.example/chip: 8"), nodes, Failed, "4 short of hushcorp.example/chip"},
		{"a kind", with("batch/v1\nkind: Job", "hushcorp.example/v1\nkind: hushcorp"), manifest, Error, "may make pods"},
		{"a scheduler", with("Name: kai-scheduler", "Name: hushcorp"), nodes, Error, "cannot tell"},
		{"no queue at all", with("Name: kai-scheduler", "Name: default-scheduler"), queue, NotApplicable, "no queue"},
		{"no pod", with("parallelism: 2", "parallelism: 0"), nodes, NotApplicable, "asks for no pod"},
		{"a level", with("placement: nvidia.com/gpu.clique", "placement: hushcorp-row"), nodes, Failed, "job.yaml:12: the topology has no level"},
		{"over the cap", with("limit: 24", "limit: 15"), queue, Failed, "job.yaml:11: the gang does not fit KAI queue hushcorp-queue: it asks for nvidia.com/gpu 16, and the cap is 15"},
		{"at the cap", with("limit: 24", "limit: 16"), queue, Passed, "fits"},
		{"larger than a clique", with("parallelism: 2", "parallelism: 4"), nodes, Failed, "largest domain has 3 nodes, there is room for at most 3 of its 4 pods; idle nodes would not do"},
		{"busy nodes", busy, nodes, Failed, "at most 1 of its 2 pods; wait for running work"},
		{"once", twice, queue, Passed, "fits"},
		{"not twice", twice, "workload-2/queue", Failed, "the workloads before it 16"},
		{"nor on the nodes", twice, "workload-2/nodes", Failed, "after the 1 workload before it"},
		{"what waits holds nothing", onNVLink(func(c *recorded) {
			c.submit(strings.Replace(privateJob, "pool: gpu", "pool: none", 1), privateJob)
		}), "workload-2/queue", Passed, "fits"},
		{"pods forbidden", onNVLink(func(c *recorded) { c.forbid(snapshot.ListPods); c.submit(privateJob) }), nodes, Error, "does not list pods"},
		{"a trial failed", func(c *recorded) { with()(c); c.s.Preflight.Files[0].Gangs[0].Room.Placed-- }, nodes, Error, "only 3 of 4 trial placements"},
		{"room that the free capacity belies", func(c *recorded) {
			with()(c)
			c.s.Preflight.Files[0].Gangs[0].Room.Groups[0].Free["nvidia.com/gpu"] = 15
		}, nodes, Failed, "does not fit"},
	})
}

func TestTheRayFloorIsTheRecipes(t *testing.T) {
	data, err := os.ReadFile("../../docs/examples/workloads/rayjob-gang.yaml")
	require.NoError(t, err)
	old := strings.ReplaceAll(string(data), "2.55.1-gpu", "2.49.2-hushcorp")
	const check = "workload-1/manifest"
	judgeEach(t, []damage{
		{"new enough", onRay(func(c *recorded) { c.submit(string(data)) }), check, Passed, "3 members"},
		{"one image is older", onRay(func(c *recorded) { c.submit(old) }), check, Failed, "Ray 2.49.2 does not meet the floor >= 2.52.0"},
		{"the recipe beats the catalog", onRay(func(c *recorded) { c.submit(old); c.s.Preflight.RayFloor = ">= 2.0" }), check, Failed, "2.52.0"},
		{"no floor", func(c *recorded) { c.s.APIs["rayjobs.ray.io"] = []string{"v1"}; c.submit(old) }, check, Error, "nothing says"},
	})
}

func TestThePublishedFormDoesNotGrowWithAlikeNodes(t *testing.T) {
	lines := func(nodes int) int {
		c := loadRecorded(t)
		onNVLink(func(*recorded) {})(c)
		group := &c.s.Nodes[0]
		first := group.Members[0]
		group.Count, group.Members = nodes, nil
		for i := range nodes {
			n := first
			n.Name, n.Labels, n.Used = fmt.Sprint("hushcorp-", i), maps.Clone(first.Labels), snapshot.Resources{"cpu": int64(i)}
			n.Labels[hostLevel], n.Labels[snapshot.LabelClique] = n.Name, fmt.Sprint("hushcorp.", i/5)
			group.Members = append(group.Members, n)
		}
		c.submit(privateJob)
		published, report, err := Publish(c.r, c.s, Selection{ReadOnly: true}, false)
		require.NoError(t, err)
		require.Equal(t, Passed, named(t, report, "workload-1/nodes").Status)
		require.Equal(t, []snapshot.Cliques{{Count: nodes / 5, Nodes: 5}}, published.Topology.Cliques)
		data, err := published.Marshal()
		require.NoError(t, err)
		return strings.Count(string(data), "\n")
	}
	assert.Equal(t, lines(5), lines(5000))
}

func TestPreflightRaisesNoFalseAlarm(t *testing.T) {
	const queue, nodes = "workload-1/queue", "workload-1/nodes"
	independent := strings.NewReplacer("annotations:", "#", "parallelism: 2", "parallelism: 8").Replace(privateJob)
	with := func(pairs ...string) func(*recorded) {
		return onNVLink(func(c *recorded) { c.submit(strings.NewReplacer(pairs...).Replace(independent)) })
	}
	indexed := with("parallelism: 8", "parallelism: 8\n  completionMode: Indexed")
	allCPUs := func(daemons int64) func(*recorded) {
		return onNVLink(func(c *recorded) {
			for i := range c.s.Nodes[0].Members {
				n := &c.s.Nodes[0].Members[i]
				n.Allocatable, n.Used, n.Daemons = snapshot.Resources{"cpu": 128_000, "pods": 110}, snapshot.Resources{"cpu": 300}, snapshot.Resources{"cpu": daemons}
			}
			c.submit(strings.Replace(independent, "nvidia.com/gpu: 8", "cpu: 128", 1))
		})
	}
	judgeEach(t, []damage{
		{"pods that take turns", with(), nodes, Passed, "room for 4 of its 8 pods"},
		{"in a queue too", with(), queue, Passed, "at a time fit KAI queue"},
		{"ranks do not", indexed, nodes, Failed, "at most 4 of its 8 pods"},
		{"nor in a queue", indexed, queue, Failed, "the cap is 24"},
		{"not one fits", with("nvidia.com/gpu: 8", "nvidia.com/gpu: 9"), nodes, Failed, "at most 0 of its 8 pods; idle nodes would not do"},
		{"not one is admitted", with("limit: 24", "limit: 7"), queue, Failed, "the cap is 7"},
		{"all of a node's CPUs", allCPUs(300), nodes, Failed, "leave too little even of idle nodes, so ask for less: a node has at most cpu 127700m left"},
		{"where other work has the rest", allCPUs(0), nodes, Failed, "wait for running work"},
	})

	c := loadRecorded(t)
	with()(c)
	warnings := func(at Revisions) (Status, int) {
		r := preflightResults(input{recipe: c.r, snapshot: c.s}, at)[2]
		return r.Status, len(r.Warnings)
	}
	status, n := warnings(Revisions{})
	assert.Equal(t, Passed, status)
	assert.Equal(t, 1, n)
	status, _ = warnings(Revisions{Checks: map[string]int{nodes: 1}})
	assert.Equal(t, Failed, status, "as the first revision judged")
}

func TestKueueAdmitsAJobWhole(t *testing.T) {
	data, err := os.ReadFile("../../docs/examples/workloads/jobset-kueue.yaml")
	require.NoError(t, err)
	const job = `{apiVersion: batch/v1, kind: Job, metadata: {name: hushcorp, labels: {kueue.x-k8s.io/queue-name: research}},
  spec: {parallelism: 2, template: {spec: {containers: [{name: a, image: "example.com/a:1", resources: {limits: {nvidia.com/gpu: 8}}}]}}}}`
	both := onNVLink(func(c *recorded) { c.submit(strings.ReplaceAll(string(data), "shared", "hushcorp"), job) })
	judgeEach(t, []damage{
		{"the first", both, "workload-1/queue", Passed, "fits ClusterQueue and flavor hushcorp/gpu-nodes"},
		{"the second", both, "workload-2/queue", Failed, "of the cap of 24, running work has 0 and the workloads before it 16"},
	})
}
