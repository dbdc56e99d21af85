//go:build e2e && trial

package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr-toolkit/aicr/tools/testbed"
)

const (
	// perStage workloads meet idle nodes, and as many meet busy ones.
	perStage = 128
	// patience is how long a workload has to start. The test holds the slowest start to a half of it.
	patience = 12 * time.Second
	// trialRecord is where the quick tests look for the outcomes.
	trialRecord = "../../pkg/internal/observe/workload/testdata/trial"
)

var trialNamespaces = []string{"plain", "kai", "kueue", "baseline", "restricted", "quota", "limited", "unwatched"}

func trialCluster() (*testbed.Cluster, error) {
	r, err := genericWith("gpu-operator", "nfd", "kai-scheduler", "prometheus-operator-crds")
	if err != nil {
		return nil, err
	}
	return testbed.StartFilled(r, testbed.Layout{})
}

func setStage(t *testing.T) *testbed.Cluster {
	c := own(t, trialCluster)
	for i := range 4 {
		kubectl(t, c, "label", "node", testbed.GPUNode(i), "pool="+string("aabb"[i]))
	}
	for _, name := range append([]string{"others", "operators"}, trialNamespaces...) {
		kubectl(t, c, "create", "namespace", name)
		kubectl(t, c, "create", "serviceaccount", "runner", "-n", name)
	}
	for _, level := range []string{"baseline", "restricted"} {
		kubectl(t, c, "label", "namespace", level, "pod-security.kubernetes.io/enforce="+level)
	}

	// The controllers run beside the cluster, so these Deployments stand for them, with the same flags.
	rays := [][]string{{"--watch-namespace=plain,kueue,baseline,restricted,quota,limited"}, {"--watch-namespace=kai", "--batch-scheduler=kai-scheduler"}}
	for i, program := range [][]string{
		append([]string{"kuberay/operator:v1.7.0"}, rays[0]...), append([]string{"kuberay/operator:v1.7.0"}, rays[1]...),
		{"jobset:v0.12.0"}, {"lws:v0.10.0"}, {"trainer-controller-manager:v2.2.0"}, {"kueue:v0.17.0"},
	} {
		kubectl(t, c, append([]string{"create", "deployment", fmt.Sprint("operator-", i), "-n", "operators", "--image=example.com/" + program[0], "--", "/manager"}, program[1:]...)...)
	}
	require.NoError(t, c.Settle())
	require.NoError(t, c.StartKAI())
	require.NoError(t, c.StartControllers(rays...))

	_, runtime := splitExample(t, "trainjob.yaml")
	runtime = strings.Replace(runtime, "tolerations:", "terminationGracePeriodSeconds: 0\n                  tolerations:", 1)
	require.NoError(t, c.Apply(strings.Join([]string{
		terminal{t: t}.read("testdata/trial-stage.yaml"), strings.Replace(runtime, "torch-gpu", "torch", 1),
		strings.NewReplacer("torch-gpu", "torch-kai", "tolerations:", "schedulerName: kai-scheduler\n                  tolerations:").Replace(runtime),
	}, "\n---\n")))
	kubectl(t, c, "wait", "--for=condition=Active", "clusterqueues", "--all", "--timeout=2m")
	kubectl(t, c, "wait", "--for=jsonpath={.status.hard}", "resourcequota/team", "-n", "quota")
	return c
}

// occupy takes 8 GPUs of one node and 4 of another, from the cohort's lender.
func occupy(t *testing.T, c *testbed.Cluster) {
	for node, gpus := range map[int]int{0: 8, 2: 4} {
		require.NoError(t, c.Apply(fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: busy-%d, namespace: others, labels: {kueue.x-k8s.io/queue-name: lender}},
			spec: {template: {spec: {restartPolicy: Never, nodeSelector: {kubernetes.io/hostname: %s},
			containers: [{name: a, image: "example.com/a:1", resources: {limits: {nvidia.com/gpu: %d}}}]}}}}`, node, testbed.GPUNode(node), gpus)))
	}
	require.Eventually(t, func() bool { _, bound := countPods(t, c, "others"); return bound == 2 }, time.Minute, 100*time.Millisecond)
	kubectl(t, c, "wait", "--for=jsonpath={.status.admittedWorkloads}=2", "clusterqueue/lender") // it trails the pods
}

func listAll(t *testing.T, c *testbed.Cluster, namespace, resource string) []unstructured.Unstructured {
	kind, _ := schema.ParseResourceArg(resource)
	list, err := c.Client.Resource(*kind).Namespace(namespace).List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	return list.Items
}

func countPods(t *testing.T, c *testbed.Cluster, namespace string) (all, bound int) {
	pods := listAll(t, c, namespace, "pods.v1.")
	for _, pod := range pods {
		if node, _, _ := unstructured.NestedString(pod.Object, "spec", "nodeName"); node != "" && pod.GetDeletionTimestamp() == nil {
			bound++
		}
	}
	return len(pods), bound
}

// submit tells how long a workload took to start, if it did, and leaves nothing of it.
func submit(t *testing.T, c *testbed.Cluster, term terminal, w trialWorkload) (took time.Duration, started bool) {
	if term.run("kubectl", "create", "-f", "w.yaml").code != 0 {
		return 0, false
	}
	if w.kind == "CronJob" {
		term.run("kubectl", "create", "job", w.name, "-n", w.namespace, "--from=cronjob/"+w.name).exits(0)
	}
	begin := time.Now()
	for ; !started && time.Since(begin) < patience; time.Sleep(100 * time.Millisecond) {
		_, bound := countPods(t, c, w.namespace)
		started = bound >= w.pods
	}
	took = time.Since(begin)
	term.run("kubectl", "delete", "-f", "w.yaml", "--wait=false").exits(0)
	awaitEmpty(t, c, w.namespace)
	return took, started
}

// awaitEmpty also takes off finalizers, since KubeRay's waits for a dashboard that no pod serves.
func awaitEmpty(t *testing.T, c *testbed.Cluster, namespace string) {
	quiet := 0
	require.Eventually(t, func() bool {
		quiet++
		for _, resource := range []string{"rayjobs.v1.ray.io", "rayclusters.v1.ray.io", "jobs.v1.batch", "statefulsets.v1.apps", "replicasets.v1.apps", "workloads.v1beta2.kueue.x-k8s.io", "pods.v1."} {
			for _, left := range listAll(t, c, namespace, resource) {
				quiet = 0
				if left.GetKind() == "RayJob" {
					_, _ = c.Kubectl("patch", "rayjob", left.GetName(), "-n", namespace, "--type=merge", "-p", `{"metadata": {"finalizers": null}}`) // it may be gone
				}
			}
		}
		for _, quota := range listAll(t, c, namespace, "resourcequotas.v1.") {
			if used, _, _ := unstructured.NestedStringMap(quota.Object, "status", "used"); used["limits.cpu"] != "0" || used["requests.nvidia.com/gpu"] != "0" {
				quiet = 0
			}
		}
		return quiet > 2
	}, 2*time.Minute, 150*time.Millisecond)
}

var verdicts = map[int]string{0: "passed", 1: "failed", 4: "error"}

// TestTheTrial holds the preflight to what the real controllers do. A whole run rewrites the record.
func TestTheTrial(t *testing.T) {
	c := setStage(t)
	records := map[string][]byte{}
	table := []string{"stage\tpreflight\treadOnly\toutcome\tonlyTheServerKnows\tmanifest"}
	tally, slowest := map[string]int{}, time.Duration(0)
	for i, stage := range []string{"idle", "busy"} {
		if stage == "busy" {
			occupy(t, c)
		}
		records[stage+".yaml.gz"] = compress(t, newTerminal(t).on(c).aicr("snapshot").exits(0).stdout)
		for number := i * perStage; number < (i+1)*perStage; number++ {
			w := drawWorkload(number)
			t.Run(fmt.Sprintf("%03d-%s", number, w.kind), func(t *testing.T) {
				term := newTerminal(t).on(c)
				term.write("w.yaml", w.manifest)
				asked, read := term.aicr("validate", "--workload", "w.yaml"), term.aicr("validate", "--workload", "w.yaml", "--read-only")
				took, started := submit(t, c, term, w)
				outcome, wrong := "stuck", 0
				if started {
					outcome, wrong, slowest = "started", 1, max(slowest, took)
				}
				for _, run := range []result{asked, read} {
					excused := w.onlyTheServerKnows && run == read && run != asked
					assert.True(t, excused || verdicts[run.code] != "" && run.code != wrong, "%s: %s\n%s\n%s%s", outcome, w.manifest, run.line, run.stdout, run.stderr)
				}
				tally[verdicts[asked.code]+" and "+outcome]++
				table = append(table, fmt.Sprintf("%s\t%s\t%s\t%s\t%t\t%s", stage, verdicts[asked.code], verdicts[read.code], outcome, w.onlyTheServerKnows, w.manifest))
			})
		}
	}
	t.Logf("%v; the slowest start took %s", tally, slowest.Round(100*time.Millisecond))
	assert.Less(t, slowest, patience/2, "a slow start may have been taken for none")
	assert.LessOrEqual(t, 10*(tally["error and started"]+tally["error and stuck"]), len(table)-1)
	if len(table)-1 < 2*perStage {
		return
	}
	records["outcomes.tsv"] = []byte(strings.Join(table, "\n") + "\n")
	require.NoError(t, os.MkdirAll(trialRecord, 0o755))
	for name, data := range records {
		require.NoError(t, os.WriteFile(filepath.Join(trialRecord, name), data, 0o644))
	}
}

func compress(t *testing.T, text string) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.Bytes()
}
