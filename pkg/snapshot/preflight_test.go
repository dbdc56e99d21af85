package snapshot_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheFrozenPreflightOpensWhole(t *testing.T) {
	text := readText(t, "testdata/frozen/v1-preflight.yaml")
	_, body, found := strings.Cut(text, "\ntopology:")
	require.True(t, found)
	assert.Contains(t, mustMarshal(t, mustParse(t, text)), body)
}
