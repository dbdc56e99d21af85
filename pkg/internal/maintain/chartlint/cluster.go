package chartlint

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// cluster is what a leaf has installed so far.
type cluster struct {
	objects []object
	crds    []crd
	// vouched are the groups that the health rules of an unseen chart name.
	vouched []string
}

func (in *cluster) add(c *recipe.Component, rel *release) {
	in.objects, in.crds = append(in.objects, rel.objects...), append(in.crds, rel.crds...)
	if rel.coverage != unseen {
		return
	}
	for _, name := range watchedTypes(c) {
		if group := schema.ParseGroupResource(name).Group; mayBring(c, group) {
			in.vouched = append(in.vouched, group)
		}
	}
}

// mayBring gives an unseen component the benefit of the doubt. But charts need Kubernetes's
// own CRDs, such as the Gateway API's, far more often than they bring them.
func mayBring(c *recipe.Component, group string) bool {
	return c.Chart == "" || !strings.HasSuffix(group, ".k8s.io")
}

const next = "add the component that has it, and name that in dependencyRefs"

// unserved finds the objects of a release whose kind neither it nor the cluster has.
func (in *cluster) unserved(c *recipe.Component, rel *release) []Fault {
	var faults []Fault
	crds := slices.Concat(in.crds, rel.crds)
	for _, o := range rel.objects {
		excused := builtInKinds()[o.GroupKind()] || slices.Contains(in.vouched, o.Group) || rel.coverage == unseen && mayBring(c, o.Group)
		switch {
		case excused || slices.ContainsFunc(crds, func(d crd) bool { return d.serves(o.GroupVersionKind) }):
		case slices.ContainsFunc(crds, func(d crd) bool { return d.GroupKind == o.GroupKind() }):
			faults = append(faults, faultf(NoCRD, "the CRD of %s does not serve %s; use a version that it does", o.GroupKind(), o.Version))
		default:
			faults = append(faults, faultf(NoCRD, "nothing at hand installs the CRD of %s before it is used; %s", o.GroupKind(), next))
		}
	}
	return faults
}

// watchedTypes are those that a component's health rules need, but for Kubernetes' own.
func watchedTypes(c *recipe.Component) []string {
	if c.Health == nil {
		return nil
	}
	names := slices.Clone(c.Health.CRDs)
	for _, rule := range c.Health.Resources {
		group := schema.ParseGroupResource(rule.Type).Group
		if !slices.ContainsFunc(slices.Collect(maps.Keys(builtInKinds())), func(kind schema.GroupKind) bool { return kind.Group == group }) {
			names = append(names, rule.Type)
		}
	}
	return names
}

func (in *cluster) missingCRDs(c *recipe.Component, rel *release) []Fault {
	faults := in.unserved(c, rel)
	for _, name := range watchedTypes(c) {
		want := schema.ParseGroupResource(name)
		if !slices.Contains(in.vouched, want.Group) && !slices.ContainsFunc(in.crds, func(d crd) bool { return d.Group == want.Group && d.plural == want.Resource }) {
			faults = append(faults, faultf(NoCRD, "its health rules want the CRD %s, which nothing at hand installs; switch it on in the values, or %s", name, next))
		}
	}
	return faults
}

// missingQuotas is for GKE, which admits critical pods outside kube-system only where a quota covers them.
func (in *cluster) missingQuotas(rel *release) []Fault {
	var faults []Fault
	for _, o := range rel.objects {
		class := o.text("spec", "template", "spec", "priorityClassName")
		if !strings.HasPrefix(class, "system-") || o.namespace == "kube-system" {
			continue
		}
		if !slices.ContainsFunc(in.objects, func(quota object) bool { return quota.namespace == o.namespace && covers(quota, class) }) {
			faults = append(faults, faultf(NoQuota, "GKE refuses %s pods in %s; add a ResourceQuota for them to preManifestFiles", class, o.namespace))
		}
	}
	return faults
}

func covers(quota object, class string) bool {
	return quota.Kind == "ResourceQuota" && slices.ContainsFunc(items(quota.root, "spec", "scopeSelector", "matchExpressions"), func(term *yaml.Node) bool {
		return yamldoc.Text(term, "operator") == "In" && slices.ContainsFunc(items(term, "values"), func(v *yaml.Node) bool { return v.Value == class })
	})
}
