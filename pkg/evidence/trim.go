package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/check"
)

// What a full pointer risks by dropping an attestation, from the least. Whom a
// policy trusts is not known here, so only a signer's own later word surely overrules it.
const (
	repeated    = iota // its signer has a newer one for the same recipe digest
	cosigned           // another entry leads to its bundle, whose registry lists the signature
	outdated           // its signer has a newer one for another digest
	overtaken          // it is no failure, and someone else has a newer one
	irreducible        // it may be all that stands between its cluster and a pass
)

// trim keeps a pointer within its limit. Of the attestations that it can best
// spare, the cluster that has the most loses its oldest.
func trim(all []Attestation) ([]Attestation, error) {
	now := time.Now()
	for len(all) > maxAttestations {
		oldestFirst := make([]int, len(all))
		counts, risks := map[string]int{}, make([]int, len(all))
		for i, a := range all {
			oldestFirst[i] = i
			counts[a.Cluster]++
		}
		slices.SortFunc(oldestFirst, func(i, j int) int {
			return cmp.Or(all[i].date(now).Compare(all[j].date(now)), all[i].AttestedAt.Compare(all[j].AttestedAt), j-i)
		})
		for age, i := range oldestFirst {
			risks[i] = irreducible
			for _, j := range oldestFirst[age+1:] {
				risks[i] = min(risks[i], all[i].riskBeside(all[j]))
			}
		}
		drop := slices.MinFunc(oldestFirst, func(i, j int) int {
			return cmp.Or(risks[i]-risks[j], counts[all[j].Cluster]-counts[all[i].Cluster])
		})
		if risks[drop] == irreducible {
			return nil, fmt.Errorf("a pointer holds %d attestations, and so at most %[1]d clusters, and each here may still decide; "+
				"remove those of a cluster or a signer that is gone, or use another --pointer-dir", maxAttestations)
		}
		all = slices.Delete(all, drop, drop+1)
	}
	return all, nil
}

// date is zero for one in the future, which a verifier ranks below every other.
func (a Attestation) date(now time.Time) time.Time {
	date := cmp.Or(a.CapturedAt, a.AttestedAt) // the first release wrote only the second
	if date.After(now.Add(clockSkew)) {
		return time.Time{}
	}
	return date
}

func (a Attestation) riskBeside(newer Attestation) int {
	sameSigner := a.Signer.is(newer.Signer) || a.Signer == nil && newer.Signer == nil
	switch {
	case a.Cluster != newer.Cluster:
		return irreducible
	case a.Bundle == newer.Bundle:
		return cosigned
	case sameSigner && a.RecipeDigest == newer.RecipeDigest:
		return repeated
	case sameSigner || a.Signer == nil:
		return outdated
	// A cluster whose trusted entry gave way to a stranger's pass would only draw a warning.
	case !a.saysFailed() && (a.Cluster == "" || newer.saysFailed()):
		return overtaken
	}
	return irreducible
}

func (a Attestation) saysFailed() bool {
	return strings.EqualFold(a.Verdict, string(check.VerdictFailed))
}
