package evidence

import (
	"fmt"
	"strings"
	"time"
)

// AuditType is the predicate type of what "aicr-bom audit --attach" signs.
// [Bundle.Attach] wants an [AuditSummary] under that predicate's key "summary".
const AuditType = "urn:aicr:image-audit:v1"

// Audit is the audit of a bundle's images that speaks for it: the newest by a
// trusted signer, else the newest. It is its signer's word, and is not replayed.
type Audit struct {
	// Summary is nil if no audit could be read. Notes then say why.
	Summary *AuditSummary `json:"summary,omitempty"`
	Signer  string        `json:"signer,omitempty"`
	// Trusted is set if the signature is sound, and the policy trusts its signer for the recipe.
	Trusted bool `json:"trusted"`
	// Distrust says why it is not trusted.
	Distrust string `json:"distrust,omitempty"`
	// Notes are about the audits that were passed over.
	Notes []string `json:"notes,omitempty"`
}

// AuditSummary is what an audit comes to. It has no text, so a stranger's can say only this.
type AuditSummary struct {
	AuditedAt time.Time `json:"auditedAt"`
	Images    uint      `json:"images"`
	// Clean, Incomplete, Signed and WithProvenance count images. The last two
	// count only signers whom the auditor's policy trusts.
	Clean          uint `json:"clean"`
	Incomplete     uint `json:"incomplete"`
	Signed         uint `json:"signed"`
	WithProvenance uint `json:"withProvenance"`
	// ComponentsOnly is set if the cluster may run images that the input does not name.
	ComponentsOnly bool `json:"componentsOnly,omitempty"`

	Vulnerabilities VulnerabilityCounts `json:"vulnerabilities"`
	// RuledOut counts the further ones that a VEX statement cleared.
	RuledOut uint `json:"ruledOut"`
	// DatabaseBuilt is zero if there was no database of vulnerabilities.
	DatabaseBuilt time.Time `json:"databaseBuilt,omitzero"`
	DatabaseOld   bool      `json:"databaseOld,omitempty"`
}

// VulnerabilityCounts are by severity.
type VulnerabilityCounts struct {
	Critical   uint `json:"critical"`
	High       uint `json:"high"`
	Unknown    uint `json:"unknown"`
	Medium     uint `json:"medium"`
	Low        uint `json:"low"`
	Negligible uint `json:"negligible"`
}

// String is such as "1 high, 2 low", or "none".
func (c VulnerabilityCounts) String() string {
	var parts []string
	add := func(n uint, severity string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, severity))
		}
	}
	add(c.Critical, "critical")
	add(c.High, "high")
	add(c.Unknown, "unrated")
	add(c.Medium, "medium")
	add(c.Low, "low")
	add(c.Negligible, "negligible")
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, ", ")
}

// consistent is false of a summary that calls images clean against its own figures.
func (s *AuditSummary) consistent() bool {
	hasDatabase := !s.DatabaseBuilt.IsZero() && !s.DatabaseOld
	return s.Images > 0 && !s.AuditedAt.IsZero() &&
		max(s.Signed, s.WithProvenance, s.Incomplete) <= s.Images && s.Clean <= min(s.Signed, s.Images-s.Incomplete) &&
		(s.Clean == 0 || hasDatabase) && (s.Clean < s.Images || s.Vulnerabilities == VulnerabilityCounts{})
}

func (s *AuditSummary) String() string {
	text := fmt.Sprintf("%d of %d images clean", s.Clean, s.Images)
	if s.ComponentsOnly {
		text += " (only the components')"
	}
	if s.Incomplete > 0 {
		text += fmt.Sprintf(", %d not fully audited", s.Incomplete)
	}
	text += fmt.Sprintf("; %d with a trusted signature, %d with trusted provenance; ", s.Signed, s.WithProvenance)
	if s.DatabaseBuilt.IsZero() {
		return text + "no vulnerability database"
	}
	text += "vulnerabilities found: " + s.Vulnerabilities.String()
	if s.RuledOut > 0 {
		text += fmt.Sprintf(", and %d ruled out by VEX", s.RuledOut)
	}
	text += "; database of " + s.DatabaseBuilt.UTC().Format(time.DateOnly)
	if s.DatabaseOld {
		text += ", which is too old"
	}
	return text
}

// Lines are the audit in words: who made it, what it says, and its notes. They
// may hold anything that a signer's certificate held. A nil Audit has none.
func (a *Audit) Lines() []string {
	switch {
	case a == nil:
		return nil
	case a.Summary == nil:
		return append([]string{"none could be read"}, a.Notes...)
	}
	day := a.Summary.AuditedAt.UTC().Format(time.DateOnly)
	who := fmt.Sprintf("trusted, of %s, by %s", day, a.Signer)
	if !a.Trusted {
		who = fmt.Sprintf("NOT TRUSTED (%s), of %s, by %s", a.Distrust, day, a.Signer)
	}
	return append([]string{who, a.Summary.String()}, a.Notes...)
}
