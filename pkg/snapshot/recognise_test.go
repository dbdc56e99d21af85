package snapshot

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// If this fails, restore the table and add a revision: evidence is replayed with the one that made it.
func TestReleasedRecognisersDoNotChange(t *testing.T) {
	released := []string{"10f419e9040c"}
	require.Len(t, recognisers, len(released))
	for i, r := range recognisers {
		assert.Equal(t, released[i], fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, r))), "revision %d", i+1)
	}
}

func TestALearntNameIsNotSeenAtAnEarlierRevision(t *testing.T) {
	s := &Snapshot{
		Nodes:      []NodeGroup{{Count: 1, NodeFacts: NodeFacts{GPU: true}, Labels: map[string]string{LabelProduct: "NVIDIA-Z900"}}},
		Lists:      map[string]List{ListNodes: {State: Listed}},
		recognised: &recogniser{accelerators: []string{"z900"}},
	}
	for want, seen := range map[string]*Snapshot{"z900": s, "": s.AtRevision(1)} {
		assert.Equal(t, want, seen.Fingerprint().Accelerator)
		model, err := seen.Fact("GPU.hardware.model")
		require.NoError(t, err)
		assert.Equal(t, want, model[0].Value)
	}
	assert.Nil(t, s.AtRevision(FingerprintRevision()+1))
}
