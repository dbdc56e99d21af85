package recipe_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

func summaries(findings []recipe.Finding) []string {
	var out []string
	for _, f := range findings {
		out = append(out, fmt.Sprintf("%s:%d %s %s", f.File, f.Line, f.Severity, f.Rule))
	}
	return out
}

func TestLint(t *testing.T) {
	assert.Empty(t, open(t).Lint(true))

	const floor = `validation: {performance: {constraints: [{name: nccl-all-reduce-bw, value: ">= 99.5"}]}}`
	child := func(spec string) files {
		return files{"overlays/child.yaml": overlay("child", "base: leaf", "criteria: {service: eks, accelerator: h100, os: cos}", spec)}
	}
	measuredBy := func(template string) files {
		return leaf(`validation: {performance: {checks: [nccl-all-reduce-bw], constraints: [{name: nccl-all-reduce-bw, value: ">= 100"}` + template + "]}}")
	}
	named := func(template string) files {
		return measuredBy(", {name: nccl-all-reduce-bw.template, value: " + template + "}")
	}
	aMixin := files{"mixins/m.yaml": mixin("m", "constraints: []")}
	for _, c := range []struct {
		edit files
		want []string
	}{
		{leaf("mixins: [gone]").with(child("")), []string{"c/overlays/leaf.yaml:7 error resolve"}},
		{files{"overlays/gke.yaml": overlay("gke", "criteria: {service: gke}")}, []string{"c/overlays/gke.yaml:5 error phase-floor"}},
		{files{"overlays/any.yaml": overlay("h100-any", "criteria: {service: any, accelerator: h100}")}, nil},
		{leaf("validation: {deployment: {constraints: []}}"), []string{"c/overlays/leaf.yaml:6 error phase-floor"}},
		{leaf("validation: {deployment: {checks: []}}"), []string{"c/overlays/leaf.yaml:6 error phase-floor"}},
		{leaf(`constraints: [{name: K8s.server.version, value: ">=1.30"}]`), []string{"c/overlays/leaf.yaml:7 warning restated"}},
		{leaf(`constraints: [{name: K8s.server.version, value: ">= 1.29"}]`), []string{"c/overlays/leaf.yaml:7 warning weakened"}},
		{leaf(`constraints: [{name: K8s.server.version, value: ">= 1.30", severity: warning}]`), []string{"c/overlays/leaf.yaml:7 warning weakened"}},
		{leaf(`constraints: [{name: K8s.server.version, value: ">= 1.31"}]`), nil},
		{leaf(floor).with(child(floor[:len(floor)-6] + `25"}]}}`)), []string{"c/overlays/child.yaml:7 warning weakened"}},
		{leaf("mixins: [m]").with(aMixin, child("mixins: [m]")), []string{"c/overlays/child.yaml:7 warning restated"}},
		{leaf("componentRefs: [{name: driver, version: 1.2.3}]"), []string{"c/overlays/leaf.yaml:7 warning restated"}},
		{leaf("componentRefs: [{name: driver, version: 2.0.0}]").with(child("componentRefs: [{name: driver, version: 1.2.3}]")), nil},
		{files{"overlays/any.yaml": overlay("h100-any", "criteria: {service: any, accelerator: h100}", floor)}, []string{"c/overlays/any.yaml:6 warning wildcard-floor"}},
		{replacing("registry.yaml", "defaultVersion: 2.0.0, ", ""), []string{"c/registry.yaml:6 warning unpinned"}},
		{leaf("componentRefs: [{name: driver, version: ^1.2}]"), []string{"c/overlays/leaf.yaml:7 warning unpinned"}},
		{files{"components/certs/values.yaml": "a: 1"}, []string{"c/components/certs/values.yaml:1 warning unused"}},
		{files{"overlays/x.yaml.bak": "a: 1"}, []string{"c/overlays/x.yaml.bak:1 warning unused"}},
		{files{"overlays/x.yaml": overlay("x")}, []string{"c/overlays/x.yaml:1 warning unused"}},
		{leaf("validation: {deployment: {checks: [gke-gpu-nic-networks]}}"), []string{"c/overlays/leaf.yaml:7 warning not-run"}},
		{profiled(), nil},
		{profiled().with(leaf("componentRefs: [{name: driver, overrides: {driver: {enabled: true}}}]")), []string{"c/overlays/leaf.yaml:7 warning shadowed"}},
		{profiled().with(leaf("componentRefs: [{name: driver, overrides: {driver: {version: a}}}]")), nil},
		{measuredBy(""), []string{"c/overlays/leaf.yaml:6 warning no-fabric"}},
		{named("plain"), []string{"c/overlays/leaf.yaml:6 warning no-fabric"}},
		{named("gib"), []string{"c/overlays/leaf.yaml:6 warning no-fabric"}},
		{named("efa"), nil},
		{named("roce"), []string{"c/overlays/leaf.yaml:6 error no-fabric"}},
		{named("roce").with(files{"probes/nccl/roce.yaml": "kind: NCCLTemplate"}), nil},
		{aMixin, []string{"c/mixins/m.yaml:1 warning unused"}},
		{leaf("componentRefs: [{name: own, source: 'file://components/own'}]").with(files{"components/own/Chart.yaml": "name: own"}), nil},
	} {
		assert.Equal(t, c.want, summaries(open(t, c.edit).Lint(false)), c.edit)
	}
}

func TestStrictLintNeedsAPerformancePhase(t *testing.T) {
	c := open(t, replacing("overlays/leaf.yaml", "h100", "h100, intent: training"))
	assert.Equal(t, []string{"c/overlays/leaf.yaml:6 warning no-performance"}, summaries(c.Lint(false)))
	assert.Equal(t, []string{"c/overlays/leaf.yaml:6 error no-performance"}, summaries(c.Lint(true)))
}

func TestEveryFileThatDoesNotLoadIsAFinding(t *testing.T) {
	_, err := recipe.Open("c", small().with(leaf("constrains: []"), files{"mixins/m.yaml": mixin("m", "base: x")}).fs())
	assert.Equal(t, []string{"c/mixins/m.yaml:5 error resolve", "c/overlays/leaf.yaml:7 error resolve"}, summaries(recipe.Findings(err)))
}
