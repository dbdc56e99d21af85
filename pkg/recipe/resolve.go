package recipe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/nearest"
)

// Resolve merges the overlays that match a query. If the query states a
// criterion that none of them serves, the error is an [*UnservedError].
func (c *Catalog) Resolve(query Criteria) (*Recipe, error) {
	return c.WithProfile(nil).Resolve(query)
}

// Recipe resolves the criteria of the overlay of that name. It also takes any name of [Catalog.Leaves].
func (c *Catalog) Recipe(name string) (*Recipe, error) {
	r, _, err := c.named(name)
	return r, err
}

func (c *Catalog) overlayNamed(name string, choice *Profile) (*Recipe, []*builtComponent, error) {
	o := c.overlays[name]
	if o == nil {
		near := nearest.Name(name, slices.Sorted(maps.Keys(c.overlays)))
		if near != "" {
			return nil, nil, fmt.Errorf("unknown recipe %q; did you mean %q?", name, near)
		}
		return nil, nil, fmt.Errorf("unknown recipe %q; 'aicr recipe list' shows their names", name)
	}
	o = o.whole()
	if o.unreadable {
		return nil, nil, o.fault
	}
	if o.Criteria == nil {
		return nil, nil, o.spec.at().errorf("overlay %s has no criteria, so it is only a parent; name one of its children", name)
	}
	return c.resolve(o.criteria, name, choice)
}

// resolve finds a name for the recipe if it is given none.
func (c *Catalog) resolve(query Criteria, name string, choice *Profile) (*Recipe, []*builtComponent, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	applied, err := c.layersFor(query)
	if err != nil {
		return nil, nil, err
	}
	if err := c.checkServed(query, applied); err != nil {
		return nil, nil, err
	}
	meta := Metadata{Name: query.name()}
	for _, o := range applied {
		meta.AppliedOverlays = append(meta.AppliedOverlays, o.name)
		if o.Criteria != nil && o.criteria == query {
			meta.Name = o.name
		}
	}
	meta.Name = cmp.Or(name, meta.Name)
	if err := c.choose(&meta, applied, choice); err != nil {
		return nil, nil, err
	}
	return c.assemble(meta, query, applied)
}

// layersFor returns the overlays that a query applies, in order: the chains of
// the matches that are no other match's ancestor, the least specific first.
func (c *Catalog) layersFor(query Criteria) ([]*overlay, error) {
	var matches []*overlay
	for _, k := range query.key().generalizations() {
		matches = append(matches, c.withCriteria(k)...)
	}
	slices.SortFunc(matches, func(a, b *overlay) int {
		return cmp.Or(a.criteria.key().specificity()-b.criteria.key().specificity(), strings.Compare(a.name, b.name))
	})
	chains := make([][]*overlay, len(matches))
	isAncestor := map[*overlay]bool{}
	for i, o := range matches {
		chain, err := c.chain(o)
		if err != nil {
			return nil, err
		}
		chains[i] = chain
		for _, ancestor := range chain[:len(chain)-1] {
			isAncestor[ancestor] = true
		}
	}
	applied := []*overlay{c.overlays[rootName].whole()}
	for i, o := range matches {
		for _, link := range chains[i] {
			if !isAncestor[o] && !slices.Contains(applied, link) {
				applied = append(applied, link)
			}
		}
	}
	return applied, nil
}

const maxChain = 100

// chain returns an overlay's ancestors from the root down, and then itself.
func (c *Catalog) chain(o *overlay) ([]*overlay, error) {
	chain := []*overlay{o}
	for o.parent() != "" {
		parent := c.overlays[o.parent()]
		if parent == nil {
			return nil, o.spec.at("base").errorf("%s", unknown("base overlay", o.parent(), c.overlays))
		}
		parent = parent.whole()
		switch {
		case slices.Contains(chain, parent):
			return nil, o.spec.at("base").errorf("the bases form a cycle: %s has base %s, which descends from it", o.name, parent.name)
		case len(chain) == maxChain:
			return nil, o.spec.at("base").errorf("the chain of bases is longer than the limit of %d", maxChain)
		}
		chain, o = append(chain, parent), parent
	}
	slices.Reverse(chain)
	return chain, nil
}

// assemble merges layers and their mixins. The caller holds c.mu.
func (c *Catalog) assemble(meta Metadata, criteria Criteria, applied []*overlay) (*Recipe, []*builtComponent, error) {
	d := &draft{applied: applied, refs: map[string]*componentRef{}}
	for _, o := range applied {
		if o.fault != nil {
			return nil, nil, o.fault
		}
		c.apply(d, o)
	}
	if err := c.applyMixins(d); err != nil {
		return nil, nil, err
	}
	if err := c.applyProfile(d, meta.SelectedProfile); err != nil {
		return nil, nil, err
	}
	if err := checkSettingPhases(d.validation, d.constraintAt); err != nil {
		return nil, nil, err
	}
	if len(d.rules) > maxRules {
		return nil, nil, applied[len(applied)-1].spec.at().errorf("more than the limit of %d rules in one recipe", maxRules)
	}
	parts, err := c.components(d)
	if err != nil {
		return nil, nil, err
	}
	r := &Recipe{
		APIVersion: resultVersion, Kind: kindResult, Metadata: meta, Criteria: criteria,
		Constraints: slices.SortedFunc(slices.Values(d.constraints), compareConstraints),
		Components:  make([]Component, len(parts)),
		Validation:  d.validation,
		Rules:       slices.Clone(d.rules),
	}
	for i, part := range parts {
		r.Components[i] = part.Component
	}
	var cycle []string
	r.DeploymentOrder, cycle = deploymentOrder(r.Components)
	if cycle != nil {
		return nil, nil, d.dependencyAt(cycle[0], cycle[1]).errorf("%v", cycleError(cycle))
	}
	return r, parts, nil
}

// dependencyAt finds the layer that made one component depend on another.
func (d *draft) dependencyAt(component, dependency string) place {
	for _, o := range slices.Backward(d.applied) {
		for _, ref := range o.ComponentRefs {
			if ref.Name == component && slices.Contains(ref.DependencyRefs, dependency) {
				return o.spec.at("componentRefs", component, "dependencyRefs", dependency)
			}
		}
	}
	return d.refs[component].at
}

// deploymentOrder keeps taking the first component whose dependencies are all
// placed. The components are sorted by name. If it is stuck, it returns a cycle.
func deploymentOrder(components []Component) (order, cycle []string) {
	waiting := make(map[string][]string, len(components))
	for i := range components {
		waiting[components[i].Name] = components[i].DependencyRefs
	}
	waits := func(name string) bool { _, ok := waiting[name]; return ok }
	order = make([]string, 0, len(components))
	for i := 0; i < len(components); i++ {
		if name := components[i].Name; waits(name) && !slices.ContainsFunc(waiting[name], waits) {
			order = append(order, name)
			delete(waiting, name)
			i = -1
		}
	}
	if len(waiting) == 0 {
		return order, nil
	}
	name := slices.Min(slices.Collect(maps.Keys(waiting)))
	for !slices.Contains(cycle, name) {
		cycle = append(cycle, name)
		name = waiting[name][slices.IndexFunc(waiting[name], waits)]
	}
	return nil, append(cycle[slices.Index(cycle, name):], name)
}

func cycleError(cycle []string) error {
	return fmt.Errorf("the dependencies form a cycle: %s; remove one", strings.Join(cycle, " → "))
}
