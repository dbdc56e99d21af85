// Package export writes verified evidence in the forms of other programs.
package export

import (
	"cmp"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/jsondoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

type resource struct {
	Name   string            `json:"name,omitempty"`
	Digest map[string]string `json:"digest"`
}

func resourceOf(name, digest string) resource {
	return resource{name, map[string]string{"sha256": oci.Hex(digest)}}
}

// verifier has no version, since in-toto's own Go types refuse one.
type verifier struct {
	ID string `json:"id"`
}

type summary struct {
	Verifier     verifier  `json:"verifier"`
	TimeVerified time.Time `json:"timeVerified"`
	ResourceURI  string    `json:"resourceUri"`
	Policy       resource  `json:"policy"`
	Result       string    `json:"verificationResult"`
	Levels       []string  `json:"verifiedLevels"`
}

// VSA is a SLSA verification summary of trusted evidence, as an unsigned in-toto statement.
func VSA(r *evidence.Result, policy *evidence.Policy, at time.Time) ([]byte, error) {
	applied, err := yamldoc.Marshal(policy)
	if err != nil {
		return nil, err
	}
	p := r.Predicate
	s := summary{
		Verifier:     verifier{"https://github.com/aicr-toolkit/aicr"},
		TimeVerified: at.UTC().Truncate(time.Second), Policy: resourceOf("", oci.Digest(applied)),
		ResourceURI: strings.TrimSuffix("urn:aicr:recipe:"+p.Recipe.Name+":"+p.Cluster, ":"),
		Result:      "FAILED", Levels: []string{"FAILED"},
	}
	if r.Outcome == evidence.Passed {
		s.Result, s.Levels = "PASSED", levelsOf(r)
	}
	return jsondoc.Indented(struct {
		Type          string     `json:"_type"`
		Subject       []resource `json:"subject"`
		PredicateType string     `json:"predicateType"`
		Predicate     summary    `json:"predicate"`
	}{
		"https://in-toto.io/Statement/v1", []resource{resourceOf(cmp.Or(p.Recipe.Name, "bundle"), r.Digest)},
		"https://slsa.dev/verification_summary/v1", s,
	})
}

// levelsOf says what a pass shows, since a policy may accept less than the whole.
func levelsOf(r *evidence.Result) []string {
	levels, p := []string{"AICR_PASSED"}, r.Predicate
	add := func(holds bool, level string) {
		if holds {
			levels = append(levels, level)
		}
	}
	add(string(p.Verdict) == string(evidence.Passed), "AICR_EVERY_CHECK")
	add(!p.Method.Simulated, "AICR_REAL_NODES")
	add(r.Freshness == evidence.DigestMatches, "AICR_CURRENT_RECIPE")
	return levels
}
