package recipe_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// Neither this digest nor testdata/frozen may ever change: if a test here
// fails, all the evidence that people have published has gone stale.
const frozenDigest = "758bbe81d64daf44e06a9c6c1044a31329ee05527edebde28a9209aef832512f"

func TestTheFrozenCatalogKeepsItsDigest(t *testing.T) {
	c, err := recipe.Open("frozen", os.DirFS("testdata/frozen/catalog"))
	require.NoError(t, err)
	r, err := c.Recipe("frozen")
	require.NoError(t, err)
	assert.Equal(t, frozenDigest, r.Digest())
}

func TestTheFrozenRecipeOpensWhole(t *testing.T) {
	data, err := os.ReadFile("testdata/frozen/recipe.yaml")
	require.NoError(t, err)
	r, err := recipe.Parse("recipe.yaml", data)
	require.NoError(t, err)
	assert.Equal(t, frozenDigest, r.Digest())
	again, err := r.Marshal()
	require.NoError(t, err)
	assert.YAMLEq(t, string(data), string(again))
}
