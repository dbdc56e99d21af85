package workload

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// rayOperators returns the operators that serve the workload: those that watch
// its namespace, or else all. Those that are ready come first.
func (g *gang) rayOperators() []snapshot.Workload {
	all := g.deploymentsOf(rayOperator)
	watching := slices.DeleteFunc(slices.Clone(all), func(w snapshot.Workload) bool { return !g.watchedBy(w) })
	if len(watching) > 0 {
		return watching
	}
	return all
}

// watchedBy reports whether a KubeRay operator watches the workload's namespace.
func (g *gang) watchedBy(operator snapshot.Workload) bool {
	list := scheduling.RayNamespaces(g.cluster, operator)
	if strings.Contains(list, "$(") {
		return true // the pod's environment has the name, and is not read
	}
	return list == "" || slices.Contains(strings.Split(list, ","), g.Metadata.Namespace)
}

func (g *gang) rayOperatorScheduler() (name string, known bool) {
	for _, w := range g.rayOperators() {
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

// rayGate reports whether one of KubeRay's feature gates is on, and whether an operator was there to say so.
func (g *gang) rayGate(gate string, byDefault bool) (on, known bool) {
	operators := g.rayOperators()
	if len(operators) == 0 {
		return byDefault, false
	}
	for setting := range strings.SplitSeq(operators[0].Flags["feature-gates"], ",") {
		if name, value, _ := strings.Cut(setting, "="); strings.TrimSpace(name) == gate {
			on, _ = strconv.ParseBool(strings.TrimSpace(value))
			return on, true
		}
	}
	return byDefault, true
}
