package probe

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func deploymentKind() kind { return kind{"apps/v1", "Deployment", "deployments"} }

func scalerKind() kind {
	return kind{"autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers"}
}

// podScaling moves an autoscaler's target below the metric, then above it.
func (t *trial) podScaling(ctx context.Context) error {
	if t.Recipe.Component(adapter) == nil {
		return nil
	}
	var seen snapshot.PodScaling
	defer t.record(func(all *snapshot.Probes) { all.PodScaling = &seen })
	if err := t.namespace.open(ctx); err != nil {
		return err
	}
	var values struct{ Items []struct{} }
	err := t.api.get(ctx, t.path(kind{"external.metrics.k8s.io/v1beta1", "", url.PathEscape(probing.ScalingMetric(t.Recipe))}), &values)
	seen.MetricHasData = len(values.Items) > 0
	if !seen.MetricHasData {
		return unlessDown(err)
	}
	t.notef("scaling a Deployment up and down on %s", probing.ScalingMetric(t.Recipe))
	if err := t.deploy(ctx); err != nil {
		return err
	}
	if err := t.create(ctx, scalerKind(), scalerKind().object(t.check, t.scaler("1m"))); err != nil {
		return err
	}
	if err := t.awaitReplicas(ctx, 2); err != nil {
		return unlessLate(err)
	}
	seen.ScaledUp = true
	if err := t.api.send(ctx, http.MethodPatch, t.path(scalerKind())+"/"+t.check, object{"spec": t.scaler("1T")}); err != nil {
		return err
	}
	err = t.awaitReplicas(ctx, 1)
	seen.ScaledDown = err == nil
	return unlessLate(err)
}

func (t *trial) deploy(ctx context.Context) error {
	pod := t.idlePod("")
	pod.Spec.RestartPolicy = corev1.RestartPolicyAlways
	err := t.create(ctx, deploymentKind(), deploymentKind().object(t.check, appsv1.DeploymentSpec{
		Selector: &metav1.LabelSelector{MatchLabels: pod.Labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: pod.Spec},
	}))
	if err != nil {
		return err
	}
	return t.awaitReplicas(ctx, 1)
}

func (t *trial) scaler(target string) object {
	return object{
		"scaleTargetRef": object{"apiVersion": "apps/v1", "kind": "Deployment", "name": t.check},
		"minReplicas":    1, "maxReplicas": 2,
		"behavior": object{"scaleDown": object{"stabilizationWindowSeconds": 0}},
		"metrics": []object{{"type": "External", "external": object{
			"metric": object{"name": probing.ScalingMetric(t.Recipe)}, "target": object{"type": "Value", "value": target},
		}}},
	}
}

// awaitReplicas waits until there are exactly that many pods, all ready.
func (t *trial) awaitReplicas(ctx context.Context, want int) error {
	known := 0
	return t.follow(ctx, func(pods map[string]*corev1.Pod) (bool, error) {
		if len(pods) != known {
			known = len(pods)
			t.progress.touch()
		}
		done := len(pods) == want
		for _, pod := range pods {
			if err := t.trouble(pod); err != nil {
				return false, err
			}
			done = done && ready(pod)
		}
		return done, nil
	})
}

// nodeScaling asks for a GPU on a node that does not exist yet.
func (t *trial) nodeScaling(ctx context.Context) (err error) {
	var seen snapshot.NodeScaling
	seen.Autoscaler, err = t.autoscaler(ctx)
	if err != nil {
		return err
	}
	defer t.record(func(all *snapshot.Probes) { all.NodeScaling = &seen })
	if seen.Autoscaler == "" {
		return nil
	}
	if t.Live.State(snapshot.ListNodes) != snapshot.Listed {
		return blocked(snapshot.ObstacleForbidden, "the nodes could not be listed")
	}
	t.notef("asking %s for a new GPU node, which it may bill for", seen.Autoscaler)
	pod := t.newcomer()
	if err := t.start(ctx, pod); err != nil {
		return err
	}
	return unlessLate(t.follow(ctx, func(pods map[string]*corev1.Pod) (done bool, err error) {
		seen.NodeAdded = pods[pod.Name].Spec.NodeName != ""
		if !seen.NodeAdded {
			seen.Declined, err = t.declined(ctx, pod)
		}
		return seen.NodeAdded || seen.Declined, err
	}))
}

// autoscaler knows the Cluster Autoscaler by its status, since managed services run it out of sight.
func (t *trial) autoscaler(ctx context.Context) (string, error) {
	if versions := t.Live.APIs[probing.NodePools]; len(versions) > 0 {
		var pools metav1.PartialObjectMetadataList
		if err := t.api.get(ctx, "/apis/karpenter.sh/"+versions[0]+"/nodepools?limit=1", &pools); err != nil || len(pools.Items) > 0 {
			return "karpenter", err
		}
	}
	status := probing.AutoscalerStatus(t.Recipe)
	if err := t.api.send(ctx, http.MethodGet, namespaces+"/"+status.Namespace+"/configmaps/"+status.Name, nil); err != nil {
		return "", unlessMissing(err)
	}
	return "cluster-autoscaler", nil
}

// newcomer is a GPU pod that every present GPU node is closed to.
func (t *trial) newcomer() *corev1.Pod {
	pod := t.idlePod("gpu")
	pod.Spec.NodeSelector = map[string]string{}
	maps.Copy(pod.Spec.NodeSelector, t.selection.Selector)
	maps.Copy(pod.Spec.NodeSelector, t.Live.Metadata.NodeSelector)
	var present, offered []string
	for _, g := range t.Live.GPUNodes() {
		for _, n := range g.Members {
			present = append(present, node{n, &g}.label(corev1.LabelHostname))
			offered = append(offered, node{n, &g}.offered()...)
		}
	}
	// A new node will be like the present ones, which may offer only shares or slices.
	wanted := gpuResource
	if len(offered) > 0 && !slices.Contains(offered, gpuResource) {
		wanted = offered[0]
	}
	pod.Spec.Containers[0].Resources.Limits = corev1.ResourceList{corev1.ResourceName(wanted): quantity(1)}
	if len(present) > 0 {
		pod.Spec.Affinity = requiring(corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{
			{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpNotIn, Values: present},
		}})
	}
	return pod
}

// declined reports whether the autoscaler has said no, and never yes.
func (t *trial) declined(ctx context.Context, pod *corev1.Pod) (bool, error) {
	var events corev1.EventList
	err := t.api.get(ctx, t.path(kind{"v1", "Event", "events"})+"?fieldSelector=involvedObject.name%3D"+pod.Name, &events)
	yes := func(e corev1.Event) bool { return e.Reason == "TriggeredScaleUp" || e.Reason == "Nominated" }
	no := func(e corev1.Event) bool {
		return e.Reason == "NotTriggerScaleUp" || e.Reason == "FailedScheduling" && e.Source.Component == "karpenter"
	}
	if i := slices.IndexFunc(events.Items, no); i >= 0 && !slices.ContainsFunc(events.Items, yes) {
		t.attempt.Detail = events.Items[i].Message
		return true, nil
	}
	return false, err
}
