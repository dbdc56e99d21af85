package constraintname

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	nodeLabels = "K8s.node.label."
	// nvidiaLabel has the label in its value: KEY=VALUE, or !KEY for one that must be absent.
	nvidiaLabel = "NodeTopology.gpu-nodes.label"
)

// Label is a constraint on a label of every GPU node.
type Label struct {
	Key string
	// Bound is a constraint's value. If it is empty, the label is Absent or else is Exactly so.
	Bound   string
	Absent  bool
	Exactly string
}

// ParseLabel is false for a constraint that is not on a node label.
func ParseLabel(name, value string) (Label, bool) {
	if key, ok := strings.CutPrefix(name, nodeLabels); ok {
		return Label{Key: key, Bound: value}, true
	}
	if key, absent := strings.CutPrefix(value, "!"); absent {
		return Label{Key: key, Absent: true}, name == nvidiaLabel
	}
	key, exactly, _ := strings.Cut(value, "=")
	return Label{Key: key, Exactly: exactly}, name == nvidiaLabel
}

func (l Label) check(name, value string) error {
	if len(validation.IsQualifiedName(l.Key)) > 0 {
		return fmt.Errorf("%s: %q is no label's key, such as nvidia.com/mig.config", name, l.Key)
	}
	if name == nvidiaLabel && !l.Absent && (!strings.Contains(value, "=") || len(validation.IsValidLabelValue(l.Exactly)) > 0) {
		return fmt.Errorf("%s: write KEY=VALUE, or \"!KEY\" for a label that must be absent", name)
	}
	return nil
}
