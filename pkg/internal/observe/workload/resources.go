package workload

import (
	"maps"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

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

// size is a scheduler's idea of a pod's requests or limits: its containers and
// sidecars, or its largest init container if that is more.
func (p *podSpec) size(of func(requirements) snapshot.Resources) snapshot.Resources {
	running, peak := snapshot.Resources{}, of(p.Resources)
	for _, c := range p.InitContainers {
		step := of(c.Resources)
		scheduling.Add(step, running, 1)
		if raise(peak, step); c.RestartPolicy == "Always" {
			running = step
		}
	}
	for _, c := range p.Containers {
		scheduling.Add(running, of(c.Resources), 1)
	}
	raise(running, peak)
	maps.DeleteFunc(running, func(_ string, amount int64) bool { return amount == 0 })
	return running
}
