//go:build e2e

package e2e

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/tools/testbed"
	"github.com/aicr-toolkit/aicr/tools/testenv"
)

// judged returns a run's results by name. The run must have had --format json.
func (r result) judged() map[string]check.Result {
	r.t.Helper()
	var report check.Report
	require.NoError(r.t, json.Unmarshal([]byte(r.stdout), &report), r.stdout+r.stderr)
	byName := map[string]check.Result{}
	for _, c := range report.Checks {
		byName[c.Name] = c
	}
	return byName
}

func readOnly(more ...string) []string {
	return append([]string{"validate", "-r", mainRecipe, "--read-only", "--format", "json"}, more...)
}

func runMainJob(t *testing.T, c *testbed.Cluster) {
	t.Helper()
	root, err := testbed.ModuleRoot()
	require.NoError(t, err)
	overlay := filepath.Join(root, "recipes", "overlays", mainRecipe+".yaml")
	term := newTerminal(t).on(c).withKeys()
	term.aicr("snapshot", "-o", "snapshot.yaml").exits(0)
	require.Contains(t, term.read("snapshot.yaml"), testbed.Private)

	for _, form := range [][]string{{"-s", "snapshot.yaml", "--emit-attestation", "./out"}, {"--emit-attestation"}} {
		args := append([]string{"validate", "-r", overlay, "--read-only"}, form...)
		term.aicr(append(args, "--push", newRepository(t), "--key", "cosign.key")...).exits(0)
		term.aicr("evidence", "verify", "out/pointer.yaml", "--key", "cosign.pub", "--optional", "probes", "--allow-simulated").exits(0)
		term.publishedNothingPrivate()
	}
}

func (term terminal) publishedNothingPrivate() {
	term.t.Helper()
	require.NoError(term.t, filepath.WalkDir(term.path("out"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		assert.NotContains(term.t, string(data), testbed.Private, path)
		return err
	}))
}

func TestMainJob(t *testing.T) { runMainJob(t, sharedCluster(t)) }

func TestMainJobOnTheRealCharts(t *testing.T) {
	runMainJob(t, own(t, filled(mainRecipe, testbed.Layout{Charts: testenv.ReferenceData(t, "charts")})))
}

func TestAWrongPasswordLetsNoWriteReachTheClusterOrTheRegistry(t *testing.T) {
	c := sharedCluster(t)
	transport, err := rest.TransportFor(c.Config)
	require.NoError(t, err)
	target, err := url.Parse(c.Config.Host)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = transport
	var writes atomic.Int32
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			writes.Add(1)
			http.Error(w, "this test only reads", http.StatusForbidden)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	defer front.Close()

	term := newTerminal(t).withKeys()
	term.write("kubeconfig", `{apiVersion: v1, kind: Config, current-context: c,
  contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: "`+front.URL+`"}}]}`)
	job := []string{"validate", "-r", mainRecipe, "-k", "kubeconfig", "--timeout", "2s", "--key", "cosign.key", "--emit-attestation"}
	refused := term.with("COSIGN_PASSWORD=wrong").aicr(append(job, "--push", front.Listener.Addr().String()+"/me/evidence")...)
	refused.exits(2).says("COSIGN_PASSWORD")
	assert.Empty(t, refused.stdout)
	assert.NoDirExists(t, term.path("out"))
	assert.Zero(t, writes.Load())

	term.aicr(job...)
	assert.NotZero(t, writes.Load(), "with the right password, the probes start")
}

func TestADeletedDeploymentFailsByNameUntilItIsBack(t *testing.T) {
	c := clusterToBreak(t)
	term := newTerminal(t).on(c)
	kubectl(t, c, "-n", "kai-scheduler", "delete", "deployment", "binder")
	assert.Contains(t, term.aicr(readOnly()...).exits(1).judged()["expected-resources"].Reason, "Deployment kai-scheduler/binder is missing")
	term.aicr(readOnly("--wait", "100ms")...).exits(1)

	waiting := term.command("aicr", readOnly("--wait", "2m")...)
	progress, err := waiting.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, waiting.Start())
	_, err = progress.Read(make([]byte, 1)) // it has seen the failure
	require.NoError(t, err)
	require.NoError(t, c.Restore())
	assert.NoError(t, waiting.Wait())
}

func TestARolloutThatCannotPullFailsWithItsCause(t *testing.T) {
	c := clusterToBreak(t)
	term := newTerminal(t).on(c)
	kubectl(t, c, "-n", "kai-scheduler", "set", "image", "deployment/binder", "*=registry.example/unpullable:1")
	kubectl(t, c, "-n", "kai-scheduler", "wait", "deployment/binder", "--for=jsonpath={.status.updatedReplicas}=1", "--for=jsonpath={.status.replicas}=2")
	require.EventuallyWithT(t, func(collect *assert.CollectT) {
		assert.Contains(collect, term.aicr(readOnly()...).stdout, "binder cannot finish its rollout, with 1 old pod to replace (ImagePullBackOff on ")
	}, 30*time.Second, 200*time.Millisecond)
}

func TestAForbiddenListIsAnErrorAndNeverAPass(t *testing.T) {
	c := sharedCluster(t)
	require.NoError(t, c.Apply(`
{apiVersion: v1, kind: ServiceAccount, metadata: {name: no-deployments, namespace: default}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: no-deployments}
rules: [{apiGroups: ["*"], resources: [nodes, namespaces, pods, daemonsets, statefulsets, clusterpolicies], verbs: [list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: no-deployments}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: no-deployments}
subjects: [{kind: ServiceAccount, name: no-deployments, namespace: default}]
`))
	kubeconfig, err := c.KubeconfigFor("default", "no-deployments")
	require.NoError(t, err)
	results := newTerminal(t).aicr(readOnly("--kubeconfig", kubeconfig)...).exits(4).judged()
	assert.Equal(t, check.Passed, results[check.CriteriaMatch].Status)
	assert.Equal(t, check.Error, results["expected-resources"].Status)
	assert.Contains(t, results["expected-resources"].Reason, "deployments.apps was forbidden")

	warnings := newTerminal(t).aicr("snapshot", "--kubeconfig", kubeconfig).exits(0).stderr
	assert.Contains(t, warnings, "deployments.apps was forbidden")
	assert.NotContains(t, warnings, "kuberay-system", "a namespace that is not there holds nothing")
}

func TestWhatASnapshotDidNotCollectIsReadLiveFromItsOwnCluster(t *testing.T) {
	term := newTerminal(t).on(sharedCluster(t))
	whole := term.aicr("snapshot", "-r", mainRecipe).exits(0).stdout
	partial := strings.Replace(whole, "deployments.apps:\n    state: listed", "deployments.apps:\n    state: not-collected", 1)
	require.NotEqual(t, whole, partial)

	term.write("partial.yaml", partial)
	term.aicr(readOnly("-s", "partial.yaml", "--no-cluster")...).exits(4)
	assert.NotContains(t, term.aicr(readOnly("-s", "partial.yaml")...).exits(0).stdout, "nothing shows")

	term.write("other.yaml", strings.Replace(partial, "clusterUID: ", "clusterUID: other-", 1))
	assert.Contains(t, term.aicr(readOnly("-s", "other.yaml")...).exits(2).stderr, "another cluster")

	nvidia, err := os.ReadFile("../../pkg/snapshot/testdata/nvidia.yaml")
	require.NoError(t, err)
	term.write("nvidia.yaml", strings.NewReplacer("24.10", "24.04", "1.33.5", "1.34.3").Replace(string(nvidia)))
	assert.Contains(t, term.aicr(readOnly("-s", "nvidia.yaml", "--skip-check", "gpu-operator-health")...).exits(0).stdout,
		"nothing shows that this is the snapshot's cluster")
}
