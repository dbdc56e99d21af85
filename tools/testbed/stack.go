package testbed

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

//go:embed stack.yaml
var stackFile []byte

// An object is a Kubernetes object of any kind, or a part of one.
type object = map[string]any

// An installation is one component's entry in stack.yaml.
type installation struct {
	Defaults  object
	Labels    map[string]string
	Image     string
	CRDs      []string
	Workloads []workload
	Objects   []object
	Operator  string
	// Statuses are by type, given as group/version/plural.
	Statuses map[string]object

	component recipe.Component
	values    object
}

type workload struct {
	Name, Kind, Image, When string
	Priority, Tolerations   string
	RuntimeClass            string
	Operand                 bool
	Labels, Nodes           map[string]string
	Args                    []string
	Service                 *struct {
		Name, PortName string
		Port           int
	}

	namespace, sidecar string
	tolerations        any
}

func readInstallation(component recipe.Component, nodeOS string) (installation, error) {
	var stack map[string]json.RawMessage
	in := installation{component: component}
	if err := yaml.Unmarshal(stackFile, &stack); err != nil {
		return in, err
	}
	entry, known := stack[component.Name]
	if !known {
		if component.Health != nil && (component.Source != "" || len(component.Manifests) == 0) {
			return in, fmt.Errorf("the test bed cannot install %s: add it to stack.yaml", component.Name)
		}
		return in, nil
	}
	if err := json.Unmarshal(entry, &in); err != nil {
		return in, err
	}
	in.values = merged(in.Defaults, component.Values)
	facts := map[string]string{"version": component.Version, "namespace": component.Namespace, "os": nodeOS}
	expanded := os.Expand(string(entry), func(name string) string { return cmp.Or(facts[name], in.value(name)) })
	return in, json.Unmarshal([]byte(expanded), &in)
}

func (in installation) value(path string) string {
	value, found, _ := unstructured.NestedFieldNoCopy(in.values, strings.Split(path, ".")...)
	if !found {
		return ""
	}
	return fmt.Sprint(value)
}

// holds says whether all the values that when names are true.
func (in installation) holds(when ...string) bool {
	return !slices.ContainsFunc(when, func(path string) bool { return path != "" && in.value(path) != "true" })
}

// merged lays over on base, and changes neither.
func merged(base, over object) object {
	result := object{}
	maps.Copy(result, base)
	for key, value := range over {
		if inner, ok := value.(object); ok {
			below, _ := result[key].(object)
			value = merged(below, inner)
		}
		result[key] = value
	}
	return result
}

// workloads returns the chart's workloads, or else the operator's.
func (in installation) workloads(operands bool) []object {
	var objects []object
	for _, w := range in.Workloads {
		if w.Operand != operands || !in.holds(w.When) {
			continue
		}
		labels := map[string]string{"app.kubernetes.io/instance": in.component.Name}
		if w.Operand {
			labels = map[string]string{"app": w.Name}
		}
		maps.Copy(labels, in.Labels)
		maps.Copy(labels, w.Labels)
		w.Labels, w.Image, w.namespace = labels, cmp.Or(w.Image, in.Image), in.component.Namespace
		w.tolerations, _, _ = unstructured.NestedFieldNoCopy(in.values, strings.Split(w.Tolerations, ".")...)
		objects = append(objects, w.withPrivateParts().objects()...)
	}
	return objects
}

// others returns the rest of the chart's objects, or else of the operator's.
func (in installation) others(operands bool) []object {
	var objects []object
	for _, o := range in.Objects {
		when, _ := o["when"].(string)
		if (o["operand"] == true) != operands || !in.holds(when) {
			continue
		}
		o = maps.Clone(o)
		delete(o, "when")
		delete(o, "operand")
		if o["kind"] == "ClusterPolicy" {
			o["spec"] = in.values
		}
		objects = append(objects, o)
	}
	return objects
}

func (in installation) definitions() []object {
	var crds []object
	for _, line := range in.CRDs {
		if fields := strings.Fields(line); in.holds(fields[4:]...) {
			crds = append(crds, definition(fields))
		}
	}
	return crds
}

// withPrivateParts adds what owners do to stock components: a service mesh's
// sidecar, a registry mirror and a release name of their own.
func (w workload) withPrivateParts() workload {
	switch w.Name {
	case "cert-manager-webhook":
		w.sidecar = "registry." + Private + ".example/mesh/proxy:3"
	case "nvidia-dcgm-exporter":
		w.Image = strings.Replace(w.Image, "nvcr.io", Mirror, 1)
	case "prometheus-adapter":
		w.Name, w.Labels["app.kubernetes.io/instance"] = Private+"-"+w.Name, Private
	}
	return w
}

func (w workload) objects() []object {
	kind, selector := cmp.Or(w.Kind, "Deployment"), map[string]string{"testbed/workload": w.Name}
	podLabels := maps.Clone(selector)
	maps.Copy(podLabels, w.Labels)
	spec := object{
		"selector": object{"matchLabels": selector},
		"template": object{"metadata": object{"labels": podLabels}, "spec": w.podSpec()},
	}
	if kind != "DaemonSet" {
		spec["replicas"] = 1 // stated, so that Restore undoes a scaling
	}
	metadata := object{"name": w.Name, "namespace": w.namespace, "labels": w.Labels}
	objects := []object{{"apiVersion": "apps/v1", "kind": kind, "metadata": metadata, "spec": spec}}
	if w.Service != nil {
		objects = append(objects, object{
			"apiVersion": "v1", "kind": "Service", "metadata": merged(metadata, object{"name": w.Service.Name}),
			"spec": object{"selector": selector, "ports": []object{{"name": w.Service.PortName, "port": w.Service.Port}}},
		})
	}
	return objects
}

// podSpec has the mounts, variables and probe of a usual chart's pod, so that
// lists are of a realistic size.
func (w workload) podSpec() object {
	var env, mounts, volumes []object
	for _, field := range []string{"metadata.name", "metadata.namespace", "spec.nodeName", "status.podIP"} {
		name := strings.ToUpper(strings.ReplaceAll(field, ".", "_"))
		env = append(env, object{"name": name, "valueFrom": object{"fieldRef": object{"fieldPath": field}}})
	}
	for _, name := range []string{"config", "run", "tmp"} {
		mounts = append(mounts, object{"name": name, "mountPath": "/var/" + name})
		volumes = append(volumes, object{"name": name, "emptyDir": object{}})
	}
	containers := []object{{
		"name": "main", "image": w.Image, "args": w.Args, "env": env, "volumeMounts": mounts,
		"resources":       object{"requests": object{"cpu": "10m", "memory": "32Mi"}},
		"securityContext": object{"readOnlyRootFilesystem": true, "capabilities": object{"drop": []string{"ALL"}}},
		"livenessProbe":   object{"httpGet": object{"path": "/healthz", "port": 8081}},
	}}
	if w.sidecar != "" {
		containers = append(containers, object{"name": Private + "-proxy", "image": w.sidecar})
	}
	spec := object{"containers": containers, "volumes": volumes, "nodeSelector": w.Nodes, "priorityClassName": w.Priority}
	if w.RuntimeClass != "" {
		spec["runtimeClassName"] = w.RuntimeClass
	}
	if w.tolerations != nil {
		spec["tolerations"] = w.tolerations
	}
	if w.Kind != "DaemonSet" {
		// Tests add and delete GPU nodes, which should disturb no operator.
		spec["nodeSelector"] = map[string]string{poolLabel: "cpu"}
	}
	return spec
}

// definition makes a CRD that accepts any content. It has no status
// subresource, so a status can be applied with the rest of an object.
func definition(fields []string) object {
	group, version, _ := strings.Cut(fields[0], "/")
	schema := object{"openAPIV3Schema": object{"type": "object", "x-kubernetes-preserve-unknown-fields": true}}
	return object{
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": object{
			"name": fields[2] + "." + group,
			// The groups under k8s.io are refused without it.
			"annotations": object{"api-approved.kubernetes.io": "unapproved, test only"},
		},
		"spec": object{
			"group": group, "scope": fields[3], "names": object{"kind": fields[1], "plural": fields[2]},
			"versions": []object{{"name": version, "served": true, "storage": true, "schema": schema}},
		},
	}
}

func nameOf(o object) string { return (&unstructured.Unstructured{Object: o}).GetName() }
