package snapshot

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// Publishable returns what may leave the machine: only what the recipe's checks
// read, as needs names it. Names, images and registries that the recipe does not
// know are masked, unless realNames is set.
//
// It is built field by field, and no struct is copied whole, so a new field is
// private until it is named here.
func (s *Snapshot) Publishable(r *recipe.Recipe, needs Needs, realNames bool) *Snapshot {
	m := newMasker(r, s, needs.Words, realNames)
	out := &Snapshot{
		Metadata:     s.Metadata.publish(m),
		Server:       Server{Version: m.version(s.Server.Version), Platform: m.version(s.Server.Platform)},
		Platform:     s.Platform.publish(m),
		Namespaces:   map[string]string{},
		APIs:         map[string][]string{},
		Measurements: map[string]string{},
		Lists:        map[string]List{},
	}
	signs := s.signReader()
	for _, g := range s.Nodes {
		out.Nodes = append(out.Nodes, g.publish(signs, m))
	}
	for _, g := range s.LiveNodes {
		out.LiveNodes = append(out.LiveNodes, g.publish(signs, m))
	}
	for _, c := range r.Components {
		if phase, ok := s.Namespaces[c.Namespace]; ok {
			out.Namespaces[c.Namespace] = m.name(phase)
		}
	}
	for _, w := range s.Workloads {
		if slices.ContainsFunc(r.Components, func(c recipe.Component) bool { return w.belongsTo(&c) }) {
			out.Workloads = append(out.Workloads, w.publish(r, m))
		}
	}
	for _, api := range needs.APIs {
		if versions, ok := s.APIs[api]; ok {
			out.APIs[api] = versions
		}
	}
	for _, c := range constraintsOf(r) {
		if value, ok := s.Measurements[c.Name]; ok && s.nodeSource(c.Name) == nil {
			out.Measurements[c.Name] = m.fact(value)
		}
	}
	for _, key := range builtinLists() {
		out.Lists[key] = List{State: s.State(key)}
	}
	s.publishObjects(out, r, needs.Objects, m)
	for _, rule := range r.Rules {
		out.Rules = append(out.Rules, s.Rule(rule).publish())
	}
	out.Images = s.publishImages(m)
	out.Installs = s.publishInstalls(r, m)
	out.NodeLabels = s.publishLabels(r, m)
	out.Topology = s.publishTopology(r, m)
	out.Preflight = s.Preflight.publish(m)
	out.Probes = s.Probes.publish(m)
	return out
}

func (d Metadata) publish(m *masker) Metadata {
	return Metadata{
		CapturedAt: d.CapturedAt, Revision: d.Revision, Imported: d.Imported, Unconfirmed: d.Unconfirmed, Masked: d.Masked || !m.off,
		NodeSelector: mapEntries(d.NodeSelector, m.name, m.name), LeftOut: d.LeftOut, LeftOutDown: d.LeftOutDown,
		Mirrors: m.mirrors(d.Mirrors),
	}
}

// fact masks a value that a constraint may compare as a version, or as a text.
func (m *masker) fact(s string) string {
	if core, _, _ := strings.Cut(strings.ReplaceAll(s, "+", "-"), "-"); plainNumber.MatchString(core) {
		return m.version(s)
	}
	return m.name(s)
}

// mapEntries masks a map's keys and values in a fixed order, since ordinals are given out as they come.
func mapEntries(in map[string]string, key, value func(string) string) map[string]string {
	if len(in) == 0 {
		return nil
	}
	out := map[string]string{}
	for _, k := range sortedKeys(in) {
		masked := key(k)
		out[masked] = value(in[k])
	}
	return out
}

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }

func mapItems(in []string, mask func(string) string) []string {
	var out []string
	for _, item := range in {
		out = append(out, mask(item))
	}
	return out
}

// cloudNames are the forms of the clouds' instance types and regions, by label.
var cloudNames = sync.OnceValue(func() map[string]*regexp.Regexp {
	anyOf := func(forms ...string) *regexp.Regexp {
		return regexp.MustCompile(`^(` + strings.Join(forms, "|") + `)$`)
	}
	return map[string]*regexp.Regexp{
		LabelInstanceType: anyOf(
			`(BM|VM)\.(GPU|Standard|DenseIO|Optimized|HPC)\d*(\.([A-Z]*\d+[A-Z]?(-v\d|-NC)?|Flex))*`,                                                 // BM.GPU.H100.8
			`Standard_[A-Z]{1,3}\d+[a-z]*(_[A-Z]*\d+[A-Z]?|_NDR)*(_v\d)?`,                                                                            // Standard_ND96asr_v4
			`[a-z]{1,3}\d[a-z]*(-(g?b\d00|flex))?\.(nano|micro|small|medium|\d*x?large|metal(-\d+xl)?)`,                                              // p5.48xlarge
			`[a-z]\d[a-z]?-(standard|custom|dedicated|gpu|(high|ultra|mega|edge|max)(gpu|cpu|mem))(-\d+g?|-(no)?lssd|-metal|-rtx\d+(a\d)?|-[smlx])*`, // a3-highgpu-8g
		),
		labelRegion: anyOf(
			`([a-z]{2}|africa|asia|australia|europe|(north|south)america)(-[a-z]+)+-?\d*`,
			`[a-z]*(north|south|east|west|central)[a-z]*\d?`, // eastus2
			`[a-z]{3}`, // iad
		),
	}
})

func (g *NodeGroup) publish(signs signReader, m *masker) NodeGroup {
	out := NodeGroup{Count: g.Count, Labels: map[string]string{}, NodeFacts: NodeFacts{
		Service: m.name(g.Service), Accelerator: m.accelerator(g.Accelerator),
		GPU: g.GPU, GPUs: g.GPUs, NotReady: g.NotReady, Cordoned: g.Cordoned, Simulated: g.Simulated,
		OSID: m.version(g.OSID), OSVersion: m.version(g.OSVersion), OSImage: m.version(g.OSImage),
		Kernel: m.version(g.Kernel), Kubelet: m.version(g.Kubelet), Runtime: m.version(g.Runtime),
	}}
	for _, key := range publishedLabels() {
		value, ok := g.Labels[key]
		switch {
		case !ok:
		case key == LabelInstanceType || key == labelRegion:
			// A cloud sets these from its public lists, but an owner can write over them.
			if !g.onPublicCloud() || !cloudNames()[key].MatchString(value) {
				value = m.name(value)
			}
			out.Labels[key] = value
		case slices.Contains(productLabels(), key):
			out.Labels[key] = m.product(value)
		default:
			out.Labels[key] = m.version(value)
		}
	}
	if g.GPU {
		for _, h := range signs.health(g) {
			out.Signs = append(out.Signs, h.publish(m))
		}
	}
	if m.off {
		for _, n := range g.Members {
			out.Members = append(out.Members, Node{Name: n.Name})
		}
	}
	return out
}

// checkedFlags leaves out those that only the preflight reads, before it is judged.
func (w *Workload) checkedFlags() map[string]string {
	flags := maps.Clone(w.Flags)
	for _, name := range []string{"watch-namespace", "feature-gates", "scheduler-conf"} {
		delete(flags, name)
	}
	return flags
}

func (w *Workload) publish(r *recipe.Recipe, m *masker) Workload {
	out := Workload{
		Kind: w.Kind, Namespace: w.Namespace, Name: m.name(w.Name), Labels: w.publishLabels(r, m),
		Desired: w.Desired, Ready: w.Ready, Outdated: w.Outdated, Unobserved: w.Unobserved,
		Rolling: w.Rolling, MaxUnavailable: w.MaxUnavailable, Stalled: w.Stalled, Paused: w.Paused, Missing: w.Missing, InitImages: w.InitImages,
		Images:     mapItems(w.Images, m.image),
		Flags:      mapEntries(w.checkedFlags(), func(flag string) string { return flag }, m.value),
		ConfigMaps: mapItems(w.ConfigMaps, m.name),
	}
	for _, pods := range w.Pods {
		group := PodGroup{
			Count: pods.Count, Phase: m.name(pods.Phase), Problem: m.name(pods.Problem),
			Unready: pods.Unready, Restarting: pods.Restarting, NodeTroubled: pods.NodeTroubled,
		}
		for _, c := range pods.Containers {
			group.Containers = append(group.Containers, Container{Image: m.image(c.Image), Digest: m.digest(c.Digest)})
		}
		out.Pods = append(out.Pods, group)
	}
	return out
}

// publishLabels keeps the labels that a health rule asks for, and those that tell the version.
func (w *Workload) publishLabels(r *recipe.Recipe, m *masker) map[string]string {
	labels := map[string]string{}
	for _, key := range []string{"helm.sh/chart", "chart"} {
		if value, ok := w.Labels[key]; ok {
			labels[key] = m.chart(value)
		}
	}
	if value, ok := w.Labels[LabelVersion]; ok {
		labels[LabelVersion] = m.version(value)
	}
	for _, c := range r.Components {
		if c.Health == nil {
			continue
		}
		for _, rule := range c.Health.Workloads {
			if w.matches(c.Namespace, rule) {
				maps.Copy(labels, rule.Labels)
			}
		}
	}
	return labels
}

func (s *Snapshot) publishObjects(out *Snapshot, r *recipe.Recipe, needs []Need, m *masker) {
	byList := map[string][]Need{}
	for _, n := range needs {
		byList[n.Key()] = append(byList[n.Key()], n)
	}
	for _, key := range sortedKeys(byList) {
		list := List{State: s.State(key)}
		served := slices.DeleteFunc(byList[key], func(n Need) bool { return n.Unpublished || s.List(n).State != Listed })
		for _, n := range served {
			n.Local = nil
			list.Kept = append(list.Kept, n.Paths()...)
		}
		list.Kept = slices.Compact(slices.Sorted(slices.Values(list.Kept)))
		for _, o := range s.Lists[key].Objects {
			wanted := slices.DeleteFunc(slices.Clone(served), func(n Need) bool { return !n.wants(o, r) })
			if len(wanted) > 0 {
				list.Objects = append(list.Objects, o.publish(wanted, m))
			}
		}
		out.Lists[key] = list
	}
}

// wants leaves out the objects of other tenants' namespaces.
func (n Need) wants(o Object, r *recipe.Recipe) bool {
	return (n.Name == "" || n.Name == o.Name) && (o.Namespace == n.Namespace ||
		slices.ContainsFunc(r.Components, func(c recipe.Component) bool { return c.Namespace == o.Namespace }))
}

func (o Object) publish(needs []Need, m *masker) Object {
	out := Object{Name: m.name(o.Name), Namespace: o.Namespace, Fields: map[string]string{}}
	for _, path := range sortedKeys(o.Fields) {
		if slices.ContainsFunc(needs, func(n Need) bool { return n.names(path) }) {
			out.Fields[path] = m.fact(o.Fields[path])
		}
	}
	return out
}

// names reports whether path is one of the need's fields.
func (n Need) names(path string) bool {
	return slices.ContainsFunc(n.Fields, func(field string) bool {
		return slices.EqualFunc(strings.Split(field, "."), strings.Split(path, "."), func(want, got string) bool {
			return want == got || want == "*" && strings.Trim(got, "0123456789") == ""
		})
	})
}
