package snapshot_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func TestASnapshotCutAtAnyLineIsRefused(t *testing.T) {
	whole := mustMarshal(t, private())
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(whole[:len(whole)-len("# end\n")])
	require.NoError(t, err)
	cuts, cut := []string{utf16}, ""
	for line := range strings.Lines(whole) {
		if cut += line; cut != whole {
			cuts = append(cuts, cut, strings.ReplaceAll(cut, "\n", "\r\n"))
		}
	}
	for _, text := range cuts {
		_, err := snapshot.Parse("s.yaml", []byte(text))
		require.ErrorContains(t, err, "cut short", text)
	}

	withoutComments := regexp.MustCompile(`(?m)^#.*\n`).ReplaceAllString(whole, "")
	for _, saved := range []string{"\ufeff" + strings.ReplaceAll(whole, "\n", "\r\n"), strings.ReplaceAll(whole, "\n", "\r"), "# mine\n" + whole + "\n# mine", withoutComments} {
		assert.Equal(t, whole, mustMarshal(t, mustParse(t, saved)))
	}
}

func TestAnyNumberOfNamespacesIsReadBack(t *testing.T) {
	s := private()
	for i := range 12_000 {
		s.Namespaces[fmt.Sprint("tenant-", i)] = "Active"
	}
	text := mustMarshal(t, s)
	assert.Equal(t, s.Namespaces, mustParse(t, text).Namespaces)

	_, err := snapshot.Parse("s.yaml", []byte(strings.Replace(text, "tenant-11999:", "tenant-0:", 1)))
	assert.ErrorContains(t, err, `"tenant-0" is there twice`)
}
