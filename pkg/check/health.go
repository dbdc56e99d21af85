package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func healthChecks() []definition {
	return []definition{{
		name: "expected-resources", phase: checkname.Deployment, health: true,
		passes: "What `platform-health` asks holds, every component's CRDs are served, and its custom resources have " +
			"the fields that its health rules give.",
		inapplicable: "no component",
		needs:        componentNeeds,
		revisions:    revision{judge: judgeExpectedResources}.inBothEditions(),
	}, {
		name: "platform-health", phase: checkname.Conformance, health: true,
		passes:       "Every component's namespace is Active, and its workloads and `expectedResources` are healthy.",
		inapplicable: "no component",
		needs:        componentNeeds,
		revisions:    revision{judge: judgePlatformHealth}.inBothEditions(),
	}}
}

const mendComponents = "Install or repair what is named ('aicr recipe --values-dir DIR' writes the install commands), or give it time with --wait."

func judgePlatformHealth(in input) Result {
	f := in.findings()
	components, workloads := in.recipe.Components, 0
	for _, c := range components {
		f.running(in.snapshot, c)
		workloads += len(in.snapshot.WorkloadsOf(c))
	}
	if len(components) == 0 {
		return notApplicable("the recipe has no component")
	}
	return f.result("every component's namespace is active and its workloads are ready",
		fmt.Sprintf("%s of %s ready", plural(workloads, "workload"), plural(len(components), "component")), mendComponents)
}

func judgeExpectedResources(in input) Result {
	f := in.findings()
	components := in.recipe.Components
	for _, c := range components {
		f.running(in.snapshot, c)
		f.resources(in.snapshot, c)
	}
	if len(components) == 0 {
		return notApplicable("the recipe has no component")
	}
	return f.result("every component's workloads, APIs and custom resources are healthy",
		plural(len(components), "component")+" healthy", mendComponents)
}

// running judges a component's namespace, its workloads and the objects that it expects by name.
func (f *findings) running(s *snapshot.Snapshot, c recipe.Component) {
	if c.Namespace != "" && f.known(snapshot.ListNamespaces, s.State(snapshot.ListNamespaces)) {
		if phase, ok := s.Namespaces[c.Namespace]; !ok {
			f.failf("%s: namespace %s is missing", c.Name, c.Namespace)
			return // and so is all that would be in it
		} else if phase != "Active" {
			f.failf("%s: namespace %s is %s", c.Name, c.Namespace, phase)
		}
	}
	h := cmp.Or(c.Health, &recipe.Health{})
	if len(h.Workloads)+len(h.CRDs)+len(h.Resources)+len(c.ExpectedResources) == 0 {
		f.errorf("%s: nothing says what it runs (give it health rules in registry.yaml)", c.Name)
	}
	for _, rule := range h.Workloads {
		f.workloads(s, c, rule)
	}
	for _, e := range c.ExpectedResources {
		f.expected(s, c, e)
	}
}

// resources judges a component's APIs and custom resources.
func (f *findings) resources(s *snapshot.Snapshot, c recipe.Component) {
	if c.Health == nil {
		return
	}
	for _, crd := range c.Health.CRDs {
		f.served(s, c.Name, crd)
	}
	for _, rule := range c.Health.Resources {
		f.resource(s, c, rule)
	}
	if f.in.edition >= secondEdition && c.Name == gpuOperator {
		f.nvidiaDrivers(c)
	}
}

// served reports whether the API server serves a type, and records a finding if that is not shown.
func (f *findings) served(s *snapshot.Snapshot, owner, api string) bool {
	if !f.known(snapshot.ListAPIs, s.State(snapshot.ListAPIs)) {
		return false
	}
	if len(s.APIs[api]) == 0 {
		f.failf("%s: the API %s is not served", owner, api)
	}
	return len(s.APIs[api]) > 0
}

// workloads judges one rule, and returns the workloads that it selects.
func (f *findings) workloads(s *snapshot.Snapshot, c recipe.Component, rule recipe.WorkloadRule) []snapshot.Workload {
	if key := snapshot.WorkloadList(rule.Kind); !f.known(key, s.State(key)) {
		return nil
	}
	found := s.Matching(c.Namespace, rule)
	if len(found) == 0 {
		if !rule.Optional && !switchedOff(c.Values, rule.Unless) && (c.Name != gpuOperator || !f.hasNowhereToRun(rule.Kind)) {
			f.failf("%s: %s %s/%s is missing (none has the labels %s)", c.Name, rule.Kind, c.Namespace, rule.Name, selector(rule.Labels))
		}
		return nil
	}
	for _, w := range found {
		f.ready(c, w)
	}
	wanted := slices.ContainsFunc(found, func(w snapshot.Workload) bool { return w.Desired > 0 })
	if !rule.AllowZero && !wanted && !f.broughtByEveryNode(rule, found) {
		f.wantsNone(c, found[0])
	} else if f.in.edition >= secondEdition && belongsOnEveryGPUNode(rule) {
		f.onEveryGPUNode(c, rule, found)
	}
	return found
}

func (f *findings) wantsNone(c recipe.Component, w snapshot.Workload) {
	switch {
	case f.hasNowhereToRun(w.Kind):
	case w.Kind == "DaemonSet":
		f.failf("%s: %s wants 0 pods: it matches no node", c.Name, w)
	default:
		f.failf("%s: %s is scaled to 0", c.Name, w)
	}
}

func selector(labels map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, key+"="+labels[key])
	}
	return strings.Join(pairs, ", ")
}

// valueAt follows a dotted path into Helm values. It returns nil where they do not set it.
func valueAt(values map[string]any, path string) any {
	key, rest, deeper := strings.Cut(path, ".")
	if !deeper {
		return values[key]
	}
	inner, _ := values[key].(map[string]any)
	return valueAt(inner, rest)
}

func switchedOff(values map[string]any, path string) bool {
	on, ok := valueAt(values, path).(bool)
	return ok && !on
}

func ruleNeed(rule recipe.ResourceRule) snapshot.Need {
	return snapshot.Need{Type: rule.Type, Name: rule.Name, Fields: slices.Sorted(maps.Keys(rule.Fields))}
}

func (f *findings) resource(s *snapshot.Snapshot, c recipe.Component, rule recipe.ResourceRule) {
	list := s.List(ruleNeed(rule))
	if !f.known(rule.Type, list.State) {
		return
	}
	if list.State == snapshot.NotServed {
		f.failf("%s: the API %s is not served", c.Name, rule.Type)
		return
	}
	found := false
	for _, o := range list.Objects {
		if rule.Name != "" && o.Name != rule.Name || o.Namespace != "" && o.Namespace != c.Namespace {
			continue
		}
		found = true
		if f.in.edition >= secondEdition && f.echoes(c, rule.Type, o) {
			continue
		}
		for _, path := range slices.Sorted(maps.Keys(rule.Fields)) {
			if got := o.Fields[path]; got != rule.Fields[path] {
				f.failf("%s: %s/%s has %s %s, not %s", c.Name, rule.Type, o.Name, path, cmp.Or(got, "unset"), rule.Fields[path])
			}
		}
	}
	if !found {
		f.failf("%s: %s/%s is missing", c.Name, rule.Type, cmp.Or(rule.Name, "*"))
	}
}

// expectedNeed is the list that shows an expected object that is not a workload.
func expectedNeed(c recipe.Component, e recipe.ExpectedResource) (snapshot.Need, bool) {
	need := snapshot.Need{Type: strings.ToLower(e.Kind) + "s", Namespace: cmp.Or(e.Namespace, c.Namespace), Name: e.Name}
	return need, slices.Contains([]string{"Service", "ConfigMap", "Secret", "ServiceAccount"}, e.Kind)
}

func (f *findings) expected(s *snapshot.Snapshot, c recipe.Component, e recipe.ExpectedResource) {
	need, plain := expectedNeed(c, e)
	found := false
	switch key := snapshot.WorkloadList(e.Kind); {
	case plain:
		list := s.List(need)
		found = !f.known(need.Key(), list.State) ||
			slices.ContainsFunc(list.Objects, func(o snapshot.Object) bool { return o.Name == e.Name })
	case !slices.Contains([]string{"Deployment", "DaemonSet", "StatefulSet"}, e.Kind):
		f.errorf("%s: expectedResources cannot name a %s (use a health rule)", c.Name, e.Kind)
		return
	case !f.known(key, s.State(key)):
		return
	default:
		for _, w := range s.WorkloadsOf(recipe.Component{Namespace: c.Namespace, ExpectedResources: []recipe.ExpectedResource{e}}) {
			found = true
			f.ready(c, w)
			if w.Desired == 0 {
				f.wantsNone(c, w)
			}
		}
	}
	if !found {
		f.failf("%s: %s %s/%s is missing", c.Name, e.Kind, need.Namespace, e.Name)
	}
}

func componentNeeds(r *recipe.Recipe) snapshot.Needs {
	var needs snapshot.Needs
	for _, c := range r.Components {
		needs.Add(healthNeeds(c))
	}
	return needs
}

// healthNeeds is what running and resources read for one component.
func healthNeeds(c recipe.Component) snapshot.Needs {
	var needs snapshot.Needs
	for _, e := range c.ExpectedResources {
		if need, plain := expectedNeed(c, e); plain {
			needs.Objects = append(needs.Objects, need)
		}
	}
	if c.Health != nil {
		needs.APIs = c.Health.CRDs
		for _, rule := range c.Health.Resources {
			needs.Objects = append(needs.Objects, ruleNeed(rule))
		}
	}
	if c.Name == gpuOperator {
		needs.Objects = append(needs.Objects, nvidiaDriverNeed(), driverModeNeed(c))
	}
	return needs
}
