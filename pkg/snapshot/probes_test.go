package snapshot_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheFrozenProbesOpenWhole(t *testing.T) {
	text := readText(t, "testdata/frozen/v1-probes.yaml")
	_, want, found := strings.Cut(text, "\nprobes:")
	require.True(t, found)
	_, got, _ := strings.Cut(mustMarshal(t, mustParse(t, text)), "\nprobes:")
	assert.Equal(t, want+"# end\n", got)
}
