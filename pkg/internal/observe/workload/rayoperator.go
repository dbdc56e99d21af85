package workload

import "github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"

func (g *gang) rayOperatorScheduler() (name string, known bool) {
	for _, w := range g.cluster.Workloads {
		if w.Kind != "Deployment" || w.Labels["app.kubernetes.io/name"] != scheduling.RayOperator {
			continue
		}
		name, known = scheduling.RayScheduler(g.cluster, w)
		if known {
			return name, true
		}
		g.note("ray-config-unread", 0, "", w.Namespace)
	}
	if c := g.recipe.Component(scheduling.RayOperator); c != nil {
		return scheduling.RecipeRayScheduler(c), true
	}
	return "", false
}
