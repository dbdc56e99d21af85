package workload

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	trainer = "trainjob"
	queued  = "jobset-kueue"

	inTrainer = "  trainer:\n"
	inRuntime = "  mlPolicy:\n"
)

// object is a manifest in which POD1 and POD8 stand for templates with so many GPUs.
func object(apiVersion, kind, spec string) string {
	pod := func(gpus int) string {
		return fmt.Sprintf("{spec: {containers: [{name: pytorch, image: 'example.com/a:1', resources: {limits: {nvidia.com/gpu: %d}}}]}}", gpus)
	}
	spec = strings.NewReplacer("POD1", pod(1), "POD8", pod(8)).Replace(spec)
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: a}\nspec: {%s}\n", apiVersion, kind, spec)
}

func pytorch(more string) string {
	return object("kubeflow.org/v1", "PyTorchJob", "pytorchReplicaSpecs: {Master: {replicas: 1, template: POD1}, Worker: {replicas: 3, template: POD8}}, "+more)
}

func vcjob(more string) string {
	return object("batch.volcano.sh/v1alpha1", "Job", "tasks: [{name: x, replicas: 2, minAvailable: 1, template: POD1}, {name: y, replicas: 3, template: POD8}], "+more)
}

func lws(group string) string {
	return object("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "replicas: 2, leaderWorkerTemplate: {workerTemplate: POD8, "+group+"}")
}

func jobs(list string) string {
	return object("jobset.x-k8s.io/v1alpha2", "JobSet", "replicatedJobs: ["+list+"]")
}

func ending(text string) string {
	return strings.Replace(text, "]}}", "], restartPolicy: Never}}", 1)
}

func cron() string {
	return ending(object("batch/v1", "CronJob", "schedule: '@daily', jobTemplate: {spec: {parallelism: 3, template: POD8}}"))
}

func under(scheduler, text string) string {
	return strings.ReplaceAll(text, "{containers:", "{schedulerName: "+scheduler+", containers:")
}

func patched(job, pod string) []string {
	return swap(inTrainer, "  runtimePatches:\n  - manager: example.com/me\n    trainingRuntimeSpec: {template: {spec: {replicatedJobs: [{name: "+
		job+", template: {spec: {template: {spec: "+pod+"}}}}]}}}\n"+inTrainer)
}

// weighty returns the notes that keep a result from passing.
func weighty(g snapshot.Gang) []string {
	var names []string
	for _, n := range g.Notes {
		if scheduling.Explain(n).Weight != scheduling.Warning {
			names = append(names, n.Rule)
		}
	}
	return names
}

func TestEachKindGivesItsGang(t *testing.T) {
	train := func(pairs ...string) string { return edit(t, example(t, trainer), pairs...) }
	mpi := func(policy string) string {
		return train("numNodes: 2", "numNodes: 4", "torch: {}", "mpi: "+policy, "- name: node\n", "- name: launcher\n") +
			"        - {name: node, template: {spec: {template: {spec: {containers: [{name: node, image: 'example.com/a:1'}]}}}}}\n"
	}
	for name, tt := range map[string]struct {
		text          string
		members, gpus int64
	}{
		"a TrainJob":                   {train("numNodes: 2", "numNodes: 64"), 64, 512},
		"the runtime's nodes":          {train("    numNodes: 2\n", "", "numNodes: 1", "numNodes: 3"), 3, 24},
		"a runtime in the namespace":   {train("kind: ClusterTrainingRuntime", "kind: TrainingRuntime", "runtimeRef:", "runtimeRef:\n    kind: TrainingRuntime"), 2, 16},
		"a trainer has one replica":    {train("- name: node\n", "- name: node\n          replicas: 5\n"), 2, 16},
		"MPI: resources for one":       {mpi("{}"), 5, 8},
		"MPI: the launcher is a node":  {mpi("{runLauncherAsNode: true}"), 4, 32},
		"a JobSet":                     {jobs("{name: x, replicas: 2, template: {spec: {parallelism: 4, completions: 3, template: POD8}}}, {name: y, template: {spec: {template: POD1}}}"), 7, 49},
		"a Job that ends first":        {example(t, queued), 2, 16},
		"a Job that is only ready":     {edit(t, example(t, queued), "Complete", "Ready"), 3, 16},
		"KAI's minimum of a JobSet":    {under(kai, jobs("{name: x, replicas: 2, template: {metadata: {annotations: {kai.scheduler/batch-min-member: '1'}}, spec: {parallelism: 4, template: POD8}}}")), 2, 16},
		"a PyTorchJob":                 {pytorch(""), 4, 25},
		"elastic":                      {under(kai, pytorch("elasticPolicy: {minReplicas: 2}")), 2, 9},
		"minAvailable":                 {under(volcano, pytorch("runPolicy: {schedulingPolicy: {minAvailable: 3}}")), 3, 17},
		"which takes a gang scheduler": {pytorch("runPolicy: {schedulingPolicy: {minAvailable: 3}}"), 4, 25},
		"a leader and workers":         {lws("size: 3, leaderTemplate: POD1"), 6, 34},
		"a leader like its workers":    {lws("size: 3"), 6, 48},
		"Volcano: the tasks' minimums": {vcjob(""), 4, 25},
		"Volcano: fewer":               {vcjob("minAvailable: 2"), 2, 9},
		"Volcano: more":                {vcjob("minAvailable: 5"), 5, 26},
		"a CronJob":                    {cron(), 3, 24},
		"a Pod":                        {object("v1", "Pod", "containers: [{name: a, image: 'example.com/a:1', resources: {limits: {nvidia.com/gpu: 2}}}]"), 1, 2},
		"a RayService": {object("ray.io/v1", "RayService", "rayClusterConfig: {rayVersion: '2.55.1', headGroupSpec: {template: POD1}, "+
			"workerGroupSpecs: [{groupName: w, replicas: 2, minReplicas: 0, maxReplicas: 2, template: POD8}]}"), 3, 17},
	} {
		g := observe(t, newCluster(64).Snapshot, tt.text)[0]
		assert.Equal(t, []int64{tt.members, tt.gpus}, []int64{g.Members, g.Resources[gpu]}, name)
		assert.Empty(t, weighty(g), name)
		if assert.NotNil(t, g.Room, name) {
			assert.Equal(t, g.Room.Trials, g.Room.Placed, name)
		}
	}
}

func TestATrainJobChangesItsRuntime(t *testing.T) {
	c := newCluster(4)
	c.node(0).Labels["pool"] = "small"
	look := func(pairs ...string) snapshot.PodSet {
		return observe(t, c.Snapshot, edit(t, example(t, trainer), pairs...))[0].Pods[0]
	}
	assert.Equal(t, snapshot.Resources{gpu: 8}, look().Requests, "resourcesPerNode replaces the runtime's")
	assert.Equal(t, snapshot.Resources{cpu: 4000}, look("    resourcesPerNode:\n      limits: {nvidia.com/gpu: 8}\n", "").Requests)
	assert.Equal(t, map[string]int{"not selected": 3}, look(patched("node", "{nodeSelector: {pool: small}}")...).Barred)

	c.node(1).Taints = []snapshot.Taint{{Key: "team", Effect: "NoSchedule"}}
	tolerant := swap("key: nvidia.com/gpu", "key: team")
	assert.Empty(t, look(tolerant...).Barred)
	assert.Equal(t, map[string]int{"tainted": 1}, look(slices.Concat(tolerant, patched("node", "{tolerations: [{key: other, operator: Exists}]}"))...).Barred, "a patch replaces tolerations")
}

func TestTheQueueOfEachKind(t *testing.T) {
	onVolcano := edit(t, example(t, trainer), inRuntime, "  podGroupPolicy: {volcano: {}}\n"+inRuntime,
		"  tolerations:", "  schedulerName: volcano\n                  tolerations:",
		"  template:\n", "  template:\n    metadata: {annotations: {scheduling.volcano.sh/queue-name: mine}}\n")
	for _, text := range []string{
		onVolcano, vcjob("queue: mine"), under(volcano, pytorch("runPolicy: {schedulingPolicy: {queue: mine}}")),
		edit(t, under(kai, lws("size: 2")), "{name: a}", "{name: a, labels: {kai.scheduler/queue: mine}}"),
		edit(t, under(kai, cron()), "jobTemplate: {", "jobTemplate: {metadata: {labels: {kai.scheduler/queue: mine}}, "),
	} {
		notes := observe(t, newCluster(8).Snapshot, text)[0].Notes
		assert.True(t, slices.ContainsFunc(notes, func(n snapshot.Note) bool { return n.Rule == "queue-missing" && n.Value == "mine" }), "%s: %v", text, notes)
	}
}

func TestWhatMayMakePodsIsNeverIgnored(t *testing.T) {
	for text, makes := range map[string]bool{
		object("sparkoperator.k8s.io/v1beta2", "SparkApplication", "executor: {instances: 8}"): true,
		object("serving.kserve.io/v1beta1", "InferenceService", "predictor: {}"):               true,
		object("v1", "TrainJob", "runtimeRef: {name: a}"):                                      true,
		object("apps/v1", "DaemonSet", "template: POD1"):                                       true,
		object("networking.k8s.io/v1", "Ingress", ""):                                          false,
		object("monitoring.coreos.com/v1", "PodMonitor", ""):                                   false,
		object("v1", "Service", ""):                                                            false,
	} {
		gangs := observe(t, nil, text)
		if assert.Equal(t, makes, len(gangs) == 1, text) && makes {
			assert.Equal(t, []string{"unknown-kind"}, weighty(gangs[0]))
		}
	}
}

func kindCases() []noteCase {
	renamed := func(name string) []string { return swap("name: finetune", "name: "+name) }
	inQueue := func(field string) []string { return swap("namespaceSelector: {}", "namespaceSelector: {}\n  "+field) }
	const label, ref = "/queue-name", "name: torch-gpu"
	elsewhere := swap("metadata:\n  name: torch-gpu", "metadata:\n  name: other")
	return []noteCase{
		{"runtime-missing", trainer, ref, elsewhere, nil},
		{"runtime-unseen", trainer, ref, elsewhere, nil},
		{"manifest-unread", trainer, ref, elsewhere, forbid(clusterRuntimes)},
		{"runtime-unreadable", trainer, ref, swap("numNodes: 1", "numNodes: [1]"), nil},
		{"runtime-lacks", trainer, "manager", patched("nodes", "{}"), nil},
		{"runtime-lacks", trainer, "manager", patched("node", "{containers: [{name: other}]}"), nil},
		{"runtime-lacks", trainer, ref, swap(inTrainer, "  initializer: {dataset: {storageUri: 'hf://a'}}\n"+inTrainer), nil},
		{"image-latest", trainer, "image:", swap("1.4.0", "latest"), nil},
		{"other-scheduler", trainer, ref, swap(inRuntime, "  podGroupPolicy: {volcano: {}}\n"+inRuntime), nil},
		{"not-modelled", trainer, "kind: TrainJob", swap(inTrainer, "  podTemplateOverrides: [{}]\n"+inTrainer), nil},
		{"name-twice", queued, "'fetch'", swap("name: train\n", "name: 'fetch'\n"), nil},
		{"made-name", queued, "name: train", renamed(strings.Repeat("a", 48)), nil},
		{"depends-on", queued, "dependsOn", swap("{name: fetch", "{name: later"), nil},
		{"gang-in-stages", queued, "dependsOn", swap("restartPolicy: Never", "schedulerName: kai-scheduler", "restartPolicy: Never", "schedulerName: kai-scheduler"), nil},
		{"stage-no-room", queued, "name: fetcher", swap("cpu: 2}", "cpu: 200}"), nil},
		{"belongs-on-job", edited(cron(), "{name: a}", "{name: a, labels: {kueue.x-k8s.io/queue-name: q}}"), label, nil, nil},
		{"pytorch-roles", pytorch(""), "Master", swap("replicas: 1", "replicas: 2"), nil},
		{"pytorch-container", pytorch(""), "Master", swap("name: pytorch", "name: main"), nil},
		{"gang-size", vcjob("minAvailable: 6"), "tasks", nil, nil},
		{"not-modelled", vcjob("networkTopology: {mode: hard}"), "tasks", nil, nil},
		{"already-runs", job, "kind: Job", nil, func(c testCluster) { c.run("Job.batch", "pretrain", 0) }},

		{"kueue-absent", queued, label, nil, func(c testCluster) { c.state(localQueues, snapshot.NotServed) }},
		{"kueue-missing", queued, label, swap("queue-name: research", "queue-name: other"), nil},
		{"kueue-missing", queued, label, swap("clusterQueue: shared", "clusterQueue: other"), nil},
		{"kueue-missing", queued, label, swap("- name: gpu-nodes", "- name: other"), nil},
		{"kueue-unseen", queued, label, swap("clusterQueue: shared", "clusterQueue: other"), nil},
		{"queue-unread", queued, label, swap("clusterQueue: shared", "clusterQueue: other"), forbid(clusterQueues)},
		{"kueue-stopped", queued, label, inQueue("stopPolicy: Hold"), nil},
		{"kueue-namespace", queued, label, swap("  namespaceSelector: {}\n", ""), nil},
		{"kueue-namespace", queued, label, swap("Selector: {}", "Selector: {matchLabels: {team: a}}"), nil},
		{"kueue-uncovered", queued, "name: trainer", swap("cpu: 16", "memory: 1Gi"), nil},
		{"kueue-no-flavor", queued, "name: trainer", swap("  tolerations:\n", "  nodeTaints: [{key: spot, effect: NoSchedule}]\n  tolerations:\n"), nil},
		{"kueue-unsure", queued, label, inQueue("admissionChecksStrategy: {admissionChecks: [{name: a}]}"), nil},
		{"kueue-unsure", queued, label, inQueue("queueingStrategy: StrictFIFO"), func(c testCluster) { c.put(clusterQueues, "shared", "status.pendingWorkloads=1") }},
		{"kueue-unsure", queued, label, inQueue("preemption: {withinClusterQueue: LowerPriority}"), func(c testCluster) { c.reserve("shared", "gpu-nodes", 16) }},
	}
}

func edited(text, old, replacement string) string { return strings.Replace(text, old, replacement, 1) }

// run has a workload run one pod of 8 GPUs on each of these nodes.
func (c testCluster) run(kind, name string, nodes ...int) {
	r := snapshot.Running{Kind: kind, Namespace: "default", Name: name, Requests: snapshot.Resources{gpu: 8}, Limits: snapshot.Resources{gpu: 8}}
	for _, i := range nodes {
		r.Nodes = append(r.Nodes, c.node(i).Name)
		scheduling.Add(c.node(i).Used, withPod(r.Requests), 1)
	}
	c.Running = append(c.Running, r)
}

func TestAWorkloadIsNotCountedAgainstItself(t *testing.T) {
	deployment := object("apps/v1", "Deployment", "replicas: 2, template: POD8")
	for name, tt := range map[string]struct {
		text, kind, name string
		own              bool
	}{
		"a Deployment":           {deployment, "Deployment.apps", "a", true},
		"another name":           {deployment, "Deployment.apps", "ab", false},
		"another kind":           {deployment, "StatefulSet.apps", "a", false},
		"another namespace":      {edit(t, deployment, "{name: a}", "{name: a, namespace: b}"), "Deployment.apps", "a", false},
		"a generated name":       {edit(t, deployment, "{name: a}", "{generateName: a}"), "Deployment.apps", "a", false},
		"a TrainJob's JobSet":    {example(t, trainer), "JobSet.jobset.x-k8s.io", "pretrain", true},
		"a CronJob's former run": {edit(t, cron(), "parallelism: 3", "parallelism: 2"), "Job.batch", "a-29000000", false},
	} {
		c := newCluster(2)
		c.run(tt.kind, tt.name, 0, 1)
		room := observe(t, c.Snapshot, tt.text)[0].Room
		assert.Equal(t, tt.own, room.Placed == room.Trials, name)
	}

	c := newCluster(2)
	c.run("Deployment.apps", "a", 0, 1)
	c.put(quotas, "default/gpus", "spec.hard.requests.nvidia.com/gpu=16", "status.used.requests.nvidia.com/gpu=16")
	gangs := observe(t, c.Snapshot, deployment, deployment)
	require.Len(t, gangs[0].Limits, 1)
	assert.Zero(t, gangs[0].Limits[0].Used[gpu])
	assert.Zero(t, gangs[1].Room.AtMost, "a second copy gets no room")

	gangs = observe(t, c.Snapshot, edit(t, deployment, "replicas: 2", "replicas: 3"), edit(t, deployment, "{name: a}", "{name: b}"))
	assert.Equal(t, int64(2), gangs[0].Room.AtMost)
	assert.Zero(t, gangs[1].Room.AtMost, "the pods of one that does not fit stay")
}
