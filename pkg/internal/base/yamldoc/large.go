package yamldoc

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// largeMapping is the number of keys from which a mapping is worth splitting.
const largeMapping = 1000

// ParseSnapshot is Parse for the record of a cluster. It may be MaxSnapshotSize,
// and its mappings may have any number of keys, as a cluster may have namespaces.
func ParseSnapshot(file string, data []byte) (*yaml.Node, error) {
	return parseOne(data, MaxSnapshotSize, bounds{file: file, anyKeys: true})
}

// split rewrites a mapping as a merge of small ones, because the library
// compares each key of a mapping with every other.
func (b *bounds) split(mapping *yaml.Node) error {
	const keysInPart = 64

	seen := make(map[string]bool, len(mapping.Content)/2)
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := pair[0]
		if seen[key.Value] {
			return Errorf(b.file, key.Line, "the key %q is there twice; keep one", key.Value)
		}
		seen[key.Value] = true
	}

	parts := &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Line: mapping.Line}
	for content := range slices.Chunk(mapping.Content, 2*keysInPart) {
		parts.Content = append(parts.Content, &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Line: content[0].Line, Content: content})
	}
	mapping.Content = []*yaml.Node{{Kind: yaml.ScalarNode, Tag: "!!merge", Value: "<<", Line: mapping.Line}, parts}
	return nil
}
