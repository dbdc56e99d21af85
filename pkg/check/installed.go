package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// GPUStack names the result that says whether anything offers the nodes' GPUs to pods.
const GPUStack = "gpu-stack"

// Installed is a component that was found in a cluster, with the namespace and the version that it has there.
type Installed struct {
	recipe.Component
	OffersGPUs bool
	// Unfamiliar marks another version than its health rules and its images were written for.
	Unfamiliar bool
}

// Survey is what a run with no recipe found.
type Survey struct {
	Components []SurveyedComponent `json:"components"`
	// NotJudged are the workloads of no known component.
	NotJudged []SurveyedWorkload `json:"notJudged"`
	// Nearest names the catalog's recipe that is most like the cluster, if one is for its service and GPU.
	Nearest string `json:"nearestRecipe,omitempty"`
	// NearestAlsoHas are the components of that recipe that were not found.
	NearestAlsoHas []string `json:"nearestAlsoHas,omitempty"`
}

// SurveyedComponent has the name of its result.
type SurveyedComponent struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Version   string `json:"version,omitempty"`
}

// SurveyedWorkload is a Deployment, a DaemonSet or a StatefulSet.
type SurveyedWorkload struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// InstalledNeeds returns what [RunInstalled] reads if it finds those components.
func InstalledNeeds(components []recipe.Component) snapshot.Needs { return Needs(recipeOf(components)) }

func recipeOf(components []recipe.Component) *recipe.Recipe {
	return &recipe.Recipe{Components: components, Validation: recipe.Validation{Deployment: &recipe.Phase{Checks: []string{"expected-resources"}}}}
}

// RunInstalled judges the GPU nodes, and each component's health in a result of
// its name. It is never evidence, so it has no revisions.
func RunInstalled(found []Installed, s *snapshot.Snapshot) Report {
	var components []recipe.Component
	for _, c := range found {
		components = append(components, c.Component)
	}
	in := newInput(recipeOf(components), s)
	in.edition = secondEdition

	report := Report{Nodes: in.health().nodes()}
	add := func(phase, name string, r Result) {
		r.Phase, r.Name, r.Revision = phase, name, 1
		report.Checks = append(report.Checks, r)
	}
	add(checkname.Readiness, GPUNodes, judgeGPUNodes(in))
	add(checkname.Readiness, GPUStack, judgeGPUStack(in, found))
	for _, c := range found {
		add(checkname.Deployment, c.Name, judgeInstalled(in, c))
	}
	report.Verdict = Revisions{List: 1}.Verdict(report.Checks) // gpu-stack passes only if a component's health is judged
	return report
}

func judgeGPUStack(in input, found []Installed) Result {
	const expected = "a GPU operator, a device plugin or a DRA driver is installed"
	f := in.findings()
	for _, kind := range []string{"Deployment", "DaemonSet", "StatefulSet"} {
		f.known(snapshot.WorkloadList(kind), in.snapshot.State(snapshot.WorkloadList(kind)))
	}
	var names []string
	for _, c := range found {
		if c.OffersGPUs {
			names = append(names, c.Name)
		}
	}

	operator := in.recipe.Component(gpuOperator)
	switch {
	case len(names) == 1 && operator != nil && switchedOff(operator.Values, "devicePlugin.enabled"):
		f.warnf("the GPU operator's device plugin is off, and no other was found; that is right only if the nodes bring their own")
	case len(names) > 0 || len(f.errs) > 0:
	case slices.ContainsFunc(in.snapshot.Nodes, func(g snapshot.NodeGroup) bool { return g.GPUs > 0 }):
		f.errorf("no GPU stack was found: nodes offer GPUs, but through no GPU operator, device plugin or DRA driver that aicr knows")
		r := f.result(expected, "", "")
		r.Next = "If it was removed or runs on no node, mend that. If it is your own, give it an entry with offersGPUs in a registry.yaml, and pass --data."
		return r
	default:
		f.failf("no GPU stack was found: the cluster runs no GPU operator, device plugin or DRA driver")
	}
	return f.result(expected, strings.Join(names, ", "), "Install the GPU operator: 'aicr recipe -r RECIPE --values-dir DIR' writes the commands.")
}

func judgeInstalled(in input, c Installed) Result {
	s := in.snapshot
	f, lacking := in.findings(), in.findings()
	for _, rule := range c.Health.Workloads {
		if c.OffersGPUs || len(s.Matching(c.Namespace, rule)) > 0 {
			f.workloads(s, c.Component, rule)
		} else {
			lacking.workloads(s, c.Component, rule)
		}
	}
	for _, crd := range c.Health.CRDs {
		lacking.served(s, c.Name, crd)
	}
	for _, rule := range c.Health.Resources {
		f.resource(s, c.Component, rule)
	}
	if c.Name == gpuOperator {
		f.nvidiaDrivers(c.Component)
	}
	workloads := s.WorkloadsOf(c.Component)
	images := imageJudge{findings: &lacking, component: c.Component}
	for _, w := range workloads {
		images.runsNoneOfItsOwn(w)
	}
	images.swapped()

	f.errs = append(f.errs, lacking.errs...)
	for _, text := range lacking.failures {
		if c.Unfamiliar {
			f.warnf("%s; that may be right at %s, which aicr does not know", text, c.Version)
		} else {
			f.failf("%s", text)
		}
	}
	seen := fmt.Sprintf("%s in %s, with %s", c.Version, c.Namespace, plural(len(workloads), "workload"))
	return f.result("its workloads, APIs and custom resources are healthy", strings.TrimSpace(seen),
		"See 'kubectl get pods -n "+c.Namespace+"'. Repair what is named, or give it time with --wait.")
}
