package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// InstalledConfig names the check that holds each release to the recipe.
const InstalledConfig = "installed-config"

func releaseChecks() []definition {
	return []definition{{
		name: InstalledConfig, phase: checkname.Deployment,
		passes:       "Each chart was installed at the recipe's version and with its values: see [what is installed](installed-config.md).",
		inapplicable: "no component is a chart",
		needs:        func(r *recipe.Recipe) snapshot.Needs { return snapshot.Needs{Installs: charts(r)} },
		revisions:    []revision{{judge: judgeInstalledConfig}},
	}}
}

// ReleaseNeeds returns what is read of a cluster, beyond [Needs], for a [Selection] with ReadReleases.
func ReleaseNeeds(r *recipe.Recipe) snapshot.Needs {
	return snapshot.Needs{Installs: charts(r), HelmRecords: true}
}

func charts(r *recipe.Recipe) []recipe.Component {
	return slices.DeleteFunc(slices.Clone(r.Components), func(c recipe.Component) bool { return c.Source == "" || c.Chart == "" })
}

func judgeInstalledConfig(in input) Result {
	components := charts(in.recipe)
	if len(components) == 0 {
		return notApplicable("the recipe has no chart")
	}
	f := in.findings()
	var unread []string
	leftOut := true // all that is unread is so for want of --read-releases
	for _, c := range components {
		record, recorded := in.snapshot.Install(c)
		why := f.install(c, record)
		if !recorded {
			why = "the snapshot did not compare it ('aicr snapshot -r RECIPE --read-releases' does)"
		}
		if why != "" {
			unread = append(unread, c.Name+": "+why)
			leftOut = leftOut && recorded && record.HelmRecords == snapshot.NotCollected && record.Managers == snapshot.Listed &&
				!slices.ContainsFunc(record.Releases, pastHelm)
		}
	}

	r := f.result("each chart was installed with the recipe's version and values", plural(len(components), "chart")+" installed as the recipe has it",
		"Upgrade the release with the recipe's values ('aicr recipe --values-dir DIR' writes them), or change the recipe.")
	if r.Status != Passed || len(unread) == 0 {
		return r
	}
	r.Status, r.Findings, r.Omitted = NotRun, unread, leftOut
	r.Reason = fmt.Sprintf("%d of %s compared; %s", len(components)-len(unread), plural(len(components), "chart"), firstFew(2, unread, "; "))
	r.Seen, r.Next = r.Reason, "Pass --read-releases, with the rights of 'aicr rbac -r RECIPE --read-releases'; or leave this out with --skip-check."
	return r
}

// pastHelm reports whether Helm's records would tell no more of a release. Argo CD writes none.
func pastHelm(r snapshot.Release) bool {
	return r.By == snapshot.ByArgoCD || r.Doubt == snapshot.DoubtUnsettled || r.Doubt == snapshot.DoubtPatched
}

// install records how a component's releases differ. It returns why they are no proof of a match, or "".
func (f *findings) install(c recipe.Component, record snapshot.Install) (why string) {
	for _, r := range record.Releases {
		lead := fmt.Sprintf("%s: %s's release %s", c.Name, r.By, r.Name)
		switch {
		case r.Chart != c.Chart && r.Chart != "":
			f.failf("%s is of the chart %s, not %s", lead, r.Chart, c.Chart)
		case r.Version != "" && c.Version != "" && !isChartVersion(r.Version, c.Version):
			f.failf("%s is at version %s, not %s", lead, r.Version, c.Version)
		}
		for _, kind := range []struct {
			paths []string
			text  string
		}{{r.Changed, "has another value at %s"}, {r.Missing, "lacks %s"}, {r.Added, "also sets %s"}} {
			if len(kind.paths) > 0 {
				f.failf("%s "+kind.text, lead, strings.Join(kind.paths, ", "))
			}
		}
		if doubt := doubtOf(r, c); doubt != "" {
			why = fmt.Sprintf("%s's release %s %s", r.By, r.Name, doubt)
		}
	}

	switch {
	case len(record.Releases) > 0:
		return why
	case record.HelmRecords == snapshot.Forbidden:
		return "listing Helm's records was forbidden"
	case record.Managers != snapshot.Listed:
		return "listing the objects of Flux or Argo CD was forbidden"
	case record.HelmRecords != snapshot.Listed:
		return "neither Flux nor Argo CD has it, and Helm's records need --read-releases"
	}
	return fmt.Sprintf("no release in %s is of the chart %s", cmp.Or(c.Namespace, c.Name), c.Chart)
}

func doubtOf(r snapshot.Release, c recipe.Component) string {
	switch {
	case r.Doubt == snapshot.DoubtUnsettled:
		return "has failed, or is not applied yet"
	case r.Doubt == snapshot.DoubtOtherValues:
		return "also takes values from files, ConfigMaps or Secrets"
	case r.Doubt == snapshot.DoubtPatched:
		return "has a post-renderer"
	case r.Doubt != "" || r.Chart == "":
		return "cannot be read"
	case r.Version == "" && c.Version != "":
		return "does not tell its version"
	}
	return ""
}
