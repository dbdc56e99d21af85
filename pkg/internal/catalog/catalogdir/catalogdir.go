// Package catalogdir finds the catalog and the recipe that a command line
// names, so that both programs read --catalog, --data and -r alike.
package catalogdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// Open lays data over a catalog: the named one, else the one that Around found,
// else the embedded one. Each folder may be "".
func Open(catalog, data, around string) (*recipe.Catalog, error) {
	over := []string{data}
	if catalog == "" && around != "" {
		if isFile(filepath.Join(around, "overlays", "base.yaml")) && !SameFile(around, data) {
			catalog = around
		} else { // a folder made for --data
			over = []string{around, data}
		}
	}
	var c *recipe.Catalog
	var err error
	if catalog == "" {
		c, err = recipe.Embedded()
	} else {
		c, err = read(catalog, recipe.Open)
	}
	for _, dir := range over {
		if err == nil && dir != "" {
			c, err = read(dir, c.Extend)
		}
	}
	return c, err
}

func read(dir string, open func(string, fs.FS) (*recipe.Catalog, error)) (*recipe.Catalog, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("there is no folder %s; name the one that holds registry.yaml, with --catalog or --data", dir)
	}
	return open(filepath.ToSlash(dir), os.DirFS(dir))
}

// Recipe takes an overlay's name, an overlay file or a resolved recipe, and gives it its images.
// A nil profile is the recipe's default.
func Recipe(catalog, data, arg string, profile *recipe.Profile) (*recipe.Recipe, error) {
	if arg == "" {
		return nil, errors.New("name a recipe with -r; 'aicr recipe list' shows the catalog's")
	}
	c, err := Open(catalog, data, Around(arg))
	if err != nil {
		return nil, err
	}
	r, err := load(c.WithProfile(profile), arg)
	if err != nil {
		return nil, err
	}
	return r, bom.Attach(r, c)
}

// IsName reports whether arg stands for an overlay's name, and not for a file.
func IsName(arg string) bool {
	return !isFile(arg) && !strings.ContainsAny(arg, `/\`) && !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(arg))
}

func load(c recipe.Profiled, arg string) (*recipe.Recipe, error) {
	if IsName(arg) {
		return c.Recipe(arg)
	}
	text, err := yamldoc.ReadFile(arg, yamldoc.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file %s; check the path, or give a name from 'aicr recipe list'", arg)
	} else if err != nil {
		return nil, err
	}
	return c.Load(arg, text)
}

// Around finds the catalog whose overlays folder holds a file, or gives "".
func Around(file string) string {
	dir := filepath.Dir(file)
	for abs, _ := filepath.Abs(dir); isFile(file) && abs != filepath.Dir(abs); abs = filepath.Dir(abs) {
		dir = filepath.Join(dir, "..")
		if filepath.Base(abs) == "overlays" && isFile(filepath.Join(dir, "registry.yaml")) {
			return dir
		}
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// SameFile reports whether two paths lead to one file or folder.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
