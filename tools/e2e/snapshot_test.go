//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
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

// someObjects has a list of each form: metadata only, a Go type and a custom resource.
func someObjects() snapshot.Needs {
	return snapshot.Needs{Objects: []snapshot.Need{
		{Type: "namespaces", Fields: []string{"metadata.labels"}},
		{Type: "customresourcedefinitions.apiextensions.k8s.io"},
		{Type: "secrets", Namespace: "kube-public"},
		{Type: "services", Fields: []string{"spec.ports", "spec.type"}},
		{Type: "clusterpolicies.nvidia.com", Fields: []string{"status"}},
	}}
}

func TestAFrontThatAnswersOnlyJSON(t *testing.T) {
	want, err := observeThrough(t, someObjects(), noFault)
	require.NoError(t, err)
	require.NotEmpty(t, want.Workloads)
	require.NotEmpty(t, want.List(someObjects().Objects[0]).Objects)

	for name, front := range map[string]func(http.ResponseWriter, *http.Request) bool{
		"whatever is asked for": func(_ http.ResponseWriter, r *http.Request) bool {
			r.Header.Set("Accept", "application/json")
			return false
		},
		"or 406": func(w http.ResponseWriter, r *http.Request) bool {
			forms := strings.Split(r.Header.Get("Accept"), ",")
			forms = slices.DeleteFunc(forms, func(form string) bool { return strings.Contains(form, "protobuf") })
			if len(forms) == 0 {
				w.WriteHeader(http.StatusNotAcceptable)
				return true
			}
			r.Header.Set("Accept", strings.Join(forms, ","))
			return false
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := observeThrough(t, someObjects(), front)
			require.NoError(t, err)
			got.Metadata.CapturedAt = want.Metadata.CapturedAt
			assert.Equal(t, want, got)
		})
	}
}

func TestA404IsNoEmptyList(t *testing.T) {
	const custom = "/apis/nvidia.com/v1/clusterpolicies"
	lose := func(path string, laterPage bool) func(http.ResponseWriter, *http.Request) bool {
		return func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path != path {
				return false
			}
			if r.URL.Query().Has("continue") != laterPage {
				r.URL.RawQuery = "limit=1"
				return false
			}
			http.NotFound(w, r)
			return true
		}
	}
	for _, tt := range []struct {
		path      string
		laterPage bool
	}{
		{"/api/v1/pods", false},
		{"/api/v1/pods", true},
		{"/apis/apps/v1/deployments", false},
		{"/api/v1/services", false},
		{"/apis/apiextensions.k8s.io/v1/customresourcedefinitions", true},
	} {
		s, err := observeThrough(t, someObjects(), lose(tt.path, tt.laterPage))
		assert.ErrorContains(t, err, "cannot list "+tt.path+": the API server answered 404 Not Found; check", tt)
		assert.Nil(t, s, tt)
	}

	// A CRD may be deleted between discovery and its list.
	s, err := observeThrough(t, someObjects(), lose(custom, false))
	require.NoError(t, err)
	assert.Equal(t, snapshot.NotServed, s.State("clusterpolicies.nvidia.com"))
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
