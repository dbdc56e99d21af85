package chartlint

import (
	"cmp"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// healthFaults matches rules and workloads as the checks do, on a snapshot of what was rendered.
func healthFaults(c *recipe.Component, rel *release, operands []string) []Fault {
	rendered := &snapshot.Snapshot{Workloads: workloadsOf(rel.objects)}
	covered := rendered.WorkloadsOf(*c)

	var faults []Fault
	for _, w := range rendered.Workloads {
		if !slices.ContainsFunc(covered, func(other snapshot.Workload) bool { return other.String() == w.String() }) {
			faults = append(faults, faultf(NoHealthRule, "no check would see %s fail; give it a health rule", w))
		}
	}
	if rel.coverage == unseen {
		return faults
	}
	for _, rule := range cmp.Or(c.Health, &recipe.Health{}).Workloads {
		// What the leaf switches on may be off in a rendering with other values.
		switched := c.Value(rule.Unless)
		excused := rule.Optional || slices.Contains(operands, rule.Name) || switched == false || switched != nil && rel.coverage == otherValues
		if !excused && len(rendered.Matching(c.Namespace, rule)) == 0 {
			faults = append(faults, faultf(NoWorkload,
				"the health rule %s selects nothing; mend it, or list it under operands if an operator creates the %s", rule.Name, rule.Kind))
		}
	}
	return faults
}

func workloadsOf(objects []object) []snapshot.Workload {
	var workloads []snapshot.Workload
	for _, o := range objects {
		isHook := o.text("metadata", "annotations", "helm.sh/hook") != ""
		if o.Group != "apps" || isHook || !slices.Contains([]string{"Deployment", "DaemonSet", "StatefulSet"}, o.Kind) {
			continue
		}
		w := snapshot.Workload{Kind: o.Kind, Namespace: o.namespace, Name: o.name, Labels: pairs(o.root, "metadata", "labels")}
		pod := yamldoc.Get(o.root, "spec", "template", "spec")
		for _, container := range slices.Concat(items(pod, "containers"), items(pod, "initContainers")) {
			w.Images = append(w.Images, yamldoc.Text(container, "image"))
		}
		workloads = append(workloads, w)
	}
	return workloads
}
