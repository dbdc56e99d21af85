package evidence

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// fieldError is a fault under one top-level key of a pointer or a policy.
// Both can be built in Go too, so their checks know keys and not lines.
type fieldError struct {
	key   string
	index int // of the item, or -1
	text  string
}

func (e *fieldError) Error() string { return e.text }

func fieldErrorf(key string, index int, format string, args ...any) error {
	return &fieldError{key: key, index: index, text: fmt.Sprintf(format, args...)}
}

// locate gives a fieldError its file and line.
func locate(file string, root *yaml.Node, err error) error {
	node := root
	if fault, ok := errors.AsType[*fieldError](err); ok {
		if value := yamldoc.Get(root, fault.key); value != nil {
			node = value
		}
		if fault.index >= 0 && fault.index < len(node.Content) {
			node = node.Content[fault.index]
		}
	}
	return yamldoc.Errorf(file, node.Line, "%v", err)
}
