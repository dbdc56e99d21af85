package constraintname

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pathsIn returns the whole paths that a file quotes. pkg/snapshot reads its facts
// in switches, which no caller can list.
func pathsIn(t *testing.T, file string) []string {
	t.Helper()
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	var paths []string
	for _, match := range regexp.MustCompile(`"([A-Z]\w+\.[\w-]+\.[^" ]+)"`).FindAllStringSubmatch(string(text), -1) {
		paths = append(paths, match[1])
	}
	return paths
}

func TestTheFactsAreThoseThatASnapshotReads(t *testing.T) {
	var listed []string
	for _, fact := range facts() {
		if fact.form != formNodes { // pkg/check counts these
			listed = append(listed, fact.name)
		}
	}
	assert.ElementsMatch(t, pathsIn(t, "../../../snapshot/facts.go"), listed)
}

func TestEveryDocumentedFactIsKnown(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/snapshots.md")
	require.NoError(t, err)
	_, section, _ := strings.Cut(string(page), "## Facts\n")
	section, _, _ = strings.Cut(section, "\n## ")
	var documented []string
	for _, row := range regexp.MustCompile("(?m)^\\| (`[^|]+)").FindAllStringSubmatch(section, -1) {
		prefix := ""
		for _, quoted := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(row[1], -1) {
			name := quoted[1]
			if strings.HasPrefix(name, ".") {
				name = prefix + name
			}
			prefix = name[:strings.LastIndex(name, ".")]
			_, known := lookup(name)
			assert.True(t, known, name)
			documented = append(documented, name)
		}
	}
	for _, fact := range facts() {
		assert.Contains(t, documented, fact.name)
	}
}
