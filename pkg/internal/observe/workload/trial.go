package workload

import (
	"cmp"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// maxVisits bounds the nodes that one trial looks at. A trial that runs out places no more.
const maxVisits = 5_000_000

// trial places the run's gangs one pod at a time, by one policy. A scheduler
// never takes back a pod to make room for the next, so that some placement
// exists is not enough: a gang is said to fit only if every policy finds one.
type trial struct {
	*fleet
	// spread puts one pod on each node in turn, the emptiest first. Otherwise each node is filled, the fullest first.
	spread     bool
	smallFirst bool

	free capacity
	// guests counts the pods that the trial has put on each node, and loners those that must be alone.
	guests, loners []int64
	log            []step
	visits         int
	// homes are the nodes that each set of the current gang was confined to.
	homes map[*podSet][]int
}

type step struct {
	set  *podSet
	node int
	pods int64
}

func newTrial(f *fleet, spread, smallFirst bool) *trial {
	return &trial{
		fleet: f, spread: spread, smallFirst: smallFirst,
		free:   f.capacity(func(n *node) snapshot.Resources { return n.Used }),
		guests: make([]int64, len(f.nodes)), loners: make([]int64, len(f.nodes)),
	}
}

// run places a gang whole or not at all, and then as many of its further pods as there is room for.
// Of pods that take turns, one is enough.
func (t *trial) run(g *gang) bool {
	nodes := t.everyNode()
	gpus, cpus := t.column(gpu), t.column(cpu)
	slices.SortStableFunc(nodes, func(a, b int) int {
		return cmp.Or(cmp.Compare(t.free[a][gpus], t.free[b][gpus]), cmp.Compare(t.free[a][cpus], t.free[b][cpus]))
	})
	if t.spread {
		slices.Reverse(nodes)
	}
	t.log, t.homes = nil, map[*podSet][]int{}
	if g.record.TakeTurns {
		turns := g.turns()
		return t.placePods(g.sets[0], turns, nodes) < turns
	}
	if !t.place(&g.root, g.root.copies, nodes) {
		t.undo(0)
		return false
	}
	for _, set := range g.sets {
		t.placePods(set, t.placePods(set, set.extra(), t.homes[set]), nodes)
	}
	return true
}

// place places n copies of what u holds.
func (t *trial) place(u *unit, n int64, nodes []int) bool {
	if u.size(n) == 0 {
		return true
	}
	if len(u.within.levels) == 0 {
		return t.fill(u, n, nodes)
	}
	t.visits += len(nodes)
	for _, domain := range t.domains(nodes, u.within) {
		for ; n > 0 && t.convincing(u, domain); n-- {
			if mark := len(t.log); !t.fill(u, 1, domain) {
				t.undo(mark)
				break
			}
		}
	}
	return n == 0
}

// convincing is KAI's test of a domain before it tries it. Where all the pods
// or none have GPUs, it takes each to be as large as the largest.
func (t *trial) convincing(u *unit, domain []int) bool {
	largest, withGPUs := snapshot.Resources{}, int64(0)
	u.each(1, func(set *podSet, pods int64) {
		if pods > 0 {
			raise(largest, set.withPod())
			withGPUs = scheduling.Plus(withGPUs, pods*min(1, set.requests[gpu]))
		}
	})
	if withGPUs > 0 && withGPUs < u.size(1) {
		return true
	}
	wants, room := t.demandOf(largest), int64(0)
	for _, node := range domain {
		if !slices.ContainsFunc(u.within.levels, func(key string) bool { _, ok := t.nodes[node].label(key); return !ok }) {
			room = scheduling.Plus(room, t.free.room(node, wants))
		}
	}
	return room >= u.size(1)
}

func (t *trial) fill(u *unit, n int64, nodes []int) bool {
	if u.set != nil {
		t.homes[u.set] = nodes
		return t.placePods(u.set, n, nodes) == 0
	}
	parts := slices.Clone(u.parts)
	slices.SortStableFunc(parts, func(a, b unit) int { return slices.Compare(b.weight(), a.weight()) })
	if t.smallFirst {
		slices.Reverse(parts)
	}
	return !slices.ContainsFunc(parts, func(part unit) bool { return !t.place(&part, scheduling.Times(n, part.copies), nodes) })
}

// weight orders units by their largest pods.
func (u *unit) weight() []int64 {
	var most []int64
	u.each(1, func(set *podSet, _ int64) {
		if own := []int64{set.requests[gpu], set.requests[cpu], set.requests[memory]}; slices.Compare(own, most) > 0 {
			most = own
		}
	})
	return most
}

// placePods returns how many of n pods found no room.
func (t *trial) placePods(set *podSet, n int64, nodes []int) int64 {
	for before := int64(0); n > 0 && n != before && t.visits < maxVisits; {
		before = n
		t.visits += len(nodes)
		for _, node := range nodes {
			if set.access[node] != open || t.loners[node] > 0 || set.apart && t.guests[node] > 0 {
				continue
			}
			pods := min(n, t.free.slots(node, set))
			if t.spread || set.apart {
				pods = min(pods, 1)
			}
			if pods > 0 {
				t.log = append(t.log, step{set, node, pods})
				t.apply(set, node, pods)
				n -= pods
			}
		}
	}
	return n
}

func (t *trial) apply(set *podSet, node int, pods int64) {
	for _, d := range set.demand {
		t.free[node][d.column] -= d.amount * pods
	}
	t.guests[node] += pods
	if set.apart {
		t.loners[node] += pods
	}
}

func (t *trial) undo(mark int) {
	for _, s := range t.log[mark:] {
		t.apply(s.set, s.node, -s.pods)
	}
	t.log = t.log[:mark]
}
