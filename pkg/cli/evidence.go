package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/command"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

func (a *app) addEvidenceCommands(root, group *cobra.Command) {
	root.AddCommand(a.keygenCommand(), a.diffCommand())
	group.AddCommand(a.verifyCommand(), a.showCommand(), a.publishCommand(), a.signCommand(), a.saveCommand(), a.exportCommand(),
		a.nonceCommand(), a.attachCommand())
}

// transportFlags say how a verifier reaches registries and which Sigstore it believes.
type transportFlags struct {
	registry    oci.Options
	trustedRoot string
}

func (f *transportFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.trustedRoot, "trusted-root", "", "believe the Sigstore in this JSON `FILE`, not the public one")
	flags.StringVar(&f.trustedRoot, "trust-root", "", "") // NVIDIA/aicr's spelling
	flags.Lookup("trust-root").Hidden = true
	command.RegistryFlags(flags, &f.registry)
}

func (f *transportFlags) verifier(policy *evidence.Policy, current *recipe.Recipe) evidence.Verifier {
	return evidence.Verifier{Policy: policy, Recipe: current, Registry: evidence.Registry(f.registry), TrustedRoot: f.trustedRoot}
}

// oneInput is cobra.ExactArgs(1) with a message that says what is wanted.
func oneInput(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("give one %s; see '%s --help'", what, cmd.CommandPath())
		}
		return nil
	}
}

const anyInput = "pointer, registry reference, folder or .tar archive"

// evidenceExit gives an error from reading or pushing evidence its exit code.
func evidenceExit(err error) error {
	switch {
	case errors.Is(err, evidence.ErrUnavailable):
		return exit(exitNoVerdict, err)
	case errors.Is(err, evidence.ErrUntrusted):
		return exit(exitUntrusted, err)
	case errors.Is(err, evidence.ErrInvalid):
		return exit(exitUntrusted, fmt.Errorf("%w: %w", evidence.ErrInvalid, err))
	}
	return err
}
