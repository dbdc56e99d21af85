package recipe

import (
	"bytes"
	"slices"
)

// encodedRecipe is a resolved recipe with the material of each of its
// components. It is kept, so it is never handed to a caller.
type encodedRecipe struct {
	*Recipe
	parts [][]byte
}

func (c *Catalog) encode(name string) (encodedRecipe, error) {
	if kept, ok := c.encoded.Load(name); ok {
		return kept.(encodedRecipe), nil
	}
	r, parts, err := c.named(name)
	if err != nil {
		return encodedRecipe{}, err
	}
	e := encodedRecipe{r, make([][]byte, len(parts))}
	for i, part := range parts {
		e.parts[i] = part.canonical()
	}
	c.encoded.Store(name, e)
	return e, nil
}

// Digest is the digest of Recipe(name). Over many recipes it is much quicker,
// since it encodes each distinct component once.
func (c *Catalog) Digest(name string) (string, error) {
	e, err := c.encode(name)
	if err != nil {
		return "", err
	}
	return digest(e.Recipe, e.parts), nil
}

// Diff is [Diff] from c's recipe of that name to other's. Like Digest, it is
// much quicker over many recipes.
func (c *Catalog) Diff(other *Catalog, name string) ([]Change, error) {
	from, err := c.encode(name)
	if err != nil {
		return nil, err
	}
	to, err := other.encode(name)
	if err != nil {
		return nil, err
	}
	return Diff(from.without(to), to.without(from)), nil
}

// without leaves out the components that other has too.
func (e encodedRecipe) without(other encodedRecipe) *Recipe {
	rest := *e.Recipe
	rest.Components = nil
	for i, part := range e.parts {
		if !slices.ContainsFunc(other.parts, func(theirs []byte) bool { return bytes.Equal(part, theirs) }) {
			rest.Components = append(rest.Components, e.Components[i])
		}
	}
	return &rest
}
