package workload

import (
	"maps"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	cpu    = "cpu"
	memory = "memory"
	pods   = "pods"
	gpu    = "nvidia.com/gpu"
)

// raise makes each amount of total at least that of floor.
func raise(total, floor snapshot.Resources) {
	for name, amount := range floor {
		if amount > total[name] {
			total[name] = amount
		}
	}
}

// A long exponent would take the library minutes to round.
var quantityForm = regexp.MustCompile(`^\+?[\d.]+([a-zA-Z]*|[eE][-+]?\d\d?)$`)

// amountOf reads a Kubernetes quantity in the unit of snapshot.Resources, rounded up.
func amountOf(name, quantity string) (int64, bool) {
	if len(quantity) > 40 || !quantityForm.MatchString(quantity) {
		return 0, false
	}
	q, err := resource.ParseQuantity(quantity)
	switch {
	case err != nil:
		return 0, false
	case q.CmpInt64(scheduling.Endless/1000) > 0:
		return scheduling.Endless, true
	case strings.TrimPrefix(name, "limits.") == cpu:
		return q.MilliValue(), true
	}
	return q.Value(), true
}

// amounts reads a list of quantities. What is no quantity is noted elsewhere.
func amounts(list map[string]text) snapshot.Resources {
	out := snapshot.Resources{}
	for name, quantity := range list {
		if amount, ok := amountOf(name, quantity.value); ok {
			out[name] = amount
		}
	}
	return out
}

// requests takes the limit where a request is missing, as the API server does.
func (r requirements) requests() snapshot.Resources {
	out := amounts(r.Limits)
	maps.Copy(out, amounts(r.Requests))
	return out
}

func (r requirements) limits() snapshot.Resources { return amounts(r.Limits) }

// containerRequests is KubeRay's idea of a pod's size: it leaves out init containers.
func (p *podSpec) containerRequests() snapshot.Resources {
	total := snapshot.Resources{}
	for _, c := range p.Containers {
		scheduling.Add(total, c.Resources.requests(), 1)
	}
	return total
}

// requests is what a scheduler finds room for.
func (p *podSpec) requests() snapshot.Resources {
	total := fromList(resourcehelper.PodRequests(p.asObject(), resourcehelper.PodResourcesOptions{}))
	// The API server takes the pod's own limit for its request only where no container asks for that resource.
	own := p.Resources.limits()
	maps.DeleteFunc(own, func(name string, _ int64) bool { return total[name] > 0 && (name == cpu || name == memory) })
	maps.Copy(own, amounts(p.Resources.Requests))
	raise(total, own)
	return total
}

// limits is what a ResourceQuota counts as the pod's limits.
func (p *podSpec) limits() snapshot.Resources {
	total := fromList(resourcehelper.PodLimits(p.asObject(), resourcehelper.PodResourcesOptions{}))
	raise(total, p.Resources.limits())
	return total
}

// asObject leaves out the pod's own resources. The helpers trust them to cover
// the containers', which the API server has not yet checked for a manifest.
func (p *podSpec) asObject() *corev1.Pod {
	return &corev1.Pod{Spec: corev1.PodSpec{Containers: asObjects(p.Containers), InitContainers: asObjects(p.InitContainers)}}
}

func asObjects(containers []container) []corev1.Container {
	var all []corev1.Container
	for _, c := range containers {
		all = append(all, corev1.Container{
			Resources:     corev1.ResourceRequirements{Requests: toList(c.Resources.requests()), Limits: toList(c.Resources.limits())},
			RestartPolicy: new(corev1.ContainerRestartPolicy(c.RestartPolicy)),
		})
	}
	return all
}

// toList keeps the units of snapshot.Resources, since the helpers only add and compare.
func toList(amounts snapshot.Resources) corev1.ResourceList {
	list := corev1.ResourceList{}
	for name, amount := range amounts {
		list[corev1.ResourceName(name)] = *resource.NewQuantity(amount, resource.DecimalSI)
	}
	return list
}

func fromList(list corev1.ResourceList) snapshot.Resources {
	out := snapshot.Resources{}
	for name, quantity := range list {
		switch {
		case quantity.CmpInt64(scheduling.Endless) > 0:
			out[string(name)] = scheduling.Endless
		case !quantity.IsZero():
			out[string(name)] = quantity.Value()
		}
	}
	return out
}
