//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/tools/testbed"
	"github.com/aicr-toolkit/aicr/tools/testenv"
)

const (
	rayLeaf   = "h100-eks-ubuntu-training-ray"
	groveLeaf = "gb200-oke-ubuntu-training-grove"
)

// resultsByName runs a read-only validate.
func resultsByName(t *testing.T, term terminal, args ...string) map[string]check.Result {
	t.Helper()
	run := term.aicr(append([]string{"validate", "--read-only", "--format=json"}, args...)...)
	var report check.Report
	require.NoError(t, json.Unmarshal([]byte(run.stdout), &report), run.stderr)
	results := map[string]check.Result{}
	for _, r := range report.Checks {
		results[r.Name] = r
	}
	return results
}

func workloadExample(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("../../docs/examples/workloads", name))
	require.NoError(t, err)
	return path
}

// realCharts has the reference charts of only these components, where they are at hand.
func realCharts(t *testing.T, components ...string) string {
	t.Helper()
	if os.Getenv("AICR_REFERENCE_DATA") == "" {
		t.Log("AICR_REFERENCE_DATA is not set, so the test bed's own manifests stand for", components)
		return ""
	}
	dir := t.TempDir()
	for _, name := range components {
		require.NoError(t, os.Symlink(testenv.ReferenceData(t, "charts", name+".yaml"), filepath.Join(dir, name+".yaml")))
	}
	return dir
}

func TestRayWithVolcano(t *testing.T) {
	c := own(t, filled(rayLeaf, testbed.Layout{Charts: realCharts(t, "kuberay-operator", "volcano")}))
	term := newTerminal(t).on(c)
	require.NoError(t, c.Apply(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: shared}, provisioner: efs.csi.aws.com}`))
	rayOperator := func(patch string) check.Result {
		kubectl(t, c, "patch", "deployment", "-n", "kuberay-system", "kuberay-operator", "--type=json", "-p", patch)
		require.NoError(t, c.Settle())
		return resultsByName(t, term, "-r", rayLeaf)["ray-operator"]
	}
	withArgs := func(args string) string {
		return `[{"op":"add","path":"/spec/template/spec/containers/0/args","value":` + args + `}]`
	}

	results := resultsByName(t, term, "-r", rayLeaf)
	for _, name := range []string{"expected-resources", "platform-health"} {
		assert.Equal(t, check.Passed, results[name].Status, "%s: %s", name, results[name].Reason)
	}
	assert.Contains(t, rayOperator(withArgs(`[]`)).Reason, "has the batch scheduler none, not volcano")
	assert.Equal(t, check.Passed, rayOperator(withArgs(`["--batch-scheduler", "volcano"]`)).Status)

	kubectl(t, c, "create", "configmap", "-n", "kuberay-system", "settings",
		"--from-literal=config.yaml=apiVersion: config.ray.io/v1alpha1\nkind: Configuration\nbatchScheduler: volcano\n")
	byFile := rayOperator(`[{"op":"add","path":"/spec/template/spec/containers/0/args","value":["--config","/etc/kuberay/config.yaml"]},
		{"op":"add","path":"/spec/template/spec/volumes","value":[{"name":"c","configMap":{"name":"settings"}}]},
		{"op":"add","path":"/spec/template/spec/containers/0/volumeMounts","value":[{"name":"c","mountPath":"/etc/kuberay"}]}]`)
	assert.Equal(t, check.Passed, byFile.Status, byFile.Reason)

	training, tuning := workloadExample(t, "ray-training.yaml"), workloadExample(t, "rayjob-gang.yaml")
	term.aicr("validate", "-r", rayLeaf, "--read-only", "--workload", training).exits(0)
	term.aicr("validate", "--workload", tuning).exits(0)
	term.aicr("snapshot", "-o", "snapshot.yaml").exits(0)
	term.aicr("validate", "--no-cluster", "-s", "snapshot.yaml", "--workload", training).exits(0)

	kubectl(t, c, "create", "--filename", tuning, "--filename", training)
	kubectl(t, c, "patch", "queues.scheduling.volcano.sh", "tuning", "--type=merge", "-p", `{"status":{"allocated":{"nvidia.com/gpu":"16"}}}`)
	assert.Contains(t, resultsByName(t, term, "--workload", tuning)["workload-1/queue"].Reason, "running work has 16")

	// The labels of running pods are read only for a workload that must keep away from some.
	term.write("apart.yaml", generatedGang{name: "apart", pods: 4, spec: "nodeSelector: {nvidia.com/gpu.present: 'true'}, affinity: {podAntiAffinity: " +
		"{requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {job-name: apart}}}]}}"}.manifest())
	assert.Equal(t, check.Passed, resultsByName(t, term, "--workload", "apart.yaml")["workload-1/nodes"].Status)
	kubectl(t, c, "run", "neighbour", "--image=example.com/a:1", "--labels=job-name=apart", `--overrides={"spec":{"nodeName":"`+testbed.GPUNode(0)+`"}}`)
	assert.Contains(t, resultsByName(t, term, "--workload", "apart.yaml")["workload-1/nodes"].Reason, "1 with a pod to keep away from")
}

// generatedGang is a Job that KAI holds as one gang.
type generatedGang struct {
	name, queue, level, spec string
	pods, gpus, cpus         int
}

func (g generatedGang) manifest() string {
	metadata := fmt.Sprintf("annotations: {kai.scheduler/batch-min-member: '%d'", g.pods)
	if g.level != "" {
		metadata += ", kai.scheduler/topology: nvlink, kai.scheduler/topology-required-placement: " + g.level
	}
	if metadata += "}"; g.queue != "" {
		metadata += ", labels: {kai.scheduler/queue: " + g.queue + "}"
	}
	return fmt.Sprintf(`---
apiVersion: batch/v1
kind: Job
metadata: {name: %s, %s}
spec:
  parallelism: %d
  template:
    spec: {schedulerName: kai-scheduler, restartPolicy: Never, terminationGracePeriodSeconds: 0,
      containers: [{name: c, image: "example.com/c:1", resources: {limits: {nvidia.com/gpu: %d, cpu: %d}}}], %s}
`, g.name, metadata, g.pods, g.gpus, g.cpus, g.spec)
}

func generateGangs(n int) []generatedGang {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var gangs []generatedGang
	for i := range n {
		gangs = append(gangs, generatedGang{
			name: fmt.Sprint("gang-", i), pods: 2 + random.IntN(4), gpus: 1 + random.IntN(4), cpus: []int{1, 20, 70}[random.IntN(3)],
			queue: pick("", "", "", "small"), level: pick("", "nvidia.com/gpu.clique", "nvidia.com/gpu.clique", "kubernetes.io/hostname"),
			spec: pick("", "tolerations: [{key: reserved, operator: Exists}]", "tolerations: [{operator: Exists}]",
				"nodeSelector: {nvidia.com/gpu.clique: "+testbed.Private+"-fabric.1}"),
		})
	}
	return gangs
}

// nodesOfJobs returns, by Job, the node of each pod, or "" for one that is not bound.
func nodesOfJobs(t *testing.T, c *testbed.Cluster) map[string][]string {
	t.Helper()
	pods, err := c.Client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "pods"}).Namespace("default").List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	nodes := map[string][]string{}
	for _, pod := range pods.Items {
		job := pod.GetLabels()["job-name"]
		node, _, _ := unstructured.NestedString(pod.Object, "spec", "nodeName")
		nodes[job] = append(nodes[job], node)
	}
	return nodes
}

func TestNVLinkWithKAI(t *testing.T) {
	c := own(t, filled(groveLeaf, testbed.Layout{GPUNodes: 5, Cliques: []int{3, 2}, Charts: realCharts(t, "grove")}))
	require.NoError(t, c.StartKAI())
	term := newTerminal(t).on(c)

	results := resultsByName(t, term, "-r", groveLeaf,
		"--workload", workloadExample(t, "nvlink-job.yaml"), "--workload", workloadExample(t, "nvlink-serving.yaml"))
	for _, name := range []string{"expected-resources", "platform-health", "mnnvl-topology", "workload-1/queue", "workload-1/nodes", "workload-2/manifest", "workload-2/nodes"} {
		assert.Equal(t, check.Passed, results[name].Status, "%s: %s", name, results[name].Reason)
	}
	assert.Contains(t, results["mnnvl-topology"].Reason, "1 clique of 3 nodes, 1 clique of 2 nodes")

	// KAI did not place these pods, so it cannot move them out of a gang's way.
	for node, gpus := range map[int]int{0: 1, 3: 2} {
		require.NoError(t, c.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: tenant-%d}, spec: {nodeName: %s,
			containers: [{name: c, image: "example.com/c:1", resources: {limits: {nvidia.com/gpu: %d, cpu: 60}}}]}}`, node, testbed.GPUNode(node), gpus)))
	}
	kubectl(t, c, "taint", "node", testbed.GPUNode(1), "reserved=yes:NoSchedule")
	require.NoError(t, c.Apply(`{apiVersion: scheduling.run.ai/v2, kind: Queue, metadata: {name: small}, spec: {parentQueue: default-parent-queue,
		resources: {gpu: {limit: 5, overQuotaWeight: 1}, cpu: {limit: -1, overQuotaWeight: 1}, memory: {limit: -1, overQuotaWeight: 1}}}}`))
	term.aicr("snapshot", "-o", "snapshot.yaml").exits(0)

	var fitting, held []generatedGang
	for _, g := range generateGangs(24) {
		term.write("gang.yaml", g.manifest())
		run := term.aicr("validate", "--no-cluster", "-s", "snapshot.yaml", "--workload", "gang.yaml")
		if run.code == 0 {
			fitting = append(fitting, g)
		} else {
			require.Contains(t, strings.Join(strings.Fields(run.exits(1).stdout), " "), "does not fit")
			held = append(held, g)
		}
	}
	t.Logf("%d gangs fit, and %d do not", len(fitting), len(held))
	require.GreaterOrEqual(t, min(len(fitting), len(held)), 6)
	compareWithKAI(t, c, fitting, held)

	// The example needs two idle nodes of a clique, and one of those has the taint.
	kubectl(t, c, "delete", "jobs", "--all")
	kubectl(t, c, "apply", "--filename", workloadExample(t, "nvlink-job.yaml"))
	kubectl(t, c, "taint", "node", testbed.GPUNode(1), "reserved-")
	awaitBound(t, c, generatedGang{name: "pretrain", pods: 2})

	kubectl(t, c, "label", "node", testbed.GPUNode(4), "nvidia.com/gpu.clique-")
	assert.Contains(t, resultsByName(t, term, "-r", groveLeaf)["mnnvl-topology"].Reason, "1 of 5 GPU nodes lack the label")
}

// compareWithKAI leaves the gangs that should be held pending throughout, and runs the others one at a time.
func compareWithKAI(t *testing.T, c *testbed.Cluster, fitting, held []generatedGang) {
	var all strings.Builder
	for _, g := range held {
		all.WriteString(g.manifest())
	}
	require.NoError(t, c.Apply(all.String()))
	require.Eventually(t, func() bool {
		nodes := nodesOfJobs(t, c)
		refused := kubectl(t, c, "get", "podgroups.scheduling.run.ai", "-o", "jsonpath={.items[*].status.schedulingConditions[0].type}")
		return len(strings.Fields(refused)) == len(held) && !slices.ContainsFunc(held, func(g generatedGang) bool { return len(nodes[g.name]) < g.pods })
	}, time.Minute, time.Second, "KAI refuses each of them")

	for _, g := range fitting {
		require.NoError(t, c.Apply(g.manifest()))
		awaitBound(t, c, g)
		kubectl(t, c, "delete", "job", g.name)
	}
	nodes := nodesOfJobs(t, c)
	for _, g := range held {
		assert.Equal(t, make([]string, g.pods), nodes[g.name], "KAI placed a gang that was said not to fit:\n%s", g.manifest())
	}
}

func awaitBound(t *testing.T, c *testbed.Cluster, g generatedGang) {
	t.Helper()
	require.Eventually(t, func() bool {
		nodes := nodesOfJobs(t, c)[g.name]
		return len(nodes) == g.pods && !slices.Contains(nodes, "")
	}, time.Minute, 200*time.Millisecond, "KAI did not place a gang that was said to fit:\n%s", g.manifest())
}
