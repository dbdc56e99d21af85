package scheduling

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func TestDescribe(t *testing.T) {
	for want, amounts := range map[string]snapshot.Resources{
		"no resources":             {},
		"cpu 3500m, memory 4296Mi": {"memory": 4296 << 20, "cpu": 3500},
		"limits.memory 2G":         {"limits.memory": 2e9},
		"nvidia.com/gpu 1000":      {"nvidia.com/gpu": 1000},
	} {
		assert.Equal(t, want, Describe(amounts))
	}
}

func TestAmountsStopGrowing(t *testing.T) {
	total := snapshot.Resources{"cpu": 1, "memory": 1}
	Add(total, snapshot.Resources{"cpu": 2, "memory": 1 << 50, "pods": 0}, 1<<20)
	assert.Equal(t, snapshot.Resources{"cpu": 1 + 2<<20, "memory": Endless}, total)
}
