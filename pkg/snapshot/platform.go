package snapshot

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// Platform is what a catalog's platforms decided of a cluster, beyond its nodes'
// facts. With it a snapshot is judged alike wherever that catalog is lacking.
type Platform struct {
	// Aliases are, by service, the other names that a recipe may call it by.
	Aliases map[string][]string `yaml:"aliases,omitempty,flow"`
	// Systems are the os-release IDs that criteria call otherwise.
	Systems map[string]string `yaml:"systems,omitempty,flow"`
	// Faults are those that the catalog adds to the built-in ones. They are never published.
	Faults []recipe.Fault `yaml:"faults,omitempty"`
}

// Recognise decides each node's service, accelerator and system, and records
// that. Own is what a catalog adds to the built-in platforms. If it is nil, what
// was recorded stays. So does a published snapshot, which lacks what they go by.
func (s *Snapshot) Recognise(own *recipe.Platforms) {
	if own == nil && s.Platform != nil || s.Metadata.Masked || slices.ContainsFunc(s.Nodes, func(g NodeGroup) bool { return len(g.Signs) > 0 }) {
		return
	}
	d := decision{Platforms: own.Over(recipe.EmbeddedPlatforms()), server: s.Server.Version, imported: s.Metadata.Imported}
	s.Nodes = d.groups(s.Nodes)
	d.imported = false
	s.LiveNodes = d.groups(s.LiveNodes)

	s.Platform = &Platform{Aliases: map[string][]string{}, Systems: map[string]string{}}
	if own != nil {
		s.Platform.Faults = slices.DeleteFunc(slices.Clone(own.Faults), isBuiltinFault)
	}
	for i := range s.Nodes {
		d.record(s.Platform, &s.Nodes[i])
	}
}

// Services returns a service's name, and the others that a recipe may call it by.
func (s *Snapshot) Services(service string) []string {
	return append([]string{service}, cmp.Or(s.Platform, &Platform{}).Aliases[service]...)
}

// A decision is made of one cluster.
type decision struct {
	*recipe.Platforms
	server string
	// imported nodes have too few labels to show that no service claims them.
	imported bool
}

func (d decision) record(p *Platform, g *NodeGroup) {
	service := d.named(g.Service)
	aliases := slices.Clone(service.Aliases)
	if !service.Managed && g.Service != "" && g.Service != recipe.GenericService {
		aliases = append(aliases, recipe.GenericService)
	}
	if len(aliases) > 0 {
		p.Aliases[g.Service] = aliases
	}
	for _, id := range []string{g.OSID, strings.ToLower(g.Labels[labelOSID])} {
		i := slices.IndexFunc(d.Systems, func(system recipe.System) bool { return slices.Contains(system.IDs, id) })
		if i >= 0 && d.Systems[i].Name != id {
			p.Systems[id] = d.Systems[i].Name
		}
	}
}

// named joins the entries of one name, so that a catalog may add a sign to a built-in service.
func (d decision) named(name string) (all recipe.Service) {
	for _, service := range d.Services {
		if service.Name == name {
			all.Name, all.Managed = name, all.Managed || service.Managed
			all.Aliases = slices.Compact(slices.Sorted(slices.Values(slices.Concat(all.Aliases, service.Aliases))))
		}
	}
	return all
}

func (d decision) groups(groups []NodeGroup) []NodeGroup {
	var out []NodeGroup
	managed := map[string]string{} // by provider
	for i := range groups {
		for _, g := range d.byService(&groups[i]) {
			g.Accelerator = acceleratorName(d.Accelerators, g.Product())
			g.OSID, g.OSVersion = d.osRelease(&g)
			if g.Provider != "" && d.named(g.Service).Managed {
				managed[g.Provider] = g.Service
			}
			out = append(out, g)
		}
	}
	for i := range out {
		g := &out[i]
		if g.Service != "" && g.Service != recipe.GenericService {
			continue
		}
		// A node that its owner joined to a managed cluster has none of the service's labels.
		g.Service = cmp.Or(managed[g.Provider], g.Service, g.Provider)
		if g.Service == "" && !d.imported {
			g.Service = recipe.GenericService
		}
	}
	markUnlabelled(out)
	return out
}

// byService splits a group whose members show different services.
func (d decision) byService(g *NodeGroup) []NodeGroup {
	parts := map[string]NodeGroup{}
	for n := range g.members() {
		service := d.service(n)
		part, seen := parts[service]
		if !seen {
			part = NodeGroup{NodeFacts: g.NodeFacts, Labels: g.Labels}
			part.Service = service
		}
		part.Count += n.count
		if len(g.Members) > 0 {
			part.Members = append(part.Members, n.Node)
		}
		parts[service] = part
	}
	var all []NodeGroup
	for _, service := range sortedKeys(parts) {
		all = append(all, parts[service])
	}
	return all
}

func (d decision) service(n member) string {
	for _, service := range d.Services {
		if n.showsAny(service.Signs, d.server) {
			return service.Name
		}
	}
	if n.group.Provider == "" { // an earlier release kept only what it made of the provider id
		return n.group.Service
	}
	return ""
}

var majorMinor = regexp.MustCompile(`(\d+)(\.\d+)?`)

// osRelease reads the ID and VERSION_ID back out of a PRETTY_NAME.
func (d decision) osRelease(g *NodeGroup) (id, version string) {
	i := slices.IndexFunc(d.Systems, func(system recipe.System) bool { return system.OSImage != "" && fits(system.OSImage, g.OSImage) })
	if i < 0 || len(d.Systems[i].IDs) == 0 {
		return g.OSID, g.OSVersion
	}
	system, number := d.Systems[i], majorMinor.FindStringSubmatch(g.OSImage)
	switch {
	case number == nil || system.Version == "":
		return system.IDs[0], ""
	case system.Version == "major":
		return system.IDs[0], number[1]
	}
	return system.IDs[0], number[0]
}

func hasWords(product, words string) bool {
	return strings.Contains("-"+slug(product)+"-", "-"+slug(words)+"-")
}

func knownAccelerator(known []recipe.Accelerator, product string) string {
	padded := "-" + slug(product) + "-"
	for _, a := range known {
		if slices.ContainsFunc(a.Products, func(words string) bool { return strings.Contains(padded, "-"+words+"-") }) {
			return a.Name
		}
	}
	return ""
}

// acceleratorName gives a GPU that is not known its own name, less its maker and how it is divided.
func acceleratorName(known []recipe.Accelerator, product string) string {
	if name := knownAccelerator(known, product); name != "" {
		return name
	}
	name, _, _ := strings.Cut("-"+slug(product)+"-", "-mig-")
	name, _, _ = strings.Cut(name, "-shared-")
	for _, maker := range []string{"-nvidia-", "-tesla-"} {
		name = strings.Replace(name, maker, "-", 1)
	}
	return strings.Trim(name, "-")
}

// slug spells a text as criteria are spelt.
func slug(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "-")
}

// providerOf keeps the kind of a provider id, and nothing that tells one machine from another.
func providerOf(id string) string {
	scheme, _, found := strings.Cut(id, "://")
	switch {
	case strings.HasPrefix(id, "ocid1."):
		return "ocid1"
	case !found:
		return ""
	}
	scheme, _, _ = strings.Cut(scheme, ".")
	return slug(scheme)
}
