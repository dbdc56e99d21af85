// Package recipefile writes a resolved recipe for a person to read and edit.
package recipefile

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

const heading = `What one cluster ran, pinned by 'aicr recipe init'. Edit it as you like.
Evidence publishes this file's content, the namespaces and the images included.`

const ending = `Checks of your own go here; see docs/rules.md.
rules:
  - name: example.com/mig-off
    for: {type: gpu-nodes}
    variables:
      mig: 'object.metadata.labels[?"nvidia.com/mig.config"].orValue("all-disabled")'
    expression: 'variables.mig == "all-disabled"'`

// Commented says what each part is for, and gives each small item one line.
func Commented(r *recipe.Recipe) ([]byte, error) {
	var root yaml.Node
	if err := root.Encode(r); err != nil {
		return nil, err
	}
	tidy(&root)

	comments := map[string]string{
		"apiVersion":    heading,
		"criteria":      "What every GPU node must be.",
		"constraints":   "Facts that must hold. Widen one to allow for an upgrade, as in \">= 580\".",
		"componentRefs": "Each must be healthy, in this namespace, at this version, and run these images.",
		"validation":    "These only read. Add check-nvidia-smi to run a pod on each GPU node too.",
	}
	for pair := range slices.Chunk(root.Content, 2) {
		pair[0].HeadComment = comments[pair[0].Value]
	}
	root.Content[len(root.Content)-2].FootComment = ending
	return yamldoc.MarshalWhole(&root)
}

// tidy drops what is empty.
func tidy(node *yaml.Node) {
	if node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			tidy(item)
		}
	}
	if node.Kind != yaml.MappingNode {
		return
	}

	var kept []*yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0].Value, pair[1]
		if value.Value == "" && len(value.Content) == 0 {
			continue
		}
		kept = append(kept, pair...)
		switch key {
		case "metadata", "criteria", "checks", "crds":
			value.Style = yaml.FlowStyle
		case "constraints", "workloads", "resources", "images", "values":
			for _, item := range value.Content {
				item.Style |= yaml.FlowStyle
			}
		default:
			tidy(value)
		}
	}
	node.Content = kept
}
