package workload

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	schedules "github.com/robfig/cron/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// The rules here are the API server's for its own kinds. They count where there is no
// dry run, and for the Jobs and StatefulSets that an operator makes, of which there never is one.

// restartPolicies are those that a kind's pods may have. "" is there if its default will do.
var restartPolicies = map[string][]string{
	"Job.batch": {"Never", "OnFailure"}, "CronJob.batch": {"Never", "OnFailure"},
	"JobSet.jobset.x-k8s.io": {"Never", "OnFailure", ""}, "TrainJob.trainer.kubeflow.org": {"Never", "OnFailure", ""},
	"Deployment.apps": {"Always", ""}, "StatefulSet.apps": {"Always", ""}, "LeaderWorkerSet.leaderworkerset.x-k8s.io": {"Always", ""},
}

// managers are what spec.managedBy says when a kind is left to its own controller.
var managers = []string{
	"", "kubernetes.io/job-controller", "jobset.sigs.k8s.io/jobset-controller", "ray.io/kuberay-operator",
	"trainer.kubeflow.org/trainjob-controller", "kubeflow.org/training-operator",
}

func (g *gang) readBuiltinRules() {
	spec := g.source.at("spec")
	if g.api == "" && !strings.HasSuffix("/"+g.APIVersion, "/v1") {
		g.note("api-version", g.source.at("apiVersion").line(), "", "")
	}
	if manager := cmp.Or(spec.at("managedBy"), spec.at("runPolicy", "managedBy"), spec.at("jobTemplate", "spec", "managedBy")); !slices.Contains(managers, manager.text()) {
		g.note("queue-elsewhere", manager.line(), "managedBy", "")
	}
	g.readLabels(g.Metadata.Labels)
	for _, set := range g.sets {
		g.readLabels(set.Metadata.Labels)
		policy, allowed := set.Spec.Source.at("restartPolicy"), restartPolicies[g.groupKind()]
		if allowed != nil && !slices.Contains(allowed, policy.text()) {
			g.note("restart-policy", g.lineIn(set, policy), strings.TrimSuffix(strings.Join(allowed, " or "), " or "), "")
		}
	}

	switch g.groupKind() {
	case "Job.batch":
		if len(g.Metadata.Name) > validation.LabelValueMaxLength { // it is a label of the pods
			g.note("made-name", 0, "", g.record.Name)
		}
	case "CronJob.batch":
		g.readSchedule(spec.at("schedule"))
	case "StatefulSet.apps":
		g.readStatefulName(g.Metadata.Name)
		g.readSelector(spec.at("selector"))
	case "Deployment.apps":
		g.readSelector(spec.at("selector"))
		if paused := spec.at("paused"); paused.isTrue() {
			g.note("suspended", paused.line(), "", "")
		}
	}
}

func (g *gang) readSchedule(written tree) {
	var schedule schedules.Schedule
	if !strings.Contains(written.text(), "TZ") { // the library takes a zone, and panics on some; the server refuses any
		schedule, _ = schedules.ParseStandard(written.text())
	}
	switch {
	case schedule == nil:
		g.note("cron-schedule", written.line(), "", "")
	case schedule.Next(time.Unix(0, 0)).IsZero():
		g.note("cron-never", written.line(), "", "")
	}
}

func isLabel(key, value string) bool {
	return len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(value)) == 0
}

func (g *gang) readLabels(all map[string]text) {
	for key, t := range all {
		if !isLabel(key, t.value) && !markdownLink.MatchString(key) {
			g.note("bad-label", t.line, "", key)
		}
	}
}

// readStatefulName leaves room for the hash that the controller adds to it, in a label of each pod.
func (g *gang) readStatefulName(name string) {
	if made := name + "-0123456789"; len(made) > validation.LabelValueMaxLength {
		g.note("made-name", 0, "", made)
	}
}

func (g *gang) readSelector(written tree) {
	var given metav1.LabelSelector
	err := decodeAs(written, &given)
	selector, invalid := metav1.LabelSelectorAsSelector(&given)
	if cmp.Or(err, invalid) != nil || selector.Empty() || !selector.Matches(labels.Set(valuesOf(g.sets[0].Metadata.Labels))) {
		g.note("bad-selector", written.line(), "", "")
	}
}

// readCounts notes a quota on the number of objects that leaves no room for the workload, or for the first of what makes its pods, or the Service that they wait for.
func (g *gang) readCounts() {
	if g.exists() {
		return // they are counted already
	}
	made := []string{"count/" + g.plural()}
	if child := map[string]string{"Deployment": "replicasets.apps", "CronJob": "jobs.batch", "JobSet": "jobs.batch", "TrainJob": "jobs.batch"}[g.Kind.value]; child != "" {
		made = append(made, "count/"+child)
	}
	if g.isRay() || slices.Contains([]string{"JobSet", "TrainJob", "LeaderWorkerSet"}, g.Kind.value) {
		made = append(made, "services", "count/services")
	}
	for _, quota := range g.inventories[quotas].objects {
		for _, key := range made {
			if key != "count/pods" && quota.Namespace == g.Metadata.Namespace {
				id := fmt.Sprint(quota.Namespace, "/", quota.Name, " ", key)
				g.made[id]++
				g.holdToCount(quota, key, g.made[id])
			}
		}
	}
}

// holdToCount notes a quota that has no room for that much more of what is no pod's resource.
func (g *gang) holdToCount(quota snapshot.Object, key string, more int64) {
	hard, capped := amountOf(key, quota.Fields["spec.hard."+key])
	used, _ := amountOf(key, quota.Fields["status.used."+key])
	if capped && scheduling.Plus(used, more) > hard {
		g.note("quota-count", 0, key, quota.Name)
	}
}

// readClassConflicts notes what a pod says against its RuntimeClass or its PriorityClass.
func (g *gang) readClassConflicts(set *podSet) {
	spec, source := set.sent.Spec, set.Spec.Source
	var runtime snapshot.Object
	if spec.RuntimeClassName != nil {
		runtime, _ = g.inventories[runtimeClasses].find("", *spec.RuntimeClassName)
	}
	for key, wanted := range below(runtime, "scheduling.nodeSelector") {
		if own, selects := spec.NodeSelector[key]; selects && own != wanted {
			g.note("class-conflict", g.lineIn(set, source.at("nodeSelector")), "nodeSelector", runtime.Name)
		}
	}
	class, found := g.inventories[priorityClasses].find("", spec.PriorityClassName)
	if value, _ := strconv.ParseFloat(class.Fields["value"], 64); found && spec.Priority != nil && float64(*spec.Priority) != value {
		g.note("class-conflict", g.lineIn(set, source.at("priority")), "priority", class.Name)
	}
}
