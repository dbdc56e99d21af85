//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
	"github.com/aicr-toolkit/aicr/tools/testbed"
	"github.com/aicr-toolkit/aicr/tools/testimage"
)

// writeWebChart writes a chart whose images depend on a subchart, a number, the
// Kubernetes version and a hook, as those of real charts do.
func writeWebChart(term terminal) {
	term.write("web/Chart.yaml", `{apiVersion: v2, name: web, version: 0.0.0,
  dependencies: [{name: cache, version: 1.0.0, condition: cache.enabled}]}`)
	term.write("web/values.yaml", "{tag: '', build: 1, cache: {enabled: true}}")
	term.write("web/templates/all.yaml", `apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - {name: web, image: "example.com/{{ .Release.Name }}:{{ .Values.tag | default .Chart.Version }}"}
    - {name: tools, image: "example.com/kubectl:1.{{ .Capabilities.KubeVersion.Minor }}-{{ kindOf .Values.build }}"}
---
apiVersion: v1
kind: Pod
metadata: {name: test, annotations: {helm.sh/hook: test}}
spec:
  containers: [{name: test, image: "example.com/test:{{ .Chart.Version }}"}]
`)
	term.write("web/charts/cache/Chart.yaml", "{apiVersion: v2, name: cache, version: 1.0.0}")
	term.write("web/charts/cache/templates/pod.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: c}, spec: {containers: [{name: c, image: 'redis:7'}]}}")
}

func TestLockAgreesWithHelm(t *testing.T) {
	term := newTerminal(t)
	repository := httptest.NewServer(http.FileServer(http.Dir(term.path("served"))))
	defer repository.Close()
	registry := "oci://" + newRepository(t)
	writeWebChart(term)
	for _, version := range []string{"1.0.0", "1.1.0"} {
		term.run("helm", "package", "web", "--version", version, "--destination", "served").exits(0)
		term.run("helm", "push", "--plain-http", "served/web-"+version+".tgz", registry).exits(0)
	}
	term.run("helm", "repo", "index", "served").exits(0)

	const (
		head      = "{kind: RecipeMetadata, apiVersion: aicr.run/v1beta1, metadata: {name: %s}, spec: {%s}}"
		overrides = "{tag: patched, build: 2, cache: {enabled: false}}"
	)
	term.write("overrides.yaml", overrides)
	term.write("recipes/overlays/base.yaml", fmt.Sprintf(head, "base", "componentRefs: [{name: http}, {name: oci}]"))
	term.write("recipes/overlays/eks.yaml", fmt.Sprintf(head, "eks", "criteria: {service: eks, accelerator: h100, intent: training}"))
	term.write("recipes/overlays/gke.yaml", fmt.Sprintf(head, "gke",
		"criteria: {service: gke, accelerator: h100, intent: training}, componentRefs: [{name: http, overrides: "+overrides+"}]"))

	for _, version := range []string{"1.0.0", "1.1.0"} {
		term.write("recipes/registry.yaml", fmt.Sprintf(`{kind: ComponentRegistry, apiVersion: aicr.run/v1beta1, components: [
  {name: http, helm: {defaultRepository: %q, defaultChart: web, defaultVersion: %s}},
  {name: oci, helm: {defaultRepository: %q, defaultChart: web, defaultVersion: %[2]s}}]}`, repository.URL, version, registry))
		digest := term.aicr("evidence", "digest", "--catalog", "recipes", "-r", "gke").exits(0).stdout
		assert.Contains(t, term.run("aicr-bom", "docs", "--check").exits(1).stderr, "chart web "+version)
		term.run("aicr-bom", "lock").exits(0)
		term.run("aicr-bom", "docs").exits(0)
		term.run("aicr-bom", "docs", "--check").exits(0)
		assert.Equal(t, digest, term.aicr("evidence", "digest", "--catalog", "recipes", "-r", "gke").exits(0).stdout)

		for leaf, values := range map[string][]string{"eks": nil, "gke": {"--values", "overrides.yaml"}} {
			template := []string{"template", "--version", version, "--kube-version", "1.34.3"}
			term.write("http.yaml", term.run("helm", slices.Concat(template, values, []string{"http", "web", "--repo", repository.URL})...).exits(0).stdout)
			rendered := term.run("helm", append(template, "oci", registry+"/web", "--plain-http")...).exits(0).stdout
			term.write("oci.yaml", rendered)
			locked := term.aicr("bom", "--catalog", "recipes", "-r", leaf, "--format", "list").exits(0).stdout
			assert.Equal(t, term.run("aicr-bom", "images", "http.yaml", "oci.yaml").exits(0).stdout, locked)
			assert.Equal(t, leaf == "gke", strings.Contains(locked, "example.com/http:patched"), leaf)
			assert.Contains(t, locked, "example.com/oci:"+version)
		}
	}
}

func TestVersionsAndConfigOfALiveCluster(t *testing.T) {
	c := clusterToBreak(t)
	term := newTerminal(t).on(c)
	judge := func(code int) map[string]check.Result {
		var report check.Report
		out := term.aicr("validate", "-r", mainRecipe, "--read-only", "--format", "json").exits(code).stdout
		require.NoError(t, json.Unmarshal([]byte(out), &report))
		results := map[string]check.Result{}
		for _, r := range report.Checks {
			results[r.Name] = r
		}
		return results
	}
	results := judge(0)
	assert.Equal(t, check.Passed, results["component-versions"].Status)
	assert.Equal(t, check.Passed, results["operator-config"].Status)

	kubectl(t, c, "label", "-n", "cert-manager", "deployments", "--all", "--overwrite", "helm.sh/chart=cert-manager-v1.0.0")
	kubectl(t, c, "patch", "clusterpolicy", "cluster-policy", "--type=merge", "-p", `{"spec":{"gdrcopy":{"enabled":false}}}`)
	results = judge(1)
	assert.Equal(t, check.Failed, results["component-versions"].Status)
	assert.Contains(t, results["component-versions"].Reason, "cert-manager: ")
	assert.Equal(t, check.Failed, results["operator-config"].Status)
	assert.Contains(t, results["operator-config"].Reason, "gdrcopy.enabled is false")
}

func TestSyftReadsTheBOM(t *testing.T) {
	term := newTerminal(t).on(sharedCluster(t))
	term.aicr("snapshot", "-o", "snapshot.yaml").exits(0)
	for _, format := range []string{"cyclonedx", "spdx"} {
		term.aicr("bom", "-r", mainRecipe, "-s", "snapshot.yaml", "--format", format, "-o", "bom.json").exits(0)
		assert.Contains(t, term.run("syft", "convert", "bom.json", "-o", "syft-table").exits(0).stdout, "cert-manager")
	}
}

func TestScanAttachesToEvidence(t *testing.T) {
	term := newTerminal(t).withKeys()
	mirror, repository := newRepository(t), newRepository(t)
	term.on(sharedCluster(t)).aicr("snapshot", "-o", "snapshot.yaml").exits(0)

	// Simulated nodes pull nothing, so give one component the digest of a real image.
	s, err := snapshot.Parse("snapshot.yaml", []byte(term.read("snapshot.yaml")))
	require.NoError(t, err)
	i := slices.IndexFunc(s.Workloads, func(w snapshot.Workload) bool { return strings.HasSuffix(w.Name, "prometheus-adapter") })
	require.GreaterOrEqual(t, i, 0)
	container := &s.Workloads[i].Pods[0].Containers[0]
	ref, err := name.ParseReference(container.Image)
	require.NoError(t, err)
	container.Digest, err = testimage.Push(mirror+"/"+ref.Context().RepositoryStr()+":any", "libknown=1.2-3")
	require.NoError(t, err)
	edited, err := s.Marshal()
	require.NoError(t, err)
	term.write("snapshot.yaml", string(edited))
	term.aicr("validate", "-r", mainRecipe, "-s", "snapshot.yaml", "--no-cluster",
		"--emit-attestation", "out", "--push", repository, "--key", "cosign.key").exits(0)

	scan := []string{"--component", "prometheus-adapter", "--mirror", ref.Context().RegistryStr() + "=" + mirror, "--attach", "--key", "cosign.key"}
	assert.Contains(t, term.run("aicr-bom", append([]string{"scan", "out/summary-bundle"}, scan...)...).exits(2).stderr, "publish")
	file := strings.TrimSpace(term.run("aicr-bom", append([]string{"scan", "out/pointer.yaml"}, scan...)...).exits(0).stdout)
	assert.Regexp(t, `libknown +1.2-3 +deb`, term.run("syft", "convert", file, "-o", "syft-table").exits(0).stdout)

	pointer, err := evidence.ParsePointer("pointer.yaml", []byte(term.read("out/pointer.yaml")))
	require.NoError(t, err)
	term.run("cosign", "trusted-root", "create", "--out", "root.json").exits(0)
	var envelope struct{ Payload []byte }
	require.NoError(t, json.Unmarshal([]byte(term.run("cosign", "verify-attestation", "--key", "cosign.pub", "--type", "cyclonedx",
		"--insecure-ignore-tlog", "--trusted-root", "root.json", repository+"@"+pointer.Attestations[0].Bundle.Digest).exits(0).stdout), &envelope))
	assert.Contains(t, string(envelope.Payload), "libknown")
	term.aicr("evidence", "verify", "out/pointer.yaml", "--key", "cosign.pub", "--optional", "probes", "--allow-simulated").exits(0)
}

func TestLockFromARegistryThatNeedsTLSAndALogin(t *testing.T) {
	registry := own(t, testbed.StartSecureRegistry)
	anonymous := newTerminal(t)
	term := anonymous.with("DOCKER_CONFIG=" + registry.DockerConfig)
	writeWebChart(term)
	term.run("helm", "package", "web", "--version", "1.0.0").exits(0)
	term.run("helm", "push", "web-1.0.0.tgz", "oci://"+registry.Host+"/charts", "--ca-file", registry.CAFile).exits(0)
	term.write("recipes/overlays/base.yaml", "{kind: RecipeMetadata, apiVersion: aicr.run/v1beta1, metadata: {name: base}, spec: {componentRefs: [{name: web}]}}")
	term.write("recipes/overlays/eks.yaml",
		"{kind: RecipeMetadata, apiVersion: aicr.run/v1beta1, metadata: {name: eks}, spec: {criteria: {service: eks, accelerator: h100, intent: training}}}")
	term.write("recipes/registry.yaml", `{kind: ComponentRegistry, apiVersion: aicr.run/v1beta1,
  components: [{name: web, helm: {defaultRepository: "oci://`+registry.Host+`/charts", defaultVersion: 1.0.0}}]}`)

	assert.Contains(t, anonymous.run("aicr-bom", "lock", "--registry-ca", registry.CAFile).exits(1).stderr, "chart web 1.0.0")
	assert.NoFileExists(t, term.path("recipes/images.lock.yaml"))
	term.run("aicr-bom", "lock", "--registry-ca", registry.CAFile).exits(0)
	assert.Contains(t, term.read("recipes/images.lock.yaml"), "example.com/web:1.0.0")
}
