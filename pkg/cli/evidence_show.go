package cli

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/report"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

//go:embed evidence_show.html
var showPage string

func (a *app) showCommand() *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "show INPUT",
		Short: "Print what evidence claims",
		Long: `Print what evidence claims, as text, JSON or one self-contained page.

It is marked as unverified, unless --key, --policy or --expected-issuer says
whom to trust. Only "evidence verify" tells by its exit code whether it passed.`,
		Example: `  aicr evidence show out/pointer.yaml
  aicr evidence show out --key cosign.pub --format html -o evidence.html`,
		Args: oneInput(anyInput),
		RunE: func(cmd *cobra.Command, args []string) error { return a.show(cmd.Context(), &f, args[0]) },
	}
	f.register(cmd, "text", "json", "html")
	return cmd
}

// shown is what all three formats are made from.
type shown struct {
	// Verified is set if the signers are proven and trusted; Outcome then says what that shows.
	Verified bool               `json:"verified"`
	Outcome  evidence.Outcome   `json:"outcome,omitempty"`
	Notice   string             `json:"notice"`
	Digest   string             `json:"bundleDigest,omitempty"`
	Signers  []string           `json:"signers"`
	Claim    evidence.Predicate `json:"predicate"`
	Checks   []check.Result     `json:"checks"`

	Snapshot *snapshot.Snapshot `json:"-"`
	Images   imageDrift         `json:"-"`
}

// imageDrift counts the images that are as expected and lists the rest.
type imageDrift struct {
	Observed   bool
	AsExpected int
	Rows       []driftRow
}

type driftRow struct {
	Component string
	bom.Image
}

func (a *app) show(ctx context.Context, f *verifyFlags, input string) error {
	if err := f.checkOutput(input); err != nil {
		return err
	}
	load := f.loadUnverified
	if f.trustsAnyone() {
		load = f.loadVerified
	}
	s, contents, err := load(ctx, input)
	if err != nil {
		return err
	}
	s.Checks, s.Snapshot = contents.Report.Checks, contents.Snapshot
	if contents.Recipe != nil {
		s.Images = driftOf(bom.New(contents.Recipe, contents.Snapshot))
	}
	switch f.format {
	case "json":
		return a.outputJSON(f.output, s)
	case "html":
		page, err := report.Page("Evidence for "+s.Claim.Recipe.Name, showPage, s)
		if err != nil {
			return err
		}
		return a.output(f.output, page)
	}
	return a.output(f.output, []byte(s.text()))
}

func (f *verifyFlags) loadUnverified(ctx context.Context, input string) (*shown, *evidence.Contents, error) {
	b, err := evidence.Open(ctx, input, evidence.Registry(f.transport.registry))
	if err != nil {
		return nil, nil, evidenceExit(err)
	}
	contents, err := b.Contents()
	if err != nil {
		return nil, nil, evidenceExit(err)
	}
	s := &shown{
		Digest: b.Digest(), Claim: b.Predicate(), Signers: []string{},
		Notice: "UNVERIFIED: this is what the bundle claims, and no signature was checked. \"aicr evidence verify\" does that.",
	}
	for _, signer := range b.Signers() {
		s.Signers = append(s.Signers, signer.String()+" (unverified)")
	}
	return s, contents, nil
}

func (f *verifyFlags) loadVerified(ctx context.Context, input string) (*shown, *evidence.Contents, error) {
	r, err := f.verify(ctx, input)
	if err != nil {
		return nil, nil, err
	}
	if r.Predicate == nil {
		return nil, nil, exit(r.Outcome.ExitCode(), fmt.Errorf("%s: %s", r.Outcome, r.Reason))
	}
	s := &shown{
		Verified: r.Outcome.Trusted(), Outcome: r.Outcome, Digest: r.Digest, Claim: *r.Predicate, Signers: []string{},
		Notice: fmt.Sprintf("UNVERIFIED (%s): %s.", r.Outcome, r.Reason),
	}
	if r.Outcome == evidence.Passed {
		s.Notice = "Verified: " + r.Reason + "."
	} else if s.Verified {
		s.Notice = fmt.Sprintf("Authentic and trusted, but no pass (%s): %s.", r.Outcome, r.Reason)
	}
	for _, signer := range r.Signers {
		if signer.Trusted {
			s.Signers = append(s.Signers, signer.String())
		} else {
			s.Signers = append(s.Signers, signer.String()+" (not in the policy)")
		}
	}
	return s, r.Contents, nil
}

func driftOf(b *bom.BOM) imageDrift {
	drift := imageDrift{Observed: b.Observed}
	for _, c := range b.Components {
		for _, image := range c.Images {
			switch {
			case image.State == bom.AsExpected && len(image.Running) <= 1:
				drift.AsExpected++
			case image.State != bom.Idle:
				drift.Rows = append(drift.Rows, driftRow{c.Name, image})
			}
		}
	}
	return drift
}

// gauge is a measurement, drawn on a scale that also holds its bound.
type gauge struct {
	check.Figure
	Limit, Scale float64 // zero unless the bound is one number
	Imported     bool
}

// Gauges are the measurements of all checks.
func (s *shown) Gauges() []gauge {
	var gauges []gauge
	for _, c := range s.Checks {
		for _, figure := range c.Figures {
			g := gauge{Figure: figure, Imported: c.Imported}
			if limit, err := strconv.ParseFloat(strings.TrimLeft(figure.Bound, "<>= "), 64); err == nil && limit > 0 {
				g.Limit, g.Scale = limit, max(limit, figure.Value)
			}
			gauges = append(gauges, g)
		}
	}
	return gauges
}

// Percent is the measurement as a share of its bound.
func (g gauge) Percent() int { return int(100 * g.Value / g.Limit) }

// Facts are the labelled lines that head the text and the page.
func (s *shown) Facts() [][2]string {
	p := s.Claim
	signers := strings.Join(s.Signers, "; ")
	if signers == "" {
		signers = "nobody"
	}
	return slices.DeleteFunc([][2]string{
		{"Signer", signers},
		{"Cluster", report.Cluster(p.Fingerprint)},
		{"Made", p.Method.String()},
		{"Dates", fmt.Sprintf("snapshot %s, bundle %s", p.Snapshot.CapturedAt.Format(time.RFC3339), p.AttestedAt.Format(time.RFC3339))},
		{"Version", p.AicrVersion},
		{"Digest", p.Recipe.Digest},
		{"Bundle", s.Digest},
	}, func(fact [2]string) bool { return fact[1] == "" })
}

func (s *shown) text() string {
	var out strings.Builder
	out.WriteString(safetext.Wrap("", s.Notice) + "\n" + safetext.Wrap("Recipe   ", s.Claim.Recipe.Name))
	for _, fact := range s.Facts() {
		out.WriteString(safetext.Wrap(fmt.Sprintf("%-9s", fact[0]), fact[1]))
	}
	out.WriteString(report.Checks(s.Checks, false))
	if s.Images.Observed {
		fmt.Fprintf(&out, "\nIMAGES\n  %d run as expected\n", s.Images.AsExpected)
		for _, row := range s.Images.Rows {
			out.WriteString(safetext.Wrap(fmt.Sprintf("  %-12s ", row.Label()), row.Component+": "+row.Ref))
		}
	}
	out.WriteString("\n" + safetext.Wrap("Claimed verdict: ", fmt.Sprintf("%s (%s)", s.Claim.Verdict, report.Tally(s.Checks))))
	return out.String()
}

// Label is the image's state, unless its fault is that one tag has several digests.
func (r driftRow) Label() string {
	if r.State == bom.AsExpected {
		return "mixed-builds"
	}
	return string(r.State)
}
