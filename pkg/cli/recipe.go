package cli

import "github.com/spf13/cobra"

func (a *app) addRecipeCommands(root, evidence *cobra.Command) {}
