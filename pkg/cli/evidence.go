package cli

import "github.com/spf13/cobra"

func (a *app) addEvidenceCommands(root, evidence *cobra.Command) {}
