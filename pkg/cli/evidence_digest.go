package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

func (a *app) digestCommand() *cobra.Command {
	var catalog catalogFlags
	var name string
	cmd := &cobra.Command{
		Use:   "digest -r RECIPE",
		Short: "Print the digest that evidence for a recipe must carry",
		Long: `Print the SHA-256 of a recipe's material, in hex. Comments, key order and file
names do not change it. A pin, value, manifest, constraint or check does.`,
		Example: `  aicr evidence digest -r a100-oke-ubuntu-training-kubeflow
  aicr evidence digest -r recipes/overlays/b200-gke-cos-training.yaml`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			r, err := catalog.recipe(name)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(a.Out(), r.Digest())
			return err
		},
	}
	catalog.register(cmd)
	catalog.recipeFlag(cmd, &name)
	return cmd
}
