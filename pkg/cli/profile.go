package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/internal/command"
)

// profileFlag adds --profile.
func (f *catalogFlags) profileFlag(cmd *cobra.Command) {
	command.ProfileFlag(cmd.Flags(), &f.profile)
	_ = cmd.RegisterFlagCompletionFunc("profile", f.completeProfile)
}

func (f *catalogFlags) completeProfile(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	var choices []string
	c, err := f.open()
	if err == nil {
		for _, leaf := range c.Leaves() {
			if leaf.Profile != "" {
				choices = append(choices, leaf.Profile)
			}
		}
	}
	slices.Sort(choices)
	return slices.Compact(choices), cobra.ShellCompDirectiveNoFileComp
}
