package snapshot_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASnapshotComesBackFromJSON(t *testing.T) {
	text, err := os.ReadFile("../../docs/examples/snapshot.yaml")
	require.NoError(t, err)
	s := mustParse(t, string(text))
	for _, value := range []string{"yes", "n", "010", "1e3", "1_000", "0x1f", "null", "2026-01-02", "1:20", "<a> & \"b\""} {
		s.Nodes[0].Labels["example.com/"+value] = value
	}
	data, err := s.JSON()
	require.NoError(t, err)
	require.True(t, json.Valid(data))
	assert.Equal(t, mustMarshal(t, s), mustMarshal(t, mustParse(t, string(data))))
}
