package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/gate"
	"github.com/aicr-toolkit/aicr/pkg/internal/gate/gittree"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

const (
	defaultCatalogDir  = "recipes"
	defaultEvidenceDir = "evidence"
)

type gateFlags struct {
	base, head, catalog, data, evidence, policy string
	format, output                              string
	strict                                      bool
	transport                                   transportFlags
}

func (a *app) gateCommand() *cobra.Command {
	var f gateFlags
	cmd := &cobra.Command{
		Use:   "gate --base REF",
		Short: "Report the recipes that a change affects, and their evidence",
		Long: `Resolve every leaf at the merge base and at the head, and verify the evidence of
each one that is new, or whose digest, images, local charts or pointer changed.
A removed or edited attestation is a warning. The policy is read at the tip of
--base, so a change cannot trust itself; the report lists the evidence that a
change to it would void or admit.

It exits 0 whatever it finds; with --strict, 1 on a warning. It exits 2 if it
cannot compare the two, as in a shallow clone.`,
		Example: `  aicr evidence gate --base origin/main
  aicr evidence gate --base main --head HEAD --format json --strict`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runGate(cmd, &f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.base, "base", "", "the branch or other `REF` that the change is to be merged into")
	flags.StringVar(&f.head, "head", "", "the `REF` of the change (default: the work tree)")
	flags.StringVar(&f.catalog, "catalog", "", "the catalog's `DIR` in the repository (default: recipes)")
	flags.StringVar(&f.data, "data", "", "a `DIR` in the repository that lies over the embedded catalog, in place of --catalog")
	flags.StringVar(&f.evidence, "pointer-dir", "", "the pointers' `DIR` in the repository (default: evidence)")
	flags.StringVar(&f.policy, "policy", "", "the policy's `PATH` in the base (default: policy.yaml among the pointers)")
	flags.BoolVar(&f.strict, "strict", false, "exit 1 on a warning")
	cmd.MarkFlagsMutuallyExclusive("catalog", "data")
	formatFlag(cmd, &f.format, "markdown", "json")
	outputFlag(cmd, &f.output)
	f.transport.register(cmd)
	return cmd
}

func (a *app) runGate(cmd *cobra.Command, f *gateFlags) error {
	if f.base == "" {
		return errors.New("name the branch that the change is for, as in --base origin/main")
	}
	if err := checkOutput(f.output); err != nil {
		return err
	}
	repo, err := gittree.Open(cmd.Context(), ".")
	if err != nil {
		return err
	}
	options, err := f.options(repo)
	if err != nil {
		return err
	}
	report, err := gate.Run(cmd.Context(), repo, options)
	if cmd.Context().Err() != nil {
		return exit(exitNoVerdict, errors.New("interrupted"))
	} else if err != nil {
		return err
	}
	if f.format == "json" {
		err = a.outputJSON(f.output, report)
	} else {
		err = a.output(f.output, report.Markdown(f.strict))
	}
	if err == nil && f.strict && report.Warnings > 0 {
		return exit(exitFailed, fmt.Errorf("--strict allows no warning, and the report has %d", report.Warnings))
	}
	return err
}

// options takes the paths that the user typed from the current folder, and the
// default ones from the top of the repository.
func (f *gateFlags) options(repo *gittree.Repo) (o gate.Options, err error) {
	o = gate.Options{Base: f.base, Head: f.head, Catalog: defaultCatalogDir, Layered: f.data != "", Evidence: defaultEvidenceDir}
	for field, typed := range map[*string]string{&o.Catalog: f.catalog + f.data, &o.Evidence: f.evidence, &o.Policy: f.policy} {
		if typed == "" {
			continue
		}
		*field, err = repo.Path(typed)
		if err != nil {
			return o, err
		}
	}
	o.Verifier, err = checkedVerifier(&f.transport, nil)
	return o, err
}

// checkedVerifier refuses a bad flag once, rather than as a finding on each leaf.
func checkedVerifier(t *transportFlags, policy *evidence.Policy) (evidence.Verifier, error) {
	client, err := oci.NewClient(t.registry)
	if err != nil {
		return evidence.Verifier{}, err
	}
	client.Close()
	if t.trustedRoot != "" {
		_, err = sign.LoadRoot(t.trustedRoot)
	}
	return t.verifier(policy, nil), err
}
