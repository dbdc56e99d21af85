package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/deliver"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/evidenceview"
)

func (a *app) showCommand() *cobra.Command {
	f := verifyFlags{audit: true}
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

func (a *app) show(ctx context.Context, f *verifyFlags, input string) error {
	if err := f.checkOutput(input); err != nil {
		return err
	}
	claim, err := f.claim(ctx, input)
	if err != nil {
		return err
	}
	switch f.format {
	case "json":
		return a.outputJSON(f.output, claim)
	case "html":
		page, err := claim.HTML()
		if err != nil {
			return err
		}
		return a.output(f.output, page)
	}
	return a.output(f.output, []byte(claim.Text()))
}

// claim verifies the input only if a flag says whom to trust.
func (f *verifyFlags) claim(ctx context.Context, input string) (*evidenceview.Claim, error) {
	if f.trustsAnyone() {
		r, err := f.verify(ctx, input)
		if err != nil {
			return nil, err
		}
		if r.Predicate == nil {
			return nil, exit(r.Outcome.ExitCode(), fmt.Errorf("%s: %s", r.Outcome, r.Reason))
		}
		return evidenceview.Verified(r), nil
	}
	b, err := (&bundleFlags{f.transport.registry, f.cluster}).open(ctx, input)
	if err != nil {
		return nil, err
	}
	contents, err := b.Contents()
	if err != nil {
		return nil, evidenceExit(err)
	}
	claim := evidenceview.Unverified(b, contents)
	if clusters := deliver.ClustersIn(input); f.cluster == "" && len(clusters) > 1 {
		for _, name := range clusters {
			claim.Clusters = append(claim.Clusters, evidence.ClusterResult{Name: name})
		}
	}
	claim.Audit = b.Audit(ctx)
	claim.GPUs, err = b.GPUs(contents, nil)
	return claim, err
}
