package check

import (
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// A Right is what a probe must be allowed to do, in RBAC's terms.
type Right struct {
	// Type is a plural and a group, such as deployments.apps, or a core plural alone.
	Type  string
	Verbs []string
	// Names limit it to those objects.
	Names []string
}

func allow(resource, verbs string, names ...string) Right {
	return Right{Type: resource, Verbs: strings.Fields(verbs), Names: names}
}

// with gives the rights only to a recipe that has the component.
func with(r *recipe.Recipe, component string, rights ...Right) []Right {
	if r.Component(component) == nil {
		return nil
	}
	return rights
}

// namespaceRights serve 'aicr cleanup' too.
func namespaceRights() []Right {
	const leases = "leases.coordination.k8s.io"
	return []Right{
		allow("namespaces", "create get delete"), allow("secrets", "create"),
		allow(leases, "create"), allow(leases, "get patch", probing.Heartbeat),
	}
}

func podRights() []Right {
	return append(namespaceRights(), allow("pods", "create list"), allow("pods/log", "get"))
}

func gpuPodRights(*recipe.Recipe) []Right {
	return append(podRights(), allow("pods", "deletecollection"))
}
