package skim

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

const text = `kind: List
entries:
  # The first.
  - chart: web # a comment
    images:
      - {ref: a}
      - version: nested

# Between the two.
  - version: "1.0"
    chart: &db db
  - chart: *db
after:
  - chart: other
`

func TestItemsAreThoseOfAFullParse(t *testing.T) {
	root, err := yamldoc.Parse("f", []byte(text))
	require.NoError(t, err)
	whole := yamldoc.Get(root, "entries").Content
	items := Items(text, "entries:")
	require.Len(t, items, len(whole))
	for i, item := range items[:2] {
		node, err := item.Parse("f")
		require.NoError(t, err)
		assert.Equal(t, whole[i].Line, node.Line)
		assert.Equal(t, yamldoc.Get(whole[i], "chart").Line, yamldoc.Get(node, "chart").Line)
	}
	assert.Empty(t, Items(text, "absent:"))
	assert.Equal(t, items, Items(strings.ReplaceAll(text, "\n", "\r\n"), "entries:"))
}

func TestValueReadsOnlyTheBlocksOwnKeys(t *testing.T) {
	items := Items(text, "entries:")
	assert.Equal(t, "web", Value(items[0].Text, "chart"))
	assert.Empty(t, Value(items[0].Text, "version"))
	assert.Equal(t, "1.0", Value(items[1].Text, "version"))
}

func TestAnItemThatNeedsAnotherIsAnError(t *testing.T) {
	_, err := Items(text, "entries:")[2].Parse("f")
	assert.ErrorContains(t, err, "f:12: this item is not YAML by itself")
}
