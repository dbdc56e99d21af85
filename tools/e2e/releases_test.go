//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/tools/testbed"
)

// meter is a chart and a recipe of it, in a namespace of its own.
type meter struct {
	terminal
	namespace string
}

func newMeter(t *testing.T, c *testbed.Cluster, namespace string) meter {
	m := meter{newTerminal(t).on(c).withKeys(), namespace}
	m.write("meter/Chart.yaml", "{apiVersion: v2, name: meter, version: 1.2.3}")
	m.write("meter/values.yaml", "{interval: 15, level: info, limits: {cpu: 1}}")
	m.write("meter/templates/settings.yaml", `{apiVersion: v1, kind: ConfigMap, metadata: {name: meter}, data: {interval: "{{ .Values.interval }}"}}`)
	kubectl(t, c, "create", "namespace", namespace)
	t.Cleanup(func() { kubectl(t, c, "delete", "namespace", namespace, "--wait=false") })
	return m
}

func (m meter) wants(version, values string) {
	m.write("r.yaml", fmt.Sprintf(`
apiVersion: aicr-toolkit/v1
kind: RecipeResult
metadata: {name: meter}
componentRefs:
  - {name: meter, type: Helm, source: "https://charts.example", chart: meter, version: %s, namespace: %s, values: %s,
     expectedResources: [{kind: ConfigMap, name: kube-root-ca.crt}]}
validation: {deployment: {checks: [installed-config, expected-resources]}}
`, version, m.namespace, values))
}

func (m meter) helm(args ...string) {
	m.run("helm", append([]string{"upgrade", "--install", testbed.Private, "./meter", "-n", m.namespace}, args...)...).exits(0)
}

// judges also holds the evidence of that result to replay, and to privacy.
func (m meter) judges(code int, status check.Status, reason string, flags ...string) {
	m.t.Helper()
	run := m.aicr(append([]string{"validate", "-r", "r.yaml", "--format", "json", "--emit-attestation", "--key", "cosign.key"}, flags...)...)
	result := run.exits(code).judged()[check.InstalledConfig]
	assert.Equal(m.t, status, result.Status, result.Reason)
	assert.Contains(m.t, result.Reason, reason)
	assert.NotContains(m.t, run.stdout, "s3cret")
	m.publishedNothingPrivate()
	verified := m.verifyEvidence("out", "--key", "cosign.pub")
	assert.Equal(m.t, status == check.Passed, verified.code == 0, verified.stdout)
	verified.says("were judged again and agree")
}

func TestAReleaseOfRealHelmIsHeldToTheRecipe(t *testing.T) {
	c := sharedCluster(t)
	m, read := newMeter(t, c, "by-helm"), "--read-releases"
	m.wants("1.2.3", "{interval: 10, level: info, limits: {cpu: null}}")
	m.judges(4, check.NotRun, "no release in by-helm", read)
	m.helm("--set", "interval=9")
	m.helm("--set", "interval=10", "--set", "limits.cpu=null")
	m.judges(0, check.Passed, "1 chart installed", read)
	m.judges(0, check.NotRun, "need --read-releases")

	// The Secrets are a right apart.
	reader := meter{asReader(t, c, "no-secrets", "-r", m.path("r.yaml")), m.namespace}
	reader.write("r.yaml", m.read("r.yaml"))
	reader.judges(4, check.NotRun, "forbidden", read)
	reader.terminal = asReader(t, c, "no-secrets", "-r", m.path("r.yaml"), read)
	reader.write("r.yaml", m.read("r.yaml"))
	reader.judges(0, check.Passed, "", read)

	// A snapshot serves only the values that it was compared with.
	m.aicr("snapshot", "-r", "r.yaml", read, "-o", "s.yaml").exits(0)
	m.judges(0, check.Passed, "", "-s", "s.yaml", "--no-cluster")
	m.wants("1.2.3", "{interval: 9999, limits: {cpu: null}}")
	m.judges(4, check.NotRun, "did not compare", "-s", "s.yaml", "--no-cluster")
	m.judges(1, check.Failed, "has another value at interval", "-s", "s.yaml", read)

	m.wants("1.2.4", "{interval: 10}")
	m.helm("--set", "interval=s3cret", "--set", testbed.Private+".password=s3cret")
	m.judges(1, check.Failed, "is at version 1.2.3, not 1.2.4", read)
	m.judges(1, check.Failed, "also sets "+testbed.Private+".password", read)
	assert.NotContains(t, m.aicr("snapshot", "-r", "r.yaml", read).exits(0).stdout, "s3cret")

	m.wants("1.2.3", "{interval: 10}")
	m.write("meter/templates/refused.yaml", "{apiVersion: v1, kind: Service, metadata: {name: Refused}}")
	m.run("helm", "upgrade", testbed.Private, "./meter", "-n", m.namespace, "--set", "interval=10").exits(1)
	m.judges(4, check.NotRun, "has failed", read)
	m.run("helm", "uninstall", testbed.Private, "-n", m.namespace, "--keep-history").exits(0)
	m.judges(4, check.NotRun, "no release", read)
}

func TestTheObjectsOfFluxAndArgoCDNeedNoSecret(t *testing.T) {
	c := sharedCluster(t)
	m := newMeter(t, c, "by-gitops")
	m.wants("1.2.3", "{interval: 10}")
	for kind, object := range map[string]string{
		"helm.toolkit.fluxcd.io/v2 HelmRelease helmreleases": `spec: {chart: {spec: {chart: meter}}, values: {interval: INTERVAL}},
			status: {observedGeneration: 9, conditions: [{type: Ready, status: "True"}], history: [{chartName: meter, chartVersion: 1.2.3+0a1b2c3d4e5f}]}`,
		"argoproj.io/v1alpha1 Application applications": `spec: {destination: {name: in-cluster, namespace: by-gitops},
			source: {chart: meter, targetRevision: 1.2.3, helm: {valuesObject: {interval: INTERVAL}}}}, status: {sync: {status: Synced}}`,
	} {
		require.NoError(t, c.Define(kind+" Namespaced"))
		words := strings.Fields(kind)
		apply := func(interval string) {
			require.NoError(t, c.Apply(fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: by-gitops}, %s}",
				words[0], words[1], testbed.Private, strings.ReplaceAll(object, "INTERVAL", interval))))
		}
		apply("10")
		m.judges(0, check.Passed, "")
		apply("s3cret")
		m.judges(1, check.Failed, "another value at interval")
		kubectl(t, c, "delete", words[2], "-n", m.namespace, "--all")
	}
}

func TestTheFlagAddsTheCheckToAnyRecipe(t *testing.T) {
	term := newTerminal(t).on(sharedCluster(t))
	assert.NotContains(t, term.aicr(readOnly()...).exits(0).judged(), check.InstalledConfig)
	assert.Equal(t, check.NotRun, term.aicr(readOnly("--read-releases")...).exits(4).judged()[check.InstalledConfig].Status)
}

func TestEveryPodsImageIsListedAndOnlyFullEvidenceHasTheTenants(t *testing.T) {
	c := sharedCluster(t)
	image := func(name string) string { return "registry." + testbed.Private + ".example/" + name + ":1" }
	require.NoError(t, c.Apply(fmt.Sprintf(`
{apiVersion: batch/v1, kind: Job, metadata: {name: train, namespace: default},
 spec: {template: {spec: {restartPolicy: Never, initContainers: [{name: a, image: "%s"}], containers: [{name: b, image: "%s"}]}}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: bare, namespace: default}, spec: {containers: [{name: a, image: "%s"}]}}`,
		image("init"), image("job"), image("bare"))))
	t.Cleanup(func() { kubectl(t, c, "delete", "-n", "default", "job/train", "pod/bare") })
	kubectl(t, c, "debug", "-n", "default", "pod/bare", "--profile=general", "--image="+image("debug"))
	kubectl(t, c, "wait", "-n", "default", "job/train", "--for=jsonpath={.status.startTime}")

	term := newTerminal(t).on(c)
	term.aicr("snapshot", "-o", "s.yaml").exits(0)
	term.aicr(readOnly("--emit-attestation", "full", "--full")...).exits(0)
	for _, input := range [][]string{{"-s", "s.yaml"}, {"full"}} {
		listed := term.aicr(append([]string{"bom", "--format", "list"}, input...)...).exits(0)
		assert.Subset(t, strings.Fields(listed.stdout), []string{image("init"), image("job"), image("bare"), image("debug")})
		assert.Empty(t, listed.stderr)
	}
	term.write("bom.json", term.aicr("bom", "-s", "s.yaml", "--format", "cyclonedx").exits(0).stdout)
	term.run("syft", "convert", "bom.json", "-o", "purls").exits(0)

	term.aicr(readOnly("--emit-attestation")...).exits(0)
	term.publishedNothingPrivate()
	term.aicr("bom", "out/pointer.yaml").exits(0).says("nvcr.io/nvidia/gpu-operator:v26.3.2").says("only the components' images")
}
