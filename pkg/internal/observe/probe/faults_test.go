package probe

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// A reply is "METHOD end-of-path", and the "CODE body" that such a request gets.
type reply struct{ request, response string }

// faulty is an API server for faults that a real one does not give on demand.
// It answers by the first pattern that the method and path end in, and otherwise with 404.
type faulty struct {
	answers  []reply
	mu       sync.Mutex
	requests []string
}

func (f *faulty) RoundTrip(r *http.Request) (*http.Response, error) {
	w, request := httptest.NewRecorder(), r.Method+" "+r.URL.Path
	f.mu.Lock()
	defer f.mu.Unlock()
	f.requests = append(f.requests, request)
	i := slices.IndexFunc(f.answers, func(a reply) bool {
		method, end, _ := strings.Cut(a.request, " ")
		return method == r.Method && strings.HasSuffix(r.URL.Path, end)
	})
	code, body := http.StatusNotFound, "{}"
	if i >= 0 {
		_, _ = fmt.Sscan(f.answers[i].response, &code)
		body = f.answers[i].response[len("200 "):]
	}
	w.WriteHeader(code)
	_, _ = io.WriteString(w, body)
	return w.Result(), nil
}

// try runs one probe on a test's own clock.
func (f *faulty) try(t *testing.T, check string, live *snapshot.Snapshot) (seen snapshot.Probes, took time.Duration, err error) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		err = Run(t.Context(), Options{
			Recipe: &recipe.Recipe{Components: []recipe.Component{{Name: gpuOperator}}}, Checks: []string{check}, Live: live,
			Config: &rest.Config{Host: "http://127.0.0.1", Transport: f},
			Notef:  func(string, ...any) {}, Done: func(string, time.Duration) bool { return false },
		}, &seen)
		took = time.Since(start)
	})
	return seen, took, err
}

func onePod(check, name, rest string) reply {
	return reply{"GET /pods", fmt.Sprintf(`200 {"items": [{"metadata": {"name": "%s-%s"}, %s}]}`, check, name, rest)}
}

func TestPodsThatDoNotRunEndTheProbePromptly(t *testing.T) {
	const smi, bound = "check-nvidia-smi", `"spec": {"nodeName": "0", "containers": [{"name": "probe"}]}, `
	for _, c := range []struct {
		pods   reply
		want   snapshot.Obstacle
		within time.Duration
	}{
		{onePod(smi, "0", `"spec": {}`), snapshot.ObstacleIgnored, 35 * time.Second},
		{onePod(smi, "0", bound+`"status": {"containerStatuses": [{"name": "probe", "state": {"waiting": {"reason": "CreateContainerError"}}}]}`), snapshot.ObstaclePodFailed, time.Second},
		{onePod(smi, "0", bound+`"status": {"phase": "Failed", "reason": "UnexpectedAdmissionError"}`), snapshot.ObstaclePodFailed, time.Second},
		{onePod(smi, "0", bound+`"status": {"phase": "Running"}`), snapshot.ObstacleDeadline, 11 * time.Minute},
		{reply{"GET /pods", "200 {}"}, snapshot.ObstacleAPI, time.Second},
		{reply{"GET /pods", "503 {}"}, snapshot.ObstacleAPI, 5 * time.Second},
	} {
		server := &faulty{answers: []reply{c.pods, {"POST ", "201 {}"}}}
		seen, took, err := server.try(t, smi, clusterOf(nil))
		require.NoError(t, err)
		got := seen.Attempts[smi].Obstacle
		if got == "" {
			got = seen.NvidiaSMI[0].Obstacle
		}
		assert.Equal(t, c.want, got, c.pods)
		assert.Less(t, took, c.within, c.pods)
		assert.Contains(t, server.requests[len(server.requests)-1], "DELETE "+namespaces+"/"+namespacePrefix)
	}
}

func TestANamespaceIsDeletedOnlyIfItMayBeOurs(t *testing.T) {
	for code, want := range map[string]int{"409": 1, "403": 1, "504": 2} {
		server := &faulty{answers: []reply{{"POST /namespaces", code + " {}"}}}
		_, _, err := server.try(t, "check-nvidia-smi", clusterOf(nil))
		require.NoError(t, err)
		assert.Len(t, slices.DeleteFunc(server.requests, func(r string) bool { return strings.HasSuffix(r, "/pods") || r == "GET /readyz" }), want, code)
	}
}

func TestANamespaceThatWillNotGoIsReported(t *testing.T) {
	for _, status := range []string{`{}`, `{"conditions": [{"type": "NamespaceDeletionDiscoveryFailure", "status": "True"}]}`} {
		server := &faulty{answers: []reply{{"GET /pods", "200 {}"}, {"GET ", `200 {"status": ` + status + `}`}, {"POST ", "201 {}"}, {"DELETE ", "200 {}"}}}
		_, took, err := server.try(t, "check-nvidia-smi", clusterOf(nil))
		assert.ErrorContains(t, err, "is left behind")
		assert.Equal(t, status == "{}", took >= removalLimit)
	}
}

func TestAutoscalers(t *testing.T) {
	const check = "cluster-autoscaling"
	pending, created := onePod(check, "gpu", `"spec": {}`), reply{"POST ", "201 {}"}
	status, pools := reply{"GET cluster-autoscaler-status", "200 {}"}, reply{"GET /v1/nodepools", `200 {"items": [{}]}`}
	events := func(items string) reply { return reply{"GET /events", `200 {"items": [` + items + `]}`} }
	for want, answers := range map[snapshot.NodeScaling][]reply{
		{}: nil,
		{Autoscaler: "cluster-autoscaler", Declined: true}: {status, events(`{"reason": "NotTriggerScaleUp"}`)},
		{Autoscaler: "cluster-autoscaler"}:                 {status, events(`{"reason": "NotTriggerScaleUp"}, {"reason": "TriggeredScaleUp"}`)},
		{Autoscaler: "karpenter", Declined: true}:          {pools, events(`{"reason": "FailedScheduling", "source": {"component": "karpenter"}}`)},
		{Autoscaler: "karpenter"}:                          {pools, events(`{"reason": "FailedScheduling"}`)},
	} {
		live := clusterOf()
		live.APIs = map[string][]string{probing.NodePools: {"v1"}}
		seen, _, err := (&faulty{answers: append(answers, pending, created, reply{"GET /nodepools", "200 {}"})}).try(t, check, live)
		require.NoError(t, err)
		assert.Empty(t, seen.Attempts[check].Obstacle)
		assert.Equal(t, &want, seen.NodeScaling)
	}
}

func TestWhatBecomesOfTheNewNode(t *testing.T) {
	const check = "cluster-autoscaling"
	boundTo := func(node string) reply { return onePod(check, "gpu", `"spec": {"nodeName": "`+node+`"}`) }
	tenant := func(owner string) reply {
		return reply{"GET /api/v1/pods", `200 {"items": [{"metadata": {"ownerReferences": [{"kind": "` + owner + `", "controller": true}]},
			"spec": {"containers": [{"resources": {"limits": {"nvidia.com/gpu": "1"}}}]}}]}`}
	}
	stays, gone := reply{"GET /nodes", `200 {"items": [{}]}`}, reply{"GET /nodes", "200 {}"}
	for name, c := range map[string]struct {
		answers  []reply
		want     snapshot.NodeScaling
		obstacle snapshot.Obstacle
	}{
		"removed":           {[]reply{boundTo("new"), gone}, snapshot.NodeScaling{NodeAdded: true, Vacated: true, NodeRemoved: true}, ""},
		"kept":              {[]reply{tenant("DaemonSet"), boundTo("new"), stays}, snapshot.NodeScaling{NodeAdded: true, Vacated: true}, ""},
		"taken":             {[]reply{tenant("Job"), boundTo("new"), stays}, snapshot.NodeScaling{NodeAdded: true, Vacated: true, NodeTaken: true}, ""},
		"it is no new node": {[]reply{boundTo("0"), gone}, snapshot.NodeScaling{}, snapshot.ObstacleAPI},
	} {
		server := &faulty{answers: append(c.answers, reply{"GET cluster-autoscaler-status", "200 {}"}, reply{"POST ", "201 {}"}, reply{"DELETE /pods", "200 {}"})}
		seen, _, err := server.try(t, check, clusterOf(func(g *snapshot.NodeGroup, _ *snapshot.Node) { g.Cordoned = true }))
		require.NoError(t, err, name)
		c.want.Autoscaler = "cluster-autoscaler"
		assert.Equal(t, &c.want, seen.NodeScaling, name)
		assert.Equal(t, c.obstacle, seen.Attempts[check].Obstacle, name)
	}
}

func TestAServiceWithoutPodsIsNotOneWithoutARoute(t *testing.T) {
	for message, want := range map[string]snapshot.Obstacle{
		"no endpoints available for service": snapshot.ObstacleAbsent, "error trying to reach service: i/o timeout": snapshot.ObstacleUnreachable,
	} {
		seen, _, err := (&faulty{answers: []reply{{"GET /metrics", `503 {"message": "` + message + `"}`}}}).try(t, "accelerator-metrics", nil)
		require.NoError(t, err)
		assert.Equal(t, want, seen.Attempts["accelerator-metrics"].Obstacle)
	}
}
