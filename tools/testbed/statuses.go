package testbed

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

// report has each running operator give its resources their statuses.
func (o *operators) report() error {
	statuses := map[string]func(object) object{}
	for _, in := range o.installations {
		for resource, status := range in.Statuses {
			if o.ready.anywhere(in.Operator) {
				statuses[resource] = func(object) object { return status }
			}
		}
	}
	if o.ready.anywhere(gpuOperator) {
		statuses["nvidia.com/v1/clusterpolicies"] = o.policyStatus
	}
	if o.ready.anywhere("grove-operator") {
		statuses["grove.io/v1alpha1/clustertopologybindings"] = o.bindingStatus
	}
	for resource, statusOf := range statuses {
		list, err := o.resource(resource).List(context.Background(), metav1.ListOptions{})
		if err != nil {
			return fmt.Errorf("an operator cannot list its %s: %w", resource, err)
		}
		for _, item := range list.Items {
			if err := o.setStatus(resource, item.GetNamespace(), item.GetName(), statusOf(item.Object)); err != nil {
				return err
			}
		}
	}
	return nil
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

func (o *operators) policyStatus(object) object {
	return object{"state": "ready", "namespace": o.installed(gpuOperator).component.Namespace, "conditions": []object{
		{"type": "Ready", "status": "True", "reason": o.policyReason()},
		{"type": "Error", "status": "False", "reason": "Ready"},
	}}
}

// bindingStatus follows CheckTopologyDrift in operator/internal/scheduler/kai of Grove
// v0.1.0-alpha.11: the Topology that a binding names must be there, with the same levels.
func (o *operators) bindingStatus(binding object) object {
	var statuses []object
	for _, name := range column(binding, "schedulerTopologyBindings", "topologyReference") {
		topology, err := o.resource("kai.scheduler/v1alpha1/topologies").Get(context.Background(), name, metav1.GetOptions{})
		inSync := err == nil && slices.Equal(column(topology.Object, "levels", "nodeLabel"), column(binding, "levels", "key"))
		statuses = append(statuses, object{"schedulerName": "kai-scheduler", "topologyReference": name, "inSync": inSync})
	}
	return object{"schedulerTopologyStatuses": statuses}
}

// column returns one field of each entry of a list in a spec.
func column(o object, list, field string) []string {
	var values []string
	entries, _, _ := unstructured.NestedSlice(o, "spec", list)
	for _, entry := range entries {
		fields, _ := entry.(object)
		values = append(values, fmt.Sprint(fields[field]))
	}
	return values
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
