package workload

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// wholeSpec is the field of an object whose spec cannot be put together again from its scalars.
const wholeSpec = "spec" + snapshot.AsJSON

// decodeSpec reads an object's whole spec. It has no lines in the workload's file, so all of it is at the given one.
func decodeSpec(o snapshot.Object, line int, into any) bool {
	if spec := o.Fields[wholeSpec]; spec == "" || spec == "null" {
		return true
	}
	root, err := yamldoc.Parse("", []byte(o.Fields[wholeSpec]))
	return err == nil && decodeAt(root, line, into)
}

func decodeAt(root *yaml.Node, line int, into any) bool {
	var move func(*yaml.Node)
	move = func(n *yaml.Node) {
		n.Line = line
		for _, child := range n.Content {
			move(child)
		}
	}
	move(root)
	return yamldoc.Decode("", root, into) == nil
}

// document is a part of an object with all its fields, for a patch to be laid over.
type document map[string]any

// UnmarshalYAML keeps the inner mappings plain. The decoder would give them the outer one's type.
func (d *document) UnmarshalYAML(n *yaml.Node) error { return n.Decode((*map[string]any)(d)) }

func (d document) decode(line int, into any) bool {
	var root yaml.Node
	return root.Encode(d) == nil && decodeAt(&root, line, into)
}

// at returns the mapping at a path, or nil.
func (d document) at(path ...string) document {
	for _, key := range path {
		d, _ = d[key].(map[string]any)
	}
	return d
}

// item returns the mapping in a list that has a value for a key, or nil.
func (d document) item(list, key, value string) document {
	items, _ := d[list].([]any)
	for _, item := range items {
		if m, _ := item.(map[string]any); m[key] == value {
			return m
		}
	}
	return nil
}

// mergeKeys are the lists that a TrainJob may patch and that Kubernetes merges item by item. Others are replaced.
var mergeKeys = map[string]string{
	"replicatedJobs": "name", "containers": "name", "initContainers": "name",
	"volumes": "name", "env": "name", "imagePullSecrets": "name", "volumeMounts": "mountPath",
}

// merge lays a patch over d, which shares nothing with it afterwards. It returns
// the name of a Job or a container that only the patch has, which Trainer refuses.
func (d document) merge(patch document) (unknown string) {
	for _, key := range slices.Sorted(maps.Keys(patch)) {
		items, isList := patch[key].([]any)
		switch inner := patch.at(key); {
		case inner != nil:
			if d.at(key) == nil {
				d[key] = map[string]any{}
			}
			unknown = max(unknown, d.at(key).merge(inner))
		case isList && mergeKeys[key] != "":
			unknown = max(unknown, d.mergeItems(key, items))
		case patch[key] != nil:
			d[key] = patch[key]
		}
	}
	return unknown
}

func (d document) mergeItems(list string, items []any) (unknown string) {
	for _, item := range items {
		patch, _ := item.(map[string]any)
		name, _ := patch[mergeKeys[list]].(string)
		target := d.item(list, mergeKeys[list], name)
		if target == nil {
			if list == "replicatedJobs" || list == "containers" || list == "initContainers" {
				unknown = name
				continue
			}
			old, _ := d[list].([]any)
			target = document{}
			d[list] = append(old, map[string]any(target))
		}
		unknown = max(unknown, target.merge(patch))
	}
	return unknown
}

// withSource is a part of a manifest both as we read it and as it was written.
type withSource[T any] struct {
	value  T
	source map[string]any
}

func (w *withSource[T]) UnmarshalYAML(n *yaml.Node) error {
	if err := yamldoc.Decode("", n, &w.value); err != nil {
		return err
	}
	return n.Decode(&w.source)
}
