package check

import (
	"slices"
	"sync"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// A definition is all that there is to say of a check. The names that a recipe
// may list, the schema, the reference and the roles of 'aicr rbac' come from it.
type definition struct {
	name, phase string
	// passes, inapplicable and requirement are for the reference: see [Definition].
	passes, inapplicable, requirement string
	// needs is what the latest revision reads, beyond what every snapshot has.
	needs func(*recipe.Recipe) snapshot.Needs
	probe *Probe
	// settings are the constraints that it reads and that are no bounds. A recipe may name no others.
	settings []Setting
	// health marks a look at the components' health. No run passes without one.
	health bool
	// needsGPUNode marks a check that has nothing to judge while there is none.
	needsGPUNode bool
	// revisions are numbered from 1. Signed evidence is replayed with the one that
	// made it, so none is ever dropped, or changed so that a status could differ.
	revisions []revision
}

// A revision is one way in which a check has judged.
type revision struct {
	// bounds names the constraints that it looks up. A name also stands for all
	// that go on from it with a slash.
	bounds  []string
	judge   func(input) Result
	edition edition
}

// An edition is one revision of the judging that many checks share: of a
// workload's health, and of the order of versions.
type edition int

const (
	// firstEdition wants every pod ready, and drops a version's suffix.
	firstEdition edition = iota
	// secondEdition allows for rollouts and for troubled nodes, and compares whole versions.
	secondEdition
)

// inBothEditions gives the two revisions of a check that changed only with the edition.
func (r revision) inBothEditions() []revision {
	second := r
	second.edition = secondEdition
	return []revision{r, second}
}

// definitions are the checks that a recipe may list, by phase.
var definitions = sync.OnceValue(func() []definition {
	all := slices.Concat(
		healthChecks(), operatorChecks(), versionChecks(), configChecks(), releaseChecks(), rayChecks(), topologyChecks(),
		deviceChecks(), metricChecks(), serviceChecks(), gangChecks(), performanceChecks())
	slices.SortStableFunc(all, func(a, b definition) int { return comparePhases(a.phase, b.phase) })
	return all
})

func comparePhases(a, b string) int {
	return slices.Index(checkname.Phases(), a) - slices.Index(checkname.Phases(), b)
}

// lookup returns a definition without revisions for a check that this release lacks.
func lookup(name string) definition {
	for _, d := range definitions() {
		if d.name == name {
			return d
		}
	}
	if slices.Contains(checkname.Lacking(), name) {
		return lacking(name)
	}
	return definition{name: name}
}

// Definition describes a check that a recipe may list. Its texts are Markdown.
type Definition struct {
	Name string
	// Phase is the one that it is usually listed in.
	Phase string
	// Revision is the latest. This release has every one from 1 to it.
	Revision int
	// Passes says when it passes, and Inapplicable when it does not apply, if ever.
	Passes, Inapplicable string
	// Requirement is the one of the CNCF's Kubernetes AI Conformance checklist that it bears on, if any.
	Requirement string
	// Probe is nil for a check that only reads.
	Probe *Probe
	// Bounds name the constraints that it holds a version to or, if it has a probe, a measured figure.
	Bounds []string
	// Settings are the other constraints that it reads.
	Settings []Setting
}

// Setting is a constraint that adjusts a check, and that is not itself judged.
type Setting struct {
	Name string
	// Form is that of its value: "text", "count", "percentage" or "object".
	Form string
	// OfProbe marks one that the probe reads. A probe looks only in the phase that lists its check.
	OfProbe bool
}

// Probe is work on a cluster whose observations a check judges.
type Probe struct {
	// Name says which work. Several checks may share one.
	Name string
	// Deadline holds unless the recipe's phase or the user sets another.
	Deadline time.Duration
	// Rights returns what it needs for a recipe, beyond reading the cluster.
	Rights func(*recipe.Recipe) []Right
}

// Definitions returns every check that a recipe may list.
func Definitions() []Definition {
	var all []Definition
	for _, d := range definitions() {
		all = append(all, d.describe())
	}
	return all
}

// Lookup returns the check of that name, if a recipe may list it.
func Lookup(name string) (Definition, bool) {
	d := lookup(name)
	return d.describe(), len(d.revisions) > 0
}

func (d definition) describe() Definition {
	out := Definition{
		Name: d.name, Phase: d.phase, Revision: len(d.revisions),
		Passes: d.passes, Inapplicable: d.inapplicable, Requirement: d.requirement,
		Settings: slices.Clone(d.settings),
	}
	if len(d.revisions) > 0 {
		out.Bounds = slices.Clone(d.revisions[len(d.revisions)-1].bounds)
	}
	if d.probe != nil {
		out.Probe = new(*d.probe)
	}
	return out
}
