package workload

import (
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
)

// bounds proves, by counting, that some of a gang's pods cannot be placed,
// whatever the scheduler does. Where it finds no shortfall it proves nothing.
type bounds struct {
	*fleet
	free capacity
}

// shortfall returns a number of pods, of n copies of what u holds, that the nodes cannot take.
func (b bounds) shortfall(u *unit, n int64, nodes []int) int64 {
	if u.within.depth == 0 || u.size(n) == 0 {
		return b.inside(u, n, nodes)
	}
	least, whole := u.size(1), int64(0)
	for _, domain := range b.domains(nodes, u.within) {
		short := b.inside(u, 1, domain)
		least = min(least, short)
		if short == 0 {
			_, copies := b.count(u, 1, domain)
			whole = scheduling.Plus(whole, copies)
		}
	}
	if least > 0 {
		return scheduling.Times(least, n)
	}
	return u.size(max(0, n-whole))
}

// inside is shortfall, leaving aside u's own placement.
func (b bounds) inside(u *unit, n int64, nodes []int) int64 {
	parts := int64(0)
	for i := range u.parts {
		parts = scheduling.Plus(parts, b.shortfall(&u.parts[i], scheduling.Times(n, u.parts[i].copies), nodes))
	}
	together, _ := b.count(u, n, nodes)
	return max(parts, together)
}

type batch struct {
	set  *podSet
	pods int64
}

// count holds n copies of u's pods against the nodes, with no regard to topology.
// It returns a shortfall, and a number of times that all of them fit at most.
func (b bounds) count(u *unit, n int64, nodes []int) (short, fits int64) {
	var batches []batch
	u.each(n, func(set *podSet, pods int64) {
		if pods > 0 {
			batches = append(batches, batch{set, pods})
		}
	})
	fits = scheduling.Endless
	hold := func(pods, room int64) { short, fits = max(short, pods-room), min(fits, room/pods) }
	var tried []demand
	for _, own := range batches {
		room := int64(0)
		for _, node := range nodes {
			room = scheduling.Plus(room, b.free.slots(node, own.set))
		}
		hold(own.pods, room)
		for _, d := range own.set.demand {
			if len(batches) > 1 && !slices.Contains(tried, d) {
				tried = append(tried, d)
				hold(b.rivals(batches, d, nodes))
			}
		}
	}
	return short, fits
}

// rivals counts a resource in lots of one pod's demand. It returns the pods that
// take a lot or more, and how many of them the nodes have lots for.
func (b bounds) rivals(batches []batch, lot demand, nodes []int) (pods, room int64) {
	var sets []*podSet
	wanted, largest, lots := int64(0), int64(1), int64(0)
	for _, other := range batches {
		if each := other.set.amount(lot.name) / lot.amount; each > 0 {
			sets, pods = append(sets, other.set), scheduling.Plus(pods, other.pods)
			wanted, largest = scheduling.Plus(wanted, scheduling.Times(each, other.pods)), max(largest, each)
		}
	}
	for _, node := range nodes {
		if slices.ContainsFunc(sets, func(s *podSet) bool { return b.free.slots(node, s) > 0 }) {
			lots = scheduling.Plus(lots, b.free[node][lot.column]/lot.amount)
		}
	}
	if wanted > lots {
		// To leave out one pod frees the lots of the largest at most.
		return pods, max(0, pods-(wanted-lots+largest-1)/largest)
	}
	return pods, lots
}

func (s *podSet) amount(name string) int64 {
	if name == pods {
		return 1
	}
	return s.requests[name]
}
