package workload

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/types"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// The types that workloads refer to.
const (
	volcanoQueues   = "queues.scheduling.volcano.sh"
	volcanoGroups   = "podgroups.scheduling.volcano.sh"
	kaiQueues       = "queues.scheduling.run.ai"
	topologies      = "topologies.kai.scheduler"
	bindings        = "clustertopologybindings.grove.io"
	claims          = "persistentvolumeclaims"
	storageClasses  = "storageclasses.storage.k8s.io"
	quotas          = "resourcequotas"
	priorityClasses = "priorityclasses.scheduling.k8s.io"
	computeDomains  = "computedomains.resource.nvidia.com"
	deviceClaims    = "resourceclaims.resource.k8s.io"
	deviceSlices    = "resourceslices.resource.k8s.io"
)

// Kubeflow Trainer's types and Kueue's.
const (
	runtimes        = "trainingruntimes.trainer.kubeflow.org"
	clusterRuntimes = "clustertrainingruntimes.trainer.kubeflow.org"
	localQueues     = "localqueues.kueue.x-k8s.io"
	clusterQueues   = "clusterqueues.kueue.x-k8s.io"
	cohorts         = "cohorts.kueue.x-k8s.io"
	flavors         = "resourceflavors.kueue.x-k8s.io"
	workloadClasses = "workloadpriorityclasses.kueue.x-k8s.io"
)

// support is a type of object that bears on whether a workload starts.
type support struct {
	plural, groupKind string
	namespaced        bool
	fields            []string
}

// The first release's snapshots lack these types and fields, and still serve without a cluster.
var (
	laterTypes = []string{
		runtimes, clusterRuntimes, localQueues, clusterQueues, cohorts, flavors, workloadClasses, namespaces, serviceAccounts, limitRanges, runtimeClasses,
	}
	laterFields = map[string][]string{
		volcanoQueues: {"spec.guarantee"}, volcanoGroups: {"metadata.ownerReferences"}, claims: {claimDeletedAt}, storageClasses: defaultClassMarks,
	}
)

var supports = []support{
	{runtimes, "TrainingRuntime.trainer.kubeflow.org", true, []string{wholeSpec}},
	{clusterRuntimes, "ClusterTrainingRuntime.trainer.kubeflow.org", false, []string{wholeSpec}},
	{localQueues, "LocalQueue.kueue.x-k8s.io", true, []string{"spec.clusterQueue", "spec.stopPolicy"}},
	{clusterQueues, "ClusterQueue.kueue.x-k8s.io", false, []string{wholeSpec, "status.flavorsReservation", "status.pendingWorkloads"}},
	{cohorts, "Cohort.kueue.x-k8s.io", false, []string{wholeSpec}},
	{flavors, "ResourceFlavor.kueue.x-k8s.io", false, []string{wholeSpec}},
	{workloadClasses, "WorkloadPriorityClass.kueue.x-k8s.io", false, []string{"value"}},
	{namespaces, "Namespace", false, []string{"metadata.labels"}},
	{serviceAccounts, "ServiceAccount", true, []string{"metadata.name"}},
	{limitRanges, "LimitRange", true, []string{"spec.limits"}},
	{runtimeClasses, "RuntimeClass.node.k8s.io", false, []string{"overhead", "scheduling"}},
	{volcanoQueues, "Queue.scheduling.volcano.sh", false, []string{"spec.capability", "spec.parent", "status.state", "status.allocated"}},
	{volcanoGroups, "", true, []string{"spec.queue", "spec.minResources", "status.phase"}},
	{kaiQueues, "Queue.scheduling.run.ai", false, []string{"spec.parentQueue", "spec.resources", "status.allocated", "status.allocatedNonPreemptible"}},
	{topologies, "Topology.kai.scheduler", false, []string{"spec.levels"}},
	{bindings, "ClusterTopologyBinding.grove.io", false, []string{"spec.levels"}},
	{claims, "PersistentVolumeClaim", true, []string{"spec.accessModes", "spec.storageClassName", "status.phase"}},
	{storageClasses, "StorageClass.storage.k8s.io", false, []string{"provisioner"}},
	{quotas, "ResourceQuota", true, []string{"spec.hard", "spec.scopes", "spec.scopeSelector", "status.used"}},
	{priorityClasses, "PriorityClass.scheduling.k8s.io", false, []string{"value"}},
	{computeDomains, "ComputeDomain.resource.nvidia.com", true, []string{"spec.channel.resourceClaimTemplate.name"}},
	{deviceClaims, "", true, []string{"status.allocation.devices.results"}},
	{deviceSlices, "", false, []string{"spec.driver", "spec.nodeName"}},
}

func (s support) need() snapshot.Need {
	return snapshot.Need{Type: s.plural, Fields: s.fields, Local: laterFields[s.plural], Unpublished: true, Optional: slices.Contains(laterTypes, s.plural)}
}

// Needs returns what a snapshot must hold to answer for any workload. None of it is published.
func Needs() snapshot.Needs {
	needs := snapshot.Needs{Objects: []snapshot.Need{volcanoConfigMap()}}
	for _, s := range supports {
		needs.Objects = append(needs.Objects, s.need())
	}
	return needs
}

// Needs adds the running pods' labels where a workload must keep away from some of them.
func (s *Set) Needs() snapshot.Needs {
	needs := Needs()
	for _, w := range s.workloads() {
		if _, ok := w.spec.(*trainJob); ok { // its pods are not known before its runtime is
			need := neighbours(w.Metadata.Namespace)
			need.Optional = true
			needs.Objects = append(needs.Objects, need)
		} else if w.spec != nil && slices.ContainsFunc(w.spec.templates(), func(t *template) bool { return len(t.Spec.Affinity.PodAnti.Required) > 0 }) {
			needs.Objects = append(needs.Objects, neighbours(w.Metadata.Namespace))
		}
	}
	return needs
}

func neighbours(namespace string) snapshot.Need {
	return snapshot.Need{Type: pods, Namespace: namespace, Fields: []string{"metadata.labels", "spec.nodeName", "status.phase"}, Unpublished: true}
}

// addSupport keeps a file's own queue, claim or the like, in the form that a snapshot has the cluster's.
func (s *Set) addSupport(path string, h header, root *yaml.Node) error {
	i := slices.IndexFunc(supports, func(s support) bool { return s.groupKind == h.groupKind() })
	if i < 0 {
		return nil
	}
	o := snapshot.Object{Name: h.Metadata.Name}
	if supports[i].namespaced {
		o.Namespace = h.Metadata.Namespace
	}
	var err error
	if o.Fields, err = supports[i].fieldsOf(path, root); err != nil {
		return err
	}
	for _, list := range []string{"spec.capability", "spec.hard"} {
		for name, quantity := range below(o, list) {
			if _, ok := amountOf(name, quantity); !ok {
				return yamldoc.Errorf(path, h.Kind.line, "%s has %q for %s, which is no quantity; write one such as 4, 500m or 6Gi", list, quantity, name)
			}
		}
	}
	s.objects = append(s.objects, ownObject{Object: o, support: supports[i], header: h, source: treeOf(root), after: s.templates})
	return nil
}

// fieldsOf leaves out the status, which is the cluster's to give.
func (s support) fieldsOf(path string, root *yaml.Node) (map[string]string, error) {
	var body map[string]any
	if err := yamldoc.Decode(path, root, &body); err != nil {
		return nil, err
	}
	delete(body, "status")
	fields := map[string]string{}
	for key, value := range body {
		flatten(fields, key, value)
	}
	if slices.Contains(s.fields, wholeSpec) {
		spec, err := json.Marshal(body["spec"])
		if err != nil {
			kind := yamldoc.Get(root, "kind")
			return nil, yamldoc.Errorf(path, kind.Line, "this %s has a key that is no string, or a value that JSON cannot hold; put it in quotes", kind.Value)
		}
		fields[wholeSpec] = string(spec)
	}
	return fields, nil
}

func flatten(fields map[string]string, path string, value any) {
	switch v := value.(type) {
	case nil:
	case map[string]any:
		for key, item := range v {
			flatten(fields, path+"."+key, item)
		}
	case []any:
		for i, item := range v {
			flatten(fields, path+"."+strconv.Itoa(i), item)
		}
	default:
		fields[path] = fmt.Sprint(v)
	}
}

// below returns an object's fields under a path, by the rest of their paths.
func below(o snapshot.Object, path string) map[string]string {
	found := map[string]string{}
	for key, value := range o.Fields {
		if rest, ok := strings.CutPrefix(key, path+"."); ok {
			found[rest] = value
		}
	}
	return found
}

func amountsBelow(o snapshot.Object, path string) snapshot.Resources {
	out := snapshot.Resources{}
	for name, quantity := range below(o, path) {
		out[name], _ = amountOf(name, quantity)
	}
	return out
}

// inventory is the objects of one type as they will be once the files are applied.
type inventory struct {
	state   snapshot.State
	objects []snapshot.Object
}

func (v *inventory) find(namespace, name string) (snapshot.Object, bool) {
	i := slices.IndexFunc(v.objects, func(o snapshot.Object) bool { return o.Name == name && o.Namespace == namespace })
	if i < 0 {
		return snapshot.Object{}, false
	}
	return v.objects[i], true
}

// complete reports whether an object that is not in the inventory does not exist.
func (v *inventory) complete() bool {
	return v.state == snapshot.Listed || v.state == snapshot.NotServed
}

// layOver lays the files' objects over the cluster's, whose status they keep. Unless a dry run has merged them, they keep its other metadata too.
func (v *survey) layOver() map[string]*inventory {
	all := map[string]*inventory{}
	for _, kind := range supports {
		list := v.cluster.List(kind.need())
		laid := &inventory{state: list.State, objects: slices.Clone(list.Objects)}
		index := map[types.NamespacedName]int{}
		for i, o := range laid.objects {
			index[types.NamespacedName{Namespace: o.Namespace, Name: o.Name}] = i
		}
		for _, o := range v.own {
			if o.plural != kind.plural {
				continue
			}
			own := o.Object
			id := types.NamespacedName{Namespace: own.Namespace, Name: own.Name}
			i, exists := index[id]
			if !exists {
				index[id], laid.objects = len(laid.objects), append(laid.objects, own)
				continue
			}
			own.Fields = maps.Clone(own.Fields)
			for path, value := range laid.objects[i].Fields {
				kept := strings.HasPrefix(path, "status.") || !o.merged && (strings.HasPrefix(path, "metadata.") || path == claimClass)
				if _, set := own.Fields[path]; !set && kept {
					own.Fields[path] = value
				}
			}
			laid.objects[i] = own
		}
		all[kind.plural] = laid
	}
	return all
}
