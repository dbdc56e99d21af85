package evidence

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// versionsCheck shares with the BOM how running images are matched to expected ones.
const versionsCheck = "component-versions"

// Contents is what a bundle holds, with its verdicts worked out again.
type Contents struct {
	// Recipe and Snapshot are nil for a bundle of NVIDIA/aicr, and for one of a
	// later release that this one cannot read.
	Recipe   *recipe.Recipe
	Snapshot *snapshot.Snapshot
	// Report is replay's own, wording included. Only the checks in Unreplayed
	// have the status that the bundle claims.
	Report     check.Report
	Unreplayed []CheckClaim
	// Unknown is what a later release put in the bundle, other than checks and
	// their revisions. A bundle with any is no pass.
	Unknown []string

	unknownChecks []CheckClaim // those of Unreplayed that this release lacks altogether
	unknownParts  []part
	skipped       []string // what was not compared, in words
	reworded      bool     // a CTRF file has the same results in other words
	// current is how this release's own checks judge the same record.
	current check.Report
}

// Contents reads the recipe and the snapshot, judges them again as the release
// that made the bundle did, and holds everything else in it to what that gives.
// A difference is [ErrInvalid]. It reads only the bundle, and says that the
// claim is consistent, not who made it.
func (b *Bundle) Contents() (*Contents, error) {
	if b.byNVIDIA() || b.opaque {
		return b.claimedContents(), nil
	}
	var (
		c                              = &Contents{Unknown: slices.Clone(b.unknown)}
		recipeErr, snapshotErr, bomErr error
		latest                         *snapshot.Snapshot
		stated                         snapshot.Fingerprint
		wg                             sync.WaitGroup
	)
	wg.Go(func() { c.Recipe, recipeErr = recipe.ParsePublished(recipeFile, b.files[recipeFile]) })
	latest, stated, snapshotErr = snapshot.ParsePublished(snapshotFile, b.files[snapshotFile])
	wg.Wait()
	if recipeErr != nil || snapshotErr != nil {
		return b.unreadable(recipeErr, snapshotErr)
	}
	c.Snapshot = latest.AtRevision(b.predicate.Revisions.fingerprint().revision)

	wg.Go(func() { bomErr = compareBOM(b, c.Recipe, c.Snapshot) })
	wg.Go(func() { c.current = check.Run(c.Recipe, latest, b.predicate.Method.Selection) })
	err := c.replay(b, stated)
	wg.Wait()
	if err != nil {
		return nil, err
	}

	switch bom := b.predicate.Revisions.bom(); {
	case !bom.known():
		c.unknownParts, c.skipped = append(c.unknownParts, bom), append(c.skipped, "the BOM")
	case c.unreplayed(versionsCheck):
		c.skipped = append(c.skipped, "the BOM")
	case bomErr != nil:
		return nil, bomErr
	}
	return c, nil
}

// claimedContents has nothing but the signer's word.
func (b *Bundle) claimedContents() *Contents {
	p := b.predicate
	return &Contents{
		Report:     check.Report{Verdict: p.Verdict, Recipe: p.Recipe, Checks: p.claimedResults()},
		Unreplayed: p.Checks, Unknown: slices.Clone(b.unknown),
	}
}

// unreadable tells a recipe or a snapshot of a later release from a broken one.
func (b *Bundle) unreadable(errs ...error) (*Contents, error) {
	c := b.claimedContents()
	for _, err := range errs {
		if fault, ok := errors.AsType[*yamldoc.Error](err); ok && fault.Unknown {
			c.Unknown = append(c.Unknown, fmt.Sprintf("what line %d of %s says", fault.Line, fault.File))
		} else if err != nil && len(b.unknown) == 0 {
			return nil, invalidf("%v", err)
		}
	}
	return c, nil
}

func (c *Contents) replay(b *Bundle, stated snapshot.Fingerprint) error {
	p := b.predicate
	at := p.judgedAt()
	c.Report = check.RunAt(c.Recipe, c.Snapshot, p.Method.Selection, at)
	if got := c.Report.Recipe.Digest; got != p.Recipe.Digest {
		return invalidf("%s has the digest %s, and the bundle claims %s", recipeFile, short(got), short(p.Recipe.Digest))
	}
	if err := c.compareChecks(p); err != nil {
		return err
	}
	c.Report.Verdict = at.Verdict(c.Report.Checks)
	if err := c.comparePredicate(b, stated); err != nil {
		return err
	}
	return c.compareCTRF(b)
}

func (p Predicate) judgedAt() check.Revisions {
	at := check.Revisions{List: p.Revisions.checks().revision, Checks: map[string]int{}}
	for _, claim := range p.Checks {
		at.Checks[claim.Name] = claim.Revision
	}
	return at
}

// compareChecks holds each claim to the result of its name, and puts the report in the claims' order.
func (c *Contents) compareChecks(p Predicate) error {
	unclaimed := map[string][]check.Result{}
	for _, result := range c.Report.Checks {
		unclaimed[result.Name] = append(unclaimed[result.Name], result)
	}
	var results []check.Result
	for _, claim := range p.Checks {
		var own check.Result
		switch left, declared := unclaimed[claim.Name]; {
		case claim.Revision < 1:
			return invalidf("%s gives %s the revision %d, and revisions start at 1", manifestFile, claim.Name, claim.Revision)
		case len(left) > 0:
			// Two constraints may have one name.
			i := max(0, slices.IndexFunc(left, func(r check.Result) bool { return r.Phase == claim.Phase && r.Status == claim.Status }))
			own = left[i]
			unclaimed[claim.Name] = slices.Delete(left, i, i+1)
		case declared || check.Has(claim.Name, claim.Revision):
			return invalidf("%q in %s has %s once more than the recipe does", "checks", manifestFile, claim.Name)
		}
		result, err := c.compareCheck(claim, own, p.Method)
		if err != nil {
			return err
		}
		results = append(results, result)
	}
	for _, result := range c.Report.Checks {
		if len(unclaimed[result.Name]) > 0 {
			return invalidf("the recipe has the check %s, and the bundle's list of checks does not", result.Name)
		}
	}
	c.Report.Checks = results
	return nil
}

// compareCheck returns own if it is of the claim's revision, and else the claim,
// marked as not replayed. own has no revision if this release lacks the check.
func (c *Contents) compareCheck(claim CheckClaim, own check.Result, method Method) (check.Result, error) {
	laterStatus := isLaterWord(claim.Status, check.Passed, check.Failed, check.Error, check.NotApplicable, check.NotRun)
	if own.Revision == claim.Revision && !laterStatus {
		if claim.Status != own.Status {
			return own, invalidf("the bundle claims that %s is %s, but on replay it is %s: %s", own.Name, claim.Status, own.Status, own.Reason)
		}
		return own, nil
	}

	c.Unreplayed = append(c.Unreplayed, claim)
	if laterStatus || claim.Status == "" {
		c.Unknown = append(c.Unknown, fmt.Sprintf("the status %q of %s", claim.Status, claim.Name))
	}
	result := claim.result("as claimed: this aicr does not have that revision of the check")
	result.Imported = own.Imported || slices.Contains(method.ImportedResults, claim.Name)
	if own.Revision == 0 {
		c.unknownChecks = append(c.unknownChecks, claim)
		result.Reason = "as claimed: this aicr does not have the check"
		return result, nil
	}
	result.Phase, result.Severity, result.Probe = own.Phase, own.Severity, own.Probe
	result.Omitted = own.Omitted && claim.Status == check.NotRun
	return result, nil
}

// isLaterWord reports whether only a later release could have written word.
func isLaterWord[Word ~string](word Word, known ...Word) bool {
	return word != "" && !slices.ContainsFunc(known, func(k Word) bool { return strings.EqualFold(string(k), string(word)) })
}

func (c *Contents) comparePredicate(b *Bundle, stated snapshot.Fingerprint) error {
	claimed := b.predicate
	want := claimed.derive(c.Recipe, c.Snapshot, c.Report, b.files)
	want.Files = claimed.Files             // they were held to the files when the bundle was opened, in any order
	if c.unreplayed(check.CriteriaMatch) { // it says how a cluster is recognised
		want.Fingerprint = claimed.Fingerprint
		c.skipped = append(c.skipped, "the fingerprint")
	}
	if sameItems(want.Method.ImportedResults, claimed.Method.ImportedResults) {
		want.Method.ImportedResults = claimed.Method.ImportedResults
	}
	laterVerdict := isLaterWord(claimed.Verdict, check.VerdictPassed, check.VerdictFailed, check.VerdictIncomplete)
	if laterVerdict || len(c.Unreplayed) > 0 && want.Verdict != claimed.Verdict {
		c.Unknown = append(c.Unknown, fmt.Sprintf("how its checks make the verdict %q", claimed.Verdict))
		want.Verdict = claimed.Verdict
	}
	if stated != want.Fingerprint {
		return invalidf("the fingerprint in %s is not the one that its nodes give", snapshotFile)
	}
	if key := firstDifference(claimed, want); key != "" {
		return invalidf("%q in %s is not what the recipe and the snapshot give", key, manifestFile)
	}
	return nil
}

func sameItems(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// firstDifference returns the first key under which two predicates are written otherwise, or "".
func firstDifference(a, b Predicate) string {
	other := reflect.ValueOf(b)
	for field, value := range reflect.ValueOf(a).Fields() {
		x, errA := json.Marshal(value.Interface())
		y, errB := json.Marshal(other.FieldByIndex(field.Index).Interface())
		if errA != nil || errB != nil || !bytes.Equal(x, y) {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			return key
		}
	}
	return ""
}

func (c *Contents) unreplayed(name string) bool {
	return slices.ContainsFunc(c.Unreplayed, func(claim CheckClaim) bool { return claim.Name == name })
}
