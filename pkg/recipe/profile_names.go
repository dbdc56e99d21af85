package recipe

import (
	"fmt"
	"slices"
	"strings"
)

// Each value of a profile makes a recipe with a name of its own. Pointers, tags,
// policies and the gate go by that name, so one value's evidence never stands for another's.

// choose records the chosen value, or else the default, and names the recipe after it.
func (c *Catalog) choose(meta *Metadata, applied []*overlay, choice *Profile) error {
	o, err := declarer(applied)
	switch {
	case err != nil:
		return err
	case o == nil && choice == nil:
		return nil
	case o == nil:
		return fmt.Errorf("%s has no profile, so %s would change nothing; leave out --profile", meta.Name, choice)
	}
	i := 0
	if choice != nil {
		i = slices.IndexFunc(o.variants, func(v *variant) bool { return v.is(choice) })
	}
	if i < 0 {
		var choices []string
		for _, v := range o.variants {
			choices = append(choices, v.String())
		}
		return fmt.Errorf("%s has no profile %s; use one of: %s", meta.Name, choice, strings.Join(choices, ", "))
	}
	for _, v := range o.variants[1:] {
		if err := c.checkNameIsFree(meta.Name, v); err != nil {
			return err
		}
	}
	selected := o.variants[i].Profile
	meta.Name, meta.SelectedProfile = o.variants[i].nameOf(meta.Name), &selected
	return nil
}

func (c *Catalog) checkNameIsFree(overlay string, v *variant) error {
	name, at := v.nameOf(overlay), v.layer.spec.at()
	if err := checkName("recipe", name); err != nil {
		return at.errorf("with %s, %v", v, err)
	}
	if c.overlays[name] != nil || len(c.variantsNamed(name)) > 1 {
		return at.errorf("%s with %s is called %s, and so is another recipe; rename one", overlay, v, name)
	}
	return nil
}

// variantsOf is empty for an overlay that does not resolve, as for one with no profile.
func (c *Catalog) variantsOf(o *overlay) []*variant {
	if o.Criteria == nil {
		return nil
	}
	applied, _ := c.layersFor(o.criteria)
	declaring, _ := declarer(applied)
	if declaring == nil {
		return nil
	}
	return declaring.variants
}

// namedVariant is an overlay with one value of its profile.
type namedVariant struct {
	overlay string
	profile *Profile
}

// variantsNamed reads a name as an overlay's, followed by a profile and its value.
func (c *Catalog) variantsNamed(name string) []namedVariant {
	var found []namedVariant
	for i, letter := range name {
		if letter != '-' || c.overlays[name[:i]] == nil {
			continue
		}
		for _, v := range c.variantsOf(c.overlays[name[:i]].whole()) {
			if v.suffix() == name[i:] {
				found = append(found, namedVariant{name[:i], &v.Profile})
			}
		}
	}
	return found
}

// namedWith resolves an overlay's name, or the name of one of its values.
func (c *Catalog) namedWith(name string, choice *Profile) (*Recipe, []*builtComponent, error) {
	if c.overlays[name] != nil {
		return c.overlayNamed(name, choice)
	}
	found := c.variantsNamed(name)
	if len(found) == 0 {
		return c.overlayNamed(name, choice)
	}
	v := found[0]
	if choice != nil && !choice.is(v.profile) {
		return nil, nil, fmt.Errorf("%s has the profile %s, and not %s; name %s, or leave out --profile", name, v.profile, choice, v.overlay)
	}
	return c.overlayNamed(v.overlay, v.profile)
}

func (c *Catalog) named(name string) (*Recipe, []*builtComponent, error) {
	return c.namedWith(name, nil)
}

// leavesOf gives an overlay once for each value of its profile, the default first.
func (c *Catalog) leavesOf(o *overlay) []Leaf {
	own := Leaf{Name: o.name, File: o.path, Criteria: o.criteria}
	leaves := []Leaf{own}
	for i, v := range c.variantsOf(o) {
		leaf := own
		leaf.Name, leaf.Profile = v.nameOf(o.name), v.String()
		leaves = append(leaves[:i], leaf)
	}
	return leaves
}
