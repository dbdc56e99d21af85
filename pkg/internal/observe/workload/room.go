package workload

import (
	"fmt"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// measure records the room that the nodes have for the gang, and takes that room from later ones.
func (g *gang) measure() {
	if g.offline || g.unplaceable {
		return
	}
	for _, list := range []string{snapshot.ListNodes, snapshot.ListPods} {
		if g.cluster.State(list) != snapshot.Listed {
			g.note("nodes-unread", 0, list, "")
		}
	}
	f := g.fleet
	if f == nil {
		if g.cluster.State(snapshot.ListNodes) == snapshot.Listed {
			g.note("nodes-unlisted", 0, "", "")
		}
		return
	}
	if !slices.Contains([]string{defaultScheduler, kai, volcano}, g.record.Scheduler) {
		g.note("not-modelled", 0, "a scheduler whose rules are not known", "")
	}
	room, all := &snapshot.Room{Trials: len(f.trials)}, f.everyNode()
	var before []capacity
	for _, t := range f.trials {
		before, t.free = append(before, t.free), g.withoutOwnPods(t.free)
	}
	g.walk(&g.root, nil, room)
	g.measureStages()
	g.readSurgeRoom(before[0])
	room.Groups = g.freeByGroup()

	total := g.root.size(g.root.copies)
	atMost := func(free capacity) int64 { return total - bounds{f, free}.shortfall(&g.root, g.root.copies, all) }
	room.WhenIdle = atMost(f.idle)
	if most := atMost(f.spare); most < room.WhenIdle {
		room.Spare = &snapshot.Spare{AtMost: most, Largest: g.largestSpare()}
	}
	for i, t := range f.trials {
		most := atMost(t.free)
		room.AtMost = max(room.AtMost, most)
		if (most == total || g.record.TakeTurns) && t.run(g) {
			room.Placed++
		} else {
			t.free = before[i] // its running pods stay
		}
	}
	g.record.Room = room
}

func (g *gang) measureStages() {
	for i := range g.stages {
		stage := &g.stages[i]
		g.walk(stage, g.root.within.levels, &snapshot.Room{})
		if short := (bounds{g.fleet, g.fleet.trials[0].free}).shortfall(stage, stage.copies, g.fleet.everyNode()); short > 0 {
			total := stage.size(stage.copies)
			g.note("stage-no-room", stage.parts[0].set.line, fmt.Sprintf("%d of its %d", total-short, total), "")
		}
	}
}

// largestSpare is, for each resource that the gang asks for and that the platform takes some of,
// the most that it leaves on a node that the gang may use.
func (g *gang) largestSpare() snapshot.Resources {
	most := snapshot.Resources{}
	for _, set := range g.sets {
		for _, d := range set.demand {
			for i, spare := range g.fleet.spare {
				if left := spare[d.column]; d.name != pods && set.access[i] != barred && left < g.fleet.idle[i][d.column] {
					most[d.name] = max(most[d.name], left)
				}
			}
		}
	}
	return most
}

// walk admits each set's pods to the nodes that have the levels of every topology around it.
func (g *gang) walk(u *unit, levels []string, room *snapshot.Room) {
	levels = slices.Concat(levels, u.within.levels)
	if u.within.depth > 0 && room.Level == "" {
		room.Level = u.within.levels[u.within.depth-1]
		for _, domain := range g.fleet.domains(g.fleet.everyNode(), u.within) {
			room.LargestDomain = max(room.LargestDomain, len(domain))
		}
	}
	for i := range u.parts {
		g.walk(&u.parts[i], levels, room)
	}
	set := u.set
	if set == nil {
		return
	}
	record := &g.record.Pods[slices.Index(g.sets, set)]
	record.Barred, record.Short = g.admit(set, levels), snapshot.Resources{}
	free := g.fleet.trials[0].free
	for node := range g.fleet.nodes {
		record.Slots = scheduling.Plus(record.Slots, free.slots(node, set))
		for _, d := range set.demand {
			if set.access[node] != barred && free[node][d.column] < d.amount {
				record.Short[d.name]++
			}
		}
	}
}

// freeByGroup sums what is free, of the resources that the gang asks for, on the nodes that it may use.
func (g *gang) freeByGroup() []snapshot.GroupRoom {
	asked := snapshot.Resources{}
	for _, set := range g.sets {
		raise(asked, set.requests)
	}
	wants := g.fleet.demandOf(asked)
	var groups []snapshot.GroupRoom
	for i, n := range g.fleet.nodes {
		if !slices.ContainsFunc(g.sets, func(s *podSet) bool { return s.access[i] != barred }) {
			continue
		}
		if len(groups) == 0 || groups[len(groups)-1].Group != n.ordinal {
			groups = append(groups, snapshot.GroupRoom{Group: n.ordinal, Free: snapshot.Resources{}})
		}
		group := &groups[len(groups)-1]
		group.Nodes++
		for _, d := range wants {
			group.Free[d.name] = scheduling.Plus(group.Free[d.name], g.fleet.trials[0].free[i][d.column])
		}
	}
	return groups
}
