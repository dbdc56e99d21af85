// Package cli holds the commands of aicr: flags in, a report out.
package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/buildinfo"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/nearest"
	"github.com/aicr-toolkit/aicr/pkg/internal/command"
)

// The exit codes other than 0.
const (
	exitFailed    = 1 // the cluster or the evidence does not show that the recipe passed
	exitUsage     = 2 // bad usage or input
	exitUntrusted = 3 // tampered, unsigned, revoked or not trusted
	exitNoVerdict = 4 // could not tell, sign or push
)

// exitError gives an error its exit code. Any other error exits with exitUsage.
type exitError struct {
	code int
	err  error // nil if the report has already said why
}

func exit(code int, err error) error { return &exitError{code: code, err: err} }

func (e *exitError) ExitCode() int { return e.code }
func (e *exitError) Unwrap() error { return e.err }

func (e *exitError) Error() string {
	if e.err == nil {
		return ""
	}
	return e.err.Error()
}

// app is what every command writes to and reads from.
type app struct {
	*command.Streams
}

// Main runs aicr on the process's arguments and returns its exit code.
func Main() int {
	err := command.Run(Command())
	if err == nil {
		return 0
	}
	if coded, ok := errors.AsType[*exitError](err); ok {
		return coded.code
	}
	return exitUsage
}

// Command returns the aicr command with all its subcommands. It reads and writes
// the streams that are set on it or on its parent. An error that stands for an
// exit code other than 2 has the method ExitCode() int.
func Command() *cobra.Command {
	root := group("aicr", "Prove that a GPU Kubernetes cluster runs a recipe correctly", `  aicr recipe list
  aicr validate -r a100-oke-ubuntu-training-kubeflow --read-only
  aicr evidence verify out/pointer.yaml --key cosign.pub`)
	a := &app{command.NewStreams(root)}
	root.Version = buildinfo.Version()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.SetUsageFunc(command.Usage)

	evidence := group("evidence", "Verify, publish and inspect evidence", `  aicr evidence verify out/pointer.yaml --key cosign.pub
  aicr evidence gate --base origin/main`)
	root.AddCommand(evidence, a.snapshotCommand(), a.validateCommand(), a.versionCommand())
	a.addRecipeCommands(root, evidence)
	a.addEvidenceCommands(root, evidence)
	a.addBOMCommands(root)
	a.addProbeCommands(root)
	root.AddCommand(a.completionCommand())
	explainArguments(root)
	return root
}

// explainArguments adds the next step to Cobra's refusals of too many or too few arguments.
func explainArguments(cmd *cobra.Command) {
	for _, sub := range cmd.Commands() {
		explainArguments(sub)
	}
	check := cmd.Args
	if check != nil && !cmd.HasSubCommands() {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return fmt.Errorf("%w; use it as in\n%s", err, cmd.Example)
			}
			return nil
		}
	}
}

// group is a command that only holds others. Cobra would answer a misspelt
// subcommand of it with help and exit 0, which a script would take for a pass.
func group(use, short, example string) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Example: example, Args: cobra.ArbitraryArgs,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(cmd *cobra.Command, args []string) error {
			var names []string
			for _, sub := range cmd.Commands() {
				if sub.IsAvailableCommand() {
					names = append(names, sub.Name())
				}
			}
			if len(args) > 0 {
				return fmt.Errorf("unknown command %q; %s", args[0], nearest.Hint(args[0], names))
			}
			defer cmd.SetOut(cmd.OutOrStdout())
			cmd.SetOut(cmd.ErrOrStderr())
			return errors.Join(cmd.Help(), exit(exitUsage, nil))
		},
	}
}

// completionCommand stands in for Cobra's, whose help has no example.
func (a *app) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "completion bash|zsh|fish|powershell", Short: "Print a shell's completion script",
		Example: `  source <(aicr completion bash)
  aicr completion zsh > "${fpath[1]}/_aicr"
  aicr completion fish > ~/.config/fish/completions/aicr.fish`,
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root := cmd.Root(); strings.Join(args, " ") {
			case "bash":
				return root.GenBashCompletionV2(a.Out(), true)
			case "zsh":
				return root.GenZshCompletion(a.Out())
			case "fish":
				return root.GenFishCompletion(a.Out(), true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(a.Out())
			}
			return errors.New("name a shell: " + strings.Join(cmd.ValidArgs, ", "))
		},
	}
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Example: "  aicr version", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(a.Out(), "aicr", buildinfo.Version())
			return err
		},
	}
}

// completeWords has the shell offer words for a flag.
func completeWords(cmd *cobra.Command, flag string, words []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}
