package workload

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// DryRun asks the API server whether it would take an object of a type, such as jobs.batch.
type DryRun func(plural, version, namespace string, object any) (scheduling.Answer, error)

const (
	// dryRunName is the name of every pod that is tried.
	dryRunName = "aicr-dry-run"
	// standInNamespace is where an object is tried whose own is yet to be made.
	standInNamespace = "default"
)

var apiVersionForm = regexp.MustCompile(`^(?:[a-z0-9.-]+/)?(v[a-z0-9]+)$`)

func isNamespaceName(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }

func isOfAPolicy(refusal string) bool {
	return strings.Contains(refusal, "admission webhook") || strings.Contains(refusal, "ValidatingAdmissionPolicy")
}

// isOfTheObjectAlone reports whether a refusal would be the same in any namespace, whatever else is applied.
func isOfTheObjectAlone(refusal string) bool {
	return !isOfAPolicy(refusal) && (strings.Contains(refusal, " is invalid: ") || strings.Contains(refusal, " cannot be handled as a "))
}

// forCreation leaves out what 'kubectl get' adds. An object that stands in for another
// gets a name that the server completes, so that it meets none that is there.
func forCreation(source tree, namespace string, standsIn bool) map[string]any {
	object, _ := source.plain().(map[string]any)
	delete(object, "status")
	metadata, ok := object["metadata"].(map[string]any)
	if !ok {
		return object
	}
	for _, key := range []string{"resourceVersion", "uid", "managedFields", "creationTimestamp"} {
		delete(metadata, key)
	}
	if standsIn {
		metadata["namespace"], metadata["generateName"] = namespace, dryRunName+"-"
		delete(metadata, "name")
	}
	return object
}

// dryRunNamespace is the workload's if the cluster has it.
func (g *gang) dryRunNamespace() string {
	if g.mayHaveNamespace(g.Metadata.Namespace) {
		return g.Metadata.Namespace
	}
	return standInNamespace
}

// ask makes one dry run, for what stands at a line.
func (g *gang) ask(plural, version string, object any, line int) scheduling.Answer {
	if g.dryRun == nil || !isNamespaceName(g.Metadata.Namespace) || g.hasNote("namespace-missing") {
		return scheduling.Answer{}
	}
	answer, err := g.dryRun(plural, version, g.dryRunNamespace(), object)
	switch {
	case err != nil:
		g.noteSaid("dry-run-failed", line, "", err.Error())
	case !answer.Judged:
		g.note("dry-run-barred", 0, plural, "")
	}
	return answer
}

// plural is the workload's type, such as jobs.batch.
func (g *gang) plural() string {
	_, group, _ := strings.Cut(g.groupKind(), ".")
	return cmp.Or(g.api, strings.TrimSuffix(strings.ToLower(g.Kind.value)+"s."+group, "."))
}

// tryObject comes before the workload is planned, since an update keeps some of what is stored.
func (g *gang) tryObject() {
	version := apiVersionForm.FindStringSubmatch(g.APIVersion)
	if g.dryRun == nil || version == nil || g.hasNote("api-not-served") {
		return
	}
	elsewhere := g.dryRunNamespace() != g.Metadata.Namespace
	g.tried = g.ask(g.plural(), version[1], forCreation(g.source, g.dryRunNamespace(), elsewhere), 0)
	g.update = updateOf(g.tried)
	if g.tried.Exists && g.tried.After != nil && strings.HasSuffix(g.groupKind(), ".apps") {
		var alone stored
		answer := g.ask(g.plural(), version[1], forCreation(g.source, g.Metadata.Namespace, true), 0)
		if json.Unmarshal(answer.After, &alone) == nil {
			g.update.fresh = &alone.Spec.Template.Spec
		}
	}
}

func (g *gang) readObjectsRefusal() {
	refusal, elsewhere := g.tried.Refusal, g.dryRunNamespace() != g.Metadata.Namespace
	switch isPod := g.Kind.value == "Pod"; {
	case g.noteRefusedUpdate(refusal):
	case refusal != "" && isOfTheObjectAlone(refusal):
		g.noteSaid("refused", 0, "", refusal)
	case elsewhere, isPod && (!g.tried.Judged || g.filesBearOn(g.sets[0].sent)): // dryRunPod goes on
	case isPod:
		g.noteRefusal("refused", 0, refusal)
		g.sets[0].sent = nil // it was just asked about
	case refusal != "" && g.namesOwnObject(refusal, ""):
		g.noteSaid("dry-run-early", 0, "", refusal)
	case refusal != "":
		g.noteSaid("refused", 0, "", refusal)
	}
}

// dryRunPod reports whether the API server judged a set's pod in full.
func (g *gang) dryRunPod(set *podSet) bool {
	set.sent.Name = dryRunName
	if g.filesBearOn(set.sent) {
		g.dryRunStandIn(set)
		return false
	}
	answer := g.ask(pods, "v1", set.sent, set.line)
	g.noteRefusal("pod-refused", set.line, strings.TrimPrefix(answer.Refusal, `pods "`+dryRunName+`" is forbidden: `))
	return answer.Judged
}

// dryRunStandIn tries the pod without what the cluster does not have yet. What the
// server's own plugins then say is left to the rules here, which know the files' objects.
func (g *gang) dryRunStandIn(set *podSet) {
	pod, elsewhere := set.defaulted.DeepCopy(), g.dryRunNamespace() != g.Metadata.Namespace
	pod.Name, pod.Spec.Overhead = dryRunName, nil
	if elsewhere || g.awaits(serviceAccounts, g.Metadata.Namespace, accountOf(pod)) {
		pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount = "", ""
	}
	if class := pod.Spec.RuntimeClassName; class != nil && g.awaits(runtimeClasses, "", *class) {
		pod.Spec.RuntimeClassName = nil
	}
	if g.awaits(priorityClasses, "", pod.Spec.PriorityClassName) {
		pod.Spec.PriorityClassName, pod.Spec.Priority, pod.Spec.PreemptionPolicy = "", nil, nil
	}
	answer := g.ask(pods, "v1", pod, set.line)
	switch refusal := answer.Refusal; {
	case isOfTheObjectAlone(refusal):
		g.noteSaid("pod-refused", set.line, "", refusal)
	case isOfAPolicy(refusal) && !elsewhere:
		g.noteSaid("dry-run-early", set.line, "", refusal)
	case answer.Judged:
		g.note("dry-run-partial", 0, "", "")
	}
}

// noteRefusal leaves a full quota to the queue's result, which knows what already runs
// and what may wait. Quotas are the last to be asked, so nothing else refused the pod.
func (g *gang) noteRefusal(name string, line int, refusal string) {
	counted := slices.ContainsFunc(g.record.Limits, func(l snapshot.Limit) bool {
		return l.Kind == resourceQuota && strings.Contains(refusal, "exceeded quota: "+strings.TrimPrefix(l.Name, g.Metadata.Namespace+"/")+",")
	})
	if refusal != "" && !counted {
		g.noteSaid(name, line, "", refusal)
	}
}

// Every namespace gets the account named default.
func accountOf(pod *corev1.Pod) string {
	return cmp.Or(pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount, "default")
}

// filesBearOn reports whether the files hold what the API server would judge a pod by, and has not seen.
func (g *gang) filesBearOn(pod *corev1.Pod) bool {
	namespace := g.Metadata.Namespace
	if pod == nil {
		return false
	}
	return g.awaits(namespaces, "", namespace) || g.awaits(limitRanges, namespace, anyName) || g.awaits(quotas, namespace, anyName) ||
		g.awaits(serviceAccounts, namespace, accountOf(pod)) || g.awaits(priorityClasses, "", pod.Spec.PriorityClassName) ||
		pod.Spec.RuntimeClassName != nil && g.awaits(runtimeClasses, "", *pod.Spec.RuntimeClassName)
}
