package snapshot

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCountGPUs(t *testing.T) {
	for name, tt := range map[string]struct {
		allocatable     int
		count, strategy string
		want            int
	}{
		"no label":      {8, "", "", 16},
		"one is lost":   {7, "8", "", 16},
		"time-sliced":   {80, "8", "single", 16},
		"handed by DRA": {0, "8", "", 16},
		"mixed MIG":     {13, "6", "mixed", 26},
	} {
		s := &Snapshot{Nodes: []NodeGroup{{Count: 3}, {
			Count: 2, NodeFacts: NodeFacts{GPU: true, GPUs: tt.allocatable, Accelerator: "h100"},
			Labels: map[string]string{LabelGPUCount: tt.count, LabelMIGStrategy: tt.strategy},
		}}}
		assert.Equal(t, map[string]int{"h100": tt.want}, s.CountGPUs(), name)
	}
}
