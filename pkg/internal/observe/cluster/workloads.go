package cluster

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// rollout is the part of a workload's status that the three kinds word differently.
type rollout struct {
	desired, ready, outdated int32
	observed                 int64
	rolling, stalled, paused bool
	maxUnavailable           int
}

func addDeployment(all *[]snapshot.Workload, d *appsv1.Deployment) {
	s := d.Status
	r := rollout{desired: replicas(d.Spec.Replicas), ready: s.ReadyReplicas, outdated: s.Replicas - s.UpdatedReplicas, observed: s.ObservedGeneration}
	r.rolling, r.paused = r.outdated > 0, d.Spec.Paused
	for _, c := range s.Conditions {
		if c.Type == appsv1.DeploymentProgressing {
			r.stalled = c.Reason == "ProgressDeadlineExceeded"
			r.rolling = r.rolling || c.Reason == "ReplicaSetUpdated" // the last old pod may be gone before the last new one is ready
		}
	}
	if update := d.Spec.Strategy.RollingUpdate; update != nil {
		r.maxUnavailable = scaled(update.MaxUnavailable, r.desired, false)
		if r.maxUnavailable == 0 && scaled(update.MaxSurge, r.desired, true) == 0 {
			r.maxUnavailable = 1 // as its controller has it, or it could never move
		}
	}
	addWorkload(all, "Deployment", &d.ObjectMeta, &d.Spec.Template, r)
}

func addDaemonSet(all *[]snapshot.Workload, d *appsv1.DaemonSet) {
	s := d.Status
	r := rollout{desired: s.DesiredNumberScheduled, ready: s.NumberReady, observed: s.ObservedGeneration}
	// With OnDelete, as the GPU driver has it, old pods stay by design.
	if d.Spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType {
		r.outdated = s.CurrentNumberScheduled - s.UpdatedNumberScheduled
		r.rolling = r.outdated > 0
	}
	if update := d.Spec.UpdateStrategy.RollingUpdate; update != nil {
		r.maxUnavailable = scaled(update.MaxUnavailable, r.desired, true)
	}
	addWorkload(all, "DaemonSet", &d.ObjectMeta, &d.Spec.Template, r)
}

func addStatefulSet(all *[]snapshot.Workload, set *appsv1.StatefulSet) {
	s := set.Status
	r := rollout{desired: replicas(set.Spec.Replicas), ready: s.ReadyReplicas, observed: s.ObservedGeneration, maxUnavailable: 1}
	if set.Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType {
		r.outdated = s.Replicas - s.UpdatedReplicas
		r.rolling = r.outdated > 0 || s.CurrentRevision != s.UpdateRevision
	}
	if update := set.Spec.UpdateStrategy.RollingUpdate; update != nil {
		r.maxUnavailable = max(1, scaled(update.MaxUnavailable, r.desired, false))
	}
	addWorkload(all, "StatefulSet", &set.ObjectMeta, &set.Spec.Template, r)
}

func scaled(amount *intstr.IntOrString, of int32, roundUp bool) int {
	n, _ := intstr.GetScaledValueFromIntOrPercent(amount, int(of), roundUp) // it is 0 if there is none
	return n
}

func replicas(stated *int32) int32 {
	if stated == nil {
		return 1
	}
	return *stated
}

func addWorkload(all *[]snapshot.Workload, kind string, meta *metav1.ObjectMeta, template *corev1.PodTemplateSpec, r rollout) {
	if meta.DeletionTimestamp != nil {
		return
	}
	pod := &template.Spec
	w := snapshot.Workload{
		Kind: kind, Namespace: meta.Namespace, Name: meta.Name, Labels: labelsOf(meta, template),
		Desired: int(r.desired), Ready: int(r.ready), Outdated: int(max(r.outdated, 0)), Unobserved: r.observed < meta.Generation,
		Stalled: r.stalled, Paused: r.paused, Flags: flags(pod),
	}
	if r.rolling {
		w.Rolling, w.MaxUnavailable = true, r.maxUnavailable
	}
	for i, c := range slices.Concat(pod.Containers, pod.InitContainers) {
		if slices.Contains(w.Images, c.Image) {
			continue
		}
		w.Images = append(w.Images, c.Image)
		if i >= len(pod.Containers) {
			w.InitImages++
		}
	}
	for _, v := range pod.Volumes {
		if _, configured := w.Flags["config"]; configured && v.ConfigMap != nil {
			w.ConfigMaps = append(w.ConfigMaps, v.ConfigMap.Name)
		}
	}
	*all = append(*all, w)
}

// labelsOf allows for OLM, whose Deployments have only its own labels. Those that
// a chart would give are on the pods' template, and the version is in the owner's name.
func labelsOf(meta *metav1.ObjectMeta, template *corev1.PodTemplateSpec) map[string]string {
	owner := meta.Labels[snapshot.LabelOLMOwner]
	if owner == "" {
		return meta.Labels
	}
	labels := map[string]string{}
	maps.Copy(labels, template.Labels)
	if _, version, ok := strings.Cut(owner, ".v"); ok {
		labels[snapshot.LabelVersion] = "v" + version
	}
	maps.Copy(labels, meta.Labels)
	return labels
}

// flags picks out the few flags that checks read. The others may hold secrets, and so may the value of --config.
func flags(pod *corev1.PodSpec) map[string]string {
	found := map[string]string{}
	for i := range pod.Containers {
		args := slices.Concat(pod.Containers[i].Command, pod.Containers[i].Args)
		for j, arg := range args {
			name, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
			switch {
			case !strings.HasPrefix(arg, "-"):
			case name == "config", name == "scheduler-conf", name == "enable-batch-scheduler" && !joined:
				found[name] = "true"
			case !slices.Contains([]string{"batch-scheduler", "enable-batch-scheduler", "watch-namespace", "feature-gates"}, name):
			case !joined && j+1 < len(args):
				found[name] = args[j+1]
			default:
				found[name] = value
			}
		}
	}
	if len(found) == 0 {
		return nil
	}
	return found
}
