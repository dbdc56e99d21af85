package recipe

import (
	"cmp"
	"maps"
	"slices"
)

// Known is a component as the registry has it, with no overlay's values.
type Known struct {
	Component
	// OffersGPUs marks one that makes a node's GPUs allocatable.
	OffersGPUs bool
	// ValuesIn is the type of the one object whose spec repeats the chart's values, if there is any.
	ValuesIn string
}

// Known returns, by name, the components whose health rules select workloads.
func (c *Catalog) Known() ([]Known, error) {
	var all []Known
	for _, name := range slices.Sorted(maps.Keys(c.registry)) {
		entry, lender := c.registry.entry(name), embeddedEntry(name)
		if entry.fault != nil {
			return nil, entry.fault
		}
		k := Known{
			Component:  withDefaults(&componentRef{Name: name}, entry),
			OffersGPUs: entry.OffersGPUs || lender.OffersGPUs, ValuesIn: cmp.Or(entry.ValuesIn, lender.ValuesIn),
		}
		k.Health = cmp.Or(entry.health, lender.health)
		if k.Health != nil && len(k.Health.Workloads) > 0 {
			all = append(all, k)
		}
	}
	return all, nil
}

// New returns an empty resolved recipe. If name is empty, it is named after its criteria.
func New(name string, criteria Criteria) (*Recipe, error) {
	criteria = criteria.normal()
	r := &Recipe{APIVersion: resultVersion, Kind: kindResult, Metadata: Metadata{Name: cmp.Or(name, criteria.name())}, Criteria: criteria}
	return r, checkName("recipe", r.Metadata.Name)
}
