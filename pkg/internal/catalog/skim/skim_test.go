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
}

func TestValueReadsOnlyTheItemsOwnKeys(t *testing.T) {
	for _, newline := range []string{"\n", "\r\n"} {
		items := Items(strings.ReplaceAll(text, "\n", newline), "entries:")
		assert.Equal(t, "web", items[0].Value("chart"))
		assert.Empty(t, items[0].Value("version"))
		assert.Equal(t, "1.0", items[1].Value("version"))
	}
}

func TestFieldEndsAtTheNextKey(t *testing.T) {
	assert.Equal(t, "    chart: &db db\n", Field(text, "    chart:"))
	assert.Equal(t, "after:\n  - chart: other\n", Field(text, "after:"))
}

func TestAnItemThatNeedsAnotherIsAnError(t *testing.T) {
	_, err := Items(text, "entries:")[2].Parse("f")
	assert.ErrorContains(t, err, "f:12: this item is not YAML by itself")
}
