// Package yamldoc reads and writes YAML for the whole program: within fixed
// limits, and with errors that name the file and the line.
package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"go.yaml.in/yaml/v3"
)

// The limits on what is read. docs/trust.md states them.
const (
	MaxSize         = 10 << 20 // bytes in a file
	MaxSnapshotSize = 64 << 20 // bytes in a snapshot
	MaxDepth        = 100      // levels of nesting
	MaxKeys         = 10_000   // keys in one mapping
	MaxAliased      = 100_000  // nodes that all the aliases of a document stand for
)

// Error is a fault at a place in a file. Line is 0 where it is not known.
type Error struct {
	File    string
	Line    int
	Message string
	// Unknown marks a key or a version that a later release may have written.
	Unknown bool
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// Errorf returns an *Error.
func Errorf(file string, line int, format string, args ...any) error {
	return &Error{File: file, Line: line, Message: fmt.Sprintf(format, args...)}
}

// Unknownf is Errorf for a key or a version that this release does not know.
func Unknownf(file string, line int, format string, args ...any) error {
	return &Error{File: file, Line: line, Message: fmt.Sprintf(format, args...), Unknown: true}
}

// ReadFile reads a file of at most limit bytes.
func ReadFile(path string, limit int) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	return data, checkSize(path, data, limit)
}

func checkSize(file string, data []byte, limit int) error {
	if len(data) > limit {
		return Errorf(file, 0, "larger than the limit of %d MiB; check that it is the right file", limit>>20)
	}
	return nil
}

// Parse returns the root of a file's one document. A file without a document
// gives an empty mapping.
func Parse(file string, data []byte) (*yaml.Node, error) {
	return ParseUpTo(file, data, MaxSize)
}

// ParseUpTo is Parse with another limit on the size.
func ParseUpTo(file string, data []byte, limit int) (*yaml.Node, error) {
	return parseOne(data, limit, bounds{file: file})
}

func parseOne(data []byte, limit int, b bounds) (*yaml.Node, error) {
	roots, err := parseAll(data, limit, b)
	switch {
	case err != nil:
		return nil, err
	case len(roots) == 0:
		return &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Line: 1}, nil
	case len(roots) > 1:
		return nil, Errorf(b.file, roots[1].Line, "a second YAML document starts here; keep one in each file")
	}
	return roots[0], nil
}

// ParseAll returns the root of each document that is not empty.
func ParseAll(file string, data []byte) ([]*yaml.Node, error) {
	return ParseAllUpTo(file, data, MaxSize)
}

// ParseAllUpTo is ParseAll with another limit on the size.
func ParseAllUpTo(file string, data []byte, limit int) ([]*yaml.Node, error) {
	return parseAll(data, limit, bounds{file: file})
}

func parseAll(data []byte, limit int, b bounds) ([]*yaml.Node, error) {
	if err := checkSize(b.file, data, limit); err != nil {
		return nil, err
	}
	if err := CheckMerged(b.file, data); err != nil {
		return nil, err
	}
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		if errors.Is(err, io.EOF) {
			return roots, nil
		}
		if err != nil {
			return nil, syntaxError(b.file, data, err)
		}
		root := doc.Content[0]
		if err := b.check(root, 0, false); err != nil {
			return nil, err
		}
		if root.Tag != "!!null" {
			roots = append(roots, root)
		}
	}
}

// bounds walks a tree as decoding would, through its aliases.
type bounds struct {
	file    string
	anyKeys bool
	aliased int
}

func (b *bounds) check(n *yaml.Node, depth int, viaAlias bool) error {
	if viaAlias {
		b.aliased++
	}
	switch {
	case depth > MaxDepth:
		return Errorf(b.file, n.Line, "nested deeper than the limit of %d levels", MaxDepth)
	case b.aliased > MaxAliased:
		return Errorf(b.file, n.Line, "aliases expand past the limit of %d nodes; write the values out", MaxAliased)
	case n.Kind == yaml.MappingNode && len(n.Content) > 2*MaxKeys && !b.anyKeys:
		return Errorf(b.file, n.Line, "a mapping has more than the limit of %d keys", MaxKeys)
	case n.Kind == yaml.AliasNode:
		return b.check(n.Alias, depth+1, true)
	}
	for _, child := range n.Content {
		if err := b.check(child, depth+1, viaAlias); err != nil {
			return err
		}
	}
	if b.anyKeys && n.Kind == yaml.MappingNode && len(n.Content) > 2*largeMapping {
		return b.split(n)
	}
	return nil
}

// Marshal writes v as YAML with an indent of two.
func Marshal(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(v), encoder.Close()); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}
