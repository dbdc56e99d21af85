package testbed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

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
	// pool is what the cloud runs on the nodes.
	pool []object

	// ready, made and offering are as of the last round.
	ready    readyPods
	made     []object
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
	if profile := r.Metadata.SelectedProfile; profile != nil && profile.Advertiser == "external" {
		plugin, err := readInstallation(recipe.Component{Name: "cloud-device-plugin", Namespace: "kube-system"}, "")
		o.pool = plugin.workloads(false)
		return o, err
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
		if err := o.await(o.placed); err != nil {
			return err
		}
		if err := o.Settle(); err != nil {
			return err
		}
		if changed, err := o.act(); err != nil || !changed {
			return err
		}
	}
	return errors.New("the test bed's operators keep changing the cluster")
}

// placed fails until the DaemonSet controller has seen the nodes' latest labels.
// Before that, a DaemonSet that wants too few pods looks settled.
func (o *operators) placed() error {
	var nodes corev1.NodeList
	var daemonSets appsv1.DaemonSetList
	if err := errors.Join(o.list("v1/nodes", &nodes), o.list("apps/v1/daemonsets", &daemonSets)); err != nil {
		return err
	}
	for _, d := range daemonSets.Items {
		pod, wanted := d.Spec.Template.Spec, int32(0)
		affinity := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: pod})
		for _, node := range nodes.Items {
			matches, _ := affinity.Match(&node)
			_, barred := scheduling.FindMatchingUntoleratedTaint(klog.Logger{}, node.Spec.Taints, pod.Tolerations, nil, false)
			if matches && !barred {
				wanted++
			}
		}
		if d.Status.DesiredNumberScheduled != wanted {
			return fmt.Errorf("%s wants %d pods, and fits %d nodes", d.Name, d.Status.DesiredNumberScheduled, wanted)
		}
	}
	return nil
}

func (c *Cluster) list(resource string, into runtime.Object) error {
	list, err := c.resource(resource).List(context.Background(), metav1.ListOptions{})
	if err != nil {
		return err
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructured(list.UnstructuredContent(), into)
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
	made = append(made, o.pool...)
	for _, in := range o.installations {
		if !o.ready.anywhere(in.Operator) {
			continue
		}
		made = append(made, in.others(true)...)
		// With no GPU node, the GPU operator makes no DaemonSet: see controllers/object_controls.go.
		if in.component.Name != gpuOperator || o.policyReason() == reconciled {
			made = append(made, in.workloads(true)...)
		}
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
	var pods corev1.PodList
	if err := o.list("v1/pods", &pods); err != nil {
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
