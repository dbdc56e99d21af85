package validate_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/validate"
)

func TestNoSecretLeaves(t *testing.T) {
	const link = "https://me:s3cret@charts.example"
	url, requests := refusing(t)
	manifests := []recipe.Manifest{{Path: "a.yaml", Text: "kind: Secret\nstringData: {a: s3cret}\n"}}
	for want, spoil := range map[string]func(*recipe.Recipe, *recipe.Component){
		"nfd: values.adminPassword":              func(_ *recipe.Recipe, c *recipe.Component) { c.Values = map[string]any{"adminPassword": "s3cret"} },
		"nfd: source":                            func(_ *recipe.Recipe, c *recipe.Component) { c.Source = link },
		"nfd: chart":                             func(_ *recipe.Recipe, c *recipe.Component) { c.Chart = link },
		"nfd: patches[0]":                        func(_ *recipe.Recipe, c *recipe.Component) { c.Patches = []string{link} },
		"nfd: manifests[a.yaml].stringData.a":    func(_ *recipe.Recipe, c *recipe.Component) { c.Manifests = manifests },
		"nfd: preManifests[a.yaml].stringData.a": func(_ *recipe.Recipe, c *recipe.Component) { c.PreManifests = manifests },
		"].remediation":                          func(r *recipe.Recipe, _ *recipe.Component) { r.Constraints[0].Remediation = "See " + link },
		"validation.deployment.nodeSelection.excludeNodes": func(r *recipe.Recipe, _ *recipe.Component) {
			r.Validation.Deployment.NodeSelection = &recipe.NodeSelection{ExcludeNodes: []string{"s3cret"}}
		},
		"selector.kubernetes.io/hostname": func(r *recipe.Recipe, _ *recipe.Component) {
			r.Validation.Deployment.NodeSelection = &recipe.NodeSelection{Selector: map[string]string{"kubernetes.io/hostname": "s3cret"}}
		},
	} {
		t.Run(want, func(t *testing.T) {
			o, dir := offline(), filepath.Join(t.TempDir(), "out")
			spoil(o.Recipe, o.Recipe.Component("nfd"))
			_, err := validate.Attest(t.Context(), must(validate.Run(t.Context(), o)), validate.AttestOptions{Dir: dir, Repository: repositoryAt(url)})
			require.ErrorIs(t, err, validate.ErrPrivate)
			assert.ErrorContains(t, err, want)
			assert.NotContains(t, err.Error(), "s3cret")
			assert.NoDirExists(t, dir)
		})
	}
	assert.Zero(t, requests.Load())
}

func TestAMarkAdmitsOnePathAndMovesNoDigest(t *testing.T) {
	o, dir := offline(), t.TempDir()
	c := o.Recipe.Component("nfd")
	c.Values = map[string]any{"token": "public", "password": "public"}
	digest := o.Recipe.Digest()

	c.NotSecret = []string{"values", "values.token"}
	err := validate.CheckPublishable(o.Recipe, true)
	require.ErrorContains(t, err, "values.password")
	assert.NotContains(t, err.Error(), "values.token")

	c.NotSecret = append(c.NotSecret, "values.password")
	b := must(validate.Attest(t.Context(), must(validate.Run(t.Context(), o)), validate.AttestOptions{Dir: dir}))
	assert.Equal(t, digest, b.Predicate().Recipe.Digest)
	assert.NotContains(t, string(must(os.ReadFile(filepath.Join(dir, "summary-bundle", "recipe.yaml")))), "notSecret")
	assert.Equal(t, []string{"nfd"}, validate.OutsideValues(o.Recipe))
}

func TestTheEmbeddedCatalogIsPublic(t *testing.T) {
	catalog := must(recipe.Embedded())
	require.NotEmpty(t, catalog.Leaves())
	for _, leaf := range catalog.Leaves() {
		r := must(catalog.Recipe(leaf.Name))
		require.NoError(t, bom.Attach(r, catalog))
		assert.NoError(t, validate.CheckPublishable(r, false), leaf.Name)
		assert.Empty(t, validate.OutsideValues(r), leaf.Name)
	}
}

func BenchmarkCheckPublishable(b *testing.B) {
	r := offline().Recipe
	require.NoError(b, bom.Attach(r, must(recipe.Embedded())))
	for b.Loop() {
		require.NoError(b, validate.CheckPublishable(r, false))
	}
}
