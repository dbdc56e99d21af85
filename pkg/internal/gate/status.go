package gate

import (
	"context"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// The words of a Status that are not an evidence.Outcome's.
const (
	pointerMissing = "missing"
	pointerPresent = "present"
	pointerRemoved = "removed"
	pointerInvalid = "invalid"

	verifySkipped = "skipped"
	verifyPassed  = "passed"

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
	Pointer string `json:"pointer"`
	Verify  string `json:"verify"`
	Digest  string `json:"digest"`
	// Reason says why the evidence does not count, unless it is only missing or stale.
	Reason string   `json:"reason,omitempty"`
	Notes  []string `json:"notes,omitempty"`
	Signer string   `json:"signer,omitempty"`
	// PolicyEntry would trust a signer who is not.
	PolicyEntry    string    `json:"policyEntry,omitempty"`
	Date           time.Time `json:"date,omitzero"`
	RecipeDigest   string    `json:"recipeDigest,omitempty"`
	EvidenceDigest string    `json:"evidenceRecipeDigest,omitempty"`

	attested *recipe.Recipe // the bundle's own
}

func (s *Status) covered() bool { return s.Verify == verifyPassed && s.Digest == digestMatches }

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
	status := Status{Recipe: name, Pointer: pointerPresent, Verify: verifySkipped, Digest: digestUnknown, RecipeDigest: l.digest}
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
			if result, err := s.verifyOne(ctx, v, status.Recipe); err != nil {
				status.Verify, status.Reason = "error", err.Error()
			} else {
				status.record(result)
			}
			return nil
		})
	}
	_ = g.Wait() // each error is kept with its leaf
}

func (s *side) verifyOne(ctx context.Context, v evidence.Verifier, name string) (result *evidence.Result, err error) {
	if v.Recipe, err = s.catalog.Recipe(name); err != nil {
		return nil, err
	}
	if err := bom.Attach(v.Recipe, s.catalog); err != nil {
		return nil, err
	}
	return v.VerifyPointer(ctx, s.pointers[name].merged)
}

func (s *Status) record(r *evidence.Result) {
	s.Verify, s.Notes, s.Date, s.attested = verifyWord(r), r.Warnings, r.Date, r.Recipe
	if s.Verify != verifyPassed {
		s.Reason = r.Reason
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
	s.Signer = strings.Join(signers, "; ")
	if r.Outcome == evidence.Untrusted && len(r.Signers) > 0 {
		s.PolicyEntry = r.Signers[0].PolicyEntry
		if r.Predicate != nil {
			s.Reason += "; it claims the verdict " + string(r.Predicate.Verdict)
		}
	}
}

func verifyWord(r *evidence.Result) string {
	switch r.Outcome {
	case evidence.Stale: // the digest's column says so
		return verifyPassed
	case evidence.Untrusted:
		if len(r.Signers) > 0 && r.Signers[0].Trusted {
			return "too few signers"
		}
		return "signer not in policy"
	}
	return strings.ReplaceAll(string(r.Outcome), "-", " ")
}
