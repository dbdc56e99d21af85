package recipe_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

func TestAResolvedRecipeCutAtAnyLineIsRefused(t *testing.T) {
	c, err := recipe.Open("frozen", os.DirFS("testdata/frozen/catalog"))
	require.NoError(t, err)
	r, err := c.Recipe("frozen")
	require.NoError(t, err)
	whole, err := r.Marshal()
	require.NoError(t, err)

	for end, char := range whole[:len(whole)-1] {
		if char == '\n' {
			_, err := c.Load("r.yaml", whole[:end+1])
			require.ErrorContains(t, err, "cut short")
		}
	}
	again, err := c.Load("r.yaml", bytes.ReplaceAll(whole, []byte("\n"), []byte("\r\n")))
	require.NoError(t, err)
	assert.Equal(t, r.Digest(), again.Digest())
}
