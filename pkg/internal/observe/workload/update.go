package workload

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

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
		Phase, JobDeploymentStatus                                  string
		Conditions                                                  []struct{ Type, Status string }
		Replicas, ReadyReplicas, UpdatedReplicas, Active, Succeeded int64
	}
}

// update is the workload as it is stored, and as it would be. Both are empty for a new one, and after is if it is refused.
type update struct {
	before, after stored
	// fresh is the pod that the file alone makes, for a Deployment or a StatefulSet.
	fresh *corev1.PodSpec
}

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

func (s stored) isKubectls() bool {
	return s.Metadata.Annotations[corev1.LastAppliedConfigAnnotation] != ""
}

// replacesPods also counts what the file has dropped, if another tool made the workload: kubectl would keep that, and Helm would not.
func (u update) replacesPods() bool {
	dropped := u.fresh != nil && !u.before.isKubectls() && !equality.Semantic.DeepEqual(*u.fresh, u.after.Spec.Template.Spec)
	return u.after.Metadata.Name != "" && !u.after.Spec.Paused && (dropped || !equality.Semantic.DeepEqual(u.before.Spec.Template, u.after.Spec.Template))
}

func (u update) isRolling() bool {
	return !u.after.Spec.Paused && u.before.Status.UpdatedReplicas < u.before.Status.Replicas
}

// keepsOtherPlace reports whether the pods would go by a selector, an affinity or a size that the file does not have.
func (u update) keepsOtherPlace() bool {
	if u.fresh == nil {
		return false
	}
	kept := u.after.Spec.Template.Spec
	size := func(spec corev1.PodSpec) snapshot.Resources {
		return requestsOf(withDefaults(&corev1.Pod{Spec: spec}, nil))
	}
	return !maps.Equal(u.fresh.NodeSelector, kept.NodeSelector) || !equality.Semantic.DeepEqual(u.fresh.Affinity, kept.Affinity) ||
		!maps.Equal(size(*u.fresh), size(kept))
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
	if g.update.keepsOtherPlace() {
		g.note("update-keeps", 0, "", "")
	}
	if saved := g.source.at("metadata", "resourceVersion"); saved.given() && g.tried.Before != nil && saved.text() != before.Metadata.ResourceVersion {
		g.note("saved-earlier", saved.line(), "", "")
	}
	inOrder := g.Kind.value == "StatefulSet" && after.Spec.PodManagementPolicy == appsv1.OrderedReadyPodManagement
	if inOrder && g.update.replacesPods() && before.Status.ReadyReplicas < before.Status.Replicas {
		g.note("update-waits", 0, "", "")
	}
}

// noteRefusedUpdate reports whether the refusal is one that only an update meets.
func (g *gang) noteRefusedUpdate(refusal string) bool {
	before := g.update.before
	switch {
	case before.Metadata.Name == "" || !isOfTheObjectAlone(refusal):
		return false
	case strings.Contains(refusal, "immutable") || strings.Contains(refusal, "Forbidden: pod updates") || strings.Contains(refusal, "Forbidden: updates to"):
		g.noteSaid("update-refused", 0, "", refusal)
	case !before.isKubectls():
		g.noteSaid("update-unsure", 0, "", refusal)
	default:
		return false
	}
	return true
}

// storedShare is what one of the pods that the workload has already counts for in a ResourceQuota.
func (g *gang) storedShare() snapshot.Resources {
	spec := g.update.before.Spec.Template.Spec
	if len(spec.Containers) == 0 {
		return nil
	}
	pod := withDefaults(&corev1.Pod{Spec: spec}, g.limitRangeItems())
	return quotaShare(requestsOf(pod), limitsOf(pod))
}

// waitingPods are the workload's own that no node has yet. They hold quota all the same.
func (g *gang) waitingPods() int64 {
	status := g.update.before.Status
	return max(0, status.Replicas+status.Active-g.ownShare[pods])
}

// surge reports whether a Deployment's new pod must run before any of the old ones may go. If its
// replicas rise, the controller first makes more of the old.
func (g *gang) surge() (moreOld int64, surges bool) {
	u := g.update
	rolling, replicas := u.after.Spec.Strategy.RollingUpdate, u.replicas()
	if g.Kind.value != "Deployment" || rolling == nil || !u.replacesPods() && !u.isRolling() || u.before.Status.Replicas == 0 || g.ownShare[pods] > replicas {
		return 0, false
	}
	unavailable, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, int(replicas), false) // the server has checked both
	surge, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxSurge, int(replicas), true)
	return max(0, replicas-*cmp.Or(u.before.Spec.Replicas, &replicas)), unavailable == 0 && surge > 0
}

// noteStuck is unsure of a change during a rollout: it may go back to the template that still runs.
func (g *gang) noteStuck(name, quota string) {
	if g.update.isRolling() && g.update.replacesPods() {
		name, quota = "surge-unsure", ""
	}
	g.note(name, 0, "", quota)
}

// readSurge holds the first new pod against what the old ones leave. So it comes before they are given back.
func (g *gang) readSurge() {
	moreOld, surges := g.surge()
	if !surges || g.update.before.Status.Replicas > g.update.replicas() { // one more has been made
		return
	}
	set := g.sets[0]
	asks := quotaShare(set.requests, set.limits())
	scheduling.Add(asks, g.storedShare(), moreOld)
	for _, l := range g.record.Limits {
		for name, most := range l.Max {
			if l.Kind == resourceQuota && asks[name] > 0 && l.Used[name]+asks[name] > most {
				g.noteStuck("surge-no-quota", l.Name)
			}
		}
	}
}

// readSurgeRoom is readSurge for the nodes, of which free has what the old pods leave.
func (g *gang) readSurgeRoom(free capacity) {
	moreOld, surges := g.surge()
	if !surges {
		return
	}
	set, slots := g.sets[0], int64(0)
	if g.storedShare()[gpu] < set.requests[gpu] || g.waitingPods() > 0 {
		moreOld = 0 // they may not want the same room
	}
	for i, n := range g.fleet.nodes {
		if !set.single || !g.runsOn(n.Name) {
			slots = scheduling.Plus(slots, free.slots(i, set))
		}
	}
	if slots <= moreOld {
		g.noteStuck("surge-no-room", "")
	}
}
