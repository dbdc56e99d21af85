package release_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/release"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func component(t *testing.T) recipe.Component {
	c := recipe.Component{Name: "meter", Source: "https://charts.example", Chart: "meter-chart", Version: "1.2.3", Namespace: "tools"}
	require.NoError(t, yaml.Unmarshal([]byte(`{interval: 10, log: {json: false}, hosts: [a, "b,c"]}`), &c.Values))
	return c
}

// compared sums up the one release that an object is, after each pair of edits.
func compared(t *testing.T, add func(*[]release.Release, []byte), object string, edits []string) string {
	for i := 0; i < len(edits); i += 2 {
		require.Contains(t, object, edits[i])
		object = strings.Replace(object, edits[i], edits[i+1], 1)
	}
	data, err := yaml.YAMLToJSON([]byte(object))
	require.NoError(t, err, object)
	var all []release.Release
	add(&all, data)
	found := release.Compare(component(t), nil, all)
	if len(found) == 0 {
		return "none"
	}
	r := found[0]
	assert.NotContains(t, fmt.Sprint(r), "s3cret")
	return strings.Join(strings.Fields(fmt.Sprint(r.Version, " ", r.Doubt, " ", r.Changed, r.Missing, r.Added)), " ")
}

func TestFlux(t *testing.T) {
	const object = `
metadata: {name: mine, namespace: flux-system, generation: 2}
spec:
  targetNamespace: tools
  chart: {spec: {chart: meter-chart, version: 1.x}}
  values: {interval: 10, log: {json: false}, hosts: [a, "b,c"]}
status:
  observedGeneration: 2
  conditions: [{type: Ready, status: "True"}]
  history: [{chartName: meter-chart, chartVersion: 1.2.3}, {chartName: meter-chart, chartVersion: 1.2.2}]
`
	for _, c := range [][]string{
		{"1.2.3 [] [] []"},
		{"1.2.3 [] [] []", "chart: {spec: {chart: meter-chart, version: 1.x}}", "chartRef: {kind: OCIRepository, name: x}"},
		{"1.2.3 [] [] []", "interval: 10", `interval: "10"`},
		{"1.2.3 [] [] [volume.emptyDir]", "interval: 10", "interval: 10, volume: {emptyDir: {}}"},
		{"[] [] []", "history:", "other:"},
		{"1.2.3 [interval] [] []", "interval: 10", "interval: s3cret"},
		{"1.2.3 [log.json] [] []", "json: false", `json: "false"`},
		{"1.2.3 [log] [] []", "{json: false}", "null"},
		{"1.2.3 [hosts[1]] [] []", `"b,c"`, "s3cret"},
		{"1.2.3 [hosts] [] []", `"b,c"`, `"b,c", d`},
		{"1.2.3 [] [log.json] [auth.token]", "log: {json: false}", "auth: {token: s3cret}"},
		{"1.2.3 [] [] [*]", "interval: 10", `interval: 10, "https://me:s3cret@a.example": 1`},
		{"1.2.3 values-elsewhere [] [] []", "  values: {interval: 10,", "  valuesFrom: [{kind: Secret}]\n  values: {"},
		{"1.2.3 values-elsewhere [interval] [] []", "  values: {interval: 10,", "  valuesFrom: [{kind: Secret}]\n  values: {interval: 9,"},
		{"1.2.3 values-elsewhere [] [] []", "  values: {interval: 10,", "  valuesFrom: [{targetPath: interval}]\n  values: {interval: 9,"},
		{"1.2.3 patched [] [] []", "  values:", "  postRenderers: [{kustomize: {}}]\n  values:"},
		{"1.2.3 unsettled [] [] []", "observedGeneration: 2", "observedGeneration: 1"},
		{"1.2.3 unsettled [] [] []", `"True"`, `"False"`},
		{"none", "targetNamespace: tools", "kubeConfig: {secretRef: {name: far}}\n  targetNamespace: tools"},
		{"none", "targetNamespace: tools", "targetNamespace: other"},
	} {
		assert.Equal(t, c[0], compared(t, release.AddFlux, object, c[1:]), c)
	}
}

func TestArgoCD(t *testing.T) {
	const object = `
metadata: {name: mine, namespace: argocd}
spec:
  destination: {server: "https://kubernetes.default.svc", namespace: tools}
  source: {repoURL: "https://charts.example", chart: meter-chart, targetRevision: "1.*", helm: {
    values: "{interval: 9, log: {json: no}, hosts: [a]}",
    parameters: [{name: interval, value: "10"}, {name: "hosts[1]", value: "b,c"}]}}
status: {sync: {status: Synced, revision: 1.2.3}}
`
	for _, c := range [][]string{
		{"1.2.3 [] [] []"},
		{"1.2.3 [] [] []", "source: {", "sources: [{ref: values}, {", "}]}}", "}]}}]", "revision: 1.2.3", "revisions: [abc, 1.2.3]"},
		{"1.2.3 [] [] []", `"https://charts.example", chart: meter-chart`, `"oci://charts.example/meter-chart", path: .`},
		{"[] [] []", "chart: meter-chart", "path: charts/meter-chart"},
		{"1.2.3 [interval] [] []", `value: "10"`, "value: s3cret"},
		{"1.2.3 [] [log.json] []", "values:", "valuesObject: {hosts: [a]}, values:"},
		{"1.2.3 [log.json] [] []", "parameters: [", `parameters: [{name: log.json, value: "false", forceString: true}, `},
		{"1.2.3 values-elsewhere [] [] []", "values:", "valueFiles: [prod.yaml], values:"},
		{"1.2.3 unreadable [] [] []", "{interval: 9,", "{{s3cret"},
		{"1.2.3 unsettled [] [] []", "Synced", "OutOfSync"},
		{"1.2.3 unsettled [] [] []", "Synced", "Synced, comparedTo: {source: {chart: meter-chart}}"},
		{"1.2.2 [] [] []", `"1.*"`, "1.2.3", "revision: 1.2.3", "revision: 1.2.2"},
		{"none", "values:", "namespace: other, values:"},
		{"none", "kubernetes.default.svc", "far.example"},
	} {
		assert.Equal(t, c[0], compared(t, release.AddArgo, object, c[1:]), c)
	}
}

func TestARecordOfHelmThatCannotBeReadIsNoMatch(t *testing.T) {
	secret := &corev1.Secret{Type: "helm.sh/release.v1", Data: map[string][]byte{"release": []byte("H4sI")}}
	secret.Namespace, secret.Labels = "tools", map[string]string{"name": "meter", "status": "deployed", "version": "1"}
	var all []release.Release
	release.AddHelm(&all, secret)
	assert.Equal(t, []snapshot.Release{{By: snapshot.ByHelm, Name: "meter", Doubt: snapshot.DoubtUnreadable}}, release.Compare(component(t), nil, all))
}

func TestEveryReleaseOfTheChartIsSomeComponents(t *testing.T) {
	var all []release.Release
	for name, interval := range map[string]int{"a": 10, "b": 99} {
		release.AddFlux(&all, fmt.Appendf(nil, `{"metadata": {"name": %q, "namespace": "tools"}, "spec": {"chart": {"spec": {"chart": "meter-chart"}},
			"values": {"interval": %d}}}`, name, interval))
	}
	own, sibling := component(t), component(t)
	own.Values, sibling.Values = map[string]any{"interval": 10}, map[string]any{"interval": 99}

	alone := release.Compare(own, []recipe.Component{own}, all)
	require.Len(t, alone, 2)
	assert.Equal(t, []string{"interval"}, alone[1].Changed)
	assert.Equal(t, alone[:1], release.Compare(own, []recipe.Component{own, sibling}, all))
}

func TestHelmsRecordDoesNotExcuseWhatFluxDoesBesideIt(t *testing.T) {
	secret := &corev1.Secret{Type: "helm.sh/release.v1"}
	secret.Namespace, secret.Labels = "tools", map[string]string{"name": "meter", "status": "deployed"}
	for spec, want := range map[string]int{`"valuesFrom": [{}]`: 1, `"postRenderers": [{}]`: 2} {
		var all []release.Release
		release.AddHelm(&all, secret)
		release.AddFlux(&all, []byte(`{"metadata": {"name": "mine", "namespace": "tools"}, "status": {"conditions": [{"type": "Ready", "status": "True"}]},
			"spec": {"chart": {"spec": {"chart": "meter-chart"}}, `+spec+`}}`))
		assert.Len(t, release.Compare(component(t), nil, all), want, spec)
	}
}
