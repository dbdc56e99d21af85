package snapshot

import (
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// learnPlatforms makes public the built-in names, and those that the recipe is for.
func (m *masker) learnPlatforms(c recipe.Criteria) {
	m.learn(c.Service, c.Accelerator, c.OS)
	builtin := recipe.EmbeddedPlatforms()
	for _, service := range builtin.Services {
		m.learn(service.Name)
		m.learn(service.Aliases...)
	}
	for _, a := range builtin.Accelerators {
		m.learn(a.Name)
	}
	for _, system := range builtin.Systems {
		m.learn(system.Name)
		m.learn(system.IDs...)
	}
}

func (m *masker) accelerator(name string) string {
	if m.known[name] {
		return name
	}
	return m.product(name)
}

// publish has an ID under the name that a published node gives it.
func (p *Platform) publish(m *masker) *Platform {
	if p == nil {
		return nil
	}
	out := &Platform{Aliases: map[string][]string{}, Systems: mapEntries(p.Systems, m.version, m.name)}
	for _, service := range sortedKeys(p.Aliases) {
		name := m.name(service)
		out.Aliases[name] = mapItems(p.Aliases[service], m.name)
	}
	return out
}

// onPublicCloud reports whether a cloud sets the group's instance type and region.
func (g *NodeGroup) onPublicCloud() bool {
	return slices.ContainsFunc(recipe.EmbeddedPlatforms().Services, func(service recipe.Service) bool {
		isCloud := func(sign recipe.Sign) bool { return sign.Provider == g.Provider }
		return service.Managed && service.Name == g.Service || service.Name == recipe.GenericService && slices.ContainsFunc(service.Signs, isCloud)
	})
}
