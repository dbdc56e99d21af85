package evidence

import (
	"fmt"
	"slices"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// judge applies the policy to a bundle whose contents are consistent.
func (v *verification) judge(r *Result, b *Bundle) error {
	r.pass("recipe", "%s has the digest %s", recipeFile, short(b.predicate.Recipe.Digest))
	if b.byNVIDIA() {
		r.skip("replay", "NVIDIA/aicr's evidence cannot be replayed: it does not hold what its checks saw, so its results are the signer's word")
	} else if err := v.checkReplay(r); err != nil {
		return err
	}
	v.checkResults(r)
	v.checkMethod(r)
	v.checkAge(r)
	v.checkFreshness(r)
	if r.Outcome == Passed {
		r.Reason = passReason(b.predicate)
	}
	return nil
}

// passReason keeps what the policy let go in the one line that everyone reads.
func passReason(p Predicate) string {
	reason := "authentic, trusted, and it shows that " + p.Recipe.Name + " passed"
	if p.Method.Simulated {
		reason += " on a simulated cluster"
	}
	switch n := len(slices.DeleteFunc(slices.Clone(p.Checks), func(c CheckClaim) bool { return c.Status != check.NotRun })); {
	case n == 1:
		reason += ", but for 1 optional check"
	case n > 1:
		reason += fmt.Sprintf(", but for %d optional checks", n)
	}
	return reason
}

func passed(c check.Result) bool { return c.Status == check.Passed }

func shown(status check.Status) bool { return status == check.Passed || status == check.NotApplicable }

func (v *verification) checkReplay(r *Result) error {
	c := r.Contents
	var unaccepted []string
	for _, claim := range c.Unreplayed {
		name := fmt.Sprintf("%s@%d", claim.Name, claim.Revision)
		if slices.Contains(v.AcceptRevisions, name) {
			r.warnf("%s was not replayed; the policy accepts its claim", name)
		} else if claim.counts() && shown(claim.Status) {
			unaccepted = append(unaccepted, name)
		}
	}
	if c.reworded && len(c.Unreplayed) == 0 {
		r.warnf("the CTRF files word their results otherwise than this aicr does; only their statuses were confirmed")
	}
	own, err := v.ownRecipe(r)
	if err != nil {
		return err
	}
	if weak := weaker(c, own, r.Predicate.Method.Selection); weak != nil {
		r.fail("replay", NotReplayed, "%s holds only by the bundle's own health rules or expected images, which are outside the digest; by this verifier's it is %s: %s",
			weak.Name, weak.Status, weak.Reason)
	} else if len(unaccepted) > 0 {
		r.fail("replay", NotReplayed, "this aicr does not have %s: use aicr %s, which made the bundle, or list them in the policy's acceptRevisions",
			list(unaccepted), r.Predicate.AicrVersion)
	} else {
		r.pass("replay", "%d of %d checks were judged again and agree, as do the fingerprint, the CTRF and the BOM",
			len(c.Report.Checks)-len(c.Unreplayed), len(c.Report.Checks))
	}
	return nil
}

// ownRecipe returns the bundle's recipe with our copy of what is outside the
// digest, since a signer can change that and still match. It is nil if there is
// nothing to hold the bundle to.
func (v *verification) ownRecipe(r *Result) (*recipe.Recipe, error) {
	switch {
	case v.current == nil:
		return reborrowed(r.Recipe), nil
	case v.digest != r.Predicate.Recipe.Digest:
		return nil, nil // it is stale anyway
	case slices.ContainsFunc(v.current.Components, func(c recipe.Component) bool { return c.ImagesFrom != "" }):
		return v.current, nil
	}
	catalog, err := recipe.Embedded()
	if err != nil {
		return nil, err
	}
	own := *v.current
	own.Components = slices.Clone(own.Components)
	return &own, bom.Attach(&own, catalog)
}

func reborrowed(r *recipe.Recipe) *recipe.Recipe {
	if !slices.ContainsFunc(r.Components, func(c recipe.Component) bool { return c.HealthBorrowed }) {
		return nil
	}
	own := *r
	own.Components = slices.Clone(own.Components)
	for i, c := range own.Components {
		if c.HealthBorrowed {
			own.Components[i].Health = recipe.BorrowedHealth(c.Name)
		}
	}
	return &own
}

// weaker returns a check that holds by the bundle's recipe and not by ours.
func weaker(c *Contents, own *recipe.Recipe, sel check.Selection) *check.Result {
	if own == nil {
		return nil
	}
	for _, ours := range check.Run(own, c.Snapshot, sel).Checks {
		if ours.Counts() && !shown(ours.Status) && slices.ContainsFunc(c.Report.Checks, func(theirs check.Result) bool {
			return theirs.Name == ours.Name && theirs.Phase == ours.Phase && theirs.Revision == ours.Revision && shown(theirs.Status)
		}) {
			return &ours
		}
	}
	return nil
}

// checkResults goes by each check, never by the claimed verdict.
func (v *verification) checkResults(r *Result) {
	by := map[check.Status][]string{}
	var excused []string
	var judged []check.Result
	for i, c := range r.Contents.Report.Checks {
		claim := r.Predicate.Checks[i]
		switch {
		case !c.Counts():
		case c.Name == check.CriteriaMatch && c.Status == check.Failed:
			r.fail("criteria", WrongHardware, "the cluster is not what the recipe is for: %s", c.Reason)
		case c.Status == check.NotRun && v.excuses(claim):
			excused = append(excused, c.Name)
			c.Status = check.NotApplicable
		default:
			by[c.Status] = append(by[c.Status], c.Name)
		}
		judged = append(judged, c)
	}
	switch {
	case len(by[check.Failed]) > 0:
		r.fail("results", Failed, "did not pass: %s", list(by[check.Failed]))
	case len(by[check.Error]) > 0:
		r.fail("results", Incomplete, "ended in error: %s", list(by[check.Error]))
	case len(by[check.NotRun]) > 0:
		r.fail("results", Incomplete, "not run: %s; if they need not be, pass --optional with a check, a phase or \"probes\"", list(by[check.NotRun]))
	case check.VerdictOf(judged) == check.VerdictIncomplete || r.Recipe == nil && !slices.ContainsFunc(judged[1:], passed):
		r.fail("results", Incomplete, "none of the recipe's checks ran and passed")
	case len(excused) > 0:
		r.pass("results", "%d passed, %d did not apply; optional and not run: %s", len(by[check.Passed]), len(by[check.NotApplicable]), list(excused))
	default:
		r.pass("results", "%d passed, %d did not apply", len(by[check.Passed]), len(by[check.NotApplicable]))
	}
}

func (v *verification) checkMethod(r *Result) {
	switch m := r.Predicate.Method; {
	case m.Simulated && !v.AllowSimulated:
		r.fail("method", Simulated, "the cluster has simulated nodes; --allow-simulated accepts that")
	case len(m.ImportedResults) > 0 && v.RefuseImported:
		r.fail("method", Refused, "the policy refuses imported results: %s", list(m.ImportedResults))
	case m.Narrowed && v.RefuseNarrowed:
		r.fail("method", Refused, "the policy refuses a run on one pool, and %d GPU nodes were left out", m.GPUNodesLeftOut)
	default:
		r.pass("method", "%s", m)
	}
}

func (v *verification) checkAge(r *Result) {
	r.Date = r.Predicate.Snapshot.CapturedAt
	for _, s := range r.Signers {
		if !s.SignedAt.IsZero() && s.SignedAt.Before(r.Date) {
			r.Date = s.SignedAt
		}
	}
	date := r.Date.UTC().Format(time.RFC3339)
	switch age := v.now.Sub(r.Date); {
	case v.maxAge == 0:
		r.skip("age", "it dates from "+date+", and no maxAge is set")
	case r.Date.IsZero():
		r.fail("age", Expired, "its snapshot has no date, and the policy has a maxAge")
	case age < -clockSkew:
		r.fail("age", Expired, "it is dated %s, in the future, so its age is not known", date)
	case age > v.maxAge:
		r.fail("age", Expired, "it dates from %s, and maxAge is %s: validate again", date, v.MaxAge)
	default:
		r.pass("age", "it dates from %s, within %s", date, v.MaxAge)
	}
}

func (v *verification) checkFreshness(r *Result) {
	switch claimed := r.Predicate.Recipe.Digest; {
	case v.current == nil:
		r.skip("freshness", "the recipe and its expected images are the signer's choice; pass -r to hold them to the current recipe")
	case r.Recipe == nil:
		r.fail("freshness", NotReplayed, "NVIDIA/aicr's digest covers the names of values files and not what they say, so it cannot show that this is the current recipe")
	case claimed == v.digest:
		r.Freshness = DigestMatches
		r.pass("freshness", "the digest matches the current %s", v.current.Metadata.Name)
	default:
		r.Freshness = DigestStale
		for _, change := range recipe.Diff(r.Recipe, v.current) {
			r.Changes = append(r.Changes, change.String())
		}
		r.fail("freshness", Stale, "it is for digest %s, and the current %s has %s: validate again", short(claimed), v.current.Metadata.Name, short(v.digest))
	}
}
