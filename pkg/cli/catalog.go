package cli

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/catalogdir"
	"github.com/aicr-toolkit/aicr/pkg/internal/command"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// catalogFlags choose the catalog that a command works on.
type catalogFlags struct {
	data, catalog string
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

// recipeFlag adds -r.
func (f *catalogFlags) recipeFlag(cmd *cobra.Command, value *string) {
	cmd.Flags().StringVarP(value, "recipe", "r", "", "the `RECIPE`: an overlay's name, an overlay file or a resolved recipe")
	_ = cmd.RegisterFlagCompletionFunc("recipe", f.completeRecipe)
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
	r, err := catalogdir.Recipe(f.catalog, f.data, arg)
	if f.catalog == "" && f.data == "" && catalogdir.IsName(arg) {
		note := checkoutNote(arg, r)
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

// outsideValues names the components whose values or manifests are not those of
// the embedded catalog or of one that is checked out, and so may hold secrets.
func (f *catalogFlags) outsideValues(r *recipe.Recipe) []string {
	public := []*recipe.Recipe{}
	for _, dir := range slices.Compact([]string{"", checkedOut(f.catalog), checkedOut(f.around)}) {
		if c, err := catalogdir.Open(dir, "", ""); err == nil {
			if known, err := c.Resolve(r.Criteria); err == nil {
				public = append(public, known)
			}
		}
	}
	var names []string
	for _, c := range r.Components {
		isKnown := func(known *recipe.Recipe) bool {
			k := known.Component(c.Name)
			return k != nil && (len(c.Values) == 0 || reflect.DeepEqual(c.Values, k.Values)) &&
				slices.Equal(c.Manifests, k.Manifests) && slices.Equal(c.PreManifests, k.PreManifests)
		}
		if len(c.Values)+len(c.Manifests)+len(c.PreManifests) > 0 && !slices.ContainsFunc(public, isKnown) {
			names = append(names, c.Name)
		}
	}
	return names
}

// checkedOut gives dir if it is within a git work tree, else "".
func checkedOut(dir string) string {
	for abs, _ := filepath.Abs(dir); dir != "" && abs != filepath.Dir(abs); abs = filepath.Dir(abs) {
		if exists(filepath.Join(abs, ".git")) {
			return dir
		}
	}
	return ""
}
