package installed

import (
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// nearest picks, of the leaves for the cluster's service, GPU and system, the one
// whose components differ least from those found. It also gives those that were not.
// Of a profile's values it takes the one whose switches are most like the cluster's.
func (f *Finder) nearest(s *snapshot.Snapshot, found []install) (name string, alsoHas []string) {
	cluster := s.Fingerprint()
	var best struct {
		file            string
		score, switched int
	}
	for _, leaf := range f.catalog.Leaves() {
		c := leaf.Criteria
		if !slices.Contains(s.Services(cluster.Service), c.Service) || c.Accelerator != cluster.Accelerator || c.OS != "" && c.OS != cluster.OS {
			continue
		}
		r, err := f.catalog.Recipe(leaf.Name)
		if err != nil {
			continue // 'aicr recipe lint' reports it, and it is no advice
		}

		lacking, shared := f.compare(r, found)
		score := 2 * (len(lacking) - shared)
		if c.OS == "" {
			score++
		}
		switched := switchedOtherwise(r, found)
		if name == "" || score < best.score || score == best.score && leaf.File == best.file && switched < best.switched {
			name, alsoHas = leaf.Name, lacking
			best.file, best.score, best.switched = leaf.File, score, switched
		}
	}
	return name, alsoHas
}

// compare leaves out the components that have no workload to be found by.
func (f *Finder) compare(r *recipe.Recipe, found []install) (lacking []string, shared int) {
	for _, c := range r.Components {
		switch {
		case slices.ContainsFunc(found, func(have install) bool { return have.Name == c.Name }):
			shared++
		case slices.ContainsFunc(f.known, func(k recipe.Known) bool { return k.Name == c.Name }):
			lacking = append(lacking, c.Name)
		}
	}
	return lacking, shared
}

// switchedOtherwise counts the workloads that are off in the recipe and on in the cluster, or the other way round.
func switchedOtherwise(r *recipe.Recipe, found []install) int {
	n := 0
	for _, have := range found {
		want := r.Component(have.Name)
		if want == nil || have.Values == nil {
			continue
		}
		for _, rule := range have.known.Health.Workloads {
			if rule.Unless != "" && isOff(have.Values, rule.Unless) != isOff(want.Values, rule.Unless) {
				n++
			}
		}
	}
	return n
}
