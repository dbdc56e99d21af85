package evidence

import (
	"cmp"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

// A grant is an entry of the policy, as it applies to one signer.
type grant struct {
	name  string
	party string // the same for signers that must count as one
	scope scope
}

// standing is what the policy makes of one sound signature.
type standing struct {
	grant
	trusted bool
	end     time.Time // of a trusted signature
	// excluded is why a signer whom the policy names does not count.
	excluded string
	revoked  bool
}

func (v *verification) topicOf(b *Bundle) topic {
	t := topic{b.predicate.Recipe.Name, b.predicate.Cluster}
	if v.current != nil { // a bundle's name is its signer's choice, and outside the digest
		t.recipe = v.current.Metadata.Name
	}
	return t
}

// standingOf takes, of several entries for one signer, the one that trusts the signature longest.
func (r *compiledPolicy) standingOf(proof sign.Proof, t topic, now time.Time) standing {
	var s standing
	grants := r.grantsFor(proof)
	if len(grants) > 0 {
		s.name = grants[0].name
	}
	if proof.Key != nil && r.revokes(proof.Identity) {
		s.revoked, s.excluded = true, "is revoked"
		return s
	}
	for _, g := range grants {
		why, end := g.scope.excludes(t, proof.Time, now), g.scope.end(proof.Time)
		switch {
		case why == "" && end.After(s.end):
			s = standing{grant: g, trusted: true, end: end}
		case why != "" && !s.trusted:
			s.excluded = cmp.Or(s.excluded, why)
		}
	}
	return s
}

// grantsFor finds the entries that name a proven signer. The first says which
// party that is, or one key under two names could make a quorum.
func (r *compiledPolicy) grantsFor(proof sign.Proof) []grant {
	var grants []grant
	add := func(name, party string, s scope) {
		if len(grants) > 0 {
			party = grants[0].party
		}
		grants = append(grants, grant{name: name, party: party, scope: s})
	}
	if proof.Key != nil {
		for i, key := range r.Keys {
			if r.keys[i].Fingerprint() == proof.Identity {
				add(key.Name, cmp.Or(key.Name, proof.Identity), r.keyScopes[i])
			}
		}
		return grants
	}
	for i, id := range r.Identities {
		switch {
		case r.issuers[i] == nil && id.Issuer != proof.Issuer, r.issuers[i] != nil && !r.issuers[i].MatchString(proof.Issuer):
		case r.patterns[i] != nil && r.patterns[i].MatchString(proof.Identity):
			add(id.Name, partyOf(proof.Identity), r.identityScopes[i]) // a pattern may cover many people
		case id.Identity != "" && id.Identity == proof.Identity, id.Source == sourceOf(proof):
			add(id.Name, cmp.Or(id.Name, partyOf(proof.Identity)), r.identityScopes[i])
		}
	}
	return grants
}

func sourceOf(proof sign.Proof) string {
	return oci.Hex(oci.Digest([]byte(proof.Issuer + "\n" + proof.Identity)))[:32]
}

// partyOf keeps one person from making a quorum alone, with one address at two
// issuers, or with the branches and workflows of one repository.
func partyOf(identity string) string {
	if strings.Contains(identity, "://") {
		identity, _, _ = strings.Cut(identity, "@")
		identity, _, _ = strings.Cut(identity, "/.github/workflows/")
	}
	return strings.ToLower(identity)
}
