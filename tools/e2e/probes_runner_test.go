//go:build e2e

package e2e

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/tools/testbed"
)

const smi = "check-nvidia-smi"

// smiOn gives the arguments for nvidia-smi on one node, from an image whose name says what it does.
func (p *probeCluster) smiOn(node int, image string, more ...string) []string {
	return probing(p.recipe, []string{smi}, append(more,
		"--node-selector", "kubernetes.io/hostname="+testbed.GPUNode(node), "--probe-image", "cuda=registry.hushcorp.example/"+image)...)
}

// through returns a terminal whose requests pass a filter on their way to the API server.
func (p *probeCluster) through(t *testing.T, filter func(w http.ResponseWriter, r *http.Request, next http.Handler)) terminal {
	target, err := url.Parse(p.Config.Host)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(p.Config)
	require.NoError(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { filter(w, r, proxy) }))
	t.Cleanup(server.Close)
	term := p.terminal(t)
	term.write("kubeconfig", fmt.Sprintf(`{"current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c"}}],
		"clusters": [{"name": "c", "cluster": {"server": %q}}]}`, server.URL))
	return term.with("KUBECONFIG=" + term.path("kubeconfig"))
}

// inMidCheck starts a run, and returns once its pod is running.
func (p *probeCluster) inMidCheck(t *testing.T, node int) (run *exec.Cmd, namespace string, stdout *bytes.Buffer) {
	run, stdout = p.terminal(t).command("aicr", p.smiOn(node, "hangs")...), &bytes.Buffer{}
	run.Stdout = stdout
	require.NoError(t, run.Start())
	require.Eventually(t, func() bool {
		pods, err := p.resource("v1/pods").List(t.Context(), metav1.ListOptions{
			LabelSelector: "aicr-toolkit/check", FieldSelector: "status.phase=Running,spec.nodeName=" + testbed.GPUNode(node),
		})
		if err == nil && len(pods.Items) == 1 {
			namespace = pods.Items[0].GetNamespace()
		}
		return namespace != ""
	}, time.Minute, 200*time.Millisecond)
	return run, namespace, stdout
}

func interrupt(t *testing.T, run *exec.Cmd, stdout *bytes.Buffer, signal os.Signal) {
	require.NoError(t, run.Process.Signal(signal))
	require.Error(t, run.Wait())
	assert.Equal(t, 4, run.ProcessState.ExitCode())
	resultsIn(t, stdout.String()).say(t, check.NotRun, map[string]string{smi: "the run ended before"})
}

func (p *probeCluster) nothingIsLeft(t *testing.T) {
	p.apply(t, `{apiVersion: v1, kind: Namespace, metadata: {name: aicr-probe-mine}}`,
		`{apiVersion: v1, kind: Namespace, metadata: {name: copied, labels: {aicr-toolkit/run: aicr-probe-mine, app.kubernetes.io/managed-by: aicr}}}`)
	kubectl(t, p.Cluster, "wait", "--for=create", "--namespace=copied", "serviceaccount/default", "configmap/kube-root-ca.crt")
	before := p.inventory(t)

	// Each of these has a node to itself.
	together(t, map[string]func(*testing.T){
		"an image that cannot be pulled": func(t *testing.T) {
			resultsIn(t, p.terminal(t).aicr(p.smiOn(0, "unpullable")...).exits(4).stdout).say(t, check.Error, map[string]string{smi: "ImagePullBackOff"})
		},
		"a node's name in a failure is not published": p.failsPrivately,
		"a server that closes long requests":          p.outlastsConnections,
		"a pod that stays pending, and SIGINT":        p.findsNoRoom,
		"the second create gets a 500": func(t *testing.T) {
			var creates atomic.Int32
			term := p.through(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if r.Method == http.MethodPost && creates.Add(1) == 2 {
					http.Error(w, `{"message": "etcd is full"}`, http.StatusInternalServerError)
				} else {
					next.ServeHTTP(w, r)
				}
			})
			resultsIn(t, term.aicr(p.smiOn(0, "cuda")...).exits(4).stdout).say(t, check.Error, map[string]string{smi: "500: etcd is full"})
		},
	})
	together(t, map[string]func(*testing.T){
		"the API server is away while a probe waits": p.outlastsAnOutage(0, http.MethodGet, "/pods"),
		"while it creates a pod":                     p.outlastsAnOutage(1, http.MethodPost, "/pods"),
		"while it makes its namespace":               p.outlastsAnOutage(2, http.MethodPost, "/namespaces"),
		"while it cleans up":                         p.outlastsAnOutage(3, http.MethodDelete, ""),
	})
	t.Run("one create fails while another is in flight", p.abandonsNoCreate)
	t.Run("cleanup, and SIGTERM", p.cleansUp)
	t.Run("the terminal goes away", p.losesItsTerminal)
	assert.ElementsMatch(t, before, p.inventory(t))
}

func (p *probeCluster) failsPrivately(t *testing.T) {
	term := p.terminal(t)
	args := p.smiOn(1, "crashes", "--emit-attestation", "out", "--no-sign")
	reason := resultsIn(t, term.aicr(args...).exits(1).stdout)[smi].Reason
	assert.Contains(t, reason, "exited with 9 (Error): NVIDIA-SMI has failed on "+testbed.GPUNode(1))
	assert.FileExists(t, regexp.MustCompile(`\S+\.log`).FindString(reason))
	namesNothingPrivate(t, term.path("out"))
}

func (p *probeCluster) outlastsConnections(t *testing.T) {
	term := p.through(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		w.Header().Set("Connection", "close")
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "aicr-probe-") {
			ctx, cancel := context.WithTimeout(r.Context(), time.Second)
			defer cancel()
			r = r.WithContext(ctx)
		}
		next.ServeHTTP(w, r)
	})
	resultsIn(t, term.aicr(p.smiOn(2, "slow", "--timeout=10s")...).exits(0).stdout).say(t, check.Passed, map[string]string{smi: "1 of 1 GPU node"})
}

// outlastsAnOutage loses the answer to the first such request, and every request of the next four seconds.
func (p *probeCluster) outlastsAnOutage(node int, method, suffix string) func(*testing.T) {
	return func(t *testing.T) {
		var back atomic.Pointer[time.Time]
		term := p.through(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			begins := r.Method == method && strings.HasSuffix(r.URL.Path, suffix) && r.URL.Path != "/api/v1/pods"
			if begins && back.CompareAndSwap(nil, new(time.Now().Add(4*time.Second))) {
				next.ServeHTTP(httptest.NewRecorder(), r)
			}
			if until := back.Load(); until != nil && time.Now().Before(*until) {
				panic(http.ErrAbortHandler)
			}
			next.ServeHTTP(w, r)
		})
		resultsIn(t, term.aicr(p.smiOn(node, "cuda")...).exits(0).stdout).say(t, check.Passed, map[string]string{smi: "1 of 1 GPU node"})
		assert.NotNil(t, back.Load())
	}
}

func (p *probeCluster) abandonsNoCreate(t *testing.T) {
	var creates atomic.Int32
	term := p.through(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/pods") {
			if creates.Add(1) > 1 {
				http.Error(w, `{"message": "etcd is full"}`, http.StatusInternalServerError)
				return
			}
			defer func() { assert.NoError(t, r.Context().Err(), "aicr gave up on a create that was in flight") }()
			time.Sleep(500 * time.Millisecond)
		}
		next.ServeHTTP(w, r)
	})
	resultsIn(t, term.aicr(probing(p.recipe, []string{smi})...).exits(4).stdout).say(t, check.Error, map[string]string{smi: "500: etcd is full"})
}

// findsNoRoom has another run take the node's GPUs after this one has seen them free.
func (p *probeCluster) findsNoRoom(t *testing.T) {
	observed, taken := make(chan struct{}), make(chan struct{})
	term := p.through(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPost && r.URL.Path == "/api/v1/namespaces" {
			close(observed)
			<-taken
		}
		next.ServeHTTP(w, r)
	})
	var stdout bytes.Buffer
	late := term.command("aicr", p.smiOn(3, "cuda")...)
	late.Stdout = &stdout
	require.NoError(t, late.Start())
	<-observed
	holder, _, held := p.inMidCheck(t, 3)
	close(taken)

	busy := probing(p.recipe, []string{smi}, "--node-selector", "kubernetes.io/hostname="+testbed.GPUNode(3))
	resultsIn(t, p.terminal(t).aicr(busy...).exits(4).stdout).say(t, check.NotRun, map[string]string{smi: "0 of 1 GPU node (1 busy)"})
	require.Error(t, late.Wait())
	resultsIn(t, stdout.String()).say(t, check.Error, map[string]string{smi: "Insufficient nvidia.com/gpu"})
	interrupt(t, holder, held, os.Interrupt)
}

func (p *probeCluster) cleansUp(t *testing.T) {
	killed, left, _ := p.inMidCheck(t, 0)
	require.NoError(t, killed.Process.Kill())
	require.Error(t, killed.Wait())
	alive, inUse, stdout := p.inMidCheck(t, 1)
	term := p.terminal(t)
	kept := regexp.MustCompile(`aicr-probe-\w+`).FindString(term.aicr(p.smiOn(2, "cuda", "--no-cleanup")...).exits(0).stderr)
	assert.Equal(t, "restricted", kubectl(t, p.Cluster, "get", "namespace", kept, `--output=jsonpath={.metadata.labels.pod-security\.kubernetes\.io/enforce}`))

	cleanup := term.aicr("cleanup").exits(0)
	assert.ElementsMatch(t, []string{"removed namespace " + left, "removed namespace " + kept}, strings.Split(strings.TrimSpace(cleanup.stdout), "\n"))
	assert.Contains(t, cleanup.stderr, "Leaving namespace "+inUse)
	interrupt(t, alive, stdout, syscall.SIGTERM)
}

// losesItsTerminal hangs up on a run whose progress nobody reads any more.
func (p *probeCluster) losesItsTerminal(t *testing.T) {
	run, stdout := p.terminal(t).command("aicr", p.smiOn(0, "hangs")...), &bytes.Buffer{}
	run.Stdout = stdout
	progress, err := run.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, run.Start())
	for lines := bufio.NewScanner(progress); !strings.HasPrefix(lines.Text(), "Probing in"); {
		require.True(t, lines.Scan())
	}
	require.NoError(t, progress.Close())
	require.NoError(t, run.Process.Signal(syscall.SIGHUP))
	require.Error(t, run.Wait())
	resultsIn(t, stdout.String()).say(t, check.NotRun, map[string]string{smi: "the run ended before"})
}
