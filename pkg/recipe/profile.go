package recipe

import (
	"cmp"
	"fmt"
	"strings"
)

// Profile is the value that a recipe has of its overlays' profile. It is inside the digest.
type Profile struct {
	Name  string `yaml:"name" json:"name"`
	Value string `yaml:"value" json:"value"`
	// Advertiser is "external" where the cloud's device plugin offers the GPUs.
	Advertiser string `yaml:"advertiser,omitempty" json:"advertiser,omitempty"`
}

// ParseProfile reads NAME=VALUE.
func ParseProfile(text string) (*Profile, error) {
	name, value, _ := strings.Cut(text, "=")
	p := &Profile{Name: strings.TrimSpace(name), Value: strings.TrimSpace(value)}
	if p.Name == "" || p.Value == "" {
		return nil, fmt.Errorf("%q is not NAME=VALUE; 'aicr recipe list' shows each recipe's profile", text)
	}
	return p, p.validate()
}

// String gives NAME=VALUE, or "" for nil.
func (p *Profile) String() string {
	if p == nil {
		return ""
	}
	return p.Name + "=" + p.Value
}

func (p *Profile) validate() error {
	if p == nil {
		return nil
	}
	if p.Advertiser != "" && p.Advertiser != "external" {
		return fmt.Errorf("unknown advertiser %q; write external, or leave it out", p.Advertiser)
	}
	return cmp.Or(checkName("profile", p.Name), checkName("profile value", p.Value))
}

// is ignores letter case, as the names of recipes do.
func (p *Profile) is(other *Profile) bool { return strings.EqualFold(p.String(), other.String()) }

// suffix ends the name of a recipe that has this value. NVIDIA/aicr names its evidence so.
func (p *Profile) suffix() string {
	if p == nil {
		return ""
	}
	return strings.ToLower("-" + p.Name + "-" + p.Value)
}

// Profiled is a catalog whose recipes must have one value of a profile.
type Profiled struct {
	catalog *Catalog
	choice  *Profile
}

// WithProfile chooses a profile's value. A recipe that lacks it is then an error.
// With nil, each recipe has its default.
func (c *Catalog) WithProfile(choice *Profile) Profiled { return Profiled{c, choice} }

// Resolve is [Catalog.Resolve] with the chosen value.
func (p Profiled) Resolve(query Criteria) (*Recipe, error) {
	r, _, err := p.catalog.resolve(query.normal(), "", p.choice)
	return r, err
}

// Recipe is [Catalog.Recipe] with the chosen value.
func (p Profiled) Recipe(name string) (*Recipe, error) {
	r, _, err := p.catalog.namedWith(name, p.choice)
	return r, err
}

// Load is [Catalog.Load] with the chosen value. A resolved recipe must have it already.
func (p Profiled) Load(file string, data []byte) (*Recipe, error) {
	r, err := p.catalog.loadFile(file, data, p.choice)
	if err != nil {
		return nil, err
	}
	has := r.Metadata.SelectedProfile
	if p.choice != nil && !p.choice.is(has) {
		return nil, fmt.Errorf("%s is resolved already, with %s and not %s; resolve it again with 'aicr recipe --profile %[3]s'",
			file, cmp.Or(has.String(), "no profile"), p.choice)
	}
	return r, nil
}

func (d *differ) profile(from, to *Profile) {
	d.text("profile", from.String(), to.String())
	if from != nil && to != nil {
		d.text("profile advertiser", from.Advertiser, to.Advertiser)
	}
}
