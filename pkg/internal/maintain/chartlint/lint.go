// Package chartlint holds each leaf of a catalog to what its charts really install.
package chartlint

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/aicr-toolkit/aicr/pkg/internal/maintain/chart"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// The rules, as docs/bom.md lists them.
const (
	Render          = "render"
	UnknownValue    = "unknown-value"
	KubernetesFloor = "kubernetes-floor"
	NoHealthRule    = "no-health-rule"
	NoWorkload      = "no-workload"
	NoCRD           = "no-crd"
	PublicService   = "public-service"
	NoQuota         = "no-quota"
)

// Options say where charts are. Nothing is downloaded.
type Options struct {
	chart.Options
	ChartsDir string // charts, and renderings of charts; may be empty
}

// Fault is something wrong with a component.
type Fault struct {
	Component, Rule, Message string
}

// Finding is a fault, and the leaves that have it.
type Finding struct {
	Fault
	Leaves []string
}

// Report says what was found, and how much of each chart was at hand.
type Report struct {
	Findings  []Finding
	Checked   []string // rendered with each leaf's values
	Partly    []string // known from a rendering with other values
	Unchecked []string
}

type linter struct {
	Options
	catalog    *recipe.Catalog
	recent     *version.Version // for a chart that does not render at a leaf's floor
	renderings *renderings
	releases   map[string]*release
	leavesWith map[Fault][]string
	coverage   map[string]coverage // by chart and version
}

// Run checks leaves, which are the catalog's.
func Run(ctx context.Context, catalog *recipe.Catalog, leaves []*recipe.Recipe, o Options) (*Report, error) {
	recent, err := version.ParseGeneric(cmp.Or(o.KubeVersion, chart.KubeVersion))
	if err != nil {
		return nil, fmt.Errorf("%q is no version of Kubernetes; write one such as %s", o.KubeVersion, chart.KubeVersion)
	}
	renderings, err := openRenderings(o.ChartsDir)
	if err != nil {
		return nil, err
	}
	l := &linter{
		Options: o, catalog: catalog, recent: recent, renderings: renderings,
		releases: map[string]*release{}, leavesWith: map[Fault][]string{}, coverage: map[string]coverage{},
	}
	for _, r := range leaves {
		if err := l.leaf(ctx, r); err != nil {
			return nil, err
		}
	}
	return l.report(), nil
}

// leaf goes in the order of the install, so that a CRD counts only once it is there.
func (l *linter) leaf(ctx context.Context, r *recipe.Recipe) error {
	var installed cluster
	floor := floorOf(r)
	for _, name := range r.DeploymentOrder {
		c := r.Component(name)
		rel, err := l.release(ctx, c, floor)
		if err != nil {
			return fmt.Errorf("%s of %s: %w", name, r.Metadata.Name, err)
		}
		early := installed.unserved(c, rel.first)
		installed.add(c, rel)

		faults := slices.Concat(rel.faults, early, installed.missingCRDs(c, rel), installed.publicServices(rel, r.Criteria.Service))
		if r.Criteria.Service == "gke" {
			faults = append(faults, installed.missingQuotas(rel)...)
		}
		for _, fault := range faults {
			fault.Component = name
			if !slices.Contains(l.leavesWith[fault], r.Metadata.Name) {
				l.leavesWith[fault] = append(l.leavesWith[fault], r.Metadata.Name)
			}
		}
	}
	return nil
}

func faultf(rule, format string, args ...any) Fault {
	return Fault{Rule: rule, Message: fmt.Sprintf(format, args...)}
}

func (l *linter) report() *Report {
	var r Report
	for fault, leaves := range l.leavesWith {
		r.Findings = append(r.Findings, Finding{fault, leaves})
	}
	slices.SortFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(strings.Compare(a.Component, b.Component), strings.Compare(a.Rule, b.Rule), strings.Compare(a.Message, b.Message))
	})
	lists := map[coverage]*[]string{whole: &r.Checked, otherValues: &r.Partly, unseen: &r.Unchecked}
	for _, name := range slices.Sorted(maps.Keys(l.coverage)) {
		list := lists[l.coverage[name]]
		*list = append(*list, name)
	}
	return &r
}
