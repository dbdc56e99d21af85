package evidence

import (
	"fmt"
	"slices"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/check"
)

// judge applies the policy to a bundle whose contents are consistent.
func (v *verification) judge(r *Result, b *Bundle) error {
	if r.Recipe != nil || b.byNVIDIA() {
		r.pass("recipe", "%s has the digest %s", recipeFile, short(b.predicate.Recipe.Digest))
	}
	if b.byNVIDIA() {
		r.skip("replay", "NVIDIA/aicr's evidence cannot be replayed: it does not hold what its checks saw, so its results are the signer's word")
		v.checkResults(r)
	} else if v.checkReplay(r) {
		v.checkResults(r)
		v.checkCurrent(r)
	}
	v.checkMethod(r)
	v.checkAge(r)
	if err := v.checkFreshness(r, b); err != nil {
		return err
	}
	v.checkGPUs(r, b)
	if r.Outcome == Passed {
		r.Reason = passReason(b.predicate)
	}
	return nil
}

// checkReplay reports whether this release can tell what the results mean.
func (v *verification) checkReplay(r *Result) (understood bool) {
	c, p := r.Contents, r.Predicate
	unknown := slices.Clone(c.Unknown)
	for _, claim := range c.unknownChecks {
		if !slices.Contains(v.AcceptRevisions, claim.id()) {
			unknown = append(unknown, "the check "+claim.id())
		}
	}
	if len(unknown) > 0 {
		r.fail("replay", NotReplayed, "it was made by a newer aicr (%s), and this one does not know %s; it claims the verdict %s: upgrade to verify it",
			p.AicrVersion, list(unknown), p.Verdict)
		return false
	}

	var unaccepted []string
	consider := func(id string, matters bool) {
		if slices.Contains(v.AcceptRevisions, id) {
			r.warnf("%s was not replayed; the policy accepts its claim", id)
		} else if matters {
			unaccepted = append(unaccepted, id)
		}
	}
	for _, claim := range c.Unreplayed {
		consider(claim.id(), claim.counts() && shown(claim.Status) || claim.Name == versionsCheck)
	}
	for _, part := range c.unknownParts {
		consider(part.String(), true)
	}
	if c.reworded && len(c.Unreplayed) == 0 {
		r.warnf("the CTRF files word their results otherwise than this aicr does; only their statuses were confirmed")
	}

	agreed := fmt.Sprintf("%d of %d checks were judged again and agree", len(c.Report.Checks)-len(c.Unreplayed), len(c.Report.Checks))
	switch {
	case len(unaccepted) > 0:
		r.fail("replay", NotReplayed, "it was made by a newer aicr (%s), and this one does not have %s: upgrade, or list them in the policy's acceptRevisions",
			p.AicrVersion, list(unaccepted))
	case len(c.skipped) > 0:
		r.pass("replay", "%s; skipped, and so not compared: %s", agreed, list(c.skipped))
	default:
		r.pass("replay", "%s, as do the fingerprint, the CTRF and the BOM", agreed)
	}
	return true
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

// checkResults goes by each check, never by the claimed verdict.
func (v *verification) checkResults(r *Result) {
	by := map[check.Status][]string{}
	var excused []string
	var judged []check.Result
	for i, c := range r.Contents.Report.Checks {
		claim := r.Predicate.Checks[i] // the report is in the claims' order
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
	case r.Predicate.judgedAt().Verdict(judged) == check.VerdictIncomplete || r.Recipe == nil && !slices.ContainsFunc(judged[1:], passed):
		r.fail("results", Incomplete, "none of the recipe's checks of the components' health ran and passed")
	case len(excused) > 0:
		r.pass("results", "%d passed, %d did not apply; optional and not run: %s", len(by[check.Passed]), len(by[check.NotApplicable]), list(excused))
	default:
		r.pass("results", "%d passed, %d did not apply", len(by[check.Passed]), len(by[check.NotApplicable]))
	}
}

func (v *verification) checkMethod(r *Result) {
	m := r.Predicate.Method
	m.CustomProbes = customProbes(r)
	switch {
	case m.Simulated && !v.AllowSimulated:
		r.fail("method", Simulated, "the cluster has simulated nodes; --allow-simulated accepts that")
	case len(m.ImportedResults) > 0 && v.RefuseImported:
		r.fail("method", Refused, "the policy refuses imported results: %s", list(m.ImportedResults))
	case len(m.CustomProbes) > 0 && v.RefuseCustomProbes:
		r.fail("method", Refused, "the policy refuses a custom image or job, as ran for %s; validate again without --probe-image, --nccl-template or a catalog's own job", list(m.CustomProbes))
	case m.Narrowed && v.RefuseNarrowed:
		r.fail("method", Refused, "the policy refuses a run on one pool, and %d GPU nodes were left out", m.GPUNodesLeftOut)
	case v.RequireLive && (!m.Live || m.ImportedSnapshot || r.Predicate.Snapshot.SourceDigest != ""):
		r.fail("method", Refused, "the policy has requireLive, and it was judged from a snapshot file: validate on the cluster, without -s")
	default:
		r.pass("method", "%s", m)
	}
}

// customProbes adds to a method's those that only the snapshot shows, as in the first release's evidence.
func customProbes(r *Result) []string {
	names := slices.Clone(r.Predicate.Method.CustomProbes)
	if r.Contents == nil || r.Contents.Snapshot == nil || r.Contents.Snapshot.Probes == nil {
		return names
	}
	seen, firstRelease := r.Contents.Snapshot.Probes, r.Predicate.Revisions.checks().revision == 1
	for _, c := range r.Contents.Report.Checks {
		custom := seen.AllReduce[c.Name].CustomTemplate() || firstRelease && seen.CustomInFirstRelease(c.Name)
		if !c.Omitted && custom && !slices.Contains(names, c.Name) {
			names = append(names, c.Name)
		}
	}
	return names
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
		r.expiresBy(r.Date.Add(v.maxAge))
		r.pass("age", "it dates from %s, within %s", date, v.MaxAge)
	}
}
