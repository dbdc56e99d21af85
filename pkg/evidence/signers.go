package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

// signatures is what a bundle's signatures come to.
type signatures struct {
	proven    []ProvenSigner
	parties   map[string]time.Time // the distinct trusted signers, and until when each counts
	revoked   []string             // the keys' fingerprints
	unchecked []*signature         // neither proven nor disproven
	types     []string             // of the statements that those signed
	bad       []error
	missing   []error // what could not be had, and might have been a trusted signature
}

// checkSigners considers every signature. Keys go first: where they settle the
// matter, Sigstore's root is not fetched for a co-signer whom the policy lacks.
func (v *verification) checkSigners(r *Result, t target, b *Bundle) {
	found := &signatures{parties: map[string]time.Time{}}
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
		if v.revokes(s.Identity) {
			found.revoked = append(found.revoked, s.Identity)
		}
	case err != nil:
		found.bad = append(found.bad, badSignature(s, err))
	default:
		standing := v.standingOf(proof, v.topicOf(b), v.now)
		found.record(proof, standing)
		if standing.trusted {
			found.types = append(found.types, s.statement.PredicateType)
		}
	}
}

func (found *signatures) record(proof sign.Proof, s standing) {
	signer := ProvenSigner{
		Identity: proof.Identity, Issuer: proof.Issuer, SignedAt: proof.Time.UTC(),
		Name: s.name, Trusted: s.trusted, Excluded: s.excluded,
	}
	switch {
	case s.revoked:
		found.revoked = append(found.revoked, proof.Identity)
	case s.trusted && s.end.After(found.parties[s.party]):
		found.parties[s.party] = s.end
	case !s.trusted && s.excluded == "":
		signer.PolicyEntry = policyEntry(proof)
	}
	i := slices.IndexFunc(found.proven, func(s ProvenSigner) bool { return s.Identity == signer.Identity && s.Issuer == signer.Issuer })
	if i < 0 {
		found.proven = append(found.proven, signer)
		return
	}
	was := found.proven[i]
	if !was.SignedAt.IsZero() && (signer.SignedAt.IsZero() || was.SignedAt.Before(signer.SignedAt)) {
		signer.SignedAt = was.SignedAt // signing again does not make evidence younger
	}
	if !was.Trusted {
		found.proven[i] = signer
	}
	found.proven[i].SignedAt = signer.SignedAt
}

// quorumEnd is when fewer than that many of the signers will count.
func (found *signatures) quorumEnd(signers int) time.Time {
	ends := slices.SortedFunc(maps.Values(found.parties), time.Time.Compare)
	return ends[len(ends)-signers]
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
	var all, trusted, excluded []string
	for _, s := range found.proven {
		all = append(all, s.String())
		if s.Trusted {
			trusted = append(trusted, s.String())
		} else if s.Excluded != "" {
			excluded = append(excluded, s.String()+" "+s.Excluded)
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
		// Whoever stole a key can add its signature to anything, so that must void nothing.
		r.pass("trust", "%s", strings.Join(append([]string{"the policy trusts " + list(trusted)}, excluded...), "; "))
		r.expiresBy(found.quorumEnd(v.MinSigners))
	case len(all) == 0 && len(found.bad) > 0:
		r.failOn("signature", found.bad[0])
	case outage >= 0:
		r.failOn("signature", found.missing[outage])
	case len(all) == 0 && len(found.missing) > 0:
		r.failOn("signature", found.missing[0])
	case len(all) == 0:
		r.fail("signature", Unsigned, "the bundle is not signed: \"aicr evidence sign\" signs it")
	case len(found.revoked) > 0:
		r.fail("trust", Revoked, "the policy revokes the key %s, which signed it", found.revoked[0])
	case len(found.parties) > 0:
		r.fail("trust", Untrusted, "the policy needs %d distinct trusted signers, and it has %d: %s",
			v.MinSigners, len(found.parties), strings.Join(append([]string{list(trusted)}, excluded...), "; "))
	case len(excluded) > 0:
		r.fail("trust", Untrusted, "%s", strings.Join(excluded, "; "))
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
