//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
	"github.com/aicr-toolkit/aicr/pkg/validate"
)

// observeThrough observes the shared cluster in pages of ten, through a proxy
// that lets fault answer a request in the API server's place.
func observeThrough(t *testing.T, needs snapshot.Needs, fault func(http.ResponseWriter, *http.Request) bool) (*snapshot.Snapshot, error) {
	t.Helper()
	config := sharedCluster(t).Config
	target, err := url.Parse(config.Host)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy.Transport, err = rest.TransportFor(config)
	require.NoError(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, http.MethodGet, r.Method)
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "limit=500", "limit=10", 1)
		if !fault(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	defer server.Close()
	return validate.Observe(t.Context(), validate.Cluster{Config: &rest.Config{Host: server.URL}}, needs)
}

func noFault(http.ResponseWriter, *http.Request) bool { return false }

func TestASnapshotSurvivesFaultsOrFailsWhole(t *testing.T) {
	want, err := observeThrough(t, snapshot.Needs{}, noFault)
	require.NoError(t, err)
	answer := func(code int) func(http.ResponseWriter) { return func(w http.ResponseWriter) { w.WriteHeader(code) } }
	for name, fault := range map[string]func(http.ResponseWriter){
		"an expired token": answer(http.StatusGone),
		"a 429":            answer(http.StatusTooManyRequests),
		"a dropped connection": func(w http.ResponseWriter) {
			_, _ = w.Write([]byte("k8s\x00"))
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		},
	} {
		t.Run(name, func(t *testing.T) {
			var left atomic.Int32
			onLaterPages := func(w http.ResponseWriter, r *http.Request) bool {
				hit := r.URL.Path == "/api/v1/pods" && r.URL.Query().Has("continue") && left.Add(-1) >= 0
				if hit {
					fault(w)
				}
				return hit
			}
			left.Store(2)
			got, err := observeThrough(t, snapshot.Needs{}, onLaterPages)
			require.NoError(t, err)
			assert.Negative(t, left.Load(), "both faults were met")
			assert.Equal(t, want.Workloads, got.Workloads)
			assert.Equal(t, want.Nodes, got.Nodes)

			left.Store(1000)
			_, err = observeThrough(t, snapshot.Needs{}, onLaterPages)
			assert.ErrorContains(t, err, "cannot list /api/v1/pods")
		})
	}
}

func TestDiscoveryWithoutItsAggregatedForm(t *testing.T) {
	want, err := observeThrough(t, snapshot.Needs{}, noFault)
	require.NoError(t, err)
	got, err := observeThrough(t, snapshot.Needs{}, func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/apis" {
			r.Header.Set("Accept", "application/json")
		}
		return false
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"v1"}, got.APIs["clusterpolicies.nvidia.com"])
	assert.Equal(t, want.APIs, got.APIs)
}

func TestObjectsAreReducedToTheFieldsAskedFor(t *testing.T) {
	require.NoError(t, sharedCluster(t).Apply(`
{apiVersion: v1, kind: Secret, metadata: {name: reduced, namespace: default}, stringData: {key: classified}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: reduced, namespace: default}, data: {a.yaml: "mode: [fast]\nother: x", b: classified}}
`))
	needs := []snapshot.Need{
		{Type: "secrets", Namespace: "default"},
		{Type: "configmaps", Namespace: "default", Fields: []string{"data.a.yaml.mode.*"}},
		{Type: "widgets.absent.example"},
	}
	s, err := observeThrough(t, snapshot.Needs{Objects: needs}, func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Has("limit") {
			assert.Contains(t, r.Header.Get("Accept"), "protobuf", r.URL.Path)
		}
		return false
	})
	require.NoError(t, err)
	assert.Contains(t, s.List(needs[0]).Objects, snapshot.Object{Name: "reduced", Namespace: "default", Fields: map[string]string{}})
	assert.Contains(t, s.List(needs[1]).Objects,
		snapshot.Object{Name: "reduced", Namespace: "default", Fields: map[string]string{"data.a.yaml.mode.0": "fast"}})
	assert.Equal(t, snapshot.NotServed, s.List(needs[2]).State)
}
