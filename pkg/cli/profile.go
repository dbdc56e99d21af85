package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// profileFlag adds --profile.
func (f *catalogFlags) profileFlag(cmd *cobra.Command) {
	cmd.Flags().Func("profile", "give the recipe's profile a value, as `NAME=VALUE`", func(text string) error {
		choice, err := recipe.ParseProfile(text)
		if f.profile != nil && f.profile.String() != choice.String() {
			return errors.New("a recipe has one profile, with one value; give --profile once")
		}
		f.profile = choice
		return err
	})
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
