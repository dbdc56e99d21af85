package probe

import (
	"context"
	"net/http"
	"net/url"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func deploymentKind() kind { return kind{"apps/v1", "Deployment", "deployments"} }

func jobKind() kind { return kind{"batch/v1", "Job", "jobs"} }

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
	pod, err := t.gpuReplica()
	if err != nil {
		return err
	}
	seen.GPUPods = true
	t.notef("scaling a Deployment of GPU pods up and down on %s", probing.ScalingMetric(t.Recipe))
	if err := t.deploy(ctx, pod); err != nil {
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

// gpuReplica is a pod that holds a GPU, and of which two fit on idle nodes.
func (t *trial) gpuReplica() (*corev1.Pod, error) {
	nodes, coverage, err := t.nodes(allocatable)
	if err != nil {
		return nil, err
	}
	for _, set := range alike(nodes, func(n node) string { return n.offered()[0] }) {
		set = set[:min(choices, t.maxNodes(len(set)))]
		if resource := set[0].offered()[0]; len(set) > 1 || set[0].Allocatable[resource] > 1 {
			pod := t.idlePod("")
			pod.Spec.RestartPolicy, pod.Spec.Affinity = corev1.RestartPolicyAlways, onNodes(set...)
			pod.Spec.Containers[0].Resources.Limits = corev1.ResourceList{corev1.ResourceName(resource): quantity(1)}
			return pod, nil
		}
	}
	t.cover(nodes, coverage)
	return nil, blocked(snapshot.ObstacleNoNodes, "it needs two idle GPUs")
}

func (t *trial) deploy(ctx context.Context, pod *corev1.Pod) error {
	timer, err := t.startTimer(ctx, pod)
	if err != nil {
		return err
	}
	t.progress.holdGPUs, t.progress.owner = true, t.path(deploymentKind())+"/"+t.check
	err = t.create(ctx, deploymentKind(), appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: t.check, OwnerReferences: []metav1.OwnerReference{timer}},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: pod.Labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: pod.Spec},
		},
	})
	if err != nil {
		return err
	}
	return t.awaitReplicas(ctx, 1)
}

// startTimer makes a Job that runs no pod, and that Kubernetes deletes after the probe's deadline, with all
// that it owns. A Deployment's pods may have no deadline of their own, and a killed run must give its GPUs back.
func (t *trial) startTimer(ctx context.Context, pod *corev1.Pod) (metav1.OwnerReference, error) {
	never := pod.Spec
	never.RestartPolicy = corev1.RestartPolicyNever
	k := jobKind()
	err := t.create(ctx, k, k.object(t.check, batchv1.JobSpec{
		Parallelism: new(int32(0)), ActiveDeadlineSeconds: new(lifetime(ctx)), TTLSecondsAfterFinished: new(int32(0)),
		Template: corev1.PodTemplateSpec{Spec: never},
	}))
	var job metav1.PartialObjectMetadata
	if err == nil {
		err = t.api.get(ctx, t.path(k)+"/"+t.check, &job)
	}
	return metav1.OwnerReference{APIVersion: k.apiVersion, Kind: k.name, Name: t.check, UID: job.UID}, err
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
