package chartlint

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// object is one rendered Kubernetes object.
type object struct {
	schema.GroupVersionKind
	namespace, name string
	root            *yaml.Node
}

func (o object) String() string { return o.Kind + " " + o.name }

func (o object) text(keys ...string) string { return yamldoc.Text(o.root, keys...) }

// items are those of a list, or none.
func items(node *yaml.Node, keys ...string) []*yaml.Node {
	list := yamldoc.Get(node, keys...)
	if list == nil || list.Kind != yaml.SequenceNode {
		return nil
	}
	return list.Content
}

// pairs reads labels or annotations.
func pairs(node *yaml.Node, keys ...string) map[string]string {
	found := map[string]string{}
	if block := yamldoc.Get(node, keys...); block != nil && block.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(block.Content, 2) {
			found[pair[0].Value] = pair[1].Value
		}
	}
	return found
}

// read adds a file's objects, which are in that namespace unless they name one.
func (rel *release) read(file string, data []byte, namespace string) error {
	roots, err := yamldoc.ParseAllUpTo(file, data, yamldoc.MaxSnapshotSize)
	for _, root := range roots {
		rel.add(root, namespace)
	}
	return err
}

func (rel *release) add(root *yaml.Node, namespace string) {
	o := object{root: root}
	o.GroupVersionKind = schema.FromAPIVersionAndKind(o.text("apiVersion"), o.text("kind"))
	o.namespace, o.name = cmp.Or(o.text("metadata", "namespace"), namespace), o.text("metadata", "name")
	switch o.Kind {
	case "":
	case "List":
		for _, item := range items(root, "items") {
			rel.add(item, namespace)
		}
	case "CustomResourceDefinition":
		kind := schema.GroupKind{Group: o.text("spec", "group"), Kind: o.text("spec", "names", "kind")}
		d := crd{GroupKind: kind, plural: o.text("spec", "names", "plural")}
		for _, v := range items(root, "spec", "versions") {
			if d.served == nil {
				d.served = []string{}
			}
			if yamldoc.Text(v, "served") == "true" {
				d.served = append(d.served, yamldoc.Text(v, "name"))
			}
		}
		rel.crds = append(rel.crds, d)
	default:
		rel.objects = append(rel.objects, o)
	}
}
