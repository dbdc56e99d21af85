package cli

import "github.com/spf13/cobra"

func (a *app) addBOMCommands(root *cobra.Command) {}
