package safetext_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
)

func TestTextStaysText(t *testing.T) {
	for _, tt := range []struct{ got, want string }{
		{safetext.Terminal("a\x1b[2J\nb\u202e é"), `a\x1b[2J\nb\u202e é`},
		{safetext.Markdown("@someone <b> [a](b)"), "`@someone <b> [a](b)`"},
		{safetext.Markdown("a`b|c\nd"), "`` a`b∣c\\nd ``"},
		{safetext.Shell("ghcr.io/a/b@sha256:1"), "ghcr.io/a/b@sha256:1"},
		{safetext.Shell("a $(b) 'c' d"), `'a $(b) '\''c'\'' d'`},
		{safetext.Shell("a;b"), "'a;b'"},
		{safetext.Shell(""), "''"},
	} {
		assert.Equal(t, tt.want, tt.got)
	}
}

func TestWrap(t *testing.T) {
	word, long := strings.Repeat("a", 37), strings.Repeat("b", 90)
	assert.Equal(t, "note: "+word+"\n      "+word+" c\n      "+long+"\n", safetext.Wrap("note: ", word+" "+word+" c "+long))
	assert.Equal(t, word+" "+word+"\n'a b'. it's c\n", safetext.Wrap("", word+" "+word+" 'a b'. it's c"))
}

func TestNoLineCommandsACIRunner(t *testing.T) {
	for length := range 2 * safetext.Width {
		text := strings.Repeat("a", length) + " ::error::forged ##[error]forged"
		for _, got := range []string{
			safetext.Wrap("", text), safetext.Wrap("  - ", text), safetext.Message("aicr: ", "a\n"+text), safetext.Lines("a\n\u00a0" + text),
		} {
			assert.NotRegexp(t, `(?m)^[\s\x{a0}]*::|##\[`, got)
			assert.Contains(t, got, ":error::forged")
		}
	}
	assert.Equal(t, "::1 and a::b\n", safetext.Wrap("", "::1 and a::b"))
}
