package evidence

import (
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// checkFreshness is the one step that the verifier's own catalog bears on.
func (v *verification) checkFreshness(r *Result, b *Bundle) error {
	claimed := r.Predicate.Recipe.Digest
	switch {
	case v.current == nil:
		r.skip("freshness", "the recipe, its health rules and its expected images are the signer's choice; pass -r to hold them to the current recipe")
		return nil
	case b.byNVIDIA():
		r.fail("freshness", NotReplayed, "NVIDIA/aicr's digest covers the names of values files and not what they say, so it cannot show that this is the current recipe")
		return nil
	}

	changes, err := v.changesSince(r.Contents, claimed)
	chartChanges := v.compareCharts(r)
	for _, change := range slices.Concat(changes, chartChanges) {
		r.Changes = append(r.Changes, change.String())
	}
	name, profile := v.current.Metadata.Name, v.current.Metadata.SelectedProfile.String()
	attested := r.Predicate.Recipe.Profile
	r.Freshness = DigestStale
	switch {
	case claimed != v.digest && r.Predicate.Recipe.Name != name && r.Predicate.Criteria != v.current.Criteria:
		r.fail("freshness", Stale, "it is the evidence of another recipe, %s, and says nothing of %s", r.Predicate.Recipe.Name, name)
	case claimed != v.digest && attested != "" && profile != "" && attested != profile:
		r.fail("freshness", Stale, "it is the evidence of the profile %s, and says nothing of %s, which has %s", attested, name, profile)
	case claimed != v.digest:
		r.fail("freshness", Stale, "it is for digest %s, and the current %s has %s: validate again", short(claimed), name, short(v.digest))
	case len(chartChanges) > 0:
		r.fail("freshness", Stale, "the digest matches, but a local chart of the current %s has other content: validate again", name)
	case len(changes) > 0:
		r.fail("freshness", Stale, "the digest matches, but the current %s expects other images or has other health rules: validate again", name)
	default:
		r.Freshness = DigestMatches
		r.pass("freshness", "the digest matches the current %s", name)
	}
	return err
}

// compareCharts holds each local chart to what it was. One that the bundle has
// no digest of keeps its outcome, as other facts do that an earlier release lacked.
func (v *verification) compareCharts(r *Result) []recipe.Change {
	if r.Recipe == nil {
		return nil
	}
	var changes []recipe.Change
	for _, then := range r.Recipe.Components {
		now := v.current.Component(then.Name)
		switch {
		case now == nil:
		case then.ChartDigest != "":
			changes = append(changes, recipe.DiffChart(&then, now)...)
		case now.ChartDigest != "" && v.RequireCurrentChecks:
			r.fail("freshness", Refused, "the policy has requireCurrentChecks, and it does not record what the chart of %s held: validate again", now.Name)
		case now.ChartDigest != "":
			r.warnf("it does not record what the chart of %s held, so that was not compared; the policy's requireCurrentChecks would refuse that", now.Name)
		case strings.HasPrefix(now.Source, "file://"):
			r.warnf("the chart of %s is not in the catalog's folder, so its content was not compared", now.Name)
		}
	}
	return changes
}

// changesSince leads from a bundle's recipe to the current one.
func (v *verification) changesSince(c *Contents, digest string) ([]recipe.Change, error) {
	switch {
	case c.Recipe == nil:
		return nil, nil
	case digest != v.digest:
		return recipe.Diff(c.Recipe, v.current), nil
	}
	current, err := withImages(v.current)
	if err != nil {
		return nil, err
	}
	// An image that the cluster neither ran nor had to run says nothing about it.
	return recipe.DiffExpectations(bom.Trim(c.Recipe, c.Snapshot), bom.Trim(current, c.Snapshot)), nil
}

// withImages gives a recipe that was never given its images those of the embedded lock.
func withImages(r *recipe.Recipe) (*recipe.Recipe, error) {
	if slices.ContainsFunc(r.Components, func(c recipe.Component) bool { return c.ImagesFrom != "" }) {
		return r, nil
	}
	catalog, err := recipe.Embedded()
	if err != nil {
		return nil, err
	}
	own := *r
	own.Components = slices.Clone(own.Components)
	return &own, bom.Attach(&own, catalog)
}
