//go:build e2e

package e2e

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// servedIP is where the stand-ins for in-cluster servers seem to be, since a
// Service may not have a loopback endpoint. Nothing dials it: the API server
// sends all its connections into the cluster through a tunnel of ours.
const servedIP = "192.0.2.10"

// A tunnel joins servedIP to the stand-ins, lets loopback through, and refuses the rest.
type tunnel struct {
	standIns string
	used     atomic.Bool
}

// open returns the API server's flag for the tunnel.
func (u *tunnel) open(t *testing.T) string {
	dir := t.TempDir()
	socket, config := filepath.Join(dir, "s"), filepath.Join(dir, "egress.yaml")
	listener, err := net.Listen("unix", socket)
	require.NoError(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: u}}
	server.Start()
	t.Cleanup(server.Close)
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections: [{name: cluster, connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %q}}}}]
`, socket), 0o600))
	return "--egress-selector-config-file=" + config
}

func (u *tunnel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	u.used.Store(true)
	host, port, _ := net.SplitHostPort(r.RequestURI)
	target := map[string]string{servedIP: u.standIns, "127.0.0.1": "127.0.0.1:" + port, "localhost": "127.0.0.1:" + port}[host]
	if target == "" {
		http.Error(w, "not a server of this test", http.StatusForbidden)
		return
	}
	far, err := net.Dial("tcp", target)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(far, near); far.Close() }()
	_, _ = io.Copy(near, far)
}

// either picks what a stand-in says.
func (p *probeCluster) either(healthy, broken string) string {
	if p.broken.Load() {
		return broken
	}
	return healthy
}

// standIns plays the exporter, the metrics adapter, the operators' webhooks, the gateway and a Dynamo frontend.
func (p *probeCluster) standIns() http.Handler {
	mux := http.NewServeMux()
	page := func(pattern, healthy, broken string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, p.either(healthy, broken))
		})
	}
	page("/metrics", exporterPage(true), exporterPage(false))
	mux.HandleFunc("/api/v1/", p.askPrometheus)
	for group, metric := range map[string]string{"custom": "pods/gpu_utilization", "external": "dcgm_gpu_power_usage"} {
		list := fmt.Sprintf(`{"kind":"APIResourceList","apiVersion":"v1","groupVersion":"%s.metrics.k8s.io/v1beta1",
			"resources":[{"name":%q,"namespaced":true,"kind":"MetricValueList","verbs":["get"]}]}`, group, metric)
		page("/apis/"+group+".metrics.k8s.io/v1beta1", list, list)
	}
	const values = `{"kind":"ExternalMetricValueList","apiVersion":"external.metrics.k8s.io/v1beta1","items":[%s]}`
	page("/apis/external.metrics.k8s.io/v1beta1/namespaces/{namespace}/dcgm_gpu_power_usage",
		fmt.Sprintf(values, `{"metricName":"dcgm_gpu_power_usage","timestamp":"2026-01-01T00:00:00Z","value":"70"}`), fmt.Sprintf(values, ""))

	mux.HandleFunc("/validate", func(w http.ResponseWriter, r *http.Request) {
		var review struct{ Request struct{ UID string } }
		_ = json.NewDecoder(r.Body).Decode(&review)
		fmt.Fprintf(w, `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"uid":%q,"allowed":%s}}`,
			review.Request.UID, p.either("false", "true"))
	})
	mux.HandleFunc("/{namespace}", func(w http.ResponseWriter, r *http.Request) {
		if token, routed := p.backends.Load(r.PathValue("namespace")); routed && !p.broken.Load() {
			fmt.Fprintln(w, token)
		} else {
			http.NotFound(w, r)
		}
	})
	mux.HandleFunc("/v1/", func(w http.ResponseWriter, r *http.Request) {
		if p.broken.Load() && r.Method == http.MethodPost {
			http.Error(w, "no worker", http.StatusServiceUnavailable)
		} else {
			streamingServer(0, 0).ServeHTTP(w, r)
		}
	})
	return mux
}

// streamingServer answers with 20 tokens: the first after one time, and the last after the other.
func streamingServer(first, last time.Duration) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"data":[{"id":"example/model"}]}`)
	})
	mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, _ *http.Request) {
		start := time.Now()
		w.Header().Set("Content-Type", "text/event-stream")
		for i := range 20 {
			time.Sleep(time.Until(start.Add(first + (last-first)*time.Duration(i)/19)))
			_, _ = io.WriteString(w, `data: {"choices":[{"delta":{"content":"word "}}]}`+"\n\n")
			_ = http.NewResponseController(w).Flush()
		}
		_, _ = io.WriteString(w, `data: {"choices":[],"usage":{"completion_tokens":20}}`+"\n\ndata: [DONE]\n\n")
	})
	return mux
}

// registerExtensions has the API server call the stand-ins as extension APIs and as webhooks.
func (p *probeCluster) registerExtensions(t *testing.T, server *httptest.Server) {
	documents := []string{`{apiVersion: v1, kind: Service, metadata: {name: adapter, namespace: default}, spec: {type: ExternalName, externalName: localhost}}`}
	for _, group := range []string{"custom.metrics.k8s.io", "external.metrics.k8s.io"} {
		documents = append(documents, fmt.Sprintf(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1beta1.%s},
 spec: {group: %[1]s, version: v1beta1, groupPriorityMinimum: 100, versionPriority: 100, insecureSkipTLSVerify: true,
  service: {namespace: default, name: adapter, port: %d}}}`, group, server.Listener.Addr().(*net.TCPAddr).Port))
	}
	ca := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	for name, resource := range map[string]string{"validator.trainjob.trainer.kubeflow.org": "trainjobs", "vdynamographdeployment.kb.io": "dynamographdeployments"} {
		documents = append(documents, fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: %s},
 webhooks: [{name: %[1]s, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {url: "%s/validate", caBundle: %s},
  rules: [{apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE], resources: [%s]}]}]}`, name, server.URL, ca, resource))
	}
	p.apply(t, documents...)
	kubectl(t, p.Cluster, "wait", "--for=condition=Available", "--timeout=2m", "apiservice/v1beta1.custom.metrics.k8s.io", "apiservice/v1beta1.external.metrics.k8s.io")
}

// registerServices points the Services that probes reach at pods whose address is servedIP.
func (p *probeCluster) registerServices(t *testing.T) {
	services := []struct {
		namespace, name, role string
		port                  int
	}{
		{"gpu-operator", "nvidia-dcgm-exporter", "", 9400}, {"monitoring", "prometheus-operated", "", 9090},
		{"agentgateway-system", "inference-gateway", "", 80}, {"hushcorp-shop", "hushcorp-frontend", "frontend", 8000},
	}
	var documents []string
	for _, s := range services {
		documents = append(documents, fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: stand-in, labels: {stand-in: "true", nvidia.com/dynamo-component-type: %s}},
 spec: {nodeName: hushcorp-cpu-0, containers: [{name: main, image: stand-in}]}}
---
{apiVersion: v1, kind: Service, metadata: {namespace: %[1]s, name: %[3]s},
 spec: {selector: {stand-in: "true", nvidia.com/dynamo-component-type: %[2]s}, ports: [{name: http, port: %[4]d}]}}`, s.namespace, cmp.Or(s.role, "other"), s.name, s.port))
	}
	p.apply(t, documents...)
	kubectl(t, p.Cluster, "wait", "--for=condition=Ready", "--timeout=2m", "pods", "--all-namespaces", "--selector=stand-in")
	p.tunnel.used.Store(false)
	kubectl(t, p.Cluster, "logs", "--namespace=monitoring", "stand-in")
	require.True(t, p.tunnel.used.Load(), "the API server must not dial into the cluster itself")
	for _, s := range services {
		p.patch(t, "v1/pods", s.namespace, "stand-in", fmt.Sprintf(`{"status":{"podIP":%[1]q,"podIPs":[{"ip":%[1]q}]}}`, servedIP), "status")
	}
}

func (p *probeCluster) apply(t *testing.T, documents ...string) {
	t.Helper()
	require.NoError(t, p.Apply("---\n"+strings.Join(documents, "\n---\n")))
}
