//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/aicr-toolkit/aicr/pkg/check"
)

// settingsNameObjects runs with the rights of 'aicr rbac', which name each object: a probe that went to the usual one would be forbidden.
func (p *probeCluster) settingsNameObjects(t *testing.T) {
	const namespace = "hushcorp-own"
	p.apply(t, `{apiVersion: v1, kind: Namespace, metadata: {name: `+namespace+`}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: `+namespace+`, name: scaler}}`)
	p.copyService(t, "gpu-operator", "nvidia-dcgm-exporter", "gpus", 9401)
	p.copyService(t, "monitoring", "prometheus-operated", "prom", 9091)
	p.copyService(t, "agentgateway-system", "inference-gateway", "door", 8081)
	p.copyObject(t, "gateways", "agentgateway-system", "inference-gateway", "door")
	p.copyObject(t, "gatewayclasses", "", "agentgateway", "doors")

	run := func(t *testing.T, account string, code int, settings map[string]string) probeResults {
		term := p.terminal(t)
		term.write("recipe.yaml", p.recipeWith(t, settings))
		require.NoError(t, p.Apply(term.aicr("rbac", "-r", "recipe.yaml", "--service-account", "default/"+account).exits(0).stdout))
		kubeconfig, err := p.KubeconfigFor("default", account)
		require.NoError(t, err)
		var checks []string
		for name := range settings {
			owner, _, _ := strings.Cut(name, ".")
			checks = append(checks, owner)
		}
		return resultsIn(t, term.with("KUBECONFIG="+kubeconfig).aicr(probing("recipe.yaml", checks)...).exits(code).stdout)
	}
	run(t, "named", 0, map[string]string{
		"accelerator-metrics.service": "gpus:9401", "ai-service-metrics.service": "monitoring/prom:9091",
		"inference-gateway.gateway": "agentgateway-system/door:8081", "inference-gateway.class": "doors",
		"cluster-autoscaling.status": namespace + "/scaler",
	}).say(t, check.Passed, map[string]string{
		"accelerator-metrics": "one exporter", "ai-service-metrics": "Prometheus has", "inference-gateway": "went through", "cluster-autoscaling": "new node",
	})

	absent := run(t, "named", 1, map[string]string{
		"accelerator-metrics.service": "gone", "ai-service-metrics.service": namespace + "/prom:9091",
		"inference-gateway.class": "gone", "cluster-autoscaling.status": "gone",
	})
	absent.say(t, check.Failed, map[string]string{"accelerator-metrics": `"gone" not found`, "ai-service-metrics": `"prom" not found`, "inference-gateway": "gone"})
	assert.Equal(t, check.NotApplicable, absent["cluster-autoscaling"].Status)
}

// recipeWith is the cluster's recipe with more settings in its conformance phase.
func (p *probeCluster) recipeWith(t *testing.T, settings map[string]string) string {
	data, err := os.ReadFile(p.recipe)
	require.NoError(t, err)
	const phase = "    conformance:\n"
	var more strings.Builder
	more.WriteString(phase + "      constraints:\n")
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		fmt.Fprintf(&more, "        - {name: %s, value: %q}\n", name, settings[name])
	}
	return strings.Replace(string(data), phase, more.String(), 1)
}

// copyService gives a Service's pods another name and port.
func (p *probeCluster) copyService(t *testing.T, namespace, from, to string, port int) {
	field := func(path string) string {
		return kubectl(t, p.Cluster, "get", "service", from, "--namespace", namespace, "--output=jsonpath={.spec."+path+"}")
	}
	p.apply(t, fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {namespace: %s, name: %s},
 spec: {selector: %s, ports: [{name: http, port: %d, targetPort: %s}]}}`, namespace, to, field("selector"), port, field("ports[0].targetPort")))
}

// copyObject copies one of the Gateway API, with its status.
func (p *probeCluster) copyObject(t *testing.T, plural, namespace, from, to string) {
	objects := p.resource("gateway.networking.k8s.io/v1/" + plural).Namespace(namespace)
	o, err := objects.Get(t.Context(), from, metav1.GetOptions{})
	require.NoError(t, err)
	o.Object["metadata"] = map[string]any{"name": to}
	_, err = objects.Create(t.Context(), o, metav1.CreateOptions{})
	require.NoError(t, err)
}
