package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraint"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraintname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/fabric"
)

// Finding is a fault that lint found in a catalog.
type Finding struct {
	File     string `json:"file"`
	Line     int    `json:"line"`     // 0 where it is not known
	Severity string `json:"severity"` // "error" or "warning"
	Rule     string `json:"rule"`
	Message  string `json:"message"`
}

// String gives the place and the message, as a compiler would.
func (f Finding) String() string {
	if f.File == "" {
		return f.Message
	}
	return yamldoc.Errorf(f.File, f.Line, "%s", f.Message).Error()
}

// Findings splits an error from opening a catalog or resolving a recipe by file and line.
func Findings(err error) []Finding {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []Finding
		for _, part := range joined.Unwrap() {
			all = append(all, Findings(part)...)
		}
		return all
	}
	if err == nil {
		return nil
	}
	f := Finding{Severity: "error", Rule: "resolve", Message: err.Error()}
	if located, ok := errors.AsType[*yamldoc.Error](err); ok {
		f.File, f.Line, f.Message = located.File, located.Line, located.Message
	}
	return []Finding{f}
}

// Lint examines the whole catalog. With strict, a missing performance phase is
// an error and not a warning.
func (c *Catalog) Lint(strict bool) []Finding {
	l := &linter{Catalog: c, strict: strict}
	for _, o := range wholeByName(c.overlays) {
		l.overlay(o)
	}
	for _, mixin := range wholeByName(c.mixins) {
		l.findings = append(l.findings, Findings(mixin.fault)...)
		l.restatedPins(mixin, &draft{})
	}
	l.unusedLayers()
	l.unusedFiles()
	slices.SortFunc(l.findings, func(a, b Finding) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Message, b.Message))
	})
	// A parent's fault is met again in each of its children.
	return slices.Compact(l.findings)
}

type linter struct {
	*Catalog
	strict   bool
	findings []Finding
}

func (l *linter) report(severity, rule string, at place, format string, args ...any) {
	l.findings = append(l.findings, Finding{at.file, at.line, severity, rule, fmt.Sprintf(format, args...)})
}

func (l *linter) overlay(o *overlay) {
	l.findings = append(l.findings, Findings(o.fault)...)
	layers, err := l.chain(o)
	if err == nil && o.Criteria != nil {
		layers, err = l.layersFor(o.criteria)
	}
	if err != nil {
		l.findings = append(l.findings, Findings(err)...)
		return
	}
	inherited := l.inherited(layers[:slices.Index(layers, o)])
	l.restatedConstraints(o, inherited.constraints, o.Constraints, "")
	for _, name := range checkname.Phases() {
		if own := o.Validation.Phase(name); own != nil {
			l.restatedConstraints(o, cmp.Or(inherited.validation.Phase(name), &Phase{}).Constraints, own.Constraints, name)
		}
	}
	l.restatedMixins(o, inherited)
	l.restatedPins(o, inherited)
	l.misplacedFloors(o)
	l.lackingChecks(o)
	l.shadowed(o, layers)
	if o.Criteria == nil {
		return
	}
	for _, leaf := range l.leavesOf(o) {
		l.resolved(o, leaf.Name)
	}
}

func (l *linter) resolved(o *overlay, name string) {
	r, parts, err := l.named(name)
	if err != nil {
		l.findings = append(l.findings, Findings(err)...)
		return
	}
	l.unpinned(parts)
	if !o.isWildcard() {
		l.phaseFloor(o, r)
		l.floorsWithoutFabric(o, r)
	}
}

func (l *linter) inherited(layers []*overlay) *draft {
	l.mu.Lock()
	defer l.mu.Unlock()
	d := &draft{applied: layers, refs: map[string]*componentRef{}}
	for _, o := range layers {
		l.apply(d, o)
	}
	return d
}

// phaseFloor holds a recipe to the checks without which its evidence says little.
func (l *linter) phaseFloor(o *overlay, r *Recipe) {
	at, v, c := o.spec.at("criteria"), r.Validation, r.Criteria
	if v.Conformance == nil {
		l.report("error", "phase-floor", at, "%s has no conformance phase; add one, here or in a base", o.name)
	}
	if c.Accelerator == "" {
		return
	}
	const check, floor = "gpu-operator-version", "Deployment.gpu-operator.version"
	if d := cmp.Or(v.Deployment, &Phase{}); !slices.Contains(d.Checks, check) || indexOf(d.Constraints, floor) < 0 {
		l.report("error", "phase-floor", at, "%s needs a deployment phase with the check %s and the constraint %s; "+
			"add them to %s-any", o.name, check, floor, c.Accelerator)
	}
	measured := c.Intent == "training" || c.Intent == "inference" && (c.Platform == "dynamo" || c.Platform == "nim")
	if measured && c.Service != "kind" && v.Performance == nil {
		severity := "warning"
		if l.strict {
			severity = "error"
		}
		l.report(severity, "no-performance", at, "%s has no performance phase", o.name)
	}
}

func (l *linter) restatedConstraints(o *overlay, inherited, own []Constraint, phase string) {
	weakens := constraint.Expr.Weakens
	if phase == checkname.Performance {
		weakens = constraint.Expr.WeakensNumber
	}
	for _, con := range own {
		i := indexOf(inherited, con.Name)
		if i < 0 {
			continue
		}
		was, at := inherited[i], o.spec.constraintAt(phase, con.Name)
		// One that is refused is its overlay's fault, which is reported.
		now, errNow := constraint.Parse(con.Value)
		before, errBefore := constraint.Parse(was.Value)
		switch {
		case errNow != nil || errBefore != nil || constraintname.Check(phase, con.Name, con.Value) != nil:
		case weakens(now, before):
			l.report("warning", "weakened", at, "%s %s weakens the inherited %s", con.Name, con.Value, was.Value)
		case con.Severity == "warning" && was.Severity == "":
			l.report("warning", "weakened", at, "%s only warns here, and is inherited as an error", con.Name)
		case unspaced(con.Value) == unspaced(was.Value) && con.Severity == was.Severity && cmp.Or(con.Remediation, was.Remediation) == was.Remediation:
			l.report("warning", "restated", at, "%s %s is inherited already; remove it", con.Name, con.Value)
		}
	}
}

func unspaced(s string) string { return strings.ReplaceAll(s, " ", "") }

func (l *linter) restatedMixins(o *overlay, inherited *draft) {
	for _, name := range o.Mixins {
		i := slices.IndexFunc(inherited.applied, func(p *overlay) bool { return slices.Contains(p.Mixins, name) })
		if i >= 0 {
			l.report("warning", "restated", o.spec.at("mixins", name), "mixin %s is inherited from %s already; remove it", name, inherited.applied[i].name)
		}
	}
}

// restatedPins finds the pins that would silently hold a recipe back when the real one is bumped.
func (l *linter) restatedPins(o *overlay, inherited *draft) {
	for _, ref := range o.ComponentRefs {
		was := withDefaults(cmp.Or(inherited.refs[ref.Name], &componentRef{}), l.registry.entry(ref.Name))
		compare := func(field, pin, inherited string) {
			if pin != "" && pin == inherited {
				l.report("warning", "restated", o.spec.at("componentRefs", ref.Name, field), "%s is pinned to %s already; remove this pin", ref.Name, pin)
			}
		}
		compare("version", ref.Version, was.Version)
		compare("tag", ref.Tag, was.Tag)
	}
}

// misplacedFloors: bandwidth is a matter of one service's network under one GPU.
func (l *linter) misplacedFloors(o *overlay) {
	if o.isLeaf() || o.Criteria == nil && o.name != rootName {
		return
	}
	for _, con := range cmp.Or(o.Validation.Performance, &Phase{}).Constraints {
		if strings.HasPrefix(con.Name, "nccl-all-reduce-bw") && strings.HasPrefix(con.Value, ">") {
			l.report("warning", "wildcard-floor", o.spec.at("validation", checkname.Performance, "constraints", con.Name),
				"the bandwidth floor %s is on a wildcard; move it to a leaf, which has one service and one accelerator", con.Name)
		}
	}
}

func (l *linter) lackingChecks(o *overlay) {
	for name, phase := range o.Validation.Phases() {
		for _, check := range phase.Checks {
			if slices.Contains(checkname.Lacking(), check) {
				l.report("warning", "not-run", o.spec.at("validation", name, "checks", check),
					"only NVIDIA/aicr has the check %s, so every run here is incomplete", check)
			}
		}
	}
}

// shadowed finds an override that a profile undoes, in its own overlay or in one below that.
func (l *linter) shadowed(o *overlay, layers []*overlay) {
	declaring, _ := declarer(layers[:slices.Index(layers, o)+1])
	if declaring == nil {
		return
	}
	for _, ref := range o.ComponentRefs {
		undone := map[string]int{}
		for _, v := range declaring.variants {
			for _, own := range v.layer.ComponentRefs {
				if own.Name != ref.Name {
					continue
				}
				for _, path := range replacedPaths(ref.Overrides, own.Overrides) {
					undone[path]++
				}
			}
		}
		for path, n := range undone {
			// Beside the profile, an override serves the values that are silent on it.
			if o != declaring || n == len(declaring.variants) {
				l.report("warning", "shadowed", o.spec.at("componentRefs", ref.Name, "overrides"),
					"profile %s of %s replaces %s of %s; set it there", declaring.Profile.Name, declaring.name, path, ref.Name)
			}
		}
	}
}

// floorsWithoutFabric finds a floor that its job cannot meet, since it would measure plain sockets.
func (l *linter) floorsWithoutFabric(o *overlay, r *Recipe) {
	has := func(component string) bool { return r.Component(component) != nil }
	cluster := fabric.Cluster{Service: r.Criteria.Service, Accelerator: r.Criteria.Accelerator, Has: has}
	at := o.spec.at("criteria")
	for _, phase := range r.Validation.Phases() {
		for _, check := range phase.Checks {
			isFloor := func(c Constraint) bool { return c.Name == check || strings.HasPrefix(c.Name, check+"/") }
			if !strings.HasPrefix(check, fabric.AllReduce) || !slices.ContainsFunc(phase.Constraints, isFloor) {
				continue
			}
			template := cluster.Usual(check)
			if i := indexOf(phase.Constraints, check+".template"); i >= 0 {
				template = phase.Constraints[i].Value
			}
			file := fabric.Dir + template + ".yaml"
			switch {
			case !slices.Contains(fabric.Templates(), template) && !l.files.has(file):
				l.report("error", "no-fabric", at, "%s names the template %s for %s, and the catalog has no %s; add it", o.name, template, check, file)
			case !cluster.Suits(check, template):
				l.report("warning", "no-fabric", at, "%s has a floor for %s, and its template, %s, does not use this cluster's fabric; "+
					"set %s.template to one that does (see docs/probes.md)", o.name, check, template, check)
			}
		}
	}
}

// Helm takes anything short of three numbers for a range.
var exactVersion = regexp.MustCompile(`^v?\d+\.\d+\.\d+([-+][0-9A-Za-z.+-]+)?$`)

const folderSource = "file://"

func (l *linter) unpinned(parts []*builtComponent) {
	for _, part := range parts {
		switch {
		case part.Source == "" || strings.HasPrefix(part.Source, folderSource):
		case part.Type == typeKustomize && part.Tag == "":
			l.report("warning", "unpinned", part.pinnedAt, "%s is not pinned; give it a tag", part.Name)
		case part.Type == typeHelm && !exactVersion.MatchString(part.Version):
			l.report("warning", "unpinned", part.pinnedAt, "the chart of %s is not pinned; give it an exact version, such as 1.2.3", part.Name)
		}
	}
}

func (l *linter) unusedLayers() {
	parents, mixins := map[string]bool{rootName: true}, map[string]bool{}
	overlays := wholeByName(l.overlays)
	for _, o := range overlays {
		parents[o.parent()] = true
		for _, name := range o.Mixins {
			mixins[name] = true
		}
	}
	for _, o := range overlays {
		if o.Criteria == nil && !parents[o.name] {
			l.report("warning", "unused", place{o.spec.file, 1}, "overlay %s is unused: it has no criteria and is no overlay's base", o.name)
		}
	}
	for _, mixin := range wholeByName(l.mixins) {
		if !mixins[mixin.name] {
			l.report("warning", "unused", place{mixin.spec.file, 1}, "mixin %s is unused: no overlay names it", mixin.name)
		}
	}
}

func (l *linter) unusedFiles() {
	used := map[string]bool{}
	useChart := func(source string) {
		if folder, ok := strings.CutPrefix(source, folderSource); ok {
			used[path.Clean(folder)] = true
		}
	}
	for _, o := range append(wholeByName(l.overlays), wholeByName(l.mixins)...) {
		for _, ref := range o.ComponentRefs {
			for _, name := range slices.Concat(ref.PreManifestFiles, ref.ManifestFiles, ref.Patches) {
				used[name] = true
			}
			if ref.ValuesFile != "" {
				used[ref.ValuesFile], used[defaultValuesFile(ref.Name)] = true, true
			}
			useChart(withDefaults(ref, l.registry.entry(ref.Name)).Source)
		}
	}
	for name, layer := range l.files.all() {
		within := name
		for within != "." && !used[within] {
			within = path.Dir(within)
		}
		top, _, _ := strings.Cut(name, "/")
		switch {
		case within != "." || path.Ext(name) == ".md":
		case top == "components":
			l.report("warning", "unused", place{layer.display(name), 1}, "the file is unused: no overlay or mixin names it")
		case (top == "overlays" || top == "mixins") && !isYAML(name):
			l.report("warning", "unused", place{layer.display(name), 1}, "the file is unused: only .yaml and .yml files are read here")
		}
	}
}
