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

// tally is what a bundle's signatures come to.
type tally struct {
	proven    []ProvenSigner
	parties   map[string]bool // the distinct trusted signers
	unchecked []*signature    // neither proven nor disproven
	bad       []error
	missing   []error // what could not be had, and might have been a trusted signature
}

// checkSigners considers every signature. Keys go first: where they settle the
// matter, Sigstore's root is not fetched for a co-signer whom the policy lacks.
func (v *verification) checkSigners(r *Result, t target, b *Bundle) {
	count := &tally{parties: map[string]bool{}}
	for _, err := range b.unread {
		if errors.Is(err, ErrInvalid) {
			count.bad = append(count.bad, err)
		} else {
			count.missing = append(count.missing, err)
		}
	}
	for _, s := range slices.SortedStableFunc(slices.Values(b.signatures), func(a, b *signature) int { return first(!a.Keyless(), !b.Keyless()) }) {
		v.consider(count, b, s)
	}
	slices.SortStableFunc(count.proven, func(a, b ProvenSigner) int { return first(a.Trusted, b.Trusted) })
	r.Signers = count.proven

	if err := count.contradicts(t); err != nil {
		r.failOn("signature", err)
		return
	}
	v.reportSigners(r, count)
	for _, err := range slices.Concat(count.bad, count.missing) {
		if err.Error() != r.Reason {
			r.warnf("passed over: %v", err)
		}
	}
}

func (v *verification) consider(count *tally, b *Bundle, s *signature) {
	if err := b.covers(s.statement); err != nil {
		count.bad = append(count.bad, badSignature(s, err))
		return
	}
	root := v.root
	if s.Keyless() && root == nil {
		if len(v.Identities) == 0 && len(count.parties) >= v.MinSigners {
			count.unchecked = append(count.unchecked, s)
			return
		}
		var err error
		if root, err = v.publicRoot(); err != nil {
			count.unchecked = append(count.unchecked, s)
			if len(v.Identities) > 0 {
				count.missing = append(count.missing, unavailable(err))
			}
			return
		}
	}
	proof, err := s.Verify(v.keys, root)
	switch {
	case errors.Is(err, sign.ErrUnknownKey):
		count.unchecked = append(count.unchecked, s)
	case err != nil:
		count.bad = append(count.bad, badSignature(s, err))
	default:
		count.record(v.rules, proof)
	}
}

func (count *tally) record(policy *rules, proof sign.Proof) {
	signer := ProvenSigner{Identity: proof.Identity, Issuer: proof.Issuer, SignedAt: proof.Time.UTC()}
	var party string
	if signer.Name, party, signer.Trusted = policy.trusts(proof); signer.Trusted {
		count.parties[party] = true
	} else {
		signer.PolicyEntry = policyEntry(proof)
	}
	i := slices.IndexFunc(count.proven, func(s ProvenSigner) bool { return s.Identity == signer.Identity && s.Issuer == signer.Issuer })
	if i < 0 {
		count.proven = append(count.proven, signer)
	} else if was := count.proven[i].SignedAt; was.IsZero() || !proof.Time.IsZero() && proof.Time.Before(was) {
		count.proven[i] = signer // signing again does not make evidence younger
	}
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
func (count *tally) contradicts(t target) error {
	var present []*NamedSigner
	for _, s := range count.proven {
		present = append(present, &NamedSigner{Identity: s.Identity, Issuer: s.Issuer})
	}
	for _, s := range count.unchecked {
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
	garbled := slices.DeleteFunc(slices.Clone(count.bad), func(err error) bool { return oci.CauseOf(err) == "" })
	if undelivered := slices.Concat(count.missing, garbled); len(undelivered) > 0 {
		return undelivered[0] // it may be theirs
	}
	return invalidf("the pointer names %s as the signer, but %s signed", describe(named.Issuer, named.Identity), describe(present[0].Issuer, present[0].Identity))
}

func isOutage(err error) bool { return oci.CauseOf(err) != oci.NotFound }

func (v *verification) reportSigners(r *Result, count *tally) {
	var all, trusted []string
	for _, s := range count.proven {
		if all = append(all, s.String()); s.Trusted {
			trusted = append(trusted, s.String())
		}
	}
	if len(all) > 0 {
		r.pass("signature", "by %s, over this bundle", list(all))
	}
	for _, s := range count.unchecked {
		all = append(all, describe(s.Issuer, s.Identity)+" (unproven: its key or its Sigstore root is not at hand)")
	}
	outage := slices.IndexFunc(count.missing, isOutage)
	switch {
	case len(count.parties) >= v.MinSigners:
		r.pass("trust", "the policy trusts %s", list(trusted))
	case len(all) == 0 && len(count.bad) > 0:
		r.failOn("signature", count.bad[0])
	case outage >= 0:
		r.failOn("signature", count.missing[outage])
	case len(all) == 0 && len(count.missing) > 0:
		r.failOn("signature", count.missing[0])
	case len(all) == 0:
		r.fail("signature", Unsigned, "the bundle is not signed: \"aicr evidence sign\" signs it")
	case len(count.parties) > 0:
		r.fail("trust", Untrusted, "the policy needs %d distinct trusted signers, and it has %d: %s", v.MinSigners, len(count.parties), list(trusted))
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
