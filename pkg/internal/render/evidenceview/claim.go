// Package evidenceview writes evidence, and what a verifier made of it, for people.
package evidenceview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/report"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Claim is what a bundle says. Text, JSON and HTML are all made from it.
type Claim struct {
	// Verified is set if the signers are proven and trusted; Outcome then says what that shows.
	Verified  bool                     `json:"verified"`
	Outcome   evidence.Outcome         `json:"outcome,omitempty"`
	Notice    string                   `json:"notice"`
	Digest    string                   `json:"bundleDigest,omitempty"`
	Signers   []string                 `json:"signers"`
	Predicate evidence.Predicate       `json:"predicate"`
	Checks    []check.Result           `json:"checks"`
	Audit     *evidence.Audit          `json:"audit,omitempty"`
	GPUs      *evidence.GPUAttestation `json:"gpus,omitempty"`
	// Clusters are all those of a pointer. They have outcomes only if they were verified.
	Clusters []evidence.ClusterResult `json:"clusters,omitempty"`

	Snapshot *snapshot.Snapshot `json:"-"`
	Nodes    []check.Node       `json:"-"`
	Images   imageDrift         `json:"-"`
}

func newClaim(digest string, p evidence.Predicate, contents *evidence.Contents) *Claim {
	c := &Claim{Digest: digest, Predicate: p, Signers: []string{}, Checks: contents.Report.Checks, Snapshot: contents.Snapshot, Nodes: contents.Report.Nodes}
	if contents.Recipe != nil {
		c.Images = driftOf(bom.New(contents.Recipe, contents.Snapshot))
	}
	return c
}

// Unverified is the claim of a bundle whose signatures nobody checked.
func Unverified(b *evidence.Bundle, contents *evidence.Contents) *Claim {
	c := newClaim(b.Digest(), b.Predicate(), contents)
	c.Notice = "UNVERIFIED: this is what the bundle claims, and no signature was checked. \"aicr evidence verify\" does that."
	for _, signer := range b.Signers() {
		c.Signers = append(c.Signers, signer.String()+" (unverified)")
	}
	return c
}

// Verified is the claim that a verifier read. The result must have a predicate.
func Verified(r *evidence.Result) *Claim {
	c := newClaim(r.Digest, *r.Predicate, r.Contents)
	c.Verified, c.Outcome, c.Audit = r.Outcome.Trusted(), r.Outcome, r.Audit
	c.Clusters, c.GPUs = r.Clusters, r.GPUs
	switch {
	case r.Outcome == evidence.Passed:
		c.Notice = "Verified: " + r.Reason + "."
	case c.Verified:
		c.Notice = fmt.Sprintf("Authentic and trusted, but no pass (%s): %s.", r.Outcome, r.Reason)
	default:
		c.Notice = fmt.Sprintf("UNVERIFIED (%s): %s.", r.Outcome, r.Reason)
	}
	for _, signer := range r.Signers {
		name := signer.String()
		if !signer.Trusted {
			name += " (not in the policy)"
		}
		c.Signers = append(c.Signers, name)
	}
	return c
}

// Headline is the one result that the page gives. It is "passed", and green,
// only for a whole run on a real cluster: a policy may accept less.
func (c *Claim) Headline() string {
	if !c.Verified {
		return "unverified, claims " + string(c.Predicate.Verdict)
	}
	limits := c.limits()
	if c.Outcome == evidence.Passed && len(limits) > 0 {
		return "accepted with limits: " + strings.Join(limits, ", ")
	}
	return string(c.Outcome)
}

func (c *Claim) limits() []string {
	var limits []string
	add := func(applies bool, text string) {
		if applies {
			limits = append(limits, text)
		}
	}
	m := c.Predicate.Method
	add(m.Simulated, "simulated")
	add(c.Predicate.Verdict != check.VerdictPassed, string(c.Predicate.Verdict))
	add(!m.Live, "from a file")
	add(m.Narrowed, "one pool")
	add(len(m.ImportedResults) > 0, "imported results")
	add(len(m.CustomProbes) > 0, "custom probes")
	add(m.UnconfirmedCluster, "unconfirmed cluster")
	return limits
}

func (c *Claim) others() string {
	var others []string
	for _, other := range c.Clusters {
		if other.Name != c.Predicate.Cluster {
			others = append(others, strings.TrimSuffix(other.Title()+": "+string(other.Outcome), ": "))
		}
	}
	return strings.Join(others, "; ")
}

// Fact is a labelled line.
type Fact struct{ Label, Value string }

// Facts head the text and the page.
func (c *Claim) Facts() []Fact {
	p := c.Predicate
	facts := []Fact{
		{"Profile", p.Recipe.Profile},
		{"Signer", cmp.Or(strings.Join(c.Signers, "; "), "nobody")},
		{"Name", p.Cluster},
		{"Others", c.others()},
		{"Cluster", report.Cluster(p.Fingerprint)},
		{"GPUs", c.gpus()},
		{"Made", p.Method.String()},
		{"Dates", fmt.Sprintf("snapshot %s, bundle %s", p.Snapshot.CapturedAt.Format(time.RFC3339), p.AttestedAt.Format(time.RFC3339))},
		{"Version", p.AicrVersion},
		{"Digest", p.Recipe.Digest},
		{"Bundle", c.Digest},
		{"Audit", strings.Join(c.Audit.Lines(), "; ")},
	}
	return slices.DeleteFunc(facts, func(fact Fact) bool { return fact.Value == "" })
}

func (c *Claim) gpus() string {
	if c.GPUs == nil {
		return ""
	}
	return strings.Join(append([]string{c.GPUs.String()}, c.GPUs.Notes...), "; ")
}

// Text is the claim for a terminal.
func (c *Claim) Text() string {
	var out strings.Builder
	out.WriteString(safetext.Wrap("", c.Notice) + "\n" + safetext.Wrap("Recipe   ", c.Predicate.Recipe.Name))
	for _, fact := range c.Facts() {
		out.WriteString(safetext.Wrap(fmt.Sprintf("%-9s", fact.Label), fact.Value))
	}
	out.WriteString(report.Checks(c.Checks, false))
	if c.Images.Observed {
		fmt.Fprintf(&out, "\nIMAGES\n  %d run as expected\n", c.Images.AsExpected)
		for _, row := range c.Images.Rows {
			out.WriteString(safetext.Wrap(fmt.Sprintf("  %-12s ", row.Label()), row.Component+": "+row.Ref))
		}
	}
	out.WriteString("\n" + safetext.Wrap("Claimed verdict: ", fmt.Sprintf("%s (%s)", c.Predicate.Verdict, report.Totals(c.Checks))))
	return out.String()
}
