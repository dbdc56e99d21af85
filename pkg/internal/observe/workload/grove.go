package workload

import (
	"cmp"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
)

type podCliqueSet struct {
	Replicas count `yaml:"replicas"`
	Template struct {
		Cliques       []clique        `yaml:"cliques"`
		ScalingGroups []scalingGroup  `yaml:"podCliqueScalingGroups"`
		Constraint    groveConstraint `yaml:"topologyConstraint"`
		Priority      text            `yaml:"priorityClassName"`
	} `yaml:"template"`
}

// clique is Grove's word for the pods of one role. It has nothing to do with an NVLink clique.
type clique struct {
	Name        string          `yaml:"name"`
	Labels      map[string]text `yaml:"labels"`
	Annotations map[string]text `yaml:"annotations"`
	Constraint  groveConstraint `yaml:"topologyConstraint"`
	Spec        struct {
		Replicas     count   `yaml:"replicas"`
		MinAvailable count   `yaml:"minAvailable"`
		Pod          podSpec `yaml:"podSpec"`
	} `yaml:"spec"`
}

func (c *clique) template() *template {
	return &template{Metadata: metadata{Labels: c.Labels, Annotations: c.Annotations}, Spec: c.Spec.Pod}
}

type scalingGroup struct {
	Cliques      []text          `yaml:"cliqueNames"`
	Annotations  map[string]text `yaml:"annotations"`
	Replicas     count           `yaml:"replicas"`
	MinAvailable count           `yaml:"minAvailable"`
	Constraint   groveConstraint `yaml:"topologyConstraint"`
}

type groveConstraint struct {
	Topology text `yaml:"topologyName"`
	Pack     struct {
		Required  text `yaml:"required"`
		Preferred text `yaml:"preferred"`
	} `yaml:"pack"`
	PackDomain text `yaml:"packDomain"`
}

func (p *podCliqueSet) templates() []*template {
	var all []*template
	for i := range p.Template.Cliques {
		all = append(all, p.Template.Cliques[i].template())
	}
	return all
}

// groveScope is what a clique inherits from its scaling group and its set.
type groveScope struct {
	topology text
	within   placement
	mnnvl    string
	wanted   int64 // copies of the clique that are made
}

// plan makes a gang of each of the set's replicas: its cliques' minimums, and
// the minimum of replicas of each scaling group.
func (p *podCliqueSet) plan(g *gang) {
	g.setScheduler("", g.groveScheduler())
	g.priority = p.Template.Priority
	g.queue = g.label(kaiQueue)
	if g.record.Scheduler == volcano {
		g.queue = g.annotation(volcanoQueue)
	}
	if len(p.Template.Cliques) == 0 {
		g.note("no-container", 0, "", "")
	}
	scope := g.enter(groveScope{wanted: 1}, p.Replicas.value, &g.root, p.Template.Constraint, g.Metadata.Annotations)
	g.root.copies = p.Replicas.value
	grouped := map[string]bool{}
	for _, group := range p.Template.ScalingGroups {
		part := unit{copies: g.minimum(group.MinAvailable, 1, group.Replicas.or(1))}
		inner := g.enter(scope, group.Replicas.or(1), &part, group.Constraint, group.Annotations)
		for _, name := range group.Cliques {
			switch i := slices.IndexFunc(p.Template.Cliques, func(c clique) bool { return c.Name == name.value }); {
			case i < 0:
				g.note("clique-unknown", name.line, "", name.value)
			case grouped[name.value]:
				g.note("clique-twice", name.line, "", name.value)
			default:
				grouped[name.value] = true
				part.parts = append(part.parts, g.addClique(&p.Template.Cliques[i], inner))
			}
		}
		if len(part.parts) > 0 {
			g.root.parts = append(g.root.parts, part)
		}
	}
	for i, c := range p.Template.Cliques {
		if !grouped[c.Name] {
			g.root.parts = append(g.root.parts, g.addClique(&p.Template.Cliques[i], scope))
		}
	}
}

func (g *gang) groveScheduler() string {
	if c := g.recipe.Component("grove"); c != nil {
		config, _ := c.Values["config"].(map[string]any)
		scheduler, _ := config["scheduler"].(map[string]any)
		name, _ := scheduler["defaultProfileName"].(string)
		return cmp.Or(name, kai)
	}
	return kai
}

func (g *gang) minimum(stated count, fallback, replicas int64) int64 {
	if stated.line != 0 && (stated.value < 1 || stated.value > replicas) {
		g.note("gang-size", stated.line, "minAvailable", "")
	}
	return stated.or(fallback)
}

func (g *gang) addClique(c *clique, scope groveScope) unit {
	replicas := max(1, c.Spec.Replicas.value)
	part := unit{copies: 1}
	scope = g.enter(scope, replicas, &part, c.Constraint, c.Annotations)
	members := g.addPods(c.template(), g.minimum(c.Spec.MinAvailable, replicas, replicas), scope.wanted)
	members.set.channel = scope.mnnvl != "" && scope.mnnvl != "none" && members.set.requests[gpu] > 0
	part.parts = []unit{members}
	return part
}

// enter gives a unit its constraint, and returns the scope of what is inside it.
func (g *gang) enter(outer groveScope, replicas int64, u *unit, c groveConstraint, annotations map[string]text) groveScope {
	inner := groveScope{
		topology: cmp.Or(outer.topology, c.Topology), within: outer.within,
		mnnvl: cmp.Or(annotations["grove.io/mnnvl-group"].value, outer.mnnvl), wanted: scheduling.Times(outer.wanted, replicas),
	}
	if c.Topology.line != 0 && c.Topology.value != inner.topology.value {
		g.note("two-topologies", c.Topology.line, "", c.Topology.value)
	}
	if c.PackDomain.line != 0 {
		g.note("pack-domain", c.PackDomain.line, "", "")
	}
	required := cmp.Or(c.Pack.Required, c.PackDomain)
	level := cmp.Or(required, c.Pack.Preferred)
	switch {
	case level.line == 0:
		return inner
	case inner.topology.line == 0:
		g.note("level-no-topology", level.line, "topologyName", "")
		g.unplaceable = true
		return inner
	case g.record.Scheduler != kai:
		g.note("other-scheduler", level.line, kai, g.record.Scheduler)
		return inner
	}
	u.within = g.resolve(bindings, inner.topology, required, c.Pack.Preferred)
	if u.within.depth > 0 {
		inner.within = u.within
		if u.within.depth < outer.within.depth {
			g.note("level-wider", required.line, "", required.value)
		}
	}
	return inner
}
