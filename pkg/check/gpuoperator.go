package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	gpuOperator   = "gpu-operator"
	operatorFloor = "Deployment.gpu-operator.version"

	clusterPolicies = "clusterpolicies.nvidia.com"
)

func operatorChecks() []definition {
	return []definition{{
		name: "operator-health", phase: checkname.Deployment, health: true,
		passes:       "The GPU operator's Deployment is healthy.",
		inapplicable: "no GPU operator",
		revisions:    revision{judge: withOperator(judgeOperatorHealth)}.inBothEditions(),
	}, {
		name: "gpu-operator-version", phase: checkname.Deployment,
		passes: "The GPU operator's version label and image tag both meet `Deployment.gpu-operator.version`. Without " +
			"that constraint it is an `error`.",
		inapplicable: "no GPU operator",
		revisions:    revision{bounds: []string{operatorFloor}, judge: withOperator(judgeOperatorVersion)}.inBothEditions(),
	}, {
		name: "gpu-operator-health", phase: checkname.Conformance, health: true, needsGPUNode: true,
		passes: "The GPU operator's rules hold. The ClusterPolicy is `ready` with reason `Reconciled`, and so is each " +
			"NVIDIADriver. The GPU nodes in service are Ready and offer all their GPUs, as far as `gpu-nodes` asks.",
		inapplicable: "no GPU operator",
		needs:        operatorNeeds,
		revisions: []revision{
			{judge: withOperator(judgeGPUOperatorHealthV1)},
			{judge: withOperator(judgeGPUOperatorHealth), edition: secondEdition},
		},
	}}
}

// withOperator hands a check the GPU operator's component and the rule for its
// own Deployment, which is the first of that kind.
func withOperator(judge func(input, recipe.Component, recipe.WorkloadRule) Result) func(input) Result {
	return func(in input) Result {
		c := in.recipe.Component(gpuOperator)
		if c == nil {
			return notApplicable("the recipe does not install " + gpuOperator)
		}
		for _, rule := range cmp.Or(c.Health, &recipe.Health{}).Workloads {
			if rule.Kind == "Deployment" {
				rule.Optional, rule.Unless, rule.AllowZero = false, "", false
				return judge(in, *c, rule)
			}
		}
		return Result{
			Status: Error, Reason: "no health rule says which Deployment is the GPU operator",
			Next: "Give gpu-operator a Deployment rule in registry.yaml.",
		}
	}
}

func judgeOperatorHealth(in input, c recipe.Component, rule recipe.WorkloadRule) Result {
	f := in.findings()
	seen := ""
	for _, w := range f.workloads(in.snapshot, c, rule) {
		seen = fmt.Sprintf("%s has %d of %s ready", w, w.Ready, plural(w.Desired, "pod"))
	}
	return f.result("the GPU operator's Deployment is ready", seen, mendComponents)
}

func judgeOperatorVersion(in input, c recipe.Component, rule recipe.WorkloadRule) Result {
	floor, ok := threshold(in.recipe, operatorFloor)
	if !ok {
		return Result{
			Status: Error, Reason: "the recipe has no constraint " + operatorFloor + " to compare the version with",
			Next: "Add that constraint to the recipe's deployment phase.",
		}
	}
	f, bound := in.findings(), in.findings()
	var versions []string
	if key := snapshot.WorkloadList(rule.Kind); f.known(key, in.snapshot.State(key)) {
		found := in.snapshot.Matching(c.Namespace, rule)
		if len(found) == 0 {
			f.workloads(in.snapshot, c, rule)
		}
		for _, w := range found {
			own := operatorVersions(w)
			if len(own) == 0 {
				f.errorf("%s has neither a version label nor a version as its image's tag", w)
			}
			for _, version := range own {
				bound.compare(floor, version, " on "+w.String())
			}
			versions = append(versions, own...)
		}
	}
	f.addBound(floor, bound)
	seen := strings.Join(versions, ", ")
	r := f.result(floor.Value, seen, cmp.Or(floor.Remediation, "Upgrade the GPU operator to the version that the recipe pins."))
	r.Seen = cmp.Or(seen, r.Seen)
	return r
}

// operatorVersions reads both the label and the image's tag: setting an image by hand leaves the label as it was.
func operatorVersions(w snapshot.Workload) []string {
	versions := []string{w.Labels[snapshot.LabelVersion]}
	for _, image := range w.Images {
		if ref := imageref.Parse(image); ref.Copies(imageref.Ref{Path: gpuOperator}) {
			versions = append(versions, ref.Tag)
		}
	}
	return slices.Compact(slices.DeleteFunc(versions, func(version string) bool {
		major, _, dotted := strings.Cut(strings.TrimPrefix(version, "v"), ".")
		return !dotted || major == "" || strings.Trim(major, "0123456789") != ""
	}))
}

// policyName is what the recipe's health rules call the ClusterPolicy, or "" for any.
func policyName(c recipe.Component) string {
	for _, rule := range cmp.Or(c.Health, &recipe.Health{}).Resources {
		if rule.Type == clusterPolicies {
			return rule.Name
		}
	}
	return ""
}

// readyPolicy asks for the reason too: the operator also says ready when it has found no GPU node.
func readyPolicy(name string) recipe.ResourceRule {
	return recipe.ResourceRule{Type: clusterPolicies, Name: name, Fields: map[string]string{
		"status.state": "ready", "status.conditions.Ready.reason": "Reconciled",
	}}
}

func operatorNeeds(r *recipe.Recipe) snapshot.Needs {
	c := r.Component(gpuOperator)
	if c == nil {
		return snapshot.Needs{}
	}
	needs := healthNeeds(*c)
	policy := readyPolicy(policyName(*c))
	needs.Add(snapshot.Needs{Objects: []snapshot.Need{ruleNeed(policy)}, Words: []string{policy.Name}})
	return needs
}

func judgeGPUOperatorHealth(in input, c recipe.Component, _ recipe.WorkloadRule) Result {
	f := in.findings()
	f.running(in.snapshot, c)
	f.resources(in.snapshot, c)
	f.resource(in.snapshot, c, readyPolicy(policyName(c)))
	next := "See 'kubectl describe clusterpolicy' and the pods in namespace " + c.Namespace + "."
	if f.known(snapshot.ListNodes, in.snapshot.State(snapshot.ListNodes)) && !in.tolerates(NodeSick) {
		for _, nodes := range in.health().alike(NodeSick) {
			if nodes.offerTooFew {
				f.failf("%s", nodes)
			}
		}
	}
	return f.result("the ClusterPolicy is reconciled, and its operands are ready on every GPU node in service",
		"ClusterPolicy reconciled, operands ready on "+plural(in.health().untroubled, "GPU node"), next)
}

const driverMode = "spec.driver.useNvidiaDriverCRD"

func driverModeNeed(c recipe.Component) snapshot.Need {
	return snapshot.Need{Type: clusterPolicies, Name: policyName(c), Fields: []string{driverMode}, Optional: true}
}

func nvidiaDriverNeed() snapshot.Need {
	return snapshot.Need{Type: "nvidiadrivers.nvidia.com", Fields: []string{"status.state"}, Optional: true}
}

// nvidiaDrivers judges the objects that stand in for the ClusterPolicy's driver, which is then ready without them.
func (f *findings) nvidiaDrivers(c recipe.Component) {
	s := f.in.snapshot
	inUse := slices.ContainsFunc(s.List(driverModeNeed(c)).Objects, func(o snapshot.Object) bool { return o.Fields[driverMode] == "true" })
	list := s.List(nvidiaDriverNeed())
	if inUse && s.Outdated() == "" {
		f.known(nvidiaDriverNeed().Type, list.State)
	}
	for _, o := range list.Objects {
		state := o.Fields["status.state"]
		if state != "ready" && state != "disabled" && !f.echoes(c, nvidiaDriverNeed().Type, o) {
			f.failf("%s: NVIDIADriver %s is %s, not ready", c.Name, o.Name, cmp.Or(state, "without a state"))
		}
	}
}

// echoes reports whether the operator's state only repeats what was judged
// already: it is not ready while any operand's pod is not, and says so when there is no GPU node.
func (f *findings) echoes(c recipe.Component, kind string, o snapshot.Object) bool {
	switch state := o.Fields["status.state"]; {
	case kind != clusterPolicies && kind != nvidiaDriverNeed().Type:
		return false
	case state == "ready":
		return f.in.hasNoGPUNode()
	case state != "notReady":
		return false
	}
	unsettled := slices.ContainsFunc(f.in.snapshot.WorkloadsOf(c), func(w snapshot.Workload) bool {
		return w.Kind == "DaemonSet" && (w.Ready < w.Desired || w.Outdated > 0)
	})
	if unsettled && len(f.failures) == 0 {
		f.warnf("%s: %s/%s is notReady until its operands have settled", c.Name, kind, o.Name)
	}
	return unsettled
}
