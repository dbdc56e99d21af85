package recipe_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// stack starts at line 12 of cloud.yaml.
const stack = `  profile:
    name: gpuStack
    default: host
    values:
      host:
        advertiser: external
        componentRefs: [{name: driver, overrides: {driver: {enabled: false, args: null}}}]
        constraints: [{name: OS.release.ID, value: cos}]
      chart:
        componentRefs: [{name: driver, overrides: {driver: {enabled: true}}}]
        readinessConstraints: [{name: GPU.smi.driver, value: ">= 580"}]
`

// profiled gives the leaf's parent a profile, edited by pairs of old and new text.
func profiled(edits ...string) files {
	return files{"overlays/cloud.yaml": small()["overlays/cloud.yaml"] + "\n" + strings.NewReplacer(edits...).Replace(stack)}
}

func profile(t *testing.T, text string) *recipe.Profile {
	t.Helper()
	p, err := recipe.ParseProfile(text)
	require.NoError(t, err)
	return p
}

func TestAProfilesValueAppliesLast(t *testing.T) {
	c := open(t, profiled(), leaf("componentRefs: [{name: driver, overrides: {driver: {enabled: maybe}}}]"))
	host, err := c.Recipe("leaf")
	require.NoError(t, err)
	assert.Equal(t, &recipe.Profile{Name: "gpuStack", Value: "host", Advertiser: "external"}, host.Metadata.SelectedProfile)
	assert.Equal(t, map[string]any{"enabled": false, "version": "580.95.05"}, host.Component("driver").Values["driver"])

	chart, err := c.WithProfile(profile(t, "gpuStack=chart")).Recipe("leaf")
	require.NoError(t, err)
	var changes []string
	for _, change := range recipe.Diff(host, chart) {
		changes = append(changes, change.String())
	}
	assert.Equal(t, []string{
		"profile: gpuStack=host → gpuStack=chart",
		"profile advertiser: removed external",
		"constraint OS.release.ID: removed cos",
		`driver values driver.args: added ["a","b"]`,
		"driver values driver.enabled: false → true",
		"readiness constraint GPU.smi.driver: added >= 580",
	}, changes)
}

func TestEachValueIsALeafWithItsOwnNameAndDigest(t *testing.T) {
	// The two values differ in nothing but their names.
	c := open(t, leaf("profile: {name: gpuStack, default: b, values: {A: {}, b: }}"))
	criteria := recipe.Criteria{Service: "eks", Accelerator: "h100"}
	require.Equal(t, []recipe.Leaf{
		{Name: "leaf", File: "overlays/leaf.yaml", Criteria: criteria, Profile: "gpuStack=b"},
		{Name: "leaf-gpustack-a", File: "overlays/leaf.yaml", Criteria: criteria, Profile: "gpuStack=A"},
	}, c.Leaves())

	digests := map[string]bool{resolve(t).Digest(): true}
	for _, l := range c.Leaves() {
		want, err := c.Recipe(l.Name)
		require.NoError(t, err)
		assert.Equal(t, l.Name, want.Metadata.Name)
		quick, err := c.Digest(l.Name)
		require.NoError(t, err)
		assert.Equal(t, want.Digest(), quick)
		digests[quick] = true

		text, err := want.Marshal()
		require.NoError(t, err)
		chosen := c.WithProfile(profile(t, strings.ToUpper(l.Profile)))
		for way, get := range map[string]func() (*recipe.Recipe, error){
			"overlay":  func() (*recipe.Recipe, error) { return chosen.Recipe("leaf") },
			"criteria": func() (*recipe.Recipe, error) { return chosen.Resolve(criteria) },
			"resolved": func() (*recipe.Recipe, error) { return chosen.Load("r.yaml", text) },
			"file": func() (*recipe.Recipe, error) {
				return chosen.Load("o.yaml", []byte(leaf("profile: {name: gpuStack, default: b, values: {A: {}, b: {}}}")["overlays/leaf.yaml"]))
			},
		} {
			got, err := get()
			require.NoError(t, err, way)
			assert.Equal(t, want.Metadata, got.Metadata, way)
			assert.Equal(t, quick, got.Digest(), way)
		}
	}
	assert.Len(t, digests, 3)
}

func TestADigestIgnoresTheOtherValuesAndTheDefault(t *testing.T) {
	before, err := open(t, profiled()).Digest("leaf-gpustack-chart")
	require.NoError(t, err)
	after, err := open(t, profiled("default: host", "default: chart", "value: cos", "value: ubuntu")).Digest("leaf-gpustack-chart")
	require.NoError(t, err)
	assert.Equal(t, before, after)
}

func TestAChoiceIsNeverIgnored(t *testing.T) {
	c := open(t, profiled())
	_, err := open(t).WithProfile(profile(t, "gpuStack=host")).Recipe("leaf")
	require.ErrorContains(t, err, "leaf has no profile, so gpuStack=host would change nothing")
	for _, wrong := range []string{"gpuStack=chrat", "stack=chart"} {
		_, err = c.WithProfile(profile(t, wrong)).Recipe("leaf")
		require.ErrorContains(t, err, "use one of: gpuStack=host, gpuStack=chart")
	}
	_, err = c.WithProfile(profile(t, "gpuStack=host")).Recipe("leaf-gpustack-chart")
	require.ErrorContains(t, err, "has the profile gpuStack=chart, and not gpuStack=host")

	text, err := resolve(t, profiled()).Marshal()
	require.NoError(t, err)
	_, err = c.WithProfile(profile(t, "gpuStack=chart")).Load("r.yaml", text)
	require.ErrorContains(t, err, "r.yaml is resolved already, with gpuStack=host and not gpuStack=chart")

	for _, text := range []string{"", "chart", "=chart", "gpuStack=", "a=b=c", "a=../b"} {
		_, err = recipe.ParseProfile(text)
		assert.Error(t, err, text)
	}
}

func TestFaultsOfAProfile(t *testing.T) {
	for want, edit := range map[string]files{
		`cloud.yaml:14: the default of profile gpuStack is "hots"; write one of: chart, host`: profiled("default: host", "default: hots"),
		`cloud.yaml:13: "gpu stack" is no profile name`:                                       profiled("gpuStack", "gpu stack"),
		`"host" but for letter case`:                                                          profiled("chart:", "Host:"),
		`cloud.yaml:16: unknown advertiser "gke"`:                                             profiled("external", "gke"),
		`cloud.yaml:19: unknown constraint "OS.release.Id"`:                                   profiled("release.ID", "release.Id"),
		`cloud.yaml:19: the chain of leaf already has constraint OS.release.ID`:               profiled().with(leaf("constraints: [{name: OS.release.ID, value: ubuntu}]")),
		`cloud.yaml:22: the chain of leaf already has constraint GPU.smi.driver`: profiled().with(
			leaf(`validation: {readiness: {constraints: [{name: GPU.smi.driver, value: ">= 590", severity: warning}]}}`)),
		`unknown component "drivr"; did you mean "driver"?`: profiled("driver, overrides: {driver: {enabled: true", "drivr, overrides: {driver: {enabled: true"),
		`leaf.yaml:7: cloud has a profile already`:          profiled().with(leaf("profile: {name: b, default: c, values: {c: {}}}")),
		`is called leaf-gpustack-chart, and so is another recipe`: profiled().with(
			files{"overlays/twin.yaml": overlay("leaf-gpustack-chart", "criteria: {service: oke}")}),
	} {
		c := open(t, edit)
		_, err := c.Recipe("leaf")
		require.ErrorContains(t, err, want)
		assert.Contains(t, c.Lint(false), recipe.Findings(err)[0])
	}
	_, err := recipe.Open("c", small().with(profiled("{name: driver,", "{name: driver, version: 2.0.0,")).fs())
	assert.ErrorContains(t, err, `"version"`)
}

func TestAValueOnlyNarrowsTheChainsRange(t *testing.T) {
	for _, c := range []struct{ chain, own, want string }{
		{">= 1.30", ">= 1.35", ">= 1.35"},
		{">= 1.36", ">= 1.35", ">= 1.36"},
		{">= 1.30 < 1.37", ">= 1.35", ">= 1.30 < 1.37 >= 1.35"},
		{">= 1.34", "< 1.35 || >= 1.35.1", ">= 1.34 < 1.35 || >= 1.34 >= 1.35.1"},
		{">= 1.30 < 1.31 || >= 1.33", "< 1.35", ">= 1.30 < 1.31 < 1.35 || >= 1.33 < 1.35"},
	} {
		catalog := open(t, leaf(`constraints: [{name: K8s.server.version, value: "`+c.chain+`"}]`,
			`profile: {name: p, default: a, values: {a: {}, b: {constraints: [{name: K8s.server.version, value: "`+c.own+`"}]}}}`))
		for name, want := range map[string]string{"leaf": c.chain, "leaf-p-b": c.want} {
			r, err := catalog.Recipe(name)
			require.NoError(t, err)
			assert.Equal(t, []recipe.Constraint{{Name: "K8s.server.version", Value: want}}, r.Constraints)
		}
	}
}
