package evidence

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Contents is what a bundle holds, with its verdicts worked out again.
type Contents struct {
	// Recipe and Snapshot are nil for a bundle of NVIDIA/aicr.
	Recipe   *recipe.Recipe
	Snapshot *snapshot.Snapshot
	// Report is replay's own, wording included. Only the checks in Unreplayed
	// have the status that the bundle claims.
	Report     check.Report
	Unreplayed []CheckClaim

	reworded bool // a CTRF file has the same results in other words
}

// Contents reads the recipe and the snapshot, judges them again, and holds
// everything else in the bundle to what that gives. A difference is [ErrInvalid].
// It says that the claim is consistent, not who made it.
func (b *Bundle) Contents() (*Contents, error) {
	if b.byNVIDIA() {
		return b.nvidiaContents(), nil
	}
	var (
		c    Contents
		errs [3]error
		wg   sync.WaitGroup
	)
	wg.Go(func() { c.Recipe, errs[0] = recipe.Parse(recipeFile, b.files[recipeFile]) })
	c.Snapshot, errs[1] = snapshot.Parse(snapshotFile, b.files[snapshotFile])
	wg.Wait()
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, invalidf("%v", err)
	}
	wg.Go(func() { errs[2] = c.compareBOM(b) })
	err := c.replay(b)
	wg.Wait()
	// How running images are matched to expected ones is a part of that check's revision.
	if err == nil && !c.unreplayed("component-versions") {
		err = errs[2]
	}
	if err != nil {
		return nil, err
	}
	return &c, nil
}

func (c *Contents) replay(b *Bundle) error {
	c.Report = check.Run(c.Recipe, c.Snapshot, b.predicate.Method.Selection)
	if got := c.Report.Recipe.Digest; got != b.predicate.Recipe.Digest {
		return invalidf("%s has the digest %s, and the bundle claims %s", recipeFile, short(got), short(b.predicate.Recipe.Digest))
	}
	if err := c.compareChecks(b.predicate); err != nil {
		return err
	}
	return cmp.Or(c.comparePredicate(b), c.compareCTRF(b))
}

// states reports whether the fingerprint that heads a snapshot, for its readers' eyes, is f.
func states(data []byte, f snapshot.Fingerprint) bool {
	var stated struct {
		Fingerprint snapshot.Fingerprint `yaml:"fingerprint"`
	}
	head, _, _ := bytes.Cut(data, []byte("\nmetadata:\n"))
	root, err := yamldoc.Parse(snapshotFile, head)
	return err == nil && yamldoc.Decode(snapshotFile, root, &stated) == nil && stated.Fingerprint == f
}

// compareChecks holds each claim to its replay. Where the revision is not
// ours it takes the claim into the report, marked as not replayed.
func (c *Contents) compareChecks(p Predicate) error {
	for i := range c.Report.Checks {
		got := &c.Report.Checks[i]
		if i >= len(p.Checks) || p.Checks[i].Name != got.Name || p.Checks[i].Phase != got.Phase {
			return invalidf("the recipe has the check %s, and the bundle's list of checks does not have it there", got.Name)
		}
		switch claim := p.Checks[i]; {
		case !slices.Contains([]check.Status{check.Passed, check.Failed, check.Error, check.NotApplicable, check.NotRun}, claim.Status):
			return invalidf("%s has the unknown status %q", claim.Name, claim.Status)
		case claim.Revision != got.Revision:
			c.Unreplayed = append(c.Unreplayed, claim)
			*got = check.Result{
				Name: got.Name, Phase: got.Phase, Severity: got.Severity, Probe: got.Probe,
				Omitted:  got.Omitted && claim.Status == check.NotRun,
				Imported: got.Imported || slices.Contains(p.Method.ImportedResults, got.Name),
				Status:   claim.Status, Revision: claim.Revision, Reason: "as claimed: this aicr does not have that revision of the check",
			}
		case claim.Status != got.Status:
			return invalidf("the bundle claims that %s is %s, but on replay it is %s: %s", got.Name, claim.Status, got.Status, got.Reason)
		}
	}
	if len(c.Unreplayed) > 0 {
		c.Report.Verdict = check.VerdictOf(c.Report.Checks)
	}
	return nil
}

func (c *Contents) comparePredicate(b *Bundle) error {
	want := b.predicate.derive(c.Recipe, c.Snapshot, c.Report, b.files)
	// How a cluster is recognised is a part of that check's revision.
	if c.unreplayed(check.CriteriaMatch) {
		want.Fingerprint = b.predicate.Fingerprint
	}
	if !states(b.files[snapshotFile], want.Fingerprint) {
		return invalidf("the fingerprint in %s is not the one that its nodes give", snapshotFile)
	}
	derived, err := json.Marshal(want)
	if err != nil {
		return invalidf("%v", err)
	}
	if key := firstDifference(b.signed, derived); key != "" {
		return invalidf("%q in %s is not what the recipe and the snapshot give", key, manifestFile)
	}
	return nil
}

// firstDifference returns the first key in which two JSON objects differ, or "".
func firstDifference(a, b []byte) string {
	var x, y map[string]any
	if json.Unmarshal(a, &x) != nil || json.Unmarshal(b, &y) != nil {
		return "all"
	}
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(x)), slices.Sorted(maps.Keys(y))) {
		if !reflect.DeepEqual(x[key], y[key]) {
			return key
		}
	}
	return ""
}

func (c *Contents) unreplayed(name string) bool {
	return slices.ContainsFunc(c.Unreplayed, func(claim CheckClaim) bool { return claim.Name == name })
}
