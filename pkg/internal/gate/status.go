package gate

import (
	"context"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// The words of a Status. Verify may also be any other evidence.Outcome, with spaces.
const (
	pointerMissing = "missing"
	pointerPresent = "present"
	pointerRemoved = "removed"
	pointerInvalid = "invalid"

	verifySkipped       = "skipped"
	verifyNoPolicy      = "no policy"
	verifyError         = "error"
	verifyWrongRecipe   = "wrong recipe"
	verifyUntrusted     = "signer not in policy"
	verifyTooFew        = "too few signers"
	verifyDisallowed    = "registry not allowed"
	verifyWrongHardware = "wrong hardware"
	verifyPassed        = string(evidence.Passed)
	verifyFailed        = string(evidence.Failed)
	verifyTampered      = string(evidence.Tampered)
	verifyRevoked       = string(evidence.Revoked)
	verifyUnsigned      = string(evidence.Unsigned)
	verifyIncomplete    = string(evidence.Incomplete)
	verifySimulated     = string(evidence.Simulated)
	verifyUnavailable   = string(evidence.Unavailable)

	digestUnknown    = "unknown"
	digestUnresolved = "does not resolve"
	digestMatches    = string(evidence.DigestMatches)
	digestStale      = string(evidence.DigestStale)
)

const (
	concurrency = 16               // pointers that are verified at once
	deadline    = 10 * time.Minute // for all of them, however many stall
)

// Status is how one leaf's evidence stands. Its texts may hold anything that a
// change or a bundle held: escape them.
type Status struct {
	Recipe  string `json:"recipe"`
	Profile string `json:"profile,omitempty"`
	Pointer string `json:"pointer"`
	Verify  string `json:"verify"`
	Digest  string `json:"digest"`
	// Reason says why the evidence does not count, unless it is only missing or stale.
	Reason string `json:"reason,omitempty"`
	// Cause is how a registry failed, as in [evidence.Result].
	Cause  string   `json:"cause,omitempty"`
	Notes  []string `json:"notes,omitempty"`
	Signer string   `json:"signer,omitempty"`
	// PolicyEntry would trust a signer who is not.
	PolicyEntry    string    `json:"policyEntry,omitempty"`
	Date           time.Time `json:"date,omitzero"`
	Expires        time.Time `json:"expires,omitzero"`
	RecipeDigest   string    `json:"recipeDigest,omitempty"`
	EvidenceDigest string    `json:"evidenceRecipeDigest,omitempty"`
	Claim          *Claim    `json:"claim,omitempty"`

	Audit *evidence.Audit          `json:"audit,omitempty"`
	GPUs  *evidence.GPUAttestation `json:"gpus,omitempty"`
	// Clusters is how each stands, if the evidence names any.
	Clusters []evidence.ClusterResult `json:"clusters,omitempty"`

	attested   *recipe.Recipe // the bundle's own
	signerName string         // short enough for a table
}

func (s *Status) covered() bool { return s.Verify == verifyPassed && s.Digest == digestMatches }

func (s *Status) needsEvidence() bool { return !s.covered() && s.Digest != digestUnresolved }

// side is a catalog and its pointers, at one commit or in the work tree.
type side struct {
	catalog  *recipe.Catalog // nil if there is none, or if it does not load
	leaves   map[string]*leaf
	pointers map[string]*pointer
}

type leaf struct {
	recipe.Leaf
	digest string
	err    error
}

func (s *side) resolve(c *recipe.Catalog) {
	s.catalog, s.leaves = c, map[string]*leaf{}
	for _, l := range c.Leaves() {
		digest, err := c.Digest(l.Name)
		s.leaves[l.Name] = &leaf{l, digest, err}
	}
}

// status is what can be told without a registry.
func (s *side) status(name string) Status {
	l, p := s.leaves[name], s.pointers[name]
	status := Status{Recipe: name, Profile: l.Profile, Pointer: pointerPresent, Verify: verifySkipped, Digest: digestUnknown, RecipeDigest: l.digest}
	switch {
	case p == nil:
		status.Pointer = pointerMissing
	case p.err != nil:
		status.Pointer, status.Reason = pointerInvalid, p.err.Error()
	}
	if l.err != nil {
		status.Digest = digestUnresolved
	}
	return status
}

// verify completes each status that has a pointer and a recipe.
func (s *side) verify(ctx context.Context, v evidence.Verifier, statuses []*Status) {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	var g errgroup.Group
	g.SetLimit(concurrency)
	for _, status := range statuses {
		if status.Pointer != pointerPresent || status.Digest == digestUnresolved {
			continue
		}
		g.Go(func() error {
			result, err := s.verifyOne(ctx, v, status.Recipe)
			if err != nil {
				status.Verify, status.Reason = verifyError, err.Error()
			} else {
				status.record(result)
				status.checkOwner(s.leaves[status.Recipe], s.pointers[status.Recipe], result)
			}
			return nil
		})
	}
	_ = g.Wait() // each error is kept with its leaf
}

func (s *side) verifyOne(ctx context.Context, v evidence.Verifier, name string) (*evidence.Result, error) {
	current, err := s.catalog.Recipe(name)
	if err != nil {
		return nil, err
	}
	v.Recipe = current
	if err := bom.Attach(v.Recipe, s.catalog); err != nil {
		return nil, err
	}
	return verifyRefreshed(ctx, v, s.pointers[name].merged)
}

// checkOwner finds another recipe's pointer. A leaf that was only renamed keeps
// its criteria, and with them its evidence.
func (s *Status) checkOwner(l *leaf, p *pointer, r *evidence.Result) {
	owner := p.merged.Recipe
	switch {
	case owner == l.Name:
	case r.Predicate == nil:
		s.Notes = append(s.Notes, "the pointer names the recipe "+owner)
	case r.Freshness == evidence.DigestStale && (r.Predicate.Criteria != l.Criteria || otherValue(r.Predicate.Recipe.Profile, l.Profile)):
		s.Verify, s.Digest, s.PolicyEntry = verifyWrongRecipe, digestUnknown, ""
		s.Reason = "it is the pointer of " + owner + ", and says nothing of " + l.Name
	}
}

// otherValue is false where only one has a profile: a leaf may gain or lose one.
func otherValue(a, b string) bool { return a != "" && b != "" && a != b }

func (s *Status) record(r *evidence.Result) {
	s.Verify, s.Date, s.attested = verifyWord(r), r.Date, r.Recipe
	s.Claim, s.Audit = claimOf(r), r.Audit
	s.Clusters, s.GPUs = r.Clusters, r.GPUs
	if s.Verify != verifyPassed {
		s.Reason, s.Cause = withoutFlags(r.Reason), r.Cause
	}
	for _, warning := range r.Warnings {
		s.Notes = append(s.Notes, withoutFlags(warning))
	}
	if r.Freshness != "" {
		s.Digest, s.EvidenceDigest = string(r.Freshness), r.Predicate.Recipe.Digest
	}
	if s.EvidenceDigest == s.RecipeDigest { // then only these show why it is stale
		for _, change := range r.Changes {
			s.Notes = append(s.Notes, "since the evidence: "+change)
		}
	}
	var signers []string
	for _, signer := range r.Signers {
		// Anyone who can push to the repository can add a signature, so beside a trusted one the others say nothing.
		if signer.Trusted == r.Signers[0].Trusted {
			signers = append(signers, signer.String())
		}
	}
	s.Signer, s.Expires = strings.Join(signers, "; "), r.Expires
	if len(r.Signers) > 0 {
		s.signerName = shortName(r.Signers[0])
	}
	if r.Outcome == evidence.Untrusted && len(r.Signers) > 0 {
		s.PolicyEntry = r.Signers[0].PolicyEntry
		if r.Predicate != nil {
			s.Reason += "; it claims the verdict " + string(r.Predicate.Verdict)
		}
	}
}

func shortName(signer evidence.ProvenSigner) string {
	switch {
	case signer.Name != "":
		return signer.Name
	case signer.Issuer == sign.KeyIssuer:
		return signer.String()
	}
	return signer.Identity
}

func verifyWord(r *evidence.Result) string {
	switch r.Outcome {
	case evidence.Stale: // the digest's column says so
		return verifyPassed
	case evidence.Untrusted:
		if len(r.Signers) > 0 && r.Signers[0].Trusted {
			return verifyTooFew
		}
		return verifyUntrusted
	}
	return strings.ReplaceAll(string(r.Outcome), "-", " ")
}
