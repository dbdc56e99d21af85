package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

// signatures is what a bundle's signatures come to.
type signatures struct {
	proven    []ProvenSigner
	parties   map[string]bool // the distinct trusted signers
	unchecked []*signature    // neither proven nor disproven
	types     []string        // of the statements that those signed
	bad       []error
	missing   []error // what could not be had, and might have been a trusted signature
}

// checkSigners considers every signature. Keys go first: where they settle the
// matter, Sigstore's root is not fetched for a co-signer whom the policy lacks.
func (v *verification) checkSigners(r *Result, t target, b *Bundle) {
	found := &signatures{parties: map[string]bool{}}
	for _, err := range b.unread {
		if errors.Is(err, ErrInvalid) {
			found.bad = append(found.bad, err)
		} else {
			found.missing = append(found.missing, err)
		}
	}
	for _, s := range slices.SortedStableFunc(slices.Values(b.signatures), func(a, b *signature) int { return first(!a.Keyless(), !b.Keyless()) }) {
		v.consider(found, b, s)
	}
	slices.SortStableFunc(found.proven, func(a, b ProvenSigner) int { return first(a.Trusted, b.Trusted) })
	r.Signers = found.proven
	if len(found.types) > 0 && !slices.Contains(found.types, b.predicateType) {
		b.noteLaterType(found.types[0])
	}

	if err := found.contradicts(t); err != nil {
		r.failOn("signature", err)
		return
	}
	v.reportSigners(r, found)
	for _, err := range slices.Concat(found.bad, found.missing) {
		if err.Error() != r.Reason {
			r.warnf("passed over: %v", err)
		}
	}
}

func (v *verification) consider(found *signatures, b *Bundle, s *signature) {
	if err := b.covers(s.statement); err != nil {
		found.bad = append(found.bad, badSignature(s, err))
		return
	}
	root := v.root
	if s.Keyless() && root == nil {
		if len(v.Identities) == 0 && len(found.parties) >= v.MinSigners {
			found.unchecked = append(found.unchecked, s)
			return
		}
		var err error
		if root, err = v.publicRoot(); err != nil {
			found.unchecked = append(found.unchecked, s)
			if len(v.Identities) > 0 {
				found.missing = append(found.missing, unavailable(err))
			}
			return
		}
	}
	proof, err := s.Verify(v.keys, root)
	switch {
	case errors.Is(err, sign.ErrUnknownKey):
		found.unchecked = append(found.unchecked, s)
	case err != nil:
		found.bad = append(found.bad, badSignature(s, err))
	default:
		if found.record(v.compiledPolicy, proof) {
			found.types = append(found.types, s.statement.PredicateType)
		}
	}
}

func (found *signatures) record(policy *compiledPolicy, proof sign.Proof) (trusted bool) {
	signer := ProvenSigner{Identity: proof.Identity, Issuer: proof.Issuer, SignedAt: proof.Time.UTC()}
	var party string
	if signer.Name, party, signer.Trusted = policy.trusts(proof); signer.Trusted {
		found.parties[party] = true
	} else {
		signer.PolicyEntry = policyEntry(proof)
	}
	i := slices.IndexFunc(found.proven, func(s ProvenSigner) bool { return s.Identity == signer.Identity && s.Issuer == signer.Issuer })
	if i < 0 {
		found.proven = append(found.proven, signer)
	} else if was := found.proven[i].SignedAt; was.IsZero() || !proof.Time.IsZero() && proof.Time.Before(was) {
		found.proven[i] = signer // signing again does not make evidence younger
	}
	return signer.Trusted
}

func policyEntry(proof sign.Proof) string {
	entry := Policy{Identities: []TrustedIdentity{{Issuer: proof.Issuer, Identity: proof.Identity}}}
	if proof.Key != nil {
		entry = Policy{Keys: []TrustedKey{{PublicKey: proof.Key.PEM()}}}
	}
	text, _ := yamldoc.Marshal(entry) // strings always marshal
	return string(text)
}

// contradicts refuses a pointer that names signers of whom none signed.
func (found *signatures) contradicts(t target) error {
	var present []*NamedSigner
	for _, s := range found.proven {
		present = append(present, &NamedSigner{Identity: s.Identity, Issuer: s.Issuer})
	}
	for _, s := range found.unchecked {
		present = append(present, s.named())
	}
	var named *NamedSigner
	for _, a := range t.entries {
		if slices.ContainsFunc(present, a.Signer.is) {
			return nil
		}
		named = cmp.Or(named, a.Signer)
	}
	if named == nil || len(present) == 0 {
		return nil
	}
	garbled := slices.DeleteFunc(slices.Clone(found.bad), func(err error) bool { return oci.CauseOf(err) == "" })
	if undelivered := slices.Concat(found.missing, garbled); len(undelivered) > 0 {
		return undelivered[0] // it may be theirs
	}
	return invalidf("the pointer names %s as the signer, but %s signed", describe(named.Issuer, named.Identity), describe(present[0].Issuer, present[0].Identity))
}

func isOutage(err error) bool { return oci.CauseOf(err) != oci.NotFound }

func (v *verification) reportSigners(r *Result, found *signatures) {
	var all, trusted []string
	for _, s := range found.proven {
		if all = append(all, s.String()); s.Trusted {
			trusted = append(trusted, s.String())
		}
	}
	if len(all) > 0 {
		r.pass("signature", "by %s, over this bundle", list(all))
	}
	for _, s := range found.unchecked {
		all = append(all, describe(s.Issuer, s.Identity)+" (unproven: its key or its Sigstore root is not at hand)")
	}
	outage := slices.IndexFunc(found.missing, isOutage)
	switch {
	case len(found.parties) >= v.MinSigners:
		r.pass("trust", "the policy trusts %s", list(trusted))
	case len(all) == 0 && len(found.bad) > 0:
		r.failOn("signature", found.bad[0])
	case outage >= 0:
		r.failOn("signature", found.missing[outage])
	case len(all) == 0 && len(found.missing) > 0:
		r.failOn("signature", found.missing[0])
	case len(all) == 0:
		r.fail("signature", Unsigned, "the bundle is not signed: \"aicr evidence sign\" signs it")
	case len(found.parties) > 0:
		r.fail("trust", Untrusted, "the policy needs %d distinct trusted signers, and it has %d: %s", v.MinSigners, len(found.parties), list(trusted))
	case len(v.Keys)+len(v.Identities) == 0:
		r.fail("trust", Untrusted, "no key, identity or policy names anyone to trust; it is signed by %s", list(all))
	default:
		r.fail("trust", Untrusted, "signer not in policy: %s", list(all))
	}
}

// list joins the first few items.
func list(items []string) string {
	const shown = 6
	text := strings.Join(items[:min(len(items), shown)], ", ")
	if len(items) > shown {
		text += fmt.Sprintf(" and %d more", len(items)-shown)
	}
	return text
}
