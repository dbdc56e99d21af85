package workload

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
	"github.com/aicr-toolkit/aicr/tools/testenv"
)

const examples = "../../../../docs/examples/workloads"

func example(t testing.TB, name string) string {
	t.Helper()
	if strings.Contains(name, "\n") {
		return name // a case's own manifest
	}
	data, err := os.ReadFile(filepath.Join(examples, name+".yaml"))
	require.NoError(t, err)
	return string(data)
}

// edit replaces the first of each old text by the new one that follows it.
func edit(t testing.TB, text string, pairs ...string) string {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		require.Contains(t, text, pair[0])
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return text
}

func observe(t testing.TB, s *snapshot.Snapshot, texts ...string) []snapshot.Gang {
	t.Helper()
	var set Set
	for _, text := range texts {
		require.NoError(t, set.Add("w.yaml", []byte(text)))
	}
	var gangs []snapshot.Gang
	for _, f := range set.Observe(nil, s).Files {
		gangs = append(gangs, f.Gangs...)
	}
	return gangs
}

// testCluster has 8-GPU nodes in cliques of these sizes, and all that the examples refer to.
type testCluster struct{ *snapshot.Snapshot }

func newCluster(cliques ...int) testCluster {
	s := &snapshot.Snapshot{Lists: map[string]snapshot.List{}, APIs: map[string][]string{}}
	group := snapshot.NodeGroup{NodeFacts: snapshot.NodeFacts{GPU: true}}
	for clique, size := range cliques {
		for range size {
			name := fmt.Sprintf("node-%d", len(group.Members))
			group.Members = append(group.Members, snapshot.Node{
				Name: name, Labels: map[string]string{hostname: name, snapshot.LabelClique: fmt.Sprint("fabric.", clique)},
				Allocatable: snapshot.Resources{gpu: 8, cpu: 192_000, memory: 2 << 40, pods: 110}, Used: snapshot.Resources{},
			})
		}
	}
	group.Count = len(group.Members)
	s.Nodes = []snapshot.NodeGroup{group}
	for _, key := range []string{snapshot.ListNodes, snapshot.ListPods, snapshot.ListAPIs} {
		s.Lists[key] = snapshot.List{State: snapshot.Listed}
	}
	for _, need := range append(Needs().Objects, neighbours("default")) {
		s.Lists[need.Key()] = snapshot.List{State: snapshot.Listed, Kept: need.Paths()}
	}
	for _, k := range kinds {
		s.APIs[k.api] = []string{"v1"}
	}
	s.Lists[snapshot.WorkloadList("Deployment")], s.Namespaces = snapshot.List{State: snapshot.Listed}, map[string]string{"default": "Active"}
	for _, image := range []string{
		"kuberay/operator:v1.7.0", "volcanosh/vc-scheduler:v1.15.1", "volcanosh/vc-controller-manager:v1.15.1", "kueue/kueue:v0.17.0",
		"kai-scheduler/scheduler:v0.16.9", "kai-scheduler/binder:v0.16.9", "kai-scheduler/podgrouper:v0.16.9", "grove/grove-operator:v0.1.0",
		"jobset/jobset:v0.12.0", "trainer/trainer-controller-manager:v2.2.0", "kubeflow/training-operator:v1", "lws/lws:v0.10.0",
	} {
		s.Workloads = append(s.Workloads, snapshot.Workload{Kind: "Deployment", Namespace: "system", Name: "some", Ready: 1, Images: []string{"example.com/" + image}})
	}
	c := testCluster{s}
	c.operator("kuberay").Flags = map[string]string{"batch-scheduler": volcano}
	c.put(volcanoQueues, "default", "status.state=Open")
	c.put(kaiQueues, "default-queue", "spec.resources.gpu.limit=-1", "spec.resources.cpu.limit=-1", "spec.resources.memory.limit=-1")
	c.put(storageClasses, "shared", "provisioner=nfs.csi.k8s.io")
	c.put(topologies, "nvlink", "spec.levels.0.nodeLabel="+snapshot.LabelClique, "spec.levels.0.alias=rack", "spec.levels.1.nodeLabel="+hostname)
	c.put(bindings, "nvlink", "spec.levels.0.key="+snapshot.LabelClique, "spec.levels.0.domain=gpuclique", "spec.levels.1.key="+hostname, "spec.levels.1.domain=host")
	return c
}

// put adds an object, named [namespace/]name, or adds fields to it.
func (c testCluster) put(list, name string, fields ...string) {
	o := snapshot.Object{Name: name, Fields: map[string]string{}}
	if namespace, rest, ok := strings.Cut(name, "/"); ok {
		o.Namespace, o.Name = namespace, rest
	}
	l := c.Lists[list]
	if i := slices.IndexFunc(l.Objects, func(old snapshot.Object) bool { return old.Name == o.Name }); i >= 0 {
		o = l.Objects[i]
	} else {
		l.Objects = append(l.Objects, o)
	}
	for _, field := range fields {
		path, value, _ := strings.Cut(field, "=")
		o.Fields[path] = value
	}
	c.Lists[list] = l
}

// operator returns the Deployment whose image has that text.
func (c testCluster) operator(image string) *snapshot.Workload {
	return &c.Workloads[slices.IndexFunc(c.Workloads, func(w snapshot.Workload) bool { return strings.Contains(w.Images[0], image) })]
}

func (c testCluster) node(i int) *snapshot.Node { return &c.Nodes[0].Members[i] }

func (c testCluster) state(list string, state snapshot.State) {
	c.Lists[list] = snapshot.List{State: state}
}

func TestTheExamplesFitAndDrawNoNote(t *testing.T) {
	for _, name := range []string{"ray-training", "rayjob-gang", "nvlink-job", "nvlink-serving"} {
		text := example(t, name)
		g := observe(t, newCluster(2, 2).Snapshot, text)[0]
		assert.Empty(t, g.Notes, name)
		assert.Equal(t, g.Room.Trials, g.Room.Placed, name)

		saved := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
		assert.Equal(t, g, observe(t, newCluster(2, 2).Snapshot, saved)[0], "%s with a BOM and CRLF", name)
	}
}

func TestRayArithmetic(t *testing.T) {
	const replicas, mode = "replicas: 2", "  shutdownAfterJobFinishes: true"
	autoscaling := []string{"    rayVersion:", "    enableInTreeAutoscaling: true\n    rayVersion:"}
	const more = "\n        "
	for name, tt := range map[string]struct {
		edits               []string
		members, pods, cpus int64
	}{
		"the submitter is paid for and is no member": {nil, 3, 4, 100_500},
		"a sidecar submits":                          {[]string{mode, "  submissionMode: SidecarMode"}, 3, 3, 100_500},
		"nothing submits":                            {[]string{mode, "  submissionMode: HTTPMode"}, 3, 3, 100_000},
		"its own submitter": {
			[]string{mode, "  submitterPodTemplate: {spec: {containers: [{name: s, image: 's:1', resources: {limits: {cpu: 2}}}]}}"}, 3, 4, 102_000,
		},
		"hosts multiply":                 {[]string{replicas, replicas + more + "numOfHosts: 2"}, 5, 6, 196_500},
		"members are clamped, cpu isn't": {[]string{replicas, "replicas: 4" + more + "maxReplicas: 1"}, 2, 3, 196_500},
		"members are raised, cpu isn't":  {[]string{replicas, "replicas: 1" + more + "minReplicas: 3"}, 4, 5, 52_500},
		"a suspended group":              {[]string{replicas, replicas + more + "suspend: true"}, 1, 2, 4_500},
		"autoscaling takes the minimum":  {append(autoscaling, replicas, "replicas: 3"+more+"minReplicas: 1"), 2, 3, 52_500},
		"a request beats a limit":        {[]string{"limits: {cpu: 4,", "requests: {cpu: 1}\n                limits: {cpu: 4,"}, 3, 4, 97_500},
		"KAI waits for replicas where the minimum is 0": {
			append(autoscaling, "volcano.sh/queue-name: tuning", "kai.scheduler/queue: q", mode, "  submissionMode: HTTPMode"), 3, 3, 100_000,
		},
	} {
		g := observe(t, nil, edit(t, example(t, "rayjob-gang"), tt.edits...))[0]
		count := int64(0)
		for _, set := range g.Pods {
			count += set.Count
		}
		assert.Equal(t, []int64{tt.members, tt.pods, tt.cpus}, []int64{g.Members, count, g.Resources[cpu]}, name)
	}
}

func TestInitContainersCountOnANodeAndNotInKubeRaysSum(t *testing.T) {
	g := observe(t, nil, edit(t, example(t, "rayjob-gang"), "          containers:", `          initContainers:
            - {name: proxy, image: "p:1", restartPolicy: Always, resources: {requests: {cpu: 1, memory: 1Gi}}}
            - {name: fetch, image: "f:1", resources: {requests: {cpu: 10}}}
          containers:`))[0]
	assert.Equal(t, snapshot.Resources{cpu: 11_000, memory: 17 << 30}, g.Pods[0].Requests)
	assert.EqualValues(t, 100_500, g.Resources[cpu])
}

func TestAPodsOwnResources(t *testing.T) {
	for own, want := range map[string]snapshot.Resources{
		"{requests: {cpu: 4}, limits: {cpu: 8}}": {cpu: 4000},
		"{limits: {cpu: 8, memory: 1Gi}}":        {cpu: 2000, memory: 1 << 30},
		"{requests: {cpu: 1}}":                   {cpu: 2000},
	} {
		g := observe(t, nil, cliqueSet(1, "", role{pods: 1, cpus: 2, spec: "resources: " + own}))[0]
		assert.Equal(t, want, g.Pods[0].Requests, own)
	}
}

func TestGroveCountsTheMinimumOfEachLevel(t *testing.T) {
	g := observe(t, nil, edit(t, example(t, "nvlink-serving"),
		"  replicas: 1\n  template:", "  replicas: 2\n  template:\n    podCliqueScalingGroups: [{name: g, cliqueNames: [shard], replicas: 3, minAvailable: 2}]",
		"          replicas: 2", "          replicas: 4\n          minAvailable: 3"))[0]
	assert.EqualValues(t, 2*(1+2*3), g.Members)
	assert.Contains(t, g.Notes, snapshot.Note{Rule: "beyond-gang", Line: 4, Term: fmt.Sprint(2 * (3*4 - 2*3))})
}

func TestLimits(t *testing.T) {
	c := newCluster(4)
	c.put(volcanoQueues, "tuning", "spec.capability.cpu=1", "status.allocated.cpu=8", "status.allocated.pods=3")
	c.put(volcanoGroups, "a/admitted", "spec.queue=tuning", "status.phase=Inqueue", "spec.minResources.cpu=2")
	c.put(volcanoGroups, "a/waiting", "spec.queue=tuning", "status.phase=Pending", "spec.minResources.cpu=50")
	c.put(quotas, "default/team", "spec.hard.requests.nvidia.com/gpu=20", "spec.hard.limits.cpu=64", "spec.hard.services=1", "status.used.limits.cpu=1")
	c.put(quotas, "default/critical", "spec.hard.pods=1", "spec.scopeSelector.matchExpressions.0.operator=In")
	c.put(quotas, "other/theirs", "spec.hard.pods=1")
	limits := slices.DeleteFunc(observe(t, c.Snapshot, example(t, "rayjob-gang"))[0].Limits, func(l snapshot.Limit) bool {
		return l.Kind != "Volcano queue" && l.Kind != "ResourceQuota"
	})
	require.Len(t, limits, 2)
	assert.EqualValues(t, 200_000, limits[0].Max[cpu], "the file's queue replaces the cluster's")
	assert.Equal(t, snapshot.Resources{cpu: 10_000}, limits[0].Used)
	assert.Equal(t, snapshot.Resources{gpu: 20, "limits.cpu": 64_000}, limits[1].Max)
	assert.Equal(t, snapshot.Resources{gpu: 16, "limits.cpu": 101_000}, limits[1].Asks)

	c = newCluster(4)
	c.put(kaiQueues, "default-queue", "spec.parentQueue=all", "spec.resources.gpu.quota=4", "spec.resources.cpu.quota=-1", "spec.resources.memory.quota=-1")
	c.put(kaiQueues, "all", "spec.resources.gpu.limit=16", "spec.resources.memory.limit=1000", "status.allocated.nvidia.com/gpu=2500m")
	c.put(priorityClasses, "build", "value=100")
	limits = observe(t, c.Snapshot, example(t, "nvlink-job"))[0].Limits
	require.Len(t, limits, 2)
	assert.Equal(t, snapshot.Resources{gpu: 16, cpu: 0, memory: 1e9}, limits[1].Max, "a missing limit is 0")
	assert.Equal(t, snapshot.Resources{gpu: 3}, limits[1].Used)
	limits = observe(t, c.Snapshot, edit(t, example(t, "nvlink-job"), "restartPolicy: Never", "priorityClassName: build"))[0].Limits
	require.Len(t, limits, 4)
	assert.Equal(t, snapshot.Resources{gpu: 4}, limits[1].Max, "what cannot be preempted stays within the quota")
}

func TestBadFiles(t *testing.T) {
	job := example(t, "nvlink-job")
	for want, text := range map[string]string{
		"w.yaml: the file is empty":                        "# nothing\n",
		"w.yaml:1: this document lacks apiVersion or kind": "replicas: 2\n",
		"w.yaml:1: the document must be a mapping":         "- a\n",
		"w.yaml:1: this Job has no spec":                   "apiVersion: batch/v1\nkind: Job\n",
		`w.yaml:13: "-2" is no count`:                      edit(t, job, "parallelism: 2", "parallelism: -2"),
		`w.yaml:13: "${N}" is no count`:                    edit(t, job, "parallelism: 2", "parallelism: ${N}"),
		"w.yaml:24: a single value belongs here":           edit(t, job, "registry.example.com/research/pretrain:1.4.0", "{{ .Values.image }}"),
		`has "lots" for cpu, which is no quantity`:         edit(t, example(t, "rayjob-gang"), "cpu: 200", "cpu: lots"),
		"more than the limit of 200 pod templates":         strings.Repeat(job+"---\n", maxTemplates+1),
		"w.yaml:28: not valid YAML: a Markdown link was pasted here; write nvidia.com/gpu in its place": edit(t, job,
			"limits: {nvidia.com/gpu: 4, cpu: 64, memory: 400Gi}", "limits:\n              cpu: 1\n              [nvidia.com/gpu](https://nvidia.com/gpu): 4"),
		"not valid YAML: mapping values": "a: b: c\nnotes: |\n  - [a link](https://example.com) in a text\n",
	} {
		assert.ErrorContains(t, new(Set).Add("w.yaml", []byte(text)), want)
	}
}

func TestAListIsOpened(t *testing.T) {
	list := "apiVersion: v1\nkind: List\nitems:\n- " + strings.ReplaceAll(example(t, "nvlink-job"), "\n", "\n  ")
	assert.EqualValues(t, 2, observe(t, nil, list)[0].Members)
}

func TestKubeRaysOwnSample(t *testing.T) {
	data, err := os.ReadFile(testenv.ReferenceData(t, "workloads", "rayjob-volcano-queue.yaml"))
	require.NoError(t, err)
	g := observe(t, nil, string(data))[0]
	assert.EqualValues(t, 3, g.Members)
	assert.Equal(t, "cpu 3500m, memory 4296Mi", scheduling.Describe(g.Resources))
}

func FuzzObserve(f *testing.F) {
	for _, name := range []string{"ray-training", "rayjob-gang", "nvlink-job", "nvlink-serving"} {
		f.Add(example(f, name))
		f.Add(strings.NewReplacer("replicas: 2", "replicas: 2147483647", "cpu: 64", "cpu: 9e99").Replace(example(f, name)))
	}
	cluster := newCluster(2, 3).Snapshot
	f.Fuzz(func(t *testing.T, text string) {
		var set Set
		if set.Add("w.yaml", []byte(text)) != nil {
			return
		}
		set.Needs()
		for _, g := range set.Observe(nil, cluster).Files[0].Gangs {
			assert.GreaterOrEqual(t, g.Members, int64(0))
			assert.False(t, slices.ContainsFunc(slices.Collect(maps.Values(g.Resources)), func(n int64) bool { return n < 0 }))
			for _, n := range g.Notes {
				assert.Contains(t, scheduling.NoteNames(), n.Rule)
				assert.Positive(t, n.Line)
			}
			if g.Room != nil {
				assert.GreaterOrEqual(t, g.Room.AtMost, int64(0))
			}
		}
	})
}
