package check

import (
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// This file judges health as the first edition did. It only replays evidence.

func policyNameV1(recipe.Component) string { return "cluster-policy" }

func (f *findings) readyV1(c recipe.Component, w snapshot.Workload) {
	switch {
	case w.Ready < w.Desired:
		f.failf("%s: %s has %d of %s ready%s", c.Name, w, w.Ready, plural(w.Desired, "pod"), podProblems(w))
	case w.Outdated > 0:
		f.failf("%s: %s has not finished its rollout, with %s to replace%s", c.Name, w, plural(w.Outdated, "old pod"), podProblems(w))
	case w.Unobserved:
		f.failf("%s: %s was changed, and its controller has not acted yet", c.Name, w)
	}
}

func podProblems(w snapshot.Workload) string {
	var problems []string
	for _, pods := range w.Pods {
		if pods.Problem != "" && !slices.Contains(problems, pods.Problem) {
			problems = append(problems, pods.Problem)
		}
	}
	if len(problems) == 0 {
		return ""
	}
	return " (" + strings.Join(problems, ", ") + ")"
}

func judgeGPUOperatorHealthV1(in input, c recipe.Component, _ recipe.WorkloadRule) Result {
	f := in.findings()
	s := in.snapshot
	f.running(s, c)
	f.resources(s, c)
	f.resource(s, c, readyPolicy(policyNameV1(c)))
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
