package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// ready judges one workload's pods.
func (f *findings) ready(c recipe.Component, w snapshot.Workload) {
	if f.in.edition == firstEdition {
		f.readyV1(c, w)
		return
	}
	lead := fmt.Sprintf("%s: %s", c.Name, w)
	counts := fmt.Sprintf("%d of %s ready", min(w.Ready, w.Desired), plural(w.Desired, "pod"))
	short := w.Desired - w.Ready
	unexplained := short - f.excusedByNodes(w)
	rolling := w.Rolling || w.Outdated > 0
	broken := slices.ContainsFunc(w.Pods, func(p snapshot.PodGroup) bool { return !p.NodeTroubled && isBroken(p) })

	switch {
	case rolling && w.Stalled:
		f.failf("%s has a rollout that is past its deadline, with %s%s", lead, counts, podTrouble(w))
	case short > 0 && w.Ready == 0 && (w.Kind != "DaemonSet" || unexplained > 0), unexplained > w.MaxUnavailable, unexplained > 0 && broken:
		f.failf("%s has %s%s", lead, counts, podTrouble(w))
	case rolling && broken:
		f.failf("%s cannot finish its rollout, with %s to replace%s", lead, plural(w.Outdated, "old pod"), podTrouble(w))
	case w.Unobserved:
		f.failf("%s was changed, and its controller has not acted yet", lead)
	case rolling && w.Paused:
		f.warnf("%s has a paused rollout, with %s to replace", lead, plural(w.Outdated, "old pod"))
	case rolling:
		f.warnf("%s is rolling out within its bounds, with %s and %s to replace%s", lead, counts, plural(w.Outdated, "old pod"), podTrouble(w))
	case short > 0 && w.Kind != "DaemonSet": // gpu-nodes names the nodes that a DaemonSet waits for
		f.warnf("%s has %s, since a node is down%s", lead, counts, podTrouble(w))
	default:
		f.restarts(lead, w)
	}
}

func (f *findings) restarts(lead string, w snapshot.Workload) {
	count, nodes := 0, []string(nil)
	for _, pods := range w.Pods {
		if !pods.NodeTroubled && (pods.Restarting || pods.Problem == "CrashLoopBackOff") {
			count, nodes = count+pods.Count, append(nodes, pods.Nodes...)
		}
	}
	if count > 0 {
		f.warnf("%s has %s in a restart loop%s; see 'kubectl logs --previous'", lead, plural(count, "pod"), on(nodes))
	}
}

// isBroken is false of a pod that only waits, for a node or for its containers to start.
func isBroken(pods snapshot.PodGroup) bool {
	return !slices.Contains([]string{"", "ContainerCreating", "PodInitializing", "Unschedulable", "SchedulingGated"}, pods.Problem) ||
		pods.Unready && pods.Restarting
}

// excusedByNodes counts the pods that a workload lacks only because their nodes are troubled.
func (f *findings) excusedByNodes(w snapshot.Workload) int {
	health := f.in.health()
	unready, ready, elsewhere := 0, 0, 0
	for _, pods := range w.Pods {
		switch {
		case pods.NodeTroubled && pods.Unready:
			unready += pods.Count
		case pods.NodeTroubled:
			ready += pods.Count
		case pods.Unready || pods.Problem != "":
			elsewhere += pods.Count
		}
	}
	room := max(0, w.Desired-w.Ready-elsewhere)
	switch {
	case w.Kind != "DaemonSet":
		return min(room, unready)
	case f.in.snapshot.Outdated() != "": // it does not say where pods are
		return min(room, health.down)
	}
	// A troubled node may have no pod at all, while the last one cannot be ended.
	return min(room, max(unready, health.troubled-ready))
}

// podTrouble is " (CrashLoopBackOff on a, b)", or "".
func podTrouble(w snapshot.Workload) string {
	var problems []string
	nodes := map[string][]string{}
	for _, pods := range w.Pods {
		problem := pods.Problem
		if problem == "" && pods.Unready {
			problem = "not ready"
		}
		if problem == "" || pods.NodeTroubled && w.Kind == "DaemonSet" {
			continue
		}
		if !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
		nodes[problem] = append(nodes[problem], pods.Nodes...)
	}
	if len(problems) == 0 {
		return ""
	}
	for i, problem := range problems {
		problems[i] += on(nodes[problem])
	}
	return " (" + strings.Join(problems, "; ") + ")"
}

// on is " on a, b", or "" where the nodes have no names.
func on(nodes []string) string {
	if len(nodes) == 0 {
		return ""
	}
	return " on " + nodeNames(nodes)
}

func nodeNames(names []string) string {
	return firstFew(10, slices.Compact(slices.Sorted(slices.Values(names))), ", ")
}

// hasNowhereToRun excuses a DaemonSet while no GPU node is in service, which gpu-nodes fails for.
func (f *findings) hasNowhereToRun(kind string) bool {
	return f.in.edition >= secondEdition && kind == "DaemonSet" && f.in.health().known && f.in.health().count[NodeHealthy] == 0
}

// belongsOnEveryGPUNode also knows the rules that the first release's recipes have
// without everyGPUNode. These are names of rules: no workload is looked up by them.
func belongsOnEveryGPUNode(rule recipe.WorkloadRule) bool {
	return rule.EveryGPUNode || rule.Kind == "DaemonSet" && !rule.AllowZero && slices.Contains([]string{
		"nvidia-operator-validator", "nvidia-driver-daemonset", "nvidia-container-toolkit-daemonset", "nvidia-device-plugin-daemonset",
		"gpu-feature-discovery", "nvidia-dcgm", "nvidia-dcgm-exporter", "nvidia-node-status-exporter",
		"dra-driver-nvidia-gpu-kubelet-plugin", "nfd-node-feature-discovery-worker", "kube-prometheus-stack-prometheus-node-exporter",
		"platform-connectors", "metadata-collector", "gpu-health-monitor", "syslog-health-monitor",
	}, rule.Name)
}

// nodeMayBring is true of the rules for the driver and the toolkit, by the values that switch them.
func nodeMayBring(rule recipe.WorkloadRule) bool {
	return slices.Contains([]string{"driver.enabled", "toolkit.enabled"}, rule.Unless) ||
		slices.Contains([]string{"nvidia-driver-daemonset", "nvidia-container-toolkit-daemonset"}, rule.Name)
}

// broughtByEveryNode excuses DaemonSets that want no pod because each node has its own driver or toolkit.
func (f *findings) broughtByEveryNode(rule recipe.WorkloadRule, found []snapshot.Workload) bool {
	return f.in.edition >= secondEdition && f.in.snapshot.Outdated() == "" && rule.Kind == "DaemonSet" && nodeMayBring(rule) &&
		!slices.ContainsFunc(found, func(w snapshot.Workload) bool { return w.Missing > 0 })
}

// onEveryGPUNode holds the DaemonSets of one rule, which may share the nodes between them, to all that are in service.
func (f *findings) onEveryGPUNode(c recipe.Component, rule recipe.WorkloadRule, found []snapshot.Workload) {
	total := f.in.health().untroubled
	covered, desired, lists := 0, 0, 0
	missingOn := map[string]int{}
	for _, w := range found {
		covered, desired = covered+max(0, total-w.Missing), desired+w.Desired
		if w.Rolling && w.Missing <= w.Desired-w.Ready { // its pods come and go
			covered += w.Missing
		}
		if len(w.MissingOn) > 0 {
			lists++
		}
		for _, node := range w.MissingOn {
			missingOn[node]++
		}
	}
	// A node may bring its own driver and toolkit, which Missing allows for and a count cannot.
	if !nodeMayBring(rule) {
		covered = min(covered, desired)
	}
	if covered >= total {
		return
	}
	maps.DeleteFunc(missingOn, func(_ string, times int) bool { return times < lists })
	where := ""
	if len(missingOn) > 0 {
		where = "; it is not" + on(slices.Collect(maps.Keys(missingOn)))
	}
	busiest := slices.MaxFunc(found, func(a, b snapshot.Workload) int { return a.Desired - b.Desired })
	f.failf("%s: %s runs on only %d of %d GPU nodes%s", c.Name, busiest, covered, total, where)
}
