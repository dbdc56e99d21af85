package testbed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

const gpuOperator = "gpu-operator"

// operators stand in for the programs that the simulated pods would run. Each
// acts only where the real scheduler and controllers have given it a ready pod.
// They act when asked and not by themselves, so what a test breaks stays broken.
type operators struct {
	*Cluster
	machines      []machine
	installations []installation

	// ready, made and statuses are as of the last round.
	ready    readyPods
	made     []object
	statuses map[string]object
	offering sets.Set[string]
}

// readyPods are by the name of their workload, and then of their node.
type readyPods map[string]map[string]*corev1.Pod

func (r readyPods) anywhere(workload string) bool      { return len(r[workload]) > 0 }
func (r readyPods) on(m machine, workload string) bool { return r[workload][m.name] != nil }

func newOperators(c *Cluster, r *recipe.Recipe, layout Layout) (*operators, error) {
	o := &operators{Cluster: c, machines: machines(r.Criteria, layout), offering: sets.New[string]()}
	for _, component := range r.Components {
		in, err := readInstallation(component, systemOf(r.Criteria.OS).tag())
		if err != nil {
			return nil, err
		}
		o.installations = append(o.installations, in)
	}
	return o, nil
}

// Operate adds nodes that fit r and plays its operators while install runs, and
// afterwards until nothing more changes. It installs nothing itself.
func (c *Cluster) Operate(r *recipe.Recipe, layout Layout, install func() error) error {
	o, err := newOperators(c, r, layout)
	if err != nil {
		return err
	}
	if _, err := o.act(); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- install() }()
	for {
		select {
		case err := <-done:
			if err != nil {
				return err
			}
			return o.finish()
		case <-time.After(time.Second):
			// A round can fail while a release is half made. What lasts, finish reports.
			_, _ = o.act()
		}
	}
}

func (o *operators) installed(component string) installation {
	for _, in := range o.installations {
		if in.component.Name == component {
			return in
		}
	}
	return installation{}
}

// finish takes rounds, since a label brings a pod that brings another label.
func (o *operators) finish() error {
	for range 20 {
		if err := o.Settle(); err != nil {
			return err
		}
		if changed, err := o.act(); err != nil || !changed {
			return err
		}
	}
	return errors.New("the test bed's operators keep changing the cluster")
}

// act is one round.
func (o *operators) act() (changed bool, err error) {
	before := o.ready
	if o.ready, err = o.listReady(); err != nil {
		return false, err
	}
	var made []object
	for _, m := range o.machines {
		made = append(append(made, m.node(o.kubelet.port(), o.labelsOf(m))), o.slicesOf(m)...)
	}
	o.statuses = map[string]object{}
	for _, in := range o.installations {
		if !o.ready.anywhere(in.Operator) {
			continue
		}
		made = append(made, in.others(true)...)
		maps.Copy(o.statuses, in.Statuses)
		if in.component.Name == gpuOperator {
			reason := o.policyReason()
			o.statuses["nvidia.com/v1/clusterpolicies"] = policyStatus(in.component.Namespace, reason)
			if reason != reconciled {
				continue // as DaemonSet in controllers/object_controls.go does
			}
		}
		made = append(made, in.workloads(true)...)
	}
	fresh, err := without(made, o.made)
	if err != nil {
		return false, err
	}
	if len(fresh) > 0 {
		if err := o.applyObjects(fresh); err != nil {
			return false, err
		}
	}
	o.made = made
	changed = len(fresh) > 0 || !maps.Equal(before.counts(), o.ready.counts())
	return changed, errors.Join(o.asDevicePlugin(), o.asTopologyUpdater(), o.report())
}

func (r readyPods) counts() map[string]int {
	counts := map[string]int{}
	for workload, pods := range r {
		counts[workload] = len(pods)
	}
	return counts
}

func without(objects, others []object) ([]object, error) {
	var rest []object
	seen := sets.New[string]()
	for i, o := range slices.Concat(others, objects) {
		text, err := json.Marshal(o)
		if err != nil {
			return nil, err
		}
		if i >= len(others) && !seen.Has(string(text)) {
			rest = append(rest, o)
		}
		seen.Insert(string(text))
	}
	return rest, nil
}

func (o *operators) listReady() (readyPods, error) {
	list, err := o.resource("v1/pods").List(context.Background(), metav1.ListOptions{FieldSelector: "status.phase=Running"})
	if err != nil {
		return nil, err
	}
	var pods corev1.PodList
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(list.UnstructuredContent(), &pods); err != nil {
		return nil, err
	}
	ready := readyPods{}
	for _, pod := range pods.Items {
		owner := metav1.GetControllerOf(&pod)
		if owner == nil || !slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		}) {
			continue
		}
		workload := strings.TrimSuffix(owner.Name, "-"+pod.Labels["pod-template-hash"])
		if ready[workload] == nil {
			ready[workload] = map[string]*corev1.Pod{}
		}
		ready[workload][pod.Spec.NodeName] = &pod
	}
	return ready, nil
}

const reconciled = "Reconciled"

// policyReason follows Reconcile in controllers/clusterpolicy_controller.go of
// NVIDIA/gpu-operator v26.3.2. The state is ready even where it found no GPU.
func (o *operators) policyReason() string {
	reason := "NFDLabelsMissing"
	for _, m := range o.machines {
		labels := map[string]string{}
		o.asNFD(m, labels)
		if labels[nvidiaDevice] == "true" {
			return reconciled
		} else if len(labels) > 0 {
			reason = "NoGPUNodes"
		}
	}
	return reason
}

func policyStatus(namespace, reason string) object {
	return object{"state": "ready", "namespace": namespace, "conditions": []object{
		{"type": "Ready", "status": "True", "reason": reason},
		{"type": "Error", "status": "False", "reason": "Ready"},
	}}
}

// asDevicePlugin does what a kubelet does once a device plugin has registered with it.
func (o *operators) asDevicePlugin() error {
	for _, m := range o.machines {
		if o.offering.Has(m.name) || !o.ready.on(m, "nvidia-device-plugin-daemonset") {
			continue
		}
		gpus := object{gpuResource: strconv.Itoa(m.gpu.count)}
		if err := o.setStatus("v1/nodes", "", m.name, object{"capacity": gpus, "allocatable": gpus}); err != nil {
			return err
		}
		o.offering.Insert(m.name)
	}
	return nil
}

// asTopologyUpdater follows Run in pkg/nfd-topology-updater of node-feature-discovery
// v0.18.3, which exits when it cannot write its node's NodeResourceTopology.
func (o *operators) asTopologyUpdater() error {
	const updater = "nfd-node-feature-discovery-topology-updater"
	_, err := o.resource("topology.node.k8s.io/v1alpha2/noderesourcetopologies").List(context.Background(), metav1.ListOptions{Limit: 1})
	if !apierrors.IsNotFound(err) {
		return err
	}
	for _, pod := range o.ready[updater] {
		o.crashing.Store(updater, true)
		container := pod.Status.ContainerStatuses[0]
		container.Ready, container.RestartCount = false, 1
		container.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
		if err := o.setStatus("v1/pods", pod.Namespace, pod.Name, object{
			"conditions":        []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse}},
			"containerStatuses": []corev1.ContainerStatus{container},
		}); err != nil {
			return err
		}
	}
	return nil
}

// report gives the operators' resources their statuses.
func (o *operators) report() error {
	for resource, status := range o.statuses {
		list, err := o.resource(resource).List(context.Background(), metav1.ListOptions{})
		if err != nil {
			return fmt.Errorf("an operator cannot list its %s: %w", resource, err)
		}
		for _, item := range list.Items {
			if err := o.setStatus(resource, item.GetNamespace(), item.GetName(), status); err != nil {
				return err
			}
		}
	}
	return nil
}

// resource takes a type as group/version/plural.
func (c *Cluster) resource(name string) dynamic.NamespaceableResourceInterface {
	version, _ := schema.ParseGroupVersion(path.Dir(name))
	return c.Client.Resource(version.WithResource(path.Base(name)))
}

func (c *Cluster) setStatus(resource, namespace, name string, status object) error {
	patch, err := json.Marshal(object{"status": status})
	if err != nil {
		return err
	}
	client := c.resource(resource).Namespace(namespace)
	_, err = client.Patch(context.Background(), name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	if apierrors.IsNotFound(err) { // the test bed's own CRDs have no such subresource
		_, err = client.Patch(context.Background(), name, types.MergePatchType, patch, metav1.PatchOptions{})
	}
	return err
}
