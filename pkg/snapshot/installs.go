package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// Install is how one component was installed. An installed value may be a
// secret, so it is compared when it is read, and only where it differs is kept.
type Install struct {
	Component string `yaml:"component"`
	// Against is a digest of what it was compared with, so that it is not judged for other values.
	Against string `yaml:"against"`
	// HelmRecords is what became of the list of Helm's own records, and Managers of those of Flux and Argo CD.
	HelmRecords State     `yaml:"helmRecords"`
	Managers    State     `yaml:"managers"`
	Releases    []Release `yaml:"releases,omitempty"`
}

// What tells of a release.
const (
	ByHelm   = "Helm"
	ByFlux   = "Flux"
	ByArgoCD = "Argo CD"
)

// Why a release is not known to run with what it states.
const (
	DoubtUnsettled   = "unsettled"
	DoubtOtherValues = "values-elsewhere"
	DoubtPatched     = "patched"
	DoubtUnreadable  = "unreadable"
)

// Release is what one tool says of a chart that it installed.
type Release struct {
	By      string `yaml:"by"`
	Name    string `yaml:"name"`
	Chart   string `yaml:"chart"`
	Version string `yaml:"version,omitempty"`
	// Doubt is set if it is no proof of a match. Its differences count all the same.
	Doubt string `yaml:"doubt,omitempty"`
	// Changed and Missing are paths of the recipe's values. Added are those that the recipe lacks.
	Changed []string `yaml:"changed,omitempty"`
	Missing []string `yaml:"missing,omitempty"`
	Added   []string `yaml:"added,omitempty"`
}

// NewInstall returns the record of a component that was not collected.
func NewInstall(c recipe.Component) Install {
	data, _ := json.Marshal(recipe.Component{Source: c.Source, Chart: c.Chart, Version: c.Version, Namespace: c.Namespace, Values: c.Values}) // a recipe's values are JSON
	sum := sha256.Sum256(data)
	return Install{Component: c.Name, Against: hex.EncodeToString(sum[:16]), HelmRecords: NotCollected, Managers: NotCollected}
}

// Install returns what was recorded for a component as it is now, and whether there is such a record.
func (s *Snapshot) Install(c recipe.Component) (Install, bool) {
	none := NewInstall(c)
	for _, record := range s.Installs {
		if record.Component == none.Component && record.Against == none.Against {
			return record, true
		}
	}
	return none, false
}

func (s *Snapshot) lacksInstall(c recipe.Component, needs Needs) bool {
	record, recorded := s.Install(c)
	return !recorded || needs.HelmRecords && record.HelmRecords == NotCollected
}

func (s *Snapshot) completeInstalls(live *Snapshot, needs Needs) {
	for _, c := range needs.Installs {
		record, recorded := live.Install(c)
		if recorded && s.lacksInstall(c, needs) {
			s.Installs = slices.Concat([]Install{record}, s.Installs)
		}
	}
}

func (s *Snapshot) publishInstalls(r *recipe.Recipe, m *masker) []Install {
	if len(s.Installs) == 0 {
		return nil
	}
	var out []Install
	for _, c := range r.Components {
		record, recorded := s.Install(c)
		if !recorded {
			continue
		}
		m.learn(ByHelm, ByFlux, ByArgoCD, DoubtUnsettled, DoubtOtherValues, DoubtPatched, DoubtUnreadable, c.Name, c.Chart, c.Version)
		m.learn(string(Listed), string(Forbidden), string(NotCollected))
		published := Install{
			Component: c.Name, Against: record.Against,
			HelmRecords: State(m.name(string(record.HelmRecords))), Managers: State(m.name(string(record.Managers))),
		}
		for _, release := range record.Releases {
			published.Releases = append(published.Releases, Release{
				By: m.name(release.By), Name: m.name(release.Name), Chart: m.name(release.Chart), Version: m.version(release.Version),
				Doubt: m.name(release.Doubt), Changed: slices.Clone(release.Changed), Missing: slices.Clone(release.Missing),
				Added: mapItems(release.Added, m.name),
			})
		}
		out = append(out, published)
	}
	return out
}
