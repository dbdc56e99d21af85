package workload

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"
)

// admitting is a set's pod on its way through the API server.
type admitting struct {
	// sidecars and inits are the containers that the workload's operator adds.
	sidecars, inits []corev1.Container
	// sent is the pod as its controller would create it, and defaulted as the
	// server would complete it. Both are nil if no pod is made, or none can be.
	sent, defaulted *corev1.Pod
}

// decodeAs fills one of Kubernetes' own types.
func decodeAs(t tree, into any) error {
	data, err := json.Marshal(t.plain())
	if err != nil {
		return err
	}
	return utiljson.Unmarshal(data, into)
}

// newPod makes the pod of a set, and notes what is invalid in it. The API server
// does not look into the template of a custom resource, so only the operator would learn of it.
func (g *gang) newPod(set *podSet) *corev1.Pod {
	pod := &corev1.Pod{}
	pod.APIVersion, pod.Kind = "v1", "Pod"
	pod.Labels, pod.Annotations = valuesOf(set.Metadata.Labels), valuesOf(set.Metadata.Annotations)
	if err := decodeAs(set.Spec.Source, &pod.Spec); err != nil {
		field := "a quantity"
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			field = mismatch.Field
		}
		if !g.hasNote("not-a-string", "resource-quantity") {
			g.note("pod-field", set.line, "", field)
		}
		return nil
	}
	// A kind may have changed these since they were read, as a TrainJob does to its runtime's.
	pod.Spec.Containers = append(overlay(pod.Spec.Containers, set.Spec.Containers), set.sidecars...)
	pod.Spec.InitContainers = append(overlay(pod.Spec.InitContainers, set.Spec.InitContainers), set.inits...)
	if pod.Spec.ServiceAccountName == g.madeAccount {
		pod.Spec.ServiceAccountName = ""
	}
	g.readContainerNames(set)
	g.readMounts(set, pod)
	return pod
}

func valuesOf(texts map[string]text) map[string]string {
	values := map[string]string{}
	for key, t := range texts {
		values[key] = t.value
	}
	return values
}

func overlay(written []corev1.Container, read []container) []corev1.Container {
	all := make([]corev1.Container, len(read))
	copy(all, written)
	for i, c := range read {
		all[i].Name, all[i].Image = c.Name.value, c.Image.value
		all[i].Resources.Requests, all[i].Resources.Limits = quantities(valuesOf(c.Resources.Requests)), quantities(valuesOf(c.Resources.Limits))
	}
	return all
}

// quantities leaves out what is no quantity.
func quantities(values map[string]string) corev1.ResourceList {
	list := corev1.ResourceList{}
	for name, value := range values {
		if _, ok := amountOf(name, value); ok {
			list[corev1.ResourceName(name)] = resource.MustParse(value)
		}
	}
	return list
}

func (g *gang) readContainerNames(set *podSet) {
	taken := map[string]bool{}
	for _, c := range slices.Concat(set.Spec.Containers, set.Spec.InitContainers) {
		if taken[c.Name.value] || len(validation.IsDNS1123Label(c.Name.value)) > 0 {
			g.note("container-name", cmp.Or(c.Name.line, c.Image.line), "", "")
		}
		taken[c.Name.value] = true
	}
}

// readMounts notes a mount of no volume. Where the controller supplies the volume, the pod gets a stand-in.
func (g *gang) readMounts(set *podSet, pod *corev1.Pod) {
	have := map[string]bool{}
	for _, v := range pod.Spec.Volumes {
		have[v.Name] = true
	}
	for _, c := range slices.Concat(set.Spec.Source.at("containers").items(), set.Spec.Source.at("initContainers").items()) {
		for _, mount := range c.at("volumeMounts").items() {
			switch name := mount.at("name").text(); {
			case have[name]:
			case g.supplies(name):
				have[name] = true
				pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
			default:
				g.note("mount-no-volume", g.lineIn(set, mount), "", name)
			}
		}
	}
}

// lineIn returns the line of a part of a set's template, or else the set's.
func (g *gang) lineIn(set *podSet, part tree) int { return cmp.Or(part.line(), set.line) }

// supplies reports whether the workload's controller may add a volume of that name to its pods.
func (g *gang) supplies(volume string) bool {
	spec := g.source.at("spec")
	templates := slices.Concat(spec.at("volumeClaimTemplates").items(), spec.at("leaderWorkerTemplate", "volumeClaimTemplates").items())
	for _, policy := range spec.at("volumeClaimPolicies").items() {
		templates = append(templates, policy.at("templates").items()...)
	}
	switch {
	case g.Kind.value == "TrainJob": // its patches, and its runtime's policies, may add any
		return true
	case g.isRay():
		return slices.Contains([]string{"shared-mem", "ray-logs", "ray-tls", "ray-token", "gcs-storage"}, volume)
	}
	return slices.ContainsFunc(templates, func(t tree) bool { return t.at("metadata", "name").text() == volume })
}
