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
)

func operatorChecks() []definition {
	return []definition{{
		name: "operator-health", phase: checkname.Deployment,
		passes:       "The GPU operator's Deployment is healthy.",
		inapplicable: "no GPU operator",
		revisions:    []revision{{judge: withOperator(judgeOperatorHealth)}},
	}, {
		name: "gpu-operator-version", phase: checkname.Deployment,
		passes: "The GPU operator's version label and image tag both meet `Deployment.gpu-operator.version`. Without " +
			"that constraint it is an `error`.",
		inapplicable: "no GPU operator",
		revisions:    []revision{{bounds: []string{operatorFloor}, judge: withOperator(judgeOperatorVersion)}},
	}, {
		name: "gpu-operator-health", phase: checkname.Conformance,
		passes: "The GPU operator's rules hold. The ClusterPolicy is `ready` with reason `Reconciled`: it is also " +
			"`ready` with no GPU node. Every GPU node is Ready and, unless the recipe turns the device plugin off, has an " +
			"allocatable GPU. The validator, the device plugin, feature discovery and the DCGM exporter each run on all of " +
			"them, or are switched off.",
		inapplicable: "no GPU operator",
		needs:        operatorNeeds,
		revisions:    []revision{{judge: withOperator(judgeGPUOperatorHealth)}},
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
	var f findings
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
	var f, bound findings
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

// readyPolicy asks for the reason too: the operator also says ready when it has found no GPU node.
func readyPolicy() recipe.ResourceRule {
	return recipe.ResourceRule{Type: "clusterpolicies.nvidia.com", Name: "cluster-policy", Fields: map[string]string{
		"status.state": "ready", "status.conditions.Ready.reason": "Reconciled",
	}}
}

func operatorNeeds(r *recipe.Recipe) snapshot.Needs {
	c := r.Component(gpuOperator)
	if c == nil {
		return snapshot.Needs{}
	}
	needs := healthNeeds(*c)
	needs.Add(snapshot.Needs{Objects: []snapshot.Need{ruleNeed(readyPolicy())}, Words: []string{readyPolicy().Name}})
	return needs
}

func judgeGPUOperatorHealth(in input, c recipe.Component, _ recipe.WorkloadRule) Result {
	var f findings
	s := in.snapshot
	f.running(s, c)
	f.resources(s, c)
	f.resource(s, c, readyPolicy())
	total := in.gpuNodes
	if f.known(snapshot.ListNodes, s.State(snapshot.ListNodes)) && total == 0 {
		f.failf("the cluster has no GPU node")
	}
	for i, g := range s.Nodes {
		switch {
		case !g.GPU:
		case g.NotReady:
			f.failf("the node is not ready%s", in.where(i))
		case g.GPUs == 0 && !s.Metadata.Imported && !switchedOff(c.Values, "devicePlugin.enabled"):
			f.failf("no GPU is allocatable%s", in.where(i))
		}
	}
	for _, w := range s.WorkloadsOf(c) {
		if onEveryNode(w) && w.Desired > 0 && w.Desired < total {
			f.failf("%s: %s runs on only %d of %d GPU nodes", c.Name, w, w.Desired, total)
		}
	}
	return f.result("the ClusterPolicy is reconciled, and its operands are ready on every GPU node",
		"ClusterPolicy reconciled, operands ready on "+plural(total, "GPU node"),
		"See 'kubectl describe clusterpolicy' and the pods in namespace "+c.Namespace+".")
}

// onEveryNode is true of the operands that no healthy GPU node does without.
// A node may bring its own driver and toolkit, and need not have MIG.
func onEveryNode(w snapshot.Workload) bool {
	return slices.Contains([]string{
		"nvidia-operator-validator", "nvidia-device-plugin-daemonset", "gpu-feature-discovery", "nvidia-dcgm-exporter",
	}, w.Labels["app"])
}
