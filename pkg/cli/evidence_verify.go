package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/evidenceview"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// verifyFlags are those that verify and show share.
type verifyFlags struct {
	catalog   catalogFlags
	transport transportFlags

	keys, optional []string
	policy, recipe string
	identity       evidence.TrustedIdentity
	allowSimulated bool
	all, audit     bool
	cluster        string
	format, output string
}

func (f *verifyFlags) register(cmd *cobra.Command, formats ...string) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&f.keys, "key", nil, "trust this public `KEY`: a file, env://NAME or a KMS URI (repeatable)")
	flags.StringVar(&f.policy, "policy", "", "trust and accept what this policy `FILE` does")
	flags.StringVar(&f.identity.Issuer, "expected-issuer", "", "trust a keyless signer of this OIDC issuer's `URL`")
	flags.StringVar(&f.identity.IdentityRegexp, "expected-identity-regexp", "", "whose whole identity matches this `REGEXP`")
	f.catalog.recipeFlag(cmd, &f.recipe)
	clusterFlag(cmd, &f.cluster)
	flags.StringSliceVar(&f.optional, "optional", nil, "let this `CHECK` or phase, or \"probes\", be not-run (repeatable)")
	flags.BoolVar(&f.allowSimulated, "allow-simulated", false, "accept a cluster with simulated nodes")
	flags.BoolVar(&f.all, "all", false, "also fetch the bundles that a pointer lists as older")
	formatFlag(cmd, &f.format, formats...)
	outputFlag(cmd, &f.output)
	f.transport.register(cmd)
	f.catalog.register(cmd)
	flags.Bool("allow-unpinned-tag", false, "") // NVIDIA/aicr needs it for a tag; we only warn
	flags.Lookup("allow-unpinned-tag").Hidden = true
	completeWords(cmd, "optional", append(checkname.Listable(), "probes", checkname.Deployment, checkname.Conformance, checkname.Performance))
}

func (f *verifyFlags) checkOutput(input string) error {
	return checkOutput(f.output, append([]string{input, f.policy, f.recipe}, f.keys...)...)
}

// trustsAnyone reports whether a flag names whom to trust.
func (f *verifyFlags) trustsAnyone() bool {
	return len(f.keys) > 0 || f.policy != "" || f.identity != evidence.TrustedIdentity{}
}

func (f *verifyFlags) loadPolicy(ctx context.Context) (*evidence.Policy, error) {
	policy := &evidence.Policy{}
	byIdentity := f.identity != evidence.TrustedIdentity{}
	switch {
	case len(f.keys) > 0 && (byIdentity || f.policy != "") || byIdentity && f.policy != "":
		return nil, errors.New("give only one of --key, --policy and --expected-issuer; a policy can name both keys and identities")
	case byIdentity && (f.identity.Issuer == "" || f.identity.IdentityRegexp == ""):
		return nil, errors.New("--expected-issuer and --expected-identity-regexp go together: either alone would trust strangers")
	case byIdentity:
		policy.Identities = []evidence.TrustedIdentity{f.identity}
	case f.policy != "":
		var err error
		policy, err = readPolicy(f.policy)
		if err != nil {
			return nil, err
		}
	}
	for _, ref := range f.keys {
		key, err := sign.LoadPublicKey(ctx, ref)
		if err != nil {
			return nil, err
		}
		policy.Keys = append(policy.Keys, evidence.TrustedKey{PublicKey: key.PEM()})
	}
	policy.Optional = append(policy.Optional, normalised(f.optional)...)
	policy.AllowSimulated = policy.AllowSimulated || f.allowSimulated
	return policy, nil
}

func (f *verifyFlags) verify(ctx context.Context, input string) (*evidence.Result, error) {
	policy, err := f.loadPolicy(ctx)
	if err != nil {
		return nil, err
	}
	return f.verifyBy(ctx, policy, input)
}

func (f *verifyFlags) verifyBy(ctx context.Context, policy *evidence.Policy, input string) (_ *evidence.Result, err error) {
	var current *recipe.Recipe
	if f.recipe != "" {
		current, err = f.catalog.recipe(f.recipe)
		if err != nil {
			return nil, err
		}
	}
	verifier := f.transport.verifier(policy, current)
	verifier.All, verifier.Audit, verifier.Cluster = f.all, f.audit, f.cluster
	return verifier.Verify(ctx, input)
}

func (a *app) verifyCommand() *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify INPUT",
		Short: "Verify evidence, and replay its verdicts",
		Long: `Verify evidence: its signatures, its files, every verdict, and then the policy.

INPUT is a pointer, a registry reference, a folder or a saved .tar archive.
Nobody is trusted unless --key, --policy or --expected-issuer says so.

It exits 0 if the evidence is trusted and shows a pass; 1 if it is trusted and
shows anything else; 2 on bad usage or input; 3 if it is tampered with,
unsigned, revoked or not trusted; and 4 if the registry did not deliver.`,
		Example: `  aicr evidence verify out/pointer.yaml --key cosign.pub --optional probes
  aicr evidence verify evidence/a100-oke-training.yaml \
    --policy evidence/policy.yaml -r a100-oke-training
  aicr evidence verify evidence.tar \
    --expected-issuer https://accounts.google.com \
    --expected-identity-regexp '.+@example\.com'`,
		Args: oneInput(anyInput),
		RunE: func(cmd *cobra.Command, args []string) error { return a.verify(cmd.Context(), &f, args[0]) },
	}
	f.register(cmd, "text", "json")
	return cmd
}

func (a *app) verify(ctx context.Context, f *verifyFlags, input string) error {
	if err := f.checkOutput(input); err != nil {
		return err
	}
	result, err := f.verify(ctx, input)
	if err != nil {
		return err
	}
	code := result.Outcome.ExitCode()
	if f.format == "json" {
		err = a.outputJSON(f.output, struct {
			Exit int `json:"exit"`
			*evidence.Result
		}{code, result})
	} else {
		err = a.output(f.output, []byte(evidenceview.Verification(result)))
	}
	if err != nil || code == 0 {
		return err
	}
	if f.output != "" {
		return exit(code, fmt.Errorf("%s: %s", result.Outcome, result.Reason))
	}
	return exit(code, nil)
}
