package installed

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// An install is a known component in one namespace.
type install struct {
	check.Installed
	known     recipe.Known
	workloads []*snapshot.Workload
	// byHelm is set if its Version is a chart's.
	byHelm bool
}

// find returns the installs by name, and the workloads of none.
func (f *Finder) find(s *snapshot.Snapshot) (found []install, others []*snapshot.Workload) {
	for i := range s.Workloads {
		others = append(others, &s.Workloads[i])
	}
	for _, k := range f.known {
		for i, namespace := range namespacesOf(k, s, others) {
			c := install{known: k}
			others = slices.DeleteFunc(others, func(w *snapshot.Workload) bool {
				own := w.Namespace == namespace && slices.ContainsFunc(k.Health.Workloads, w.Fits)
				if own {
					c.workloads = append(c.workloads, w)
				}
				return own
			})
			c.describe(s, namespace)
			if i > 0 {
				c.Name = fmt.Sprintf("%s-%d", c.Name, i+1)
			}
			found = append(found, c)
		}
	}
	slices.SortStableFunc(found, func(a, b install) int { return strings.Compare(a.Name, b.Name) })
	return found, others
}

// namespacesOf looks for the workload of a component's first rule. Only if that
// is nowhere do the others count, since Grafana alone is no kube-prometheus-stack.
func namespacesOf(k recipe.Known, s *snapshot.Snapshot, workloads []*snapshot.Workload) []string {
	hasAPIs := len(k.Health.CRDs) > 0 && !slices.ContainsFunc(k.Health.CRDs, func(crd string) bool { return len(s.APIs[crd]) == 0 })
	byFirst, byOthers := map[string]bool{}, map[string]bool{}
	for _, w := range workloads {
		i := slices.IndexFunc(k.Health.Workloads, w.Fits)
		if i < 0 || k.Health.Workloads[i].AllowZero && w.Desired == 0 { // a cloud keeps such ones for nodes that may come
			continue
		}
		ofChart := w.ChartVersion(k.Chart) != ""
		byPath, byName := runsOnly(k.Images, w)
		// The rules of a component that the lock does not know are ways to install one workload, if none is required.
		unlocked := len(k.Images) == 0 && (i == 0 || k.Health.Workloads[0].AllowZero)
		switch {
		case unlocked || i == 0 && (ofChart || byPath):
			byFirst[w.Namespace] = true
		case ofChart || hasAPIs && byName:
			byOthers[w.Namespace] = true
		}
	}
	if len(byFirst) == 0 {
		byFirst = byOthers
	}
	return slices.Sorted(maps.Keys(byFirst))
}

// runsOnly asks it of every container, since many operators share a proxy's image. Some
// mirrors keep only an image's name, which is a weaker sign: AMD has a gpu-operator too.
func runsOnly(images []recipe.Image, w *snapshot.Workload) (byPath, byName bool) {
	byPath, byName = len(w.MainImages()) > 0, len(w.MainImages()) > 0
	for _, image := range w.MainImages() {
		ref := imageref.Parse(image)
		m, known := imagelock.Nearest(images, ref)
		copies := known && ref.Copies(imageref.Parse(m.Ref))
		byPath = byPath && copies
		byName = byName && (copies || known && strings.Contains(ref.Name(), "-")) // "operator" could be anyone's
	}
	return byPath, byName
}

func (c *install) describe(s *snapshot.Snapshot, namespace string) {
	k := c.known
	c.Component, c.OffersGPUs = k.Component, k.OffersGPUs
	c.Namespace = namespace
	c.readVersion()

	valuesKnown := c.readValues(s)
	c.Health = &recipe.Health{CRDs: k.Health.CRDs}
	for _, rule := range k.Health.Workloads {
		rule.Optional = rule.Optional || rule.AllowZero || rule.Unless != "" && !valuesKnown
		c.Health.Workloads = append(c.Health.Workloads, rule)
	}
	for _, rule := range k.Health.Resources {
		rule.Name = "" // whoever installed it chose one
		if c.Unfamiliar {
			rule.Fields = withoutUnknownConditions(rule, s)
		}
		c.Health.Resources = append(c.Health.Resources, rule)
	}
}

// withoutUnknownConditions allows for a version from before the conditions that a rule asks for.
func withoutUnknownConditions(rule recipe.ResourceRule, s *snapshot.Snapshot) map[string]string {
	fields := maps.Clone(rule.Fields)
	maps.DeleteFunc(fields, func(path, _ string) bool {
		return strings.HasPrefix(path, "status.conditions.") &&
			!slices.ContainsFunc(s.Lists[rule.Type].Objects, func(o snapshot.Object) bool { return o.Fields[path] != "" })
	})
	return fields
}

// readVersion takes a chart's label, else the first workload's own label or its image's tag.
func (c *install) readVersion() {
	k := c.known
	same := func(version string) bool {
		version, _, _ = strings.Cut(version, "_") // Flux and Argo CD add to it
		return k.Version == "" || strings.TrimPrefix(version, "v") == strings.TrimPrefix(k.Version, "v")
	}
	order := func(w *snapshot.Workload) int { return slices.IndexFunc(k.Health.Workloads, w.Fits) }
	slices.SortStableFunc(c.workloads, func(a, b *snapshot.Workload) int { return order(a) - order(b) })
	for _, w := range c.workloads {
		c.Version = w.ChartVersion(k.Chart)
		if c.Version != "" {
			c.byHelm, c.Unfamiliar = true, !same(c.Version)
			return
		}
	}

	first := c.workloads[0]
	if order(first) > 0 || len(first.Images) == 0 {
		return
	}
	image := imageref.Parse(first.Images[0])
	m, _ := imagelock.Nearest(k.Images, image)
	c.Version = cmp.Or(first.Labels[snapshot.LabelVersion], image.Tag)
	c.Unfamiliar = c.Version != "" && !same(c.Version) && !m.Same
}

func valuesNeed(k recipe.Known) snapshot.Need {
	need := snapshot.Need{Type: k.ValuesIn, Local: []string{"spec"}}
	for _, rule := range k.Health.Workloads {
		if rule.Unless != "" {
			need.Fields = append(need.Fields, "spec."+rule.Unless)
		}
	}
	return need
}

func (c *install) valuesUnread(s *snapshot.Snapshot) bool {
	state := s.List(valuesNeed(c.known)).State
	return c.known.ValuesIn != "" && state != snapshot.Listed && state != snapshot.NotServed
}

// readValues takes the switches of its parts, and the images that
// the owner chose. It is false for a component whose values no object shows.
func (c *install) readValues(s *snapshot.Snapshot) bool {
	if c.known.ValuesIn == "" || c.valuesUnread(s) {
		return false
	}
	need := valuesNeed(c.known)
	objects := s.List(need).Objects
	if len(objects) != 1 {
		return true // its resource rule says what is wrong
	}

	fields := objects[0].Fields
	c.Images = slices.Clone(c.Images)
	for _, path := range slices.Sorted(maps.Keys(fields)) {
		isSwitch := slices.Contains(need.Fields, path) || strings.Count(path, ".") == 2 && strings.HasSuffix(path, ".enabled")
		if isSwitch && (fields[path] == "true" || fields[path] == "false") {
			c.Values = with(c.Values, strings.TrimPrefix(path, "spec."), fields[path] == "true")
		}
		block, isImage := strings.CutSuffix(path, ".image")
		if isImage && len(c.Images) > 0 {
			ref := strings.TrimPrefix(fields[block+".repository"]+"/"+fields[path], "/")
			c.Images = append(c.Images, recipe.Image{Ref: ref, Use: imagelock.OnDemand, Incomplete: true})
		}
	}
	return true
}

// with sets a switch at a dotted path into Helm values.
func with(values map[string]any, path string, on bool) map[string]any {
	if values == nil {
		values = map[string]any{}
	}
	key, rest, deeper := strings.Cut(path, ".")
	inner, _ := values[key].(map[string]any)
	values[key] = on
	if deeper {
		values[key] = with(inner, rest, on)
	}
	return values
}
