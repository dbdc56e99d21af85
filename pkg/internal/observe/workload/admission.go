package workload

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	resourcehelper "k8s.io/component-helpers/resource"
	podsecurity "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// The types that the API server's own admission plugins read.
const (
	namespaces      = snapshot.ListNamespaces
	serviceAccounts = "serviceaccounts"
	limitRanges     = "limitranges"
	runtimeClasses  = "runtimeclasses.node.k8s.io"
)

// completePods makes each set's pod, and gives the set what the operator and the API server add to it.
func (g *gang) completePods() {
	for _, set := range g.sets {
		pod := g.newPod(set)
		if pod == nil || set.wanted == 0 || len(pod.Spec.Containers) == 0 {
			continue
		}
		set.sent, set.defaulted = pod, withDefaults(pod, g.limitRangeItems())
		g.applyRuntimeClass(set)
		raise(set.requests, requestsOf(set.defaulted))
	}
}

// limits is what a ResourceQuota counts as the limits of one of the pods.
func (s *podSet) limits() snapshot.Resources {
	total := s.Spec.limits()
	if s.defaulted != nil {
		raise(total, limitsOf(s.defaulted))
	}
	return total
}

func requestsOf(pod *corev1.Pod) snapshot.Resources {
	return amountsOf(resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}))
}

func limitsOf(pod *corev1.Pod) snapshot.Resources {
	return amountsOf(resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{}))
}

func amountsOf(list corev1.ResourceList) snapshot.Resources {
	out := snapshot.Resources{}
	for name, quantity := range list {
		out[string(name)], _ = amountOf(string(name), quantity.String())
	}
	return out
}

func (g *gang) applyRuntimeClass(set *podSet) {
	name := set.sent.Spec.RuntimeClassName
	if name == nil {
		return
	}
	class, _ := g.inventories[runtimeClasses].find("", *name)
	set.defaulted.Spec.Overhead = quantities(below(class, "overhead.podFixed"))
	own := *set.template
	own.Spec.NodeSelector, own.Spec.Tolerations = overlaid(own.Spec.NodeSelector, nil), slices.Clone(own.Spec.Tolerations)
	for key, value := range below(class, "scheduling.nodeSelector") {
		own.Spec.NodeSelector[key] = text{value: value, line: set.line}
	}
	for _, t := range itemsBelow(class, "scheduling.tolerations") {
		own.Spec.Tolerations = append(own.Spec.Tolerations, toleration{t.Fields["key"], t.Fields["operator"], t.Fields["value"], t.Fields["effect"]})
	}
	set.template = &own
}

// readAdmission asks the API server whether it takes the workload and its pods.
// What it was not asked is judged from what was read.
func (g *gang) readAdmission() {
	for _, refusal := range g.ownRefused {
		g.noteSaid("own-refused", 0, "", refusal)
	}
	if g.ownUntried != nil {
		g.noteSaid("dry-run-failed", 0, "", g.ownUntried.Error())
	}
	for _, o := range g.ownBarred {
		if g.tried.Judged { // else this is not the user who submits it, and dry-run-barred says so
			g.note("own-barred", 0, o.header.Kind.value, o.Name)
		}
	}
	g.readObjectsRefusal()
	for _, set := range g.sets {
		if set.sent == nil || g.dryRunPod(set) {
			continue
		}
		g.readClassConflicts(set)
		g.readPodSecurity(set)
		g.readReferences(set)
		g.readLimitRanges(set)
		g.readQuotaNeeds(set)
	}
}

// mayHaveNamespace is false if the cluster is known to lack it, or is deleting it.
func (v *survey) mayHaveNamespace(name string) bool {
	return v.cluster.State(namespaces) != snapshot.Listed || v.cluster.Namespaces[name] == string(corev1.NamespaceActive)
}

func (g *gang) readNamespace() {
	name := g.Metadata.Namespace
	_, inFiles := g.inventories[namespaces].find("", name)
	if !g.mayHaveNamespace(name) && (g.cluster.Namespaces[name] != "" || !inFiles) {
		g.note("namespace-missing", g.source.at("metadata", "namespace").line(), "", name)
	}
}

// readForAdmission returns the objects of a type. A snapshot that is older than these rules only draws a warning.
func (g *gang) readForAdmission(plural string, line int) *inventory {
	v := g.inventories[plural]
	switch {
	case g.offline || v.complete():
	case v.state == snapshot.NotCollected:
		g.note("admission-unread", 0, "", "")
	default:
		g.note("manifest-unread", line, plural, "")
	}
	return v
}

func (g *gang) readPodSecurity(set *podSet) {
	namespace, _ := g.readForAdmission(namespaces, 0).find("", g.Metadata.Namespace)
	open := podsecurity.LevelVersion{Level: podsecurity.LevelPrivileged, Version: podsecurity.LatestVersion()}
	levels, _ := podsecurity.PolicyToEvaluate(below(namespace, "metadata.labels"), podsecurity.Policy{Enforce: open, Audit: open, Warn: open})
	enforced := levels.Enforce
	if enforced.Level == podsecurity.LevelPrivileged {
		return
	}
	// The server has no rule that is newer than itself.
	var newest *podsecurity.Version
	if server, err := version.ParseGeneric(g.cluster.Server.Version); err == nil && server.Major() == 1 {
		newest = new(podsecurity.MajorMinorVersion(1, int(server.Minor())))
	}
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), newest)
	if err != nil {
		panic(err) // the library refuses its own checks
	}
	result := policy.AggregateCheckResults(evaluator.EvaluatePod(enforced, &set.defaulted.ObjectMeta, &set.defaulted.Spec))
	if !result.Allowed {
		g.noteSaid("pod-security", set.line, string(enforced.Level), result.ForbiddenDetail())
	}
}

// readReferences notes a ServiceAccount or a RuntimeClass that is not there.
func (g *gang) readReferences(set *podSet) {
	spec, source := set.sent.Spec, set.Spec.Source
	if name := accountOf(set.sent); name != "default" {
		g.needsObject(serviceAccounts, "ServiceAccount", g.Metadata.Namespace, name, g.lineIn(set, source.at("serviceAccountName")))
	}
	if name := spec.RuntimeClassName; name != nil {
		g.needsObject(runtimeClasses, "RuntimeClass", "", *name, g.lineIn(set, source.at("runtimeClassName")))
	}
}

func (g *gang) needsObject(plural, kind, namespace, name string, line int) {
	if _, found := g.inventories[plural].find(namespace, name); !found && g.readForAdmission(plural, line).complete() {
		g.note("object-missing", line, kind, strings.TrimPrefix(namespace+"/"+name, "/"))
	}
}

// readQuotaNeeds notes a container that does not say how much it takes of the CPU or memory that a quota caps.
func (g *gang) readQuotaNeeds(set *podSet) {
	pod := set.defaulted
	if resourcehelper.IsPodLevelResourcesSet(pod) {
		return
	}
	for _, quota := range g.inventories[quotas].objects {
		if !g.bindsEveryPod(quota) {
			continue
		}
		for key := range quotaAmounts(quota, "spec.hard") {
			name, ofLimits := strings.CutPrefix(key, "limits.")
			silent := func(c corev1.Container) bool {
				_, requested := c.Resources.Requests[corev1.ResourceName(name)]
				_, limited := c.Resources.Limits[corev1.ResourceName(name)]
				return !requested || ofLimits && !limited
			}
			if (name == cpu || name == memory) && slices.ContainsFunc(slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers), silent) {
				g.note("quota-needs", set.line, map[bool]string{false: "requests.", true: "limits."}[ofLimits]+name, quota.Name)
			}
		}
	}
}

// noteSaid records a finding with another program's words, which are never published.
func (g *gang) noteSaid(name string, line int, term, said string) {
	const longest = 600
	words := []rune(strings.Join(strings.Fields(said), " "))
	if len(words) > longest {
		words = slices.Concat(words[:longest/2], []rune(" … "), words[len(words)-longest/2:]) // the server names the fault after the value
	}
	g.noted[snapshot.Note{Rule: name, Line: cmp.Or(line, g.record.Line), Term: term, Said: string(words)}] = true
}
