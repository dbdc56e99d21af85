// Package installed finds a catalog's components in a cluster that no recipe
// describes: to judge them as they are, or to write the recipe that pins them.
package installed

import (
	"cmp"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Finder knows one catalog's components.
type Finder struct {
	catalog *recipe.Catalog
	known   []recipe.Known
}

// NewFinder reads the catalog's registry and its image lock.
func NewFinder(catalog *recipe.Catalog) (*Finder, error) {
	known, err := catalog.Known()
	if err != nil {
		return nil, err
	}
	// A workload is the first component's that selects it, and labels say more than an image does.
	byImage := func(k recipe.Known) int {
		return min(0, slices.IndexFunc(k.Health.Workloads, func(rule recipe.WorkloadRule) bool { return len(rule.Labels) == 0 }))
	}
	slices.SortStableFunc(known, func(a, b recipe.Known) int { return byImage(a) - byImage(b) })
	f := &Finder{catalog: catalog, known: known}

	attacher, err := imagelock.NewAttacher(catalog)
	if err != nil {
		return nil, err
	}
	all := &recipe.Recipe{Components: f.components()}
	err = attacher.Attach(all)
	for i, c := range all.Components {
		f.known[i].Component = c
	}
	return f, err
}

func (f *Finder) components() []recipe.Component {
	var all []recipe.Component
	for _, k := range f.known {
		all = append(all, k.Component)
	}
	return all
}

// Needs returns what must be read of a cluster.
func (f *Finder) Needs() snapshot.Needs {
	needs := check.InstalledNeeds(f.components())
	for _, k := range f.known {
		if k.ValuesIn != "" {
			needs.Objects = append(needs.Objects, valuesNeed(k))
		}
	}
	needs.Platforms = f.catalog.Platforms()
	return needs
}

// Judge reports on the GPU nodes and on each component that the cluster has.
func (f *Finder) Judge(s *snapshot.Snapshot) check.Report {
	found, others := f.find(s)
	survey := &check.Survey{Components: []check.SurveyedComponent{}, NotJudged: []check.SurveyedWorkload{}}
	var judged []check.Installed
	for _, c := range found {
		judged = append(judged, c.Installed)
		survey.Components = append(survey.Components, check.SurveyedComponent{Name: c.Name, Namespace: c.Namespace, Version: c.Version})
	}
	for _, w := range others {
		survey.NotJudged = append(survey.NotJudged, check.SurveyedWorkload{Kind: w.Kind, Namespace: w.Namespace, Name: w.Name})
	}
	slices.SortFunc(survey.NotJudged, func(a, b check.SurveyedWorkload) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	survey.Nearest, survey.NearestAlsoHas = f.nearest(s, found)

	report := check.RunInstalled(judged, s)
	report.Survey = survey
	return report
}
