package recipe_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// The material is written out here, so that another implementation can be held to it.
func TestDigestIsTheSHA256OfTheCanonicalMaterial(t *testing.T) {
	const material = `{"components":[` +
		`{"chart":"certs","name":"certs","namespace":"certs","source":"oci://charts.example","type":"Helm","version":"2.0.0"},` +
		`{"chart":"driver-chart","dependencies":["certs"],"health":{"workloads":[{"kind":"DaemonSet","labels":{"app":"driver"},"name":"driver"}]},` +
		`"manifests":["kind: ResourceQuota\nmetadata:\n  namespace: {{ .Release.Namespace }}\n"],"name":"driver","namespace":"gpu",` +
		`"source":"https://charts.example","type":"Helm","values":{"driver":{"args":["a","b"],"version":"580.95.05"},"mig":{"enabled":true}},"version":"1.2.3"}],` +
		`"constraints":[{"name":"K8s.server.version","value":">= 1.30"}],"criteria":{"accelerator":"h100","service":"eks"},"schema":1,` +
		`"validation":{"conformance":{"checks":["platform-health"],"timeout":"5m"},` +
		`"deployment":{"checks":["gpu-operator-version","operator-health"],"constraints":[{"name":"Deployment.gpu-operator.version","value":">= v25.10.0"}]}}}`
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte(material))), resolve(t).Digest())
}

func TestWhatIsOutsideTheDigest(t *testing.T) {
	windows := files{}
	for name, text := range small() {
		windows[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	edits := map[string]files{
		"a BOM and CRLF":         windows,
		"comments and key order": {"components/driver/values.yaml": "# why\nmig:\n  enabled: true\ndriver: {args: [a, b], version: '580.95.05'}"},
		"a file's name":          replacing("overlays/base.yaml", "quota.yaml", "q.yaml").with(files{"components/driver/q.yaml": small()["components/driver/quota.yaml"]}),
		"an overlay's name":      replacing("overlays/cloud.yaml", "cloud", "sky").with(replacing("overlays/leaf.yaml", "cloud", "sky")),
		"remediation":            replacing("overlays/base.yaml", `1.30"`, `1.30", remediation: upgrade, severity: error`),
		"letter case":            replacing("overlays/leaf.yaml", "eks", "EKS, os: Any"),
		"the order of checks":    replacing("overlays/cloud.yaml", "operator-health, gpu-operator-version", "gpu-operator-version, operator-health"),
		"an empty phase":         leaf("validation: {performance: {checks: []}}"),
		"a restated value":       leaf("componentRefs: [{name: driver, version: 1.2.3, overrides: {mig: {enabled: true}}}]"),
		"an unused pin":          replacing("registry.yaml", "defaultTag: v1", "defaultTag: v2"),
		"the oldest kind":        replacing("overlays/leaf.yaml", "RecipeMetadata", "recipeMetadata"),
	}
	for v := range strings.FieldsSeq("eidos.nvidia.com/v1alpha1 aicr.nvidia.com/v1alpha1 aicr.run/v1alpha2 aicr.run/v1alpha3 aicr.run/v1beta2 aicr.run/v1") {
		edits[v] = replacing("overlays/leaf.yaml", "aicr.run/v1beta1", v)
	}
	before := resolve(t)
	for name, edit := range edits {
		after := resolve(t, edit)
		assert.Equal(t, before.Digest(), after.Digest(), name)
		assert.Empty(t, recipe.Diff(before, after), name)
	}
}

func TestEachMaterialChangeIsNamed(t *testing.T) {
	const values, quota = "components/driver/values.yaml", "components/driver/quota.yaml"
	before := resolve(t)
	for want, edit := range map[string]files{
		"driver values driver.version: 580.95.05 → 580.126.20":          replacing(values, "95.05", "126.20"),
		`driver values mig.enabled: true → "true"`:                      replacing(values, "true", `"true"`),
		"driver values driver.args[1]: added c":                         replacing(values, "a, b", "a, c, b"),
		"driver values mig.enabled: removed true":                       replacing(values, "mig: {enabled: true}", ""),
		"certs values a: added {}":                                      leaf("componentRefs: [{name: certs, overrides: {a: {}}}]"),
		"driver version: 1.2.3 → 1.2.4":                                 replacing("registry.yaml", "1.2.3", "1.2.4"),
		"driver chart: driver-chart → other":                            replacing("registry.yaml", "driver-chart", "other"),
		"certs source: oci://charts.example → oci://other.example":      replacing("registry.yaml", "oci://charts", "oci://other"),
		"driver namespace: gpu → tpu":                                   replacing("registry.yaml", "gpu", "tpu"),
		"driver health workloads[0].optional: added true":               replacing("registry.yaml", "kind: D", "optional: true, kind: D"),
		"driver dependencies: removed certs":                            replacing("overlays/base.yaml", "[certs]", "[]"),
		"driver manifest quota.yaml line 2: added # a template":         replacing(quota, "metadata", "# a template\nmetadata"),
		`driver manifest quota.yaml line 2: "metadata:" → " metadata:"`: replacing(quota, "metadata", " metadata"),
		"driver manifest: removed quota.yaml":                           replacing("overlays/base.yaml", "components/driver/quota.yaml", ""),
		"certs pre-manifest: added quota.yaml":                          leaf("componentRefs: [{name: certs, preManifestFiles: [" + quota + "]}]"),
		`certs expectedResources: added Service/s`:                      leaf("componentRefs: [{name: certs, expectedResources: [{kind: Service, name: s}]}]"),
		"component: added extras v1":                                    leaf("componentRefs: [{name: extras}]"),
		"criteria accelerator: h100 → h200":                             replacing("overlays/leaf.yaml", "h100", "h200"),
		"constraint K8s.server.version: >= 1.30 → >= 1.31":              replacing("overlays/base.yaml", "1.30", "1.31"),
		"constraint K8s.server.version severity: error → warning":       replacing("overlays/base.yaml", `1.30"`, `1.30", severity: warning`),
		"conformance checks: added dra-support":                         leaf("validation: {conformance: {checks: [dra-support]}}"),
		"conformance timeout: 5m → 6m":                                  replacing("overlays/cloud.yaml", "5m", "6m"),
		"performance nodeSelection maxNodes: added 2":                   leaf("validation: {performance: {nodeSelection: {maxNodes: 2}}}"),
	} {
		after := resolve(t, edit)
		assert.NotEqual(t, before.Digest(), after.Digest(), want)
		assert.Equal(t, "["+want+"]", fmt.Sprint(recipe.Diff(before, after)))
		quick, err := open(t).Diff(open(t, edit), "leaf")
		require.NoError(t, err)
		assert.Equal(t, recipe.Diff(before, after), quick)
	}
}

func TestBorrowedHealthIsOutsideTheDigest(t *testing.T) {
	withOperator := func(more string) *recipe.Recipe {
		return resolve(t, leaf("componentRefs: [{name: gpu-operator, source: 'https://charts.example'"+more+"}]"))
	}
	borrowed, without := withOperator(""), withOperator(", healthCheckSkip: true")
	assert.True(t, borrowed.Component("gpu-operator").HealthBorrowed)
	assert.Equal(t, recipe.BorrowedHealth("gpu-operator"), borrowed.Component("gpu-operator").Health)
	assert.Nil(t, without.Component("gpu-operator").Health)
	assert.Equal(t, without.Digest(), borrowed.Digest())
	assert.False(t, borrowed.Component("driver").HealthBorrowed)
}

// Whatever text a value or a manifest holds, the written recipe has the same digest.
func TestWrittenRecipesKeepTheirDigest(t *testing.T) {
	pieces := []string{"\n", " ", "  ", "a\t", "a", "#", ": ", "- ", "---", "no", "24.10", "<<", "null", "~", "é", "\u2028", "\u0085", "\x7f", "😀", `"`, "'", `\`, "{{", "2026-01-02", "0x1f", "|"}
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		var s strings.Builder
		for range random.IntN(5) {
			s.WriteString(pieces[random.IntN(len(pieces))])
		}
		return s.String()
	}
	r := resolve(t)
	for range 400 {
		driver := r.Component("driver")
		driver.Manifests = []recipe.Manifest{{Path: "m.yaml", Text: text()}}
		driver.Values = map[string]any{text(): []any{text(), nil, map[string]any{"version": float64(random.IntN(1e9)) / 4, text(): text()}}}
		asYAML, err := r.Marshal()
		require.NoError(t, err)
		back, err := recipe.Parse("r.yaml", asYAML)
		require.NoError(t, err, "%s", asYAML)
		require.Empty(t, recipe.Diff(r, back), "%s", asYAML)
		require.Equal(t, r.Digest(), back.Digest())
	}
}

func TestEveryLeafHasOneDigestInAllItsForms(t *testing.T) {
	c := embedded(t)
	seen := map[string]string{}
	for _, l := range c.Leaves() {
		profile, _ := recipe.ParseProfile(l.Profile) // nil where it has none
		r, err := c.WithProfile(profile).Resolve(l.Criteria)
		require.NoError(t, err)
		assert.Equal(t, l.Name, r.Metadata.Name)
		quick, err := c.Digest(l.Name)
		require.NoError(t, err)
		assert.Empty(t, seen[quick], l.Name)
		seen[quick] = l.Name

		asYAML, err := r.Marshal()
		require.NoError(t, err)
		asJSON, err := json.Marshal(r)
		require.NoError(t, err)
		for _, data := range [][]byte{asYAML, asJSON, read(t, c, l.File)} {
			back, err := c.WithProfile(profile).Load("file", data)
			require.NoError(t, err)
			assert.Equal(t, quick, back.Digest(), l.Name)
		}
	}
}
