package workload

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// The rules here are for a workload that the cluster has already, as a dry run shows it.

// stored has those fields of any kind of workload that bear on an update.
type stored struct {
	Metadata metav1.ObjectMeta
	Spec     struct {
		Replicas            *int64
		Suspend, Paused     bool
		Template            corev1.PodTemplateSpec
		Strategy            appsv1.DeploymentStrategy
		PodManagementPolicy appsv1.PodManagementPolicyType
	}
	Status struct {
		Phase, JobDeploymentStatus                 string
		Conditions                                 []struct{ Type, Status string }
		Replicas, ReadyReplicas, Active, Succeeded int64
	}
}

// update is the workload as it is stored, and as it would be. Both are empty for a new one, and after is if it is refused.
type update struct{ before, after stored }

func updateOf(answer scheduling.Answer) (u update) {
	if answer.Before != nil {
		// A field that some kind has in another shape stays empty.
		_, _ = json.Unmarshal(answer.Before, &u.before), json.Unmarshal(answer.After, &u.after)
	}
	return u
}

func (s stored) hasEnded() bool {
	states := []string{s.Status.Phase, s.Status.JobDeploymentStatus}
	for _, condition := range s.Status.Conditions {
		if condition.Status == "True" {
			states = append(states, condition.Type)
		}
	}
	return slices.ContainsFunc([]string{"Complete", "Completed", "Succeeded", "Failed"}, func(end string) bool { return slices.Contains(states, end) })
}

func (u update) replacesPods() bool {
	return u.after.Metadata.Name != "" && !u.after.Spec.Paused && !reflect.DeepEqual(u.before.Spec.Template, u.after.Spec.Template)
}

// replicas keeps what an autoscaler or "kubectl scale" set, where the file says nothing.
func (u update) replicas() int64 { return *cmp.Or(u.after.Spec.Replicas, new(int64(1))) }

func (g *gang) exists() bool { return g.tried.Exists || len(g.ownPods) > 0 }

func (g *gang) readUpdate() {
	before, after := g.update.before, g.update.after
	switch {
	case before.Metadata.DeletionTimestamp != nil:
		g.note("being-deleted", 0, "", "")
	case before.hasEnded():
		g.note("already-ended", 0, "", "")
	case (after.Spec.Suspend || after.Spec.Paused) && !g.hasNote("suspended"):
		g.note("suspended", 0, "", "")
	}
	inOrder := g.Kind.value == "StatefulSet" && after.Spec.PodManagementPolicy == appsv1.OrderedReadyPodManagement
	if inOrder && g.update.replacesPods() && before.Status.ReadyReplicas < before.Status.Replicas {
		g.note("update-waits", 0, "", "")
	}
}

// noteRefusedUpdate reports whether the refusal is one that only an update meets.
func (g *gang) noteRefusedUpdate(refusal string) bool {
	before := g.update.before.Metadata
	switch {
	case before.Name == "" || !isOfTheObjectAlone(refusal):
		return false
	case strings.Contains(refusal, "immutable") || strings.Contains(refusal, "Forbidden: pod updates") || strings.Contains(refusal, "Forbidden: updates to"):
		g.noteSaid("update-refused", 0, "", refusal)
	case before.Annotations[corev1.LastAppliedConfigAnnotation] == "":
		g.noteSaid("update-unsure", 0, "", refusal)
	default:
		return false
	}
	return true
}

// waitingShare is what the workload's own pods that no node has yet hold of a ResourceQuota.
func (g *gang) waitingShare() snapshot.Resources {
	before, share := g.update.before, snapshot.Resources{}
	pod := &corev1.Pod{Spec: *before.Spec.Template.Spec.DeepCopy()}
	applyDefaults(pod, g.limitRangeItems())
	options := resourcehelper.PodResourcesOptions{}
	each := quotaShare(amountsOf(resourcehelper.PodRequests(pod, options)), amountsOf(resourcehelper.PodLimits(pod, options)))
	if len(pod.Spec.Containers) > 0 {
		scheduling.Add(share, each, max(0, before.Status.Replicas+before.Status.Active-g.ownShare[pods]))
	}
	return share
}

// surges reports whether a Deployment's new pod must run before any of the old ones may go.
func (g *gang) surges() bool {
	rolling, replicas := g.update.after.Spec.Strategy.RollingUpdate, g.update.replicas()
	old := g.update.before.Status.Replicas
	if g.Kind.value != "Deployment" || rolling == nil || !g.update.replacesPods() || old == 0 || old > replicas {
		return false
	}
	unavailable, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, int(replicas), false) // the server has checked both
	surge, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxSurge, int(replicas), true)
	return unavailable == 0 && surge > 0
}

// readSurge holds the first new pod against what the old ones leave. So it comes before they are given back.
func (g *gang) readSurge() {
	if !g.surges() {
		return
	}
	set := g.sets[0]
	for _, l := range g.record.Limits {
		for name, most := range l.Max {
			if each := l.Asks[name] / max(1, set.count); l.Kind == resourceQuota && each > 0 && l.Used[name]+each > most {
				g.note("surge-no-quota", 0, "", l.Name)
			}
		}
	}
}

// readSurgeRoom is readSurge for the nodes, of which free has what the old pods leave.
func (g *gang) readSurgeRoom(free capacity) {
	if !g.surges() {
		return
	}
	set := g.sets[0]
	for i, n := range g.fleet.nodes {
		if free.slots(i, set) > 0 && (!set.single || !g.runsOn(n.Name)) {
			return
		}
	}
	g.note("surge-no-room", 0, "", "")
}
