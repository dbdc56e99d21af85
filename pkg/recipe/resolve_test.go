package recipe_test

import (
	"encoding/json"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

func TestOverlaysApplyLeastSpecificFirst(t *testing.T) {
	c := open(t, files{
		"overlays/z.yaml":        overlay("z-all", "criteria: {intent: any}"),
		"overlays/h100.yaml":     overlay("h100-any", "base: shared", "criteria: {service: any, accelerator: H100}"),
		"overlays/shared.yaml":   overlay("shared"),
		"overlays/training.yaml": overlay("training", "criteria: {intent: training}"),
		"overlays/big.yaml":      overlay("big", "base: leaf", "criteria: {service: eks, accelerator: h100, nodes: 64}"),
		"more/al.yaml":           overlay("al", "criteria: {os: amazonlinux}"),
	})
	for query, want := range map[recipe.Criteria]string{
		{Service: "eks", Accelerator: "h100"}:                 "base z-all shared h100-any cloud leaf",
		{Service: " EKS", Accelerator: "h100", Intent: "any"}: "base z-all shared h100-any cloud leaf",
		{Service: "eks", Accelerator: "h100", Nodes: 64}:      "base z-all shared h100-any cloud leaf big",
		{Service: "eks", Intent: "training"}:                  "base z-all cloud training",
		{Service: "vanilla", OS: "al2023"}:                    "base z-all al",
	} {
		r, err := c.Resolve(query)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Join(r.Metadata.AppliedOverlays, " "), query)
	}
}

func TestARecipeWithNoOverlayOfItsOwnIsNamedForItsCriteria(t *testing.T) {
	r, err := embedded(t).Resolve(recipe.Criteria{Service: "oke", Accelerator: "h100", Intent: "training"})
	require.NoError(t, err)
	assert.Equal(t, "h100-oke-training", r.Metadata.Name)
}

func TestUnservedCriteria(t *testing.T) {
	for _, c := range []struct {
		query, unserved recipe.Criteria
		hint            string
	}{
		{recipe.Criteria{Service: "oke", Accelerator: "a100", Intent: "training", Platform: "kubeflow"}, recipe.Criteria{Platform: "kubeflow"}, "add one of:\n  --os ubuntu"},
		{recipe.Criteria{Service: "gke", Accelerator: "b200", Intent: "training"}, recipe.Criteria{Service: "gke", Intent: "training"}, "--os cos --platform kubeflow"},
		{recipe.Criteria{Service: "eks", Accelerator: "h1000"}, recipe.Criteria{Accelerator: "h1000"}, `did you mean "h100"?`},
		{recipe.Criteria{Service: "oke", OS: "cos"}, recipe.Criteria{OS: "cos"}, "aicr recipe list"},
		{recipe.Criteria{Service: "oke", Nodes: 8}, recipe.Criteria{Nodes: 8}, "leave out --nodes"},
	} {
		_, err := embedded(t).Resolve(c.query)
		var unserved *recipe.UnservedError
		require.ErrorAs(t, err, &unserved)
		assert.Equal(t, c.unserved, unserved.Unserved)
		assert.ErrorContains(t, err, c.hint)
	}
}

func TestComponentsMergeFieldByField(t *testing.T) {
	r := resolve(t,
		replacing("overlays/cloud.yaml", "validation:", "componentRefs: [{name: driver, version: 9.10, cleanup: true, patches: [p], "+
			"expectedResources: [{kind: Service, name: old}]}]\n  validation:"),
		leaf("componentRefs:",
			"  - {name: extras}",
			"  - {name: certs, dependencyRefs: []}",
			"  - name: driver",
			"    namespace: other",
			"    dependencyRefs: [extras, certs]",
			"    manifestFiles: [./components/driver/values.yaml, components/driver/quota.yaml]",
			"    expectedResources: [{kind: Service, name: new}]"))
	driver := r.Component("driver")
	assert.Equal(t, []string{"Helm", "https://charts.example", "driver-chart", "9.10", "other"},
		[]string{driver.Type, driver.Source, driver.Chart, driver.Version, driver.Namespace})
	assert.Equal(t, []string{"certs", "extras"}, driver.DependencyRefs)
	require.Len(t, driver.Manifests, 2)
	assert.Equal(t, "components/driver/quota.yaml", driver.Manifests[0].Path)
	assert.Equal(t, []recipe.ExpectedResource{{Kind: "Service", Name: "new"}}, driver.ExpectedResources)
	assert.Equal(t, []string{"p"}, driver.Patches)
	assert.True(t, driver.Cleanup)
	assert.Equal(t, "certs", r.Component("certs").Chart)
	assert.Equal(t, &recipe.Component{Name: "extras", Type: "Kustomize", Source: "https://git.example/extras", Path: "deploy", Tag: "v1"}, r.Component("extras"))
}

func TestDeploymentOrderTakesTheFirstThatIsReady(t *testing.T) {
	// Level by level it would be certs, extras, driver.
	assert.Equal(t, []string{"certs", "driver", "extras"}, resolve(t, leaf("componentRefs: [{name: extras}]")).DeploymentOrder)
}

func TestADisabledComponentIsLeftOut(t *testing.T) {
	r := resolve(t, leaf("componentRefs: [{name: certs, overrides: {enabled: false}}]"))
	assert.Equal(t, []string{"driver"}, r.DeploymentOrder)
	assert.Nil(t, r.Component("certs"))
	assert.Empty(t, r.Component("driver").DependencyRefs)

	again := resolve(t, replacing("overlays/base.yaml", "{name: certs}", "{name: certs, overrides: {enabled: false}}"),
		leaf("componentRefs: [{name: certs, overrides: {enabled: true}}]"))
	assert.Equal(t, resolve(t).Digest(), again.Digest())
}

func TestEffectiveValues(t *testing.T) {
	const driver = `"driver":{"version":"580.95.05","args":["a","b"]}`
	second := files{"components/driver/second.yaml": "mig: {strategy: mixed}", "components/driver/third.yaml": "mig: null"}
	parent := func(ref string) files {
		return replacing("overlays/cloud.yaml", "validation:", "componentRefs: [{name: driver, "+ref+"}]\n  validation:")
	}
	for name, c := range map[string]struct{ parent, own, want string }{
		"maps merge and lists replace":  {"", "overrides: {driver: {args: [c]}}", `{"driver":{"version":"580.95.05","args":["c"]},"mig":{"enabled":true}}`},
		"a file lies over values.yaml":  {"", "valuesFile: components/driver/second.yaml", `{` + driver + `,"mig":{"enabled":true,"strategy":"mixed"}}`},
		"only the last file counts":     {"valuesFile: components/driver/third.yaml", "valuesFile: components/driver/second.yaml", `{` + driver + `,"mig":{"enabled":true,"strategy":"mixed"}}`},
		"a null deletes":                {"overrides: {mig: {enabled: false}}", "overrides: {mig: null}", `{` + driver + `}`},
		"a null in a new subtree stays": {"overrides: {mig: null, a: {b: null}}", "overrides: {a: {c: 1}}", `{` + driver + `,"a":{"b":null,"c":1}}`},
		"scalars are read as Helm reads them": {"", `overrides: {mig: null, a: off, b: "off", c: 2026-01-02, 4: 1.50, tag: 24.10}`,
			`{` + driver + `,"a":false,"b":"off","c":"2026-01-02","4":1.5,"tag":"24.10"}`},
		"anchors": {"", "overrides: {mig: null, a: &x {b: 1}, c: {<<: *x, d: 2}}", `{` + driver + `,"a":{"b":1},"c":{"b":1,"d":2}}`},
	} {
		r := resolve(t, second, parent(c.parent), leaf("componentRefs: [{name: driver, "+c.own+"}]"))
		got, err := json.Marshal(r.Component("driver").Values)
		require.NoError(t, err)
		assert.JSONEq(t, c.want, string(got), name)
	}
	assert.Empty(t, resolve(t, files{"components/certs/values.yaml": "a: 1"}).Component("certs").Values, "no valuesFile, no file")
}

func TestPhasesMerge(t *testing.T) {
	floor := recipe.Constraint{Name: "Deployment.gpu-operator.version", Value: ">= v25.10.0"}
	checks := []string{"operator-health", "gpu-operator-version"}
	for spec, want := range map[string]recipe.Phase{
		"null":              {Checks: checks, Constraints: []recipe.Constraint{floor}},
		"{checks: null}":    {Checks: checks, Constraints: []recipe.Constraint{floor}},
		"{checks: []}":      {Constraints: []recipe.Constraint{floor}},
		"{constraints: []}": {Checks: checks},
		"{checks: [check-nvidia-smi, operator-health], timeout: 1m}": {
			Checks: append(checks, "check-nvidia-smi"), Constraints: []recipe.Constraint{floor}, Timeout: "1m",
		},
		"{constraints: [{name: OS.release.ID, value: b}, {name: Deployment.gpu-operator.version, value: 24.10}]}": {
			Checks: checks, Constraints: []recipe.Constraint{{Name: floor.Name, Value: "24.10"}, {Name: "OS.release.ID", Value: "b"}},
		},
	} {
		v := resolve(t, leaf("validation: {deployment: "+spec+"}")).Validation
		assert.Equal(t, &want, v.Deployment, spec)
		assert.Equal(t, "5m", v.Conformance.Timeout)
		assert.Nil(t, v.Performance)
	}
}

func TestMixinsAreInheritedAndApplyOnce(t *testing.T) {
	r := resolve(t,
		files{"mixins/os.yaml": mixin("os", "constraints: [{name: GPU.hardware.model, value: x, severity: Warning}]", "componentRefs: [{name: extras}, {name: certs, namespace: moved}]")},
		replacing("overlays/cloud.yaml", "validation:", "mixins: [os]\n  validation:"),
		leaf("mixins: [os]", `constraints: [{name: K8s.server.version, value: ">= 1.20"}]`))
	assert.Equal(t, []recipe.Constraint{{Name: "GPU.hardware.model", Value: "x", Severity: "warning"}, {Name: "K8s.server.version", Value: ">= 1.20"}}, r.Constraints)
	assert.Equal(t, "moved", r.Component("certs").Namespace)
	assert.NotNil(t, r.Component("extras"))
	assert.Equal(t, []string{"base", "cloud", "leaf"}, r.Metadata.AppliedOverlays)
}

func TestFaultsNameTheirFileAndLine(t *testing.T) {
	withMixin := func(spec string) files { return leaf("mixins: [m]").with(files{"mixins/m.yaml": mixin("m", spec)}) }
	for want, edit := range map[string]files{
		`c/overlays/leaf.yaml:7: unknown key "constrains"; did you mean "constraints"?`:   leaf("constrains: []"),
		`leaf.yaml:10: unknown check "gang-schedulng"; did you mean "gang-scheduling"?`:   leaf("validation:", "  conformance:", "    checks:", "      - gang-schedulng"),
		`leaf.yaml:7: the catalog has no file components/driver/value.yaml; did you mean`: leaf("componentRefs: [{name: driver, valuesFile: components/driver/value.yaml}]"),
		`leaf.yaml:7: "../secret" leaves the catalog`:                                     leaf("componentRefs: [{name: driver, manifestFiles: [../secret]}]"),
		`twin.yaml:3: the name "leaf" is already that of c/overlays/leaf.yaml`:            {"overlays/twin.yaml": overlay("leaf")},
		`leaf.yaml:9: component "certs" is listed twice`:                                  leaf("componentRefs:", "  - name: certs", "  - name: certs"),
		`leaf.yaml:7: constraint "a" is listed twice`:                                     leaf("constraints: [{name: a, value: b}, {name: a, value: c}]"),
		`leaf.yaml:7: a: constraint ">= 1, < 2": commas`:                                  leaf(`constraints: [{name: a, value: ">= 1, < 2"}]`),
		`leaf.yaml:7: a: unknown severity "info"`:                                         leaf("constraints: [{name: a, value: b, severity: info}]"),
		`leaf.yaml:7: timeout "10" is no duration`:                                        leaf("validation: {deployment: {timeout: 10}}"),
		`leaf.yaml:7: profile stack has no values`:                                        leaf("profile: {name: stack}"),
		`leaf.yaml:7: unknown type "Jsonnet"`:                                             leaf("componentRefs: [{name: certs, type: Jsonnet}]"),
		`leaf.yaml:7: an item of componentRefs is empty`:                                  leaf("componentRefs:", "  -"),
		`leaf.yaml:7: "../x" is no component name`:                                        leaf("componentRefs: [{name: ../x}]"),
		`leaf.yaml:7: .inf is no number`:                                                  leaf("componentRefs: [{name: certs, overrides: {a: .inf}}]"),
		`unknown component "cert"; did you mean "certs"?`:                                 leaf("componentRefs: [{name: cert, overrides: {enabled: false}}]"),
		`leaf.yaml:7: certs depends on unknown component "drivr"; did you mean "driver"?`: leaf("componentRefs: [{name: certs, dependencyRefs: [drivr]}]"),
		`leaf.yaml:7: the dependencies form a cycle: certs → driver → certs`:              leaf("componentRefs: [{name: certs, dependencyRefs: [driver]}]"),
		`leaf.yaml:5: unknown base overlay "clod"; did you mean "cloud"?`:                 replacing("overlays/leaf.yaml", "cloud", "clod"),
		`the bases form a cycle`:                                                          replacing("overlays/cloud.yaml", "validation:", "base: leaf\n  validation:"),
		`leaf.yaml:1: unknown apiVersion "aicr.run/v9"`:                                   replacing("overlays/leaf.yaml", "v1beta1", "v9"),
		`leaf.yaml:2: the kind is "RecipeMixin"`:                                          replacing("overlays/leaf.yaml", "RecipeMetadata", "RecipeMixin"),
		`leaf.yaml:7: unknown mixin "m"`:                                                  leaf("mixins: [m]"),
		`m.yaml:5: unknown key "validation"`:                                              withMixin("validation: {}"),
		`m.yaml:5: the chain of leaf already has constraint K8s.server.version`:           withMixin("constraints: [{name: K8s.server.version, value: 1.31}]"),
		`m.yaml:5: the chain of leaf already has component certs`:                         withMixin("componentRefs: [{name: certs, version: 3.0.0}]"),
		`values.yaml:1: values must be a mapping`:                                         {"components/driver/values.yaml": "- a"},
		`values.yaml:1: a key must be plain text`:                                         {"components/driver/values.yaml": "a: {{ .b }}"},
		`values.yaml:2: a no-break space`:                                                 {"components/driver/values.yaml": "a:\n  b:\u00a01"},
		`values.yaml:2: mapping key "a" already defined`:                                  {"components/driver/values.yaml": "a: 1\na: 2"},
		`quota.yaml: not UTF-8`:                                                           {"components/driver/quota.yaml": "\xff\xfea\x00"},
		`quota.yaml: larger than the limit`:                                               {"components/driver/quota.yaml": strings.Repeat("#", 10<<20+1)},
		`registry.yaml:8: component "certs" is already at line 6`:                         replacing("registry.yaml", "name: extras", "name: certs"),
		`registry.yaml:5: unknown key "lables"; did you mean "labels"?`:                   replacing("registry.yaml", "labels", "lables"),
		`registry.yaml:5: health of driver: driver would select every DaemonSet`:          replacing("registry.yaml", "{app: driver}", "{}"),
		`c is no catalog`:             {"registry.yaml": ""},
		`c has no overlay named base`: {"overlays/base.yaml": ""},
	} {
		c, err := recipe.Open("c", small().with(edit).fs())
		if err == nil {
			_, err = c.Recipe("leaf")
		}
		assert.ErrorContains(t, err, want)
	}
}

func TestAFaultStopsOnlyTheRecipesThatHaveIt(t *testing.T) {
	_, err := open(t, leaf("profile: {name: stack}")).Recipe("cloud")
	assert.NoError(t, err)
}

func TestLinksAreRefused(t *testing.T) {
	fsys := small().fs()
	fsys["components/link"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("driver")}
	_, err := recipe.Open("c", fsys)
	assert.ErrorContains(t, err, "c/components/link: a catalog holds no links")
}

func TestExtend(t *testing.T) {
	base := open(t)
	c, err := base.Extend("mine", files{
		"registry.yaml":                 "components: [{name: driver, helm: {defaultRepository: 'oci://mine.example'}}]",
		"components/driver/values.yaml": "mine: true",
		"overlays/lke.yaml":             overlay("lke", "criteria: {service: lke}"),
	}.fs())
	require.NoError(t, err)
	r, err := c.Resolve(recipe.Criteria{Service: "lke"})
	require.NoError(t, err)
	driver := r.Component("driver")
	assert.Equal(t, map[string]any{"mine": true}, driver.Values)
	assert.Empty(t, driver.Version, "an entry replaces the whole one below")
	assert.Equal(t, "2.0.0", r.Component("certs").Version)

	data, err := fs.ReadFile(c.FS(), "components/driver/values.yaml")
	require.NoError(t, err)
	assert.Equal(t, "mine: true", string(data))
	_, err = base.Resolve(recipe.Criteria{Service: "lke"})
	assert.Error(t, err)
}

func TestAMixinAddsOverridesAndUndoesNone(t *testing.T) {
	with := func(overrides string) (*recipe.Recipe, error) {
		return open(t, leaf("mixins: [m]", "componentRefs: [{name: driver, overrides: {audit: {days: 3}}}]"), files{
			"mixins/m.yaml": mixin("m", "componentRefs: [{name: extras}, {name: driver, dependencyRefs: [extras], overrides: "+overrides+"}]"),
		}).Recipe("leaf")
	}
	r, err := with("{audit: {enabled: true, days: 3}, mig: {enabled: false}}")
	require.NoError(t, err)
	driver := r.Component("driver")
	assert.Equal(t, map[string]any{"enabled": true, "days": 3}, driver.Value("audit"))
	assert.Equal(t, false, driver.Value("mig.enabled"), "over the values file")
	assert.Equal(t, []string{"certs", "extras"}, driver.DependencyRefs)

	for overrides, want := range map[string]string{
		"{audit: {days: 4}}": "m.yaml:5: the chain of leaf already overrides audit.days of driver",
		"{audit: null}":      "already overrides audit of driver",
		"{enabled: false}":   "overrides other than enabled",
	} {
		_, err = with(overrides)
		assert.ErrorContains(t, err, want)
	}
}
