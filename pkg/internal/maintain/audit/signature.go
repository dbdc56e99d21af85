package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

// State is what an image's signatures come to.
type State string

// The states. Invalid is a signature that names a trusted signer and is false, or is another image's.
const (
	Trusted     State = "trusted"
	OtherSigner State = "other-signer"
	NoPolicy    State = "no-policy" // signed, and the policy names nobody for the repository
	Unsigned    State = "unsigned"
	Invalid     State = "invalid"
	NotChecked  State = "not-checked"
)

// Signature is the one that speaks for an image.
type Signature struct {
	State State `json:"state"`
	// Signer is only claimed, unless State is Trusted.
	Signer string `json:"signer,omitempty"`
	Form   string `json:"form,omitempty"`
	// Required is set if the policy names a signer for the repository.
	Required bool `json:"required"`
	// Reason says why it is Invalid.
	Reason string `json:"reason,omitempty"`
}

func (s Signature) severity() Severity {
	switch {
	case s.State == Trusted || s.State == NotChecked:
		return ""
	case s.State == Invalid:
		return Critical
	case s.Required:
		return High
	}
	return Low
}

// outranks lets one trusted signature settle it: anyone who can push can add others.
func (s Signature) outranks(other Signature) bool {
	order := []State{Unsigned, NoPolicy, OtherSigner, Invalid, Trusted}
	return slices.Index(order, s.State) > slices.Index(order, other.State)
}

func (s Signature) String() string {
	signed := fmt.Sprintf("by %s, in the %s form", s.Signer, s.Form)
	switch {
	case s.State == Trusted:
		return signed
	case s.State == Invalid:
		return signed + ", but " + s.Reason
	case s.State == OtherSigner:
		return signed + "; the policy names others for this repository"
	case s.State == NoPolicy:
		return signed + "; no policy names a signer for this repository"
	case s.State == Unsigned && s.Required:
		return "none, and the policy names a signer for this repository"
	case s.State == Unsigned:
		return "none"
	}
	return ""
}

// checkSigners gives the image its signature and its provenance.
func (a *Auditor) checkSigners(ctx context.Context, j *job) {
	wanted := a.Policy.signersOf(j.Name)
	j.Signature = Signature{State: Unsigned}
	var undecided []error
	unread := eachAttached(ctx, j.repo, j.Digest, func(found attached) {
		if found.predicateType != cosignPredicate && !isProvenance(found.predicateType) {
			return
		}
		s, err := a.verify(found, wanted, j.Digest)
		switch {
		case err != nil:
			undecided = append(undecided, err)
		case found.predicateType != cosignPredicate:
			j.Provenance = better(j.Provenance, provenanceOf(found, s))
		case s.outranks(j.Signature):
			j.Signature = s
		}
	})
	j.Signature.Required = wanted.any()

	// What could not be read may be the trusted one.
	missed := slices.Concat(undecided, unread)
	outage := slices.IndexFunc(unread, func(err error) bool { return oci.CauseOf(err) != "" })
	switch {
	case j.Signature.State == Trusted && outage >= 0 && j.Provenance == nil:
		j.gap("whether it has provenance is not known", unread[outage])
	case j.Signature.State != Trusted && len(missed) > 0:
		j.gap("a signature could not be checked", missed[0])
		if j.Signature.State == Unsigned {
			j.Signature.State = NotChecked
		}
	}
}

// verify fails only if it cannot tell.
func (a *Auditor) verify(found attached, wanted signers, digest string) (Signature, error) {
	s := Signature{State: OtherSigner, Form: found.form, Signer: describe("", found.Keyless(), found.Issuer, found.Identity)}
	if !wanted.any() {
		s.State = NoPolicy
	}
	_, claimsTrust := wanted.find(found.Keyless(), found.Issuer, found.Identity)
	var root *sign.Root
	if found.Keyless() {
		if !claimsTrust {
			return s, nil
		}
		var err error
		if root, err = a.Root(); err != nil {
			return s, err
		}
	}
	proof, err := found.Verify(wanted.publicKeys(), root)
	if err != nil {
		if claimsTrust && !errors.Is(err, sign.ErrUnknownKey) {
			s.State, s.Reason = Invalid, clip(err.Error())
		}
		return s, nil
	}
	name, trusted := wanted.find(found.Keyless(), proof.Issuer, proof.Identity)
	s.Signer = describe(name, found.Keyless(), proof.Issuer, proof.Identity)
	switch {
	case !trusted:
	case !slices.Contains(found.subjects, digest):
		s.State, s.Reason = Invalid, "it was made for another image"
	default:
		s.State = Trusted
	}
	return s, nil
}

func describe(name string, keyless bool, issuer, identity string) string {
	text := fmt.Sprintf("key %.12s", oci.Hex(identity))
	if keyless {
		text = clip(identity) + " (" + clip(issuer) + ")"
	} else if identity == "" {
		text = "an unnamed key"
	}
	if name != "" {
		return name + ", " + text
	}
	return text
}

// clip bounds a stranger's text.
func clip(s string) string { return fmt.Sprintf("%.300s", s) }
