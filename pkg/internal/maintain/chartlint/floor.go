package chartlint

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraint"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// The versions of Kubernetes 1 among which a floor is sought. CRDs became stable in the oldest.
const oldestMinor, newestMinor, newestPatch = 16, 99, 40

// floorOf is the oldest Kubernetes that a recipe's constraint lets pass.
func floorOf(r *recipe.Recipe) *version.Version {
	oldest := version.MajorMinor(1, oldestMinor).WithPatch(0)
	i := slices.IndexFunc(r.Constraints, func(c recipe.Constraint) bool { return c.Name == "K8s.server.version" && c.Severity == "" })
	if i < 0 {
		return oldest
	}
	bound, _ := constraint.Parse(r.Constraints[i].Value) // the catalog has checked it
	for minor := uint(oldestMinor); minor <= newestMinor; minor++ {
		for patch := range uint(newestPatch + 1) {
			v := oldest.WithMinor(minor).WithPatch(patch)
			if holds, _ := bound.Holds(v.String()); holds {
				return v
			}
		}
	}
	return oldest
}

// builtIn has the minor version that brought each kind, as Kubernetes's own types tell it.
var builtIn = sync.OnceValue(func() map[schema.GroupVersionKind]uint {
	kinds := map[schema.GroupVersionKind]uint{
		{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}: 0,
		{Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"}:             0,
	}
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		if typed, ok := reflect.New(goType).Interface().(interface{ APILifecycleIntroduced() (int, int) }); ok {
			_, minor := typed.APILifecycleIntroduced()
			kinds[kind] = uint(minor)
		}
	}
	return kinds
})

// builtInKinds leaves out the version, which a rendering may have chosen for another cluster.
var builtInKinds = sync.OnceValue(func() map[schema.GroupKind]bool {
	kinds := map[schema.GroupKind]bool{}
	for kind := range builtIn() {
		kinds[kind.GroupKind()] = true
	}
	return kinds
})

// servedAt lists the stable APIs of a version, in both of Helm's forms. Beta ones are off by default.
func servedAt(v *version.Version) []string {
	var apis []string
	for kind, since := range builtIn() {
		if since <= v.Minor() && isStable(kind.Version) {
			apis = append(apis, kind.GroupVersion().String(), kind.GroupVersion().String()+"/"+kind.Kind)
		}
	}
	return apis
}

func isStable(version string) bool {
	return !strings.Contains(version, "alpha") && !strings.Contains(version, "beta")
}

func betaAPIs(objects []object) []Fault {
	var faults []Fault
	for _, o := range objects {
		if builtInKinds()[o.GroupKind()] && !isStable(o.Version) {
			faults = append(faults, faultf(KubernetesFloor, "%s of %s is off by default, or gone; use its stable version", o.Kind, o.GroupVersion()))
		}
	}
	return faults
}

func newerAPIs(objects []object, floor *version.Version) []Fault {
	var faults []Fault
	for _, o := range objects {
		if since := builtIn()[o.GroupVersionKind]; since > floor.Minor() {
			faults = append(faults, floorFault(floor, o.Kind+" of "+o.GroupVersion().String()+" came in "+version.MajorMinor(1, since).String()))
		}
	}
	return faults
}

func floorFault(floor *version.Version, why string) Fault {
	return faultf(KubernetesFloor, "raise K8s.server.version: it allows %s, and %s", floor, why)
}
