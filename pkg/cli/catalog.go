package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/catalogdir"
	"github.com/aicr-toolkit/aicr/pkg/internal/command"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// catalogFlags choose the catalog that a command works on.
type catalogFlags struct {
	data, catalog string
	profile       *recipe.Profile
	around        string         // the catalog that holds the overlay file last read
	cmd           *cobra.Command // whose standard error takes notes
}

func (f *catalogFlags) register(cmd *cobra.Command) {
	f.cmd = cmd
	cmd.Flags().StringVar(&f.data, "data", "", "lay the folder `DIR` over the catalog")
	cmd.Flags().StringVar(&f.catalog, "catalog", "", "use the catalog in `DIR`, not the embedded one")
	_ = cmd.MarkFlagDirname("data")
	_ = cmd.MarkFlagDirname("catalog")
}

// recipeFlag adds -r and --profile to a command that has no other way to name a recipe.
func (f *catalogFlags) recipeFlag(cmd *cobra.Command, value *string) {
	f.nameFlags(cmd, value)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if f.profile != nil && *value == "" {
			return command.ErrProfileAlone
		}
		return nil
	}
}

func (f *catalogFlags) nameFlags(cmd *cobra.Command, value *string) {
	cmd.Flags().StringVarP(value, "recipe", "r", "", "the `RECIPE`: an overlay's name, an overlay file or a resolved recipe")
	_ = cmd.RegisterFlagCompletionFunc("recipe", f.completeRecipe)
	f.profileFlag(cmd)
}

// completeRecipe offers the leaves, and leaves files to the shell.
func (f *catalogFlags) completeRecipe(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	c, err := f.open()
	if err == nil {
		for _, leaf := range c.Leaves() {
			if strings.HasPrefix(leaf.Name, typed) {
				names = append(names, leaf.Name)
			}
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

func (f *catalogFlags) open() (*recipe.Catalog, error) {
	return catalogdir.Open(f.catalog, f.data, f.around)
}

// recipe takes an overlay's name, an overlay file or a resolved recipe.
func (f *catalogFlags) recipe(arg string) (*recipe.Recipe, error) {
	f.around = catalogdir.Around(arg)
	r, err := catalogdir.Recipe(f.catalog, f.data, arg, f.profile)
	if f.catalog == "" && f.data == "" && catalogdir.IsName(arg) {
		note := checkoutNote(arg, f.profile, r)
		if note != "" {
			command.NewStreams(f.cmd).Note(note)
		}
	}
	return r, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
