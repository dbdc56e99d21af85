package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// Outcome is what verification comes to.
type Outcome string

// Passed is the only outcome that shows that a recipe passed.
const Passed Outcome = "passed"

// The evidence cannot be believed.
const (
	Tampered   Outcome = "tampered"
	Revoked    Outcome = "revoked"
	Unsigned   Outcome = "unsigned"
	Untrusted  Outcome = "untrusted"            // too few of its signers are in the policy
	Disallowed Outcome = "registry-not-allowed" // so it was not fetched
)

// The evidence is authentic and trusted, and does not show a pass.
const (
	WrongHardware Outcome = "wrong-hardware"
	Failed        Outcome = "failed"
	NotReplayed   Outcome = "not-replayed"
	Incomplete    Outcome = "incomplete"
	Simulated     Outcome = "simulated"
	Refused       Outcome = "refused" // made in a way that the policy refuses
	Expired       Outcome = "expired"
	Stale         Outcome = "stale" // it would pass, but is for another version of the recipe or of its images
)

// Unavailable means that there is no verdict: a registry did not deliver.
const Unavailable Outcome = "unavailable"

// rank orders the outcomes: of several that apply, the first is reported.
func (o Outcome) rank() int {
	return slices.Index([]Outcome{
		Tampered, Revoked, Unsigned, Untrusted, Disallowed,
		WrongHardware, Failed, NotReplayed, Incomplete, Simulated, Refused, Expired, Stale,
		Unavailable, Passed,
	}, o)
}

// Trusted reports whether the evidence is authentic and its signers are trusted.
func (o Outcome) Trusted() bool { return o.rank() > Disallowed.rank() && o != Unavailable }

// ExitCode is that of "aicr evidence verify": 0 for a pass, 1 for trusted
// evidence of anything else, 3 for what is not trusted, 4 for no verdict.
func (o Outcome) ExitCode() int {
	switch {
	case o == Passed:
		return 0
	case o == Unavailable:
		return 4
	case o.Trusted():
		return 1
	}
	return 3
}

// Freshness says how a bundle's recipe compares with the current one. It is
// empty if the two were not compared.
type Freshness string

// The states of freshness.
const (
	DigestMatches Freshness = "matches"
	DigestStale   Freshness = "stale"
)

// Result is the report on the one bundle that decides. Its texts may hold
// anything that the evidence held: escape them.
type Result struct {
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason"`
	// Cause tells registry failures apart: forbidden, unauthorized, not-found,
	// timeout, rate-limited, unreachable, tls, registry-error, wrong-bytes or too-large.
	Cause string `json:"cause,omitempty"`

	Location string         `json:"location,omitempty"`
	Digest   string         `json:"bundleDigest,omitempty"`
	Steps    []Step         `json:"steps"`
	Signers  []ProvenSigner `json:"signers,omitempty"`
	// Date is what the evidence's age counts from: when the snapshot was taken,
	// or a signed timestamp if that is earlier.
	Date time.Time `json:"date,omitzero"`
	// Expires is when time alone ends a pass: by maxAge, or by a signer's last day. It is zero if never.
	Expires   time.Time `json:"expires,omitzero"`
	Freshness Freshness `json:"freshness,omitempty"`
	// Changes lead from the bundle's recipe to the current one.
	Changes  []string `json:"changes,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Clusters has what decides for each cluster, if any of the input's evidence names one.
	Clusters []ClusterResult `json:"clusters,omitempty"`
	// GPUs is nil unless reports of GPUs are attached.
	GPUs *GPUAttestation `json:"gpus,omitempty"`
	// Audit is nil unless the Verifier was asked for it and one is attached. It has no part in the Outcome.
	Audit *Audit `json:"audit,omitempty"`

	// Predicate is what the bundle claims, even if nobody trusted signed it. It
	// is nil if the bundle could not be had or was tampered with.
	Predicate *Predicate `json:"predicate,omitempty"`
	// Recipe is the bundle's own. It is also nil where that of Contents is.
	Recipe *recipe.Recipe `json:"-"`
	// Contents is what replay found; nil whenever Predicate is.
	Contents *Contents `json:"-"`
}

// Step is one stage of verification.
type Step struct {
	Name   string `json:"name"`
	Status string `json:"status"` // passed, failed or skipped
	Detail string `json:"detail"`
}

// ProvenSigner is someone whose signature on the bundle is sound. Trusted
// signers are listed first.
type ProvenSigner struct {
	Identity string `json:"identity"`
	Issuer   string `json:"issuer"`
	Trusted  bool   `json:"trusted"`
	// Name is that of the policy's entry, if it has one.
	Name     string    `json:"name,omitempty"`
	SignedAt time.Time `json:"signedAt,omitzero"` // from a signed timestamp
	// Excluded is why a signer whom the policy names does not count, such as "is revoked".
	Excluded string `json:"excluded,omitempty"`
	// PolicyEntry is the YAML that would trust a signer whom the policy does not name.
	PolicyEntry string `json:"policyEntry,omitempty"`
}

func (s ProvenSigner) String() string {
	if s.Name != "" {
		return s.Name + ", " + describe(s.Issuer, s.Identity)
	}
	return describe(s.Issuer, s.Identity)
}

func (r *Result) pass(step, format string, args ...any) {
	r.Steps = append(r.Steps, Step{Name: step, Status: "passed", Detail: fmt.Sprintf(format, args...)})
}

func (r *Result) skip(step, detail string) {
	r.Steps = append(r.Steps, Step{Name: step, Status: "skipped", Detail: detail})
}

func (r *Result) fail(step string, outcome Outcome, format string, args ...any) {
	detail := fmt.Sprintf(format, args...)
	r.Steps = append(r.Steps, Step{Name: step, Status: "failed", Detail: detail})
	// What an unproven bundle claims must not outrank "no verdict".
	if outcome.rank() < r.Outcome.rank() && (r.Outcome != Unavailable || !outcome.Trusted()) {
		r.Outcome, r.Reason, r.Cause = outcome, detail, ""
	}
}

// failOn records an error that is ErrInvalid or ErrUnavailable.
func (r *Result) failOn(step string, err error) {
	outcome := Unavailable
	if errors.Is(err, ErrInvalid) {
		outcome = Tampered
	}
	if r.fail(step, outcome, "%v", err); r.Outcome == outcome {
		r.Cause = string(oci.CauseOf(err))
	}
}

func (r *Result) expiresBy(end time.Time) {
	if end.Before(cmp.Or(r.Expires, never)) {
		r.Expires = end.UTC().Truncate(time.Second)
	}
}

func (r *Result) warnf(format string, args ...any) {
	const most = 20
	if text := fmt.Sprintf(format, args...); len(r.Warnings) < most && !slices.Contains(r.Warnings, text) {
		r.Warnings = append(r.Warnings, text)
	}
}
