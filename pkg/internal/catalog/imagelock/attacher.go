package imagelock

import (
	"errors"
	"io/fs"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// Attacher gives images to any number of one catalog's recipes, and parses no
// part of a lock twice. It is safe for concurrent use.
type Attacher struct {
	own     *Lock // empty if the catalog has no lock, or the embedded one
	catalog *recipe.Catalog
}

// NewAttacher reads the catalog's lock.
func NewAttacher(catalog *recipe.Catalog) (*Attacher, error) {
	own, err := readOwn(catalog.FS())
	if err != nil {
		return nil, err
	}
	return &Attacher{own, catalog}, nil
}

func readOwn(catalog fs.FS) (*Lock, error) {
	data, err := fs.ReadFile(catalog, File)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &Lock{}, nil
	case err != nil:
		return nil, err
	case string(data) == embedded().text:
		return &Lock{}, nil
	}
	return Parse(File, data)
}

// Attach gives each component of r the images that the catalog's lock has for
// it, else those of the embedded lock. A component that came with its images
// keeps them. Likewise it gives a chart that lies in the catalog its digest.
func (a *Attacher) Attach(r *recipe.Recipe) error {
	for i := range r.Components {
		c := &r.Components[i]
		if c.ChartDigest != "" {
			continue
		}
		digest, err := a.catalog.ChartDigest(c)
		if err != nil {
			return err
		}
		c.ChartDigest = digest
	}
	if len(a.own.Entries) > 0 {
		a.own.Attach(r, a.catalog)
	}
	lock, err := embedded().partFor(r)
	if err != nil {
		return err
	}
	lock.Attach(r, a.catalog)
	return nil
}
