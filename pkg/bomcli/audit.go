package bomcli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/atomicfile"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/jsondoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/catalogdir"
	"github.com/aicr-toolkit/aicr/pkg/internal/command"
	"github.com/aicr-toolkit/aicr/pkg/internal/maintain/audit"
	"github.com/aicr-toolkit/aicr/pkg/internal/maintain/scan"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

type auditOptions struct {
	scanInput
	input, policy, format, output, platform, cache string
	vex                                            []string
	failOn                                         audit.Severity
	maxAge                                         time.Duration
	jobs                                           int
	attach                                         bool
	signing                                        sign.Options
}

func (a *app) auditCommand() *cobra.Command {
	o := auditOptions{maxAge: 5 * 24 * time.Hour} // Grype's own limit
	cmd := &cobra.Command{
		Use:   "audit INPUT",
		Short: "Tell who signed and built each image, and its known flaws",
		Long: `Check each image's cosign signature against a policy, read its SLSA provenance,
and look up its packages with Grype. INPUT is evidence, a snapshot, a recipe, or
a BOM as "aicr bom" writes one.

It runs the program grype, and never downloads its database: "grype db update"
does. It exits 1 if an image could not be audited in full, or on a finding that
--fail-on names; and 2 on bad usage or input.`,
		Example: `  aicr-bom audit snapshot.yaml --policy signers.yaml --fail-on high
  aicr-bom audit images.txt --vex app.vex.json --format sarif -o audit.sarif
  aicr-bom audit out/pointer.yaml --policy signers.yaml \
    --attach --key cosign.key`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.input = strings.Join(args, "")
			return a.audit(cmd.Context(), &o)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.policy, "policy", "", "the `FILE` that names each repository's signers")
	flags.StringArrayVar(&o.vex, "vex", nil, "leave out what this OpenVEX `FILE` rules out (repeatable)")
	flags.Func("fail-on", "exit 1 on a finding of this `SEVERITY` or worse: critical, high, medium, low, negligible", func(s string) (err error) {
		o.failOn, err = audit.ParseSeverity(s)
		return err
	})
	flags.Func("max-db-age", "call no image clean by a database older than `AGE` (default 5d)", func(s string) (err error) {
		o.maxAge, err = evidence.ParseAge(s)
		return err
	})
	flags.StringVarP(&o.format, "format", "t", "table", "output format: table, json, sarif")
	flags.StringVarP(&o.output, "output", "o", "", "write the report to `FILE`")
	flags.StringVar(&o.platform, "platform", "", "the `OS/ARCH` to take from an image that has several (default: the nodes', else all)")
	flags.IntVar(&o.jobs, "jobs", 2, "how many images to unpack at once")
	o.register(cmd)
	cacheFlag(cmd, &o.cache)
	flags.BoolVar(&o.attach, "attach", false, "sign the audit and attach it to the evidence in its registry")
	command.SignFlags(flags, &o.signing)
	return cmd
}

func (o *auditOptions) validate() error {
	switch {
	case (o.input == "") == (o.recipe == ""):
		return errors.New("name one input: evidence such as out/pointer.yaml, a snapshot, a recipe or a BOM")
	case !slices.Contains([]string{"table", "json", "sarif"}, o.format):
		return fmt.Errorf("--format is table, json or sarif, not %q", o.format)
	case o.jobs < 1:
		return errors.New("--jobs must be 1 or more")
	case !o.attach && o.signing != sign.Options{TrustedRoot: o.signing.TrustedRoot}:
		return errors.New("only --attach signs; add it, or leave out the signing flags. The keys that images are checked against go in --policy")
	case o.attach && len(o.components) > 0:
		return errors.New("an attached audit speaks for all of the evidence; leave out --component")
	case o.output == "" || o.output == "-":
		return nil
	case slices.ContainsFunc(append([]string{o.input, o.recipe, o.policy, o.signing.Key}, o.vex...), func(read string) bool { return catalogdir.SameFile(o.output, read) }):
		return fmt.Errorf("-o would write over %s, which this command reads; name another file", o.output)
	}
	return atomicfile.Check(o.output)
}

func (a *app) audit(ctx context.Context, o *auditOptions) error {
	if err := o.validate(); err != nil {
		return err
	}
	auditor, err := o.auditor(ctx)
	if err != nil {
		return err
	}
	defer auditor.Client.Close()
	subject, err := o.subject(ctx)
	if err != nil {
		return err
	}
	auditor.Platforms = subject.platforms
	if o.platform != "" {
		auditor.Platforms = []string{o.platform}
	}
	signer, err := o.signer(ctx, subject.bundle, a.Console())
	if err != nil {
		return err
	}
	if auditor.Grype, err = audit.OpenGrype(ctx, o.maxAge); err != nil {
		return err
	}
	defer auditor.Grype.Close()
	if problem := auditor.Grype.Database.Problem; problem != "" {
		a.Note("warning: no image can be clean, since " + problem)
	}

	a.Notef("Looking up %d images", len(subject.targets))
	auditor.Progress = func(done, of int, i *audit.Image) { a.Notef("[%d/%d] %s: %s", done, of, i.Ref(), i.Result()) }
	report, err := auditor.Run(ctx, subject.targets, subject.unnamed)
	if err != nil {
		return err
	}
	report.Summary.ComponentsOnly = subject.partial
	if err := a.writeAudit(o, report); err != nil {
		return err
	}
	if signer != nil {
		if err := attachAudit(ctx, subject.bundle, signer, report); err != nil {
			return failure{fmt.Errorf("the audit was not attached: %w", err)}
		}
		a.Note("Attached the audit; 'aicr evidence show' reports it.")
	}
	return o.verdict(report)
}

// auditor reads the files that flags name, so that a fault in one shows before anything is pulled.
func (o *auditOptions) auditor(ctx context.Context) (*audit.Auditor, error) {
	auditor := &audit.Auditor{Jobs: o.jobs, Root: sync.OnceValues(func() (*sign.Root, error) { return sign.PublicRoot(ctx) })}
	var err error
	if o.policy != "" {
		if auditor.Policy, err = audit.ReadPolicy(o.policy); err != nil {
			return nil, err
		}
	}
	if auditor.VEX, err = audit.ReadVEX(o.vex...); err != nil {
		return nil, err
	}
	if o.signing.TrustedRoot != "" {
		root, err := sign.LoadRoot(o.signing.TrustedRoot)
		if err != nil {
			return nil, err
		}
		auditor.Root = func() (*sign.Root, error) { return root, nil }
	}
	cache, err := cacheDir(o.cache, "sboms")
	if err != nil {
		return nil, err
	}
	if auditor.Scanner, err = scan.New(cache, o.platform, o.registry); err != nil {
		return nil, err
	}
	auditor.Client, err = oci.NewClient(o.registry)
	return auditor, err
}

// signer is nil without --attach.
func (o *auditOptions) signer(ctx context.Context, b *evidence.Bundle, console sign.Console) (*sign.Signer, error) {
	switch {
	case !o.attach:
		return nil, nil
	case b == nil:
		return nil, errors.New("--attach needs evidence to attach to; give its pointer as the input")
	case b.Pointer().Attestations[0].Bundle.OCI == "":
		return nil, errors.New("--attach needs evidence that is in a registry; run 'aicr evidence publish', and give its pointer")
	}
	return sign.New(ctx, command.WithEnvironment(o.signing), console)
}

func (a *app) writeAudit(o *auditOptions, report *audit.Report) error {
	var data []byte
	var err error
	switch o.format {
	case "json":
		data, err = jsondoc.Indented(report)
	case "sarif":
		data, err = report.SARIF()
	default:
		data = report.Table()
	}
	if err != nil {
		return err
	}
	if o.output != "" && o.output != "-" {
		return atomicfile.Write(o.output, data, 0o644)
	}
	_, err = a.Out().Write(data)
	return err
}

func attachAudit(ctx context.Context, b *evidence.Bundle, signer *sign.Signer, report *audit.Report) error {
	predicate, err := report.Predicate()
	if err == nil {
		_, err = b.Attach(ctx, signer, evidence.AuditType, predicate)
	}
	return err
}

func (o *auditOptions) verdict(report *audit.Report) error {
	var reasons []string
	if n := report.AtLeast(o.failOn); o.failOn != "" && n > 0 {
		reasons = append(reasons, fmt.Sprintf("a finding that is %s or worse in %d of %d images", o.failOn, n, len(report.Images)))
	}
	if n := report.Summary.Incomplete; n > 0 {
		reasons = append(reasons, fmt.Sprintf("%d of %d images could not be audited in full", n, len(report.Images)))
	}
	if len(reasons) == 0 {
		return nil
	}
	return failure{errors.New(strings.Join(reasons, "; "))}
}
