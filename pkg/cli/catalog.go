package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/internal/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// catalogFlags choose the catalog that a command works on.
type catalogFlags struct {
	data, catalog string
	around        string // the catalog that holds the overlay file last read
}

func (f *catalogFlags) register(cmd *cobra.Command) {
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
	if c, err := f.open(); err == nil {
		for _, leaf := range c.Leaves() {
			if strings.HasPrefix(leaf.Name, typed) {
				names = append(names, leaf.Name)
			}
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

func (f *catalogFlags) open() (*recipe.Catalog, error) {
	base, over := f.catalog, []string{f.data}
	if base == "" && f.around != "" {
		if exists(filepath.Join(f.around, "overlays", "base.yaml")) && !sameFile(f.around, f.data) {
			base = f.around
		} else { // a folder made for --data
			over = []string{f.around, f.data}
		}
	}
	c, err := openCatalog(base)
	for _, dir := range over {
		if err == nil && dir != "" {
			if err = checkFolder(dir); err == nil {
				c, err = c.Extend(filepath.ToSlash(dir), os.DirFS(dir))
			}
		}
	}
	return c, err
}

// openCatalog opens a folder, or the embedded catalog for "".
func openCatalog(dir string) (*recipe.Catalog, error) {
	if dir == "" {
		return recipe.Embedded()
	}
	if err := checkFolder(dir); err != nil {
		return nil, err
	}
	return recipe.Open(filepath.ToSlash(dir), os.DirFS(dir))
}

func checkFolder(dir string) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s; name the one that holds registry.yaml", dir)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// recipe takes an overlay's name, an overlay file or a resolved recipe.
func (f *catalogFlags) recipe(arg string) (*recipe.Recipe, error) {
	if arg == "" {
		return nil, errors.New("name a recipe with -r; 'aicr recipe list' shows the catalog's")
	}
	f.around = ""
	var data []byte
	isFile := namesFile(arg)
	if isFile {
		var err error
		if data, err = yamldoc.ReadFile(arg, yamldoc.MaxSize); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no file %s; check the path, or give a name from 'aicr recipe list'", arg)
		} else if err != nil {
			return nil, err
		}
		f.around = catalogAround(arg)
	}
	c, err := f.open()
	if err != nil {
		return nil, err
	}
	var r *recipe.Recipe
	if isFile {
		r, err = c.Load(arg, data)
	} else {
		r, err = c.Recipe(arg)
	}
	if err != nil {
		return nil, err
	}
	return r, bom.Attach(r, c)
}

func namesFile(arg string) bool {
	if info, err := os.Stat(arg); err == nil && !info.IsDir() {
		return true
	}
	return strings.ContainsAny(arg, `/\`) || slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(arg))
}

// catalogAround finds the catalog whose overlays folder holds a file, or gives "".
func catalogAround(file string) string {
	dir := filepath.Dir(file)
	for abs, _ := filepath.Abs(dir); abs != filepath.Dir(abs); abs = filepath.Dir(abs) {
		dir = filepath.Join(dir, "..")
		if filepath.Base(abs) == "overlays" && exists(filepath.Join(dir, "registry.yaml")) {
			return dir
		}
	}
	return ""
}

// outsideValues names the components whose values or manifests are not those of
// the embedded catalog or of one that is checked out, and so may hold secrets.
func (f *catalogFlags) outsideValues(r *recipe.Recipe) []string {
	public := []*recipe.Recipe{}
	for _, dir := range slices.Compact([]string{"", checkedOut(f.catalog), checkedOut(f.around)}) {
		if c, err := openCatalog(dir); err == nil {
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
