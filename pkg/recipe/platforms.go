package recipe

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

const (
	platformsFile = "platforms.yaml"
	kindPlatforms = "Platforms"
	// maxPlatformEntries bounds each list, since every node is held to it.
	maxPlatformEntries = 500
)

// GenericService is any cluster that no managed service claims.
const GenericService = "generic"

// Platforms says how to tell what a cluster is. In each list the first that fits wins.
type Platforms struct {
	Services     []Service     `yaml:"services"`
	Accelerators []Accelerator `yaml:"accelerators"`
	Systems      []System      `yaml:"systems"`
	Faults       []Fault       `yaml:"faults"`
}

// Service is a managed Kubernetes service, or a distribution.
type Service struct {
	Name    string   `yaml:"name"`
	Aliases []string `yaml:"aliases"`
	// Managed is set for a cloud's own service. Any other is generic too.
	Managed bool `yaml:"managed"`
	// Signs are alternatives.
	Signs []Sign `yaml:"signs"`
}

// Sign holds of a node if all that it states does. A * stands for any text.
type Sign struct {
	// Provider is the start of the provider id, up to its first ':' or '.'.
	Provider string `yaml:"provider,omitempty"`
	// Label and Taint are KEY, or KEY=VALUE.
	Label string `yaml:"label,omitempty"`
	Taint string `yaml:"taint,omitempty"`
	// Kubelet and Server are versions.
	Kubelet string `yaml:"kubelet,omitempty"`
	Server  string `yaml:"server,omitempty"`
	OSImage string `yaml:"osImage,omitempty"`
}

// Accelerator is a kind of GPU.
type Accelerator struct {
	Name string `yaml:"name"`
	// Products are whole words of a GPU's name. They are Name if there are none.
	Products []string `yaml:"products"`
}

// System is an operating system.
type System struct {
	Name string `yaml:"name"`
	// IDs are those of os-release, the usual one first. They are Name if the key is left out.
	IDs     []string `yaml:"ids"`
	OSImage string   `yaml:"osImage"`
	// Version says how much of the first number in OSImage is the VERSION_ID: "major", "minor" or none.
	Version string `yaml:"version"`
}

// Fault is what makes a GPU node sick: one of the conditions, or else one of the signs.
type Fault struct {
	Conditions []string `yaml:"conditions,omitempty,flow"`
	// Status is "True" unless it is "False".
	Status string `yaml:"status,omitempty"`
	// Name is what reports call a fault that Signs tell.
	Name  string `yaml:"name,omitempty"`
	Signs []Sign `yaml:"signs,omitempty,flow"`
}

var embeddedPlatforms = sync.OnceValues(func() (*Platforms, error) { return readPlatforms(embeddedLayer()) })

// EmbeddedPlatforms returns those that are built in. Do not change them.
func EmbeddedPlatforms() *Platforms {
	p, _ := embeddedPlatforms() // it is built in, and a test reads it
	return cmp.Or(p, &Platforms{})
}

// Platforms returns what the catalog's own files add to [EmbeddedPlatforms], or nil.
func (c *Catalog) Platforms() *Platforms { return c.platforms }

// Over returns p's entries ahead of lower's. p may be nil.
func (p *Platforms) Over(lower *Platforms) *Platforms {
	if p == nil || lower == nil {
		return cmp.Or(p, lower)
	}
	return &Platforms{
		Services:     slices.Concat(p.Services, lower.Services),
		Accelerators: slices.Concat(p.Accelerators, lower.Accelerators),
		Systems:      slices.Concat(p.Systems, lower.Systems),
		Faults:       slices.Concat(p.Faults, lower.Faults),
	}
}

func (c *Catalog) loadPlatforms() error {
	for _, l := range c.layers {
		if l.embedded || !l.has(platformsFile) {
			continue
		}
		own, err := readPlatforms(l)
		if err != nil {
			return err
		}
		c.platforms = own.Over(c.platforms)
	}
	return nil
}

func readPlatforms(l layer) (*Platforms, error) {
	data, err := l.read(platformsFile)
	if err != nil {
		return nil, err
	}
	doc, err := parseDocument(l.display(platformsFile), data)
	if err != nil {
		return nil, err
	}
	var f struct {
		APIVersion string `yaml:"apiVersion"`
		Kind       string `yaml:"kind"`
		Platforms  `yaml:",inline"`
	}
	if err := cmp.Or(doc.checkHeader(kindPlatforms), yamldoc.DecodeStrict(doc.file, doc.root, &f)); err != nil {
		return nil, err
	}
	return &f.Platforms, f.check(doc)
}

// check also fills in the defaults, and spells names as criteria do.
func (p *Platforms) check(doc document) error {
	var faults []error
	each := func(list string, n int, check func(i int) error) {
		if n > maxPlatformEntries {
			faults = append(faults, doc.at(list).errorf("more than the limit of %d %s", maxPlatformEntries, list))
			return
		}
		for i := range n {
			if err := check(i); err != nil {
				faults = append(faults, doc.atItem(list, i).errorf("%v", err))
			}
		}
	}
	each("services", len(p.Services), func(i int) error { return p.Services[i].check() })
	each("accelerators", len(p.Accelerators), func(i int) error { return p.Accelerators[i].check() })
	each("systems", len(p.Systems), func(i int) error { return p.Systems[i].check() })
	each("faults", len(p.Faults), func(i int) error { return p.Faults[i].check() })
	return errors.Join(faults...)
}

func (d document) atItem(list string, i int) place {
	items := yamldoc.Get(d.root, list)
	if items == nil || i >= len(items.Content) { // it came by an alias or a merge key
		return d.at(list)
	}
	return place{d.file, items.Content[i].Line}
}

func lowerName(what string, name *string) error {
	*name = strings.ToLower(strings.TrimSpace(*name))
	return checkName(what, *name)
}

func (s *Service) check() error {
	for i := range s.Aliases {
		if err := lowerName("alias", &s.Aliases[i]); err != nil {
			return err
		}
	}
	return cmp.Or(lowerName("service", &s.Name), checkSigns(s.Signs))
}

func checkSigns(signs []Sign) error {
	if len(signs) == 0 || len(signs) > maxPlatformEntries {
		return errors.New("give it from 1 to " + strconv.Itoa(maxPlatformEntries) + " signs, such as {label: example.com/pool}")
	}
	for i := range signs {
		sign := &signs[i]
		sign.Provider = strings.ToLower(strings.TrimRight(sign.Provider, ":/*"))
		switch {
		case *sign == Sign{}:
			return errors.New("a sign that states nothing would hold of every node; give it a provider, label, taint, kubelet, server or osImage")
		case strings.ContainsAny(sign.Provider, ":./"):
			return errors.New("a provider is the start of the provider id, up to its first ':' or '.'; write aws for aws:///zone/id")
		}
	}
	return nil
}

func (a *Accelerator) check() error {
	err := lowerName("accelerator", &a.Name)
	if len(a.Products) == 0 {
		a.Products = []string{a.Name}
	}
	for i, words := range a.Products {
		a.Products[i] = strings.NewReplacer(" ", "-", "_", "-", ".", "-").Replace(strings.ToLower(strings.TrimSpace(words)))
	}
	return err
}

func (s *System) check() error {
	if err := lowerName("system", &s.Name); err != nil {
		return err
	}
	if s.IDs == nil {
		s.IDs = []string{s.Name}
	}
	for i, id := range s.IDs {
		s.IDs[i] = strings.ToLower(id)
	}
	if !slices.Contains([]string{"", "major", "minor"}, s.Version) {
		return errors.New("version is major or minor, or is left out")
	}
	return nil
}

func (f *Fault) check() error {
	isTrue, err := strconv.ParseBool(cmp.Or(f.Status, "True"))
	switch {
	case err != nil:
		return errors.New(`status is "True" or "False"`)
	case len(f.Conditions) == 0:
		return cmp.Or(checkName("fault", f.Name), checkSigns(f.Signs))
	case f.Name != "" || len(f.Signs) > 0:
		return errors.New("a fault has conditions, or else a name and signs; make two of it")
	case isTrue:
		f.Status = "True"
	default:
		f.Status = "False"
	}
	return nil
}
