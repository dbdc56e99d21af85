package validate_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
	"github.com/aicr-toolkit/aicr/pkg/validate"
)

var errNotReady = errors.New("wrong password")

func named(name string) *recipe.Recipe { return must(must(recipe.Embedded()).Recipe(name)) }

// offline judges a recording of a healthy cluster.
func offline() validate.Options {
	recording := must(os.ReadFile("../../docs/examples/snapshot.yaml"))
	return validate.Options{
		Recipe:    named("a100-oke-ubuntu-training-kubeflow"),
		Snapshot:  must(snapshot.Parse("snapshot.yaml", recording)),
		NoCluster: true,
	}
}

// refusing serves only 401s, and counts them.
func refusing(t *testing.T) (url string, requests *atomic.Int32) {
	requests = &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func clusterAt(url string) validate.Cluster { return validate.Cluster{Config: &rest.Config{Host: url}} }

func TestBadOptionsAreRefusedBeforeTheClusterIsContacted(t *testing.T) {
	url, requests := refusing(t)
	absent := filepath.Join(t.TempDir(), "absent")
	for want, spoil := range map[string]func(*validate.Options){
		"name one with -r":           func(o *validate.Options) { o.Recipe, o.Selection.Skip = nil, []string{"dra-support"} },
		"needs something to judge":   func(o *validate.Options) { o.NoCluster = true },
		"takes a time to wait":       func(o *validate.Options) { o.Wait = -time.Second },
		"a snapshot does not change": func(o *validate.Options) { o.Wait, o.Snapshot = time.Second, offline().Snapshot },
		"64 hex digits":              func(o *validate.Options) { o.Snapshot, o.SnapshotDigest = offline().Snapshot, "abc" },
		"unknown phase":              func(o *validate.Options) { o.Selection.Phases = []string{"all"} },
		"--workload":                 func(o *validate.Options) { o.Workloads = []string{absent} },
		"--max-nodes":                func(o *validate.Options) { o.Probes.MaxNodes = -1 },
		"is no image":                func(o *validate.Options) { o.Probes.Images = map[string]string{"shell": "two words"} },
		"--pull-secret":              func(o *validate.Options) { o.Probes.PullSecretFile = absent },
		"takes a URL":                func(o *validate.Options) { o.Probes.InferenceEndpoint = "localhost:8000" },
		"this run does not have":     func(o *validate.Options) { o.Probes.InferenceEndpoint = url },
		"this run has none":          func(o *validate.Options) { o.Probes.NCCLLogs = []validate.CheckFile{{Path: absent}} },
	} {
		t.Run(want, func(t *testing.T) {
			o := validate.Options{Recipe: offline().Recipe, Cluster: clusterAt(url)}
			spoil(&o)
			result, err := validate.Run(t.Context(), o)
			assert.Nil(t, result)
			assert.ErrorContains(t, err, want)
			assert.NotErrorIs(t, err, validate.ErrUnfinished)
		})
	}
	assert.Zero(t, requests.Load())
}

func TestAClusterThatRefusesLeavesTheRunUnfinished(t *testing.T) {
	url, _ := refusing(t)
	o := validate.Options{Recipe: offline().Recipe, Cluster: clusterAt(url)}
	result, err := validate.Run(t.Context(), o)
	assert.Nil(t, result)
	assert.ErrorIs(t, err, validate.ErrUnfinished)
	assert.ErrorContains(t, err, "401")

	o.Ready = func() error { return errNotReady }
	_, err = validate.Run(t.Context(), o)
	assert.Same(t, errNotReady, err, "whichever fails first")
}

func TestRunLeavesAGivenSnapshotAsItWas(t *testing.T) {
	o := offline()
	o.NodeSelector = map[string]string{"kubernetes.io/hostname": "hushcorp-gpu-1"}
	result, err := validate.Run(t.Context(), o)
	require.NoError(t, err)
	assert.Equal(t, 3, result.Snapshot.Metadata.LeftOut)
	assert.Equal(t, offline().Snapshot, o.Snapshot)
}

func TestTheClusterIsReadWhileReadyIsAtWork(t *testing.T) {
	asked := make(chan struct{})
	tell := sync.OnceFunc(func() { close(asked) })
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		tell()
		<-r.Context().Done()
	}))
	defer silent.Close()
	_, err := validate.Run(t.Context(), validate.Options{
		Recipe: offline().Recipe, Cluster: clusterAt(silent.URL), Wait: 24 * time.Hour,
		Ready: func() error {
			<-asked
			return errNotReady
		},
	})
	assert.Same(t, errNotReady, err, "and it ends both the request and the wait")
}

func TestARunWithoutProbesDoesNotWaitForReady(t *testing.T) {
	o := offline()
	o.Ready = func() error {
		<-t.Context().Done()
		return nil
	}
	result, err := validate.Run(t.Context(), o)
	require.NoError(t, err)
	assert.Equal(t, check.VerdictIncomplete, result.Report.Verdict)
}

// probing has one probe, which needs no cluster.
func probing(endpoint string) validate.Options {
	o := offline()
	o.Recipe.Validation.Performance = &recipe.Phase{Checks: []string{"inference-perf"}}
	o.Probes = validate.ProbeOptions{InferenceEndpoint: endpoint, InferenceConcurrency: 1}
	return o
}

func TestNoProbeStartsUnlessReadySucceeds(t *testing.T) {
	url, requests := refusing(t)
	o := probing(url)
	o.Ready = func() error { return errNotReady }
	result, err := validate.Run(t.Context(), o)
	assert.Nil(t, result)
	assert.Same(t, errNotReady, err)
	assert.Zero(t, requests.Load())

	var lines []string
	o.Ready = func() error { return nil }
	o.Progress = func(line string) { lines = append(lines, line) }
	_, err = validate.Run(t.Context(), o)
	require.NoError(t, err)
	assert.NotZero(t, requests.Load())
	require.NotEmpty(t, lines)
	assert.Contains(t, lines[len(lines)-1], "inference-perf: error after")
}

func TestInterruptedProbesStillGiveAResult(t *testing.T) {
	url, _ := refusing(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result, err := validate.Run(ctx, probing(url))
	assert.ErrorIs(t, err, validate.ErrUnfinished)
	require.NotNil(t, result)
	assert.True(t, result.Report.Undecided())
}
