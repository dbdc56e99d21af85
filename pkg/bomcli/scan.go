package bomcli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/atomicfile"
	"github.com/aicr-toolkit/aicr/pkg/internal/command"
	"github.com/aicr-toolkit/aicr/pkg/internal/maintain/scan"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
)

// cycloneDXPredicate is what `cosign verify-attestation --type cyclonedx` looks for.
const cycloneDXPredicate = "https://cyclonedx.org/bom"

type scanOptions struct {
	scanInput
	output, platform, cache string
	jobs                    int
	attach                  bool
	signing                 sign.Options
}

func (a *app) scanCommand() *cobra.Command {
	var o scanOptions
	cmd := &cobra.Command{
		Use:   "scan -r RECIPE | EVIDENCE",
		Short: "Write a package-level SBOM for each image of a recipe or a bundle",
		Long: `Write a package-level SBOM for each image that a recipe expects, or that ran
when EVIDENCE was made. EVIDENCE is a pointer, a registry reference, a folder or
an archive. The files' paths go to standard output.`,
		Example: `  aicr-bom scan -r a100-oke-ubuntu-training-kubeflow --component cert-manager
  aicr-bom scan out/pointer.yaml --attach --key cosign.key`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.evidence = strings.Join(args, "")
			return a.scan(cmd.Context(), &o)
		},
	}
	flags := cmd.Flags()
	o.register(cmd)
	flags.StringVarP(&o.output, "output", "o", "sbom", "write the SBOMs to `DIR`")
	flags.StringVar(&o.platform, "platform", "", "the `OS/ARCH` to take from an image that has several (default: this machine's)")
	flags.IntVar(&o.jobs, "jobs", 2, "how many images to unpack at once")
	flags.BoolVar(&o.attach, "attach", false, "sign each SBOM and attach it to the evidence in its registry")
	cacheFlag(cmd, &o.cache)
	command.SignFlags(flags, &o.signing)
	return cmd
}

// scanRun is what the scans of one command share.
type scanRun struct {
	*scanOptions
	scanner *scan.Scanner
	client  *oci.Client
	bundle  *evidence.Bundle
	signer  *sign.Signer // nil without --attach
}

func (a *app) scan(ctx context.Context, o *scanOptions) error {
	run := &scanRun{scanOptions: o}
	b, err := run.prepare(ctx, a.Console())
	if err != nil {
		return err
	}
	targets, err := o.targets(b, a.Notef)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(o.output, 0o755); err != nil {
		return err
	}
	paths, errs := make([]string, len(targets)), make([]error, len(targets))
	var group errgroup.Group
	var done, failed atomic.Int32
	group.SetLimit(o.jobs)
	for i, ref := range targets {
		group.Go(func() error {
			var outcome string
			paths[i], outcome, errs[i] = run.one(ctx, ref)
			if errs[i] != nil {
				failed.Add(1)
				outcome, errs[i] = "failed", fmt.Errorf("%s: %w", ref, errs[i])
			}
			ref.Digest = ""
			a.Notef("[%d/%d] %s: %s", done.Add(1), len(targets), ref, outcome)
			return nil
		})
	}
	_ = group.Wait()
	for _, path := range paths {
		if path != "" {
			a.Println(path)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return failure{fmt.Errorf("%d of %d images failed:\n%w\nThe others are cached, so a second run scans only these", failed.Load(), len(targets), err)}
	}
	return nil
}

// prepare refuses what it can before any image is pulled.
func (r *scanRun) prepare(ctx context.Context, console sign.Console) (*bom.BOM, error) {
	switch {
	case r.jobs < 1:
		return nil, errors.New("--jobs must be 1 or more")
	case r.attach && r.evidence == "":
		return nil, errors.New("--attach needs evidence to attach to; give its pointer in place of -r")
	case !r.attach && r.signing != sign.Options{}:
		return nil, errors.New("only --attach signs; add it, or leave out the signing flags")
	}
	cache, err := cacheDir(r.cache, "sboms")
	if err != nil {
		return nil, err
	}
	r.scanner, err = scan.New(cache, r.platform, r.registry)
	if err != nil {
		return nil, err
	}
	r.client, err = oci.NewClient(r.registry)
	if err != nil {
		return nil, err
	}
	var b *bom.BOM
	b, r.bundle, err = r.open(ctx)
	if err != nil || !r.attach {
		return b, err
	}
	if r.bundle.Pointer().Attestations[0].Bundle.OCI == "" {
		return nil, errors.New("--attach needs evidence that is in a registry; run 'aicr evidence publish', and give its pointer")
	}
	r.signer, err = sign.New(ctx, command.WithEnvironment(r.signing), console)
	return b, err
}

// one scans an image. It returns the path of a file that was written even if attaching it failed.
func (r *scanRun) one(ctx context.Context, ref imageref.Ref) (path, outcome string, err error) {
	from := r.source(ref)
	if ref.Digest == "" {
		ref.Digest, err = resolve(ctx, r.client, from)
		if err != nil {
			return "", "", err
		}
	}
	sbom, err := r.scanner.Scan(ctx, ref, from.Repository())
	if err != nil {
		return "", "", err
	}
	path = filepath.Join(r.output, fileName(ref))
	if err := atomicfile.Write(path, sbom.CycloneDX, 0o644); err != nil {
		return "", "", err
	}
	outcome = fmt.Sprintf("packages: %d", sbom.Packages)
	if sbom.Cached {
		outcome += ", from the cache"
	}
	if r.signer != nil {
		_, err = r.bundle.Attach(ctx, r.signer, cycloneDXPredicate, sbom.CycloneDX)
		outcome += ", attached"
	}
	return path, outcome, err
}

// fileName keeps to characters that every system allows, and that leave no folder.
func fileName(ref imageref.Ref) string {
	_, sum, _ := strings.Cut(ref.Digest, ":")
	ref.Digest = sum[:min(12, len(sum))]
	return strings.Map(func(c rune) rune {
		if c == '.' || c == '-' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' {
			return c
		}
		return '_'
	}, ref.String()) + ".cdx.json"
}
