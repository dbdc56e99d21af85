package audit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
)

// Report is an audit. Its texts may hold anything that an image or a signature held.
type Report struct {
	SchemaVersion int                   `json:"schemaVersion"`
	Summary       evidence.AuditSummary `json:"summary"`
	Database      Database              `json:"database"`
	// PolicyDigest and VEXDigests are those of the files that were applied.
	PolicyDigest string   `json:"policyDigest,omitempty"`
	VEXDigests   []string `json:"vexDigests,omitempty"`
	// Images are worst first.
	Images []Image `json:"images"`
}

// Status is what an image's audit comes to.
type Status string

// Clean needs a trusted signature, and no vulnerability in a current database.
const (
	Clean      Status = "clean"
	Findings   Status = "findings"
	Incomplete Status = "incomplete"
)

// Image is one digest of one repository, or something that could not be named as one.
type Image struct {
	Name   string   `json:"image"`
	Tags   []string `json:"tags,omitempty"`
	Digest string   `json:"digest,omitempty"`
	Status Status   `json:"status"`
	// Severity is the worst of its findings.
	Severity Severity `json:"severity,omitempty"`
	// Gaps are why it is Incomplete.
	Gaps []Gap `json:"gaps,omitempty"`

	Signature  Signature   `json:"signature"`
	Provenance *Provenance `json:"provenance,omitempty"`

	// Platforms are those that were scanned, of an image that has several.
	Platforms []string `json:"platforms,omitempty"`
	// Counts is nil unless its packages were matched against a database.
	Counts          *evidence.VulnerabilityCounts `json:"counts,omitempty"`
	Packages        int                           `json:"packages"`
	Vulnerabilities []Vulnerability               `json:"vulnerabilities,omitempty"`
	RuledOut        []Vulnerability               `json:"ruledOut,omitempty"`
	// Omitted is how many were cut from those two lists to attach the report.
	Omitted int `json:"omitted,omitempty"`
}

// Gap is a part of an audit that was not done. Detail may name a mirror or a local path.
type Gap struct {
	What   string `json:"what"`
	Detail string `json:"detail,omitempty"`
}

func (g Gap) String() string { return strings.TrimSuffix(g.What+": "+g.Detail, ": ") }

// Vulnerability is one flaw of one package.
type Vulnerability struct {
	ID       string   `json:"id"`
	Aliases  []string `json:"aliases,omitempty"`
	Severity Severity `json:"severity"`
	Package  string   `json:"package"`
	Version  string   `json:"version"`
	PURL     string   `json:"purl,omitempty"`
	FixedIn  []string `json:"fixedIn,omitempty"`
	// VEX is the status and the reason of the statement that rules it out.
	VEX string `json:"vex,omitempty"`
}

func (v Vulnerability) String() string {
	text := v.ID
	if i := slices.IndexFunc(v.Aliases, func(id string) bool { return strings.HasPrefix(id, "CVE-") }); i >= 0 {
		text += " (" + v.Aliases[i] + ")"
	}
	text += " in " + v.Package + " " + v.Version
	if len(v.FixedIn) > 0 {
		text += ", fixed in " + strings.Join(v.FixedIn, " or ")
	}
	return text
}

// Severity is one of Grype's, in lower case, or empty for none.
type Severity string

// The severities.
const (
	Negligible Severity = "negligible"
	Low        Severity = "low"
	Medium     Severity = "medium"
	High       Severity = "high"
	Critical   Severity = "critical"
	Unknown    Severity = "unknown"
)

// rank takes a flaw that nobody has rated for a high one, since it may be.
func (s Severity) rank() int {
	if s == Unknown {
		s = High
	}
	return slices.Index([]Severity{Negligible, Low, Medium, High, Critical}, s) + 1
}

// ParseSeverity reads a threshold.
func ParseSeverity(text string) (Severity, error) {
	s := Severity(strings.ToLower(text))
	if s.rank() == 0 || s == Unknown {
		return "", fmt.Errorf("%q is no severity; give critical, high, medium, low or negligible", text)
	}
	return s, nil
}

func count(vulnerabilities []Vulnerability) *evidence.VulnerabilityCounts {
	c := &evidence.VulnerabilityCounts{}
	of := map[Severity]*uint{Critical: &c.Critical, High: &c.High, Unknown: &c.Unknown, Medium: &c.Medium, Low: &c.Low, Negligible: &c.Negligible}
	for _, v := range vulnerabilities {
		*of[v.Severity]++
	}
	return c
}

func (i *Image) gap(what string, cause error) {
	g := Gap{What: what}
	if cause != nil {
		g.Detail = cause.Error()
	}
	i.Gaps = append(i.Gaps, g)
}

// conclude gives the image its status.
func (i *Image) conclude() {
	i.Severity = i.Signature.severity()
	if len(i.Vulnerabilities) > 0 && i.Vulnerabilities[0].Severity.rank() > i.Severity.rank() {
		i.Severity = i.Vulnerabilities[0].Severity
	}
	switch {
	case len(i.Gaps) > 0 || i.Counts == nil || i.Signature.State == NotChecked:
		i.Status = Incomplete
	case i.Severity != "":
		i.Status = Findings
	default:
		i.Status = Clean
	}
}

// rank puts what is not known beside what is high.
func (i *Image) rank() int {
	if i.Status == Incomplete {
		return max(i.Severity.rank(), High.rank())
	}
	return i.Severity.rank()
}

// Ref is the image as people name it.
func (i *Image) Ref() string {
	switch {
	case len(i.Tags) > 0:
		return i.Name + ":" + i.Tags[0]
	case i.Digest != "":
		return i.Name + "@" + i.Digest
	}
	return i.Name
}

// conclude orders the images and sums them up.
func (r *Report) conclude() {
	slices.SortStableFunc(r.Images, func(a, b Image) int {
		return cmp.Or(b.rank()-a.rank(), len(b.Vulnerabilities)-len(a.Vulnerabilities), cmp.Compare(a.Ref(), b.Ref()))
	})
	s := &r.Summary
	s.Images, s.DatabaseBuilt, s.DatabaseOld = uint(len(r.Images)), r.Database.Built, r.Database.Old
	var all []Vulnerability
	for _, i := range r.Images {
		all = append(all, i.Vulnerabilities...)
		s.RuledOut += uint(len(i.RuledOut))
		if i.Status == Clean {
			s.Clean++
		}
		if i.Status == Incomplete {
			s.Incomplete++
		}
		if i.Signature.State == Trusted {
			s.Signed++
		}
		if i.Provenance != nil && i.Provenance.Trusted {
			s.WithProvenance++
		}
	}
	s.Vulnerabilities = *count(all)
}

// AtLeast counts the images with a finding of that severity or worse.
func (r *Report) AtLeast(s Severity) int {
	n := 0
	for _, i := range r.Images {
		if i.Severity.rank() >= s.rank() {
			n++
		}
	}
	return n
}

// maxPredicate leaves room for base64 and a certificate in the 1 MiB that aicr reads.
const maxPredicate = 700 << 10

// Predicate is the report for publishing. It has no error's text, and its lists
// of vulnerabilities are cut from the mild end until it fits. Counts stay whole.
func (r *Report) Predicate() ([]byte, error) {
	public := *r
	public.Database.Problem = ""
	for most := 1 << 12; ; most /= 2 {
		public.Images = nil
		for _, i := range r.Images {
			public.Images = append(public.Images, i.published(most))
		}
		data, err := json.Marshal(public)
		if err != nil || len(data) <= maxPredicate {
			return data, err
		}
		if most == 0 {
			return nil, fmt.Errorf("an audit of %d images is too large to attach; keep it as a file, with --format json", len(r.Images))
		}
	}
}

func (i Image) published(most int) Image {
	i.Omitted = max(len(i.Vulnerabilities)-most, 0) + max(len(i.RuledOut)-most, 0)
	i.Vulnerabilities, i.RuledOut = i.Vulnerabilities[:min(most, len(i.Vulnerabilities))], i.RuledOut[:min(most, len(i.RuledOut))]
	i.Gaps = slices.Clone(i.Gaps)
	for n := range i.Gaps {
		i.Gaps[n].Detail = ""
	}
	return i
}
