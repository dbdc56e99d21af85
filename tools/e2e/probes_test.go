//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/tools/testbed"
)

// TestProbes is one test because its cluster is costly, and because KAI, once started, stays.
func TestProbes(t *testing.T) {
	p := startProbeCluster(t)
	t.Run("every probe fails on a broken cluster", p.everyProbeFails)
	t.Run("nothing is left behind", p.nothingIsLeft)
	t.Run("variants", p.variantsPass)
	t.Run("a node that is not removed", p.nodeIsKept)
	t.Run("a killed run's GPU replicas", p.replicasEnd)
	t.Run("settings name the Services and the Gateway", p.settingsNameObjects)
	t.Run("every probe passes under the least privileges", p.everyProbePasses)
}

// terminal keeps the logs that aicr saves within the test's folder.
func (p *probeCluster) terminal(t *testing.T) terminal {
	return newTerminal(t, "TMPDIR="+t.TempDir()).on(p.Cluster)
}

// together runs subtests at once, however few the processors: they mostly wait.
func together(t *testing.T, tests map[string]func(*testing.T)) {
	var all sync.WaitGroup
	for name, test := range tests {
		all.Go(func() { t.Run(name, test) })
	}
	all.Wait()
}

func (p *probeCluster) everyProbeFails(t *testing.T) {
	p.broken.Store(true)
	defer p.broken.Store(false)
	p.startOneByOne(t)
	fail := func(reasons map[string]string, more ...string) func(*testing.T) {
		return func(t *testing.T) {
			var names []string
			for name := range reasons {
				names = append(names, name)
			}
			resultsIn(t, p.terminal(t).aicr(probing(p.recipe, names, more...)...).exits(1).stdout).say(t, check.Failed, reasons)
		}
	}
	together(t, map[string]func(*testing.T){
		"by what it sees": fail(map[string]string{
			"check-nvidia-smi":          "driver 570.1.1, and the label says " + testbed.DriverVersion + ", on 4 nodes (hushcorp-gpu-0",
			"dra-support":               "a claim for one GPU sees 4",
			"secure-accelerator-access": "asked for no GPU sees 4",
			"accelerator-metrics":       "no sample of DCGM_FI_DEV_GPU_UTIL",
			"ai-service-metrics":        "no series of DCGM_FI_DEV_GPU_UTIL",
			"pod-autoscaling":           "no value",
			"gang-scheduling":           "volcano bound ",
			"topology-placement":        "pods of a gang that cannot fit",
			"nccl-all-reduce-bw":        "measured 60 GB/s, and the recipe needs >= 100",
			"nccl-all-reduce-bw-net":    "plain sockets",
			"nccl-all-reduce-bw-nvls":   "went over the network",
			"inference-perf":            "no worker",
		}),
		"by what never happens": fail(map[string]string{
			"cluster-autoscaling": "added no node",
			"robust-controller":   "kubeflow-trainer: an invalid object was admitted",
			"inference-gateway":   "no request reached its backend",
		}, "--timeout=15s"),
		"and --fail-fast stops there": func(t *testing.T) {
			results := resultsIn(t, p.terminal(t).aicr(probing(p.recipe, []string{"accelerator-metrics", "inference-perf"}, "--fail-fast")...).exits(1).stdout)
			results.say(t, check.NotRun, map[string]string{"inference-perf": "the run ended before"})
		},
		"with a scheduler that binds one by one": fail(map[string]string{"gang-scheduling": "kai-scheduler bound "}),
	})
}

// variantsPass runs what the one recipe leaves out, each on nodes of its own.
func (p *probeCluster) variantsPass(t *testing.T) {
	const leaf = "gb200-eks-ubuntu-training-grove"
	passes := func(t *testing.T, term terminal, recipe, name, reason string, more ...string) {
		resultsIn(t, term.aicr(probing(recipe, []string{name}, more...)...).exits(0).stdout).say(t, check.Passed, map[string]string{name: reason})
	}
	together(t, map[string]func(*testing.T){
		"a claim for a channel": func(t *testing.T) {
			passes(t, p.terminal(t), leaf, "dra-support", "channel was allocated", "--node-selector=kubernetes.io/hostname="+testbed.GPUNode(0))
		},
		"a claim through v1beta1": func(t *testing.T) {
			term := p.through(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				// The snapshot lists ResourceSlices too, through the version that is served for them.
				if strings.Contains(r.URL.Path, "resourceclaims") || strings.Contains(r.URL.RawQuery, "spec.driver") {
					assert.NotContains(t, r.URL.Path, "resource.k8s.io/v1/")
				}
				if r.URL.Path != "/apis" {
					next.ServeHTTP(w, r)
					return
				}
				answer := httptest.NewRecorder()
				r.Header.Del("Accept-Encoding")
				next.ServeHTTP(answer, r)
				_, _ = w.Write(bytes.Replace(answer.Body.Bytes(), []byte(`"resourceclaims"`), []byte(`"hidden"`), 1))
			})
			passes(t, term, p.recipe, "dra-support", "a claim got 1", "--node-selector=kubernetes.io/hostname="+testbed.GPUNode(1))
		},
		"the TCPXO job, from a mirror": func(t *testing.T) {
			template, err := filepath.Abs("../../recipes/probes/nccl/tcpxo.yaml")
			require.NoError(t, err)
			term := p.terminal(t)
			term.write("docker.json", `{"auths": {"mirror.example": {"auth": "YTpi"}}}`)
			passes(t, term, p.recipe, "nccl-all-reduce-bw", "on 2 of 2 GPU nodes", "--node-selector=nvidia.com/gpu.clique=hushcorp-fabric.1",
				"--nccl-template", template, "--image-registry=mirror.example/gpu", "--pull-secret=docker.json", "--log-dir=logs",
				"--emit-attestation", "out", "--no-sign", "--full")
			assert.Equal(t, 2, strings.Count(term.read("out/summary-bundle/snapshot.yaml"), "image: mirror.example/gpu/gce-ai-infra/"))
			logs, _ := filepath.Glob(term.path("logs/*.log"))
			assert.Len(t, logs, 1)
		},
	})
	for i := range 4 {
		p.patch(t, "v1/nodes", "", testbed.GPUNode(i), `{"status":{"capacity":{"rdma/infiniband":"63"},"allocatable":{"rdma/infiniband":"63"}}}`, "status")
	}
	job := func(name, clique string) func(*testing.T) {
		return func(t *testing.T) {
			template, err := filepath.Abs("../../recipes/probes/nccl/" + name + ".yaml")
			require.NoError(t, err)
			passes(t, p.terminal(t), p.recipe, "nccl-all-reduce-bw", "on 2 of 2 GPU nodes",
				"--node-selector=nvidia.com/gpu.clique=hushcorp-fabric."+clique, "--nccl-template", template)
		}
	}
	together(t, map[string]func(*testing.T){"the gIB job": job("gib", "0"), "the InfiniBand job": job("infiniband", "1")})
}

// as returns a terminal that has exactly the rights that 'aicr rbac' prints.
func (p *probeCluster) as(t *testing.T, account string, flags ...string) terminal {
	term := p.terminal(t)
	require.NoError(t, p.Apply(term.aicr(append([]string{"rbac", "-r", p.recipe, "--service-account", "default/" + account}, flags...)...).exits(0).stdout))
	kubeconfig, err := p.KubeconfigFor("default", account)
	require.NoError(t, err)
	return term.with("KUBECONFIG=" + kubeconfig)
}

func (p *probeCluster) everyProbePasses(t *testing.T) {
	reader, prober := p.as(t, "reader", "--read-only"), p.as(t, "prober").withKeys()
	require.NoError(t, p.StartKAI())
	p.startVolcano(t)

	reader.aicr("validate", "-r", p.recipe, "--read-only").exits(0)
	resultsIn(t, reader.aicr(probing(p.recipe, []string{"check-nvidia-smi", "accelerator-metrics"})...).exits(4).stdout).
		say(t, check.Error, map[string]string{"check-nvidia-smi": "forbidden", "accelerator-metrics": "forbidden"})
	for _, write := range []string{"delete namespace hushcorp-shop", "create secret generic mine", "create namespace mine"} {
		assert.Contains(t, prober.run("kubectl", append(strings.Fields(write), "--dry-run=server")...).exits(1).stderr, "may write only in namespaces named aicr-probe-")
	}

	run := prober.aicr("validate", "-r", p.recipe, "--format", "json", "--emit-attestation", "out", "--key", "cosign.key").exits(0)
	t.Log(run.stderr)
	results := resultsIn(t, run.stdout)
	for _, c := range check.Definitions() {
		assert.True(t, c.Probe == nil || results[c.Name].Status == check.Passed, "%+v", results[c.Name])
	}
	results.say(t, check.Passed, map[string]string{
		"check-nvidia-smi":        "4 of 4 GPU nodes checked: 4 x NVIDIA GB200",
		"dra-support":             "a claim got 1 of 16 GPUs",
		"pod-autoscaling":         "from 1 GPU pod to 2 and back",
		"cluster-autoscaling":     "which was removed afterwards",
		"gang-scheduling":         "kai-scheduler ran 3 of a gang of 3, and bound none of an oversized gang of 3; volcano ran 3",
		"topology-placement":      "ran 2 of a gang of 2, and bound none of an oversized gang of 3; the first lies in 1 of 2 cliques",
		"nccl-all-reduce-bw":      "on 4 of 4 GPU nodes",
		"nccl-all-reduce-bw-nvls": "on 2 of 4 GPU nodes (2 of another shape or clique)",
	})
	assert.NotContains(t, kubectl(t, p.Cluster, "get", "namespaces"), regexp.MustCompile(`aicr-probe-\w*`).FindString(run.stderr))

	prober.aicr("evidence", "verify", "out", "--key", "cosign.pub", "--allow-simulated").exits(0)
	assert.Regexp(t, `image: nvcr.io/nvidia/cuda\s+digest: sha256:`, prober.read("out/summary-bundle/snapshot.yaml"))
	namesNothingPrivate(t, prober.path("out"))
}

func namesNothingPrivate(t *testing.T, dir string) {
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		for _, private := range []string{testbed.Private, "127.64.", "aicr-probe-", "aicr-logs-"} {
			assert.NotContains(t, string(data), private, path)
		}
		return err
	}))
}

func TestInferenceAgainstKnownTiming(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(streamingServer(2*time.Second, 2500*time.Millisecond))
	defer server.Close()
	recipe, err := filepath.Abs("testdata/every-probe.yaml")
	require.NoError(t, err)
	snapshot, err := filepath.Abs("../../docs/examples/snapshot.yaml")
	require.NoError(t, err)
	// The snapshot is of other hardware, which fails the run but not this check.
	result := resultsIn(t, newTerminal(t).aicr(probing(recipe, []string{"inference-perf"}, "-s", snapshot, "--no-cluster",
		"--inference-endpoint", server.URL+"/v1", "--inference-concurrency", "25")...).exits(1).stdout)["inference-perf"]
	require.Equal(t, check.Passed, result.Status, result.Reason)
	t.Log(result.Seen)
	var throughput, firstToken float64
	_, err = fmt.Sscanf(result.Seen, "%f tokens/s, and 99%% of first tokens within %f ms", &throughput, &firstToken)
	require.NoError(t, err)
	assert.InEpsilon(t, 25*20/2.5, throughput, 0.05)
	assert.InEpsilon(t, 2000, firstToken, 0.05)
}
