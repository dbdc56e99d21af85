package yamldoc_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

type item struct {
	Name  string `yaml:"name"`
	Value string `yaml:"value"`
}

type document struct {
	Count int             `yaml:"count"`
	Items []item          `yaml:"items"`
	Named map[string]item `yaml:"named"`
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "count: 2\nitems:\n  - name: os\n    value: \"24.10\"\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":    clean,
		"CRLF":     strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":      "\ufeff" + clean,
		"UTF-16":   utf16,
		"unquoted": strings.ReplaceAll(clean, `"`, ""),
		"markers":  "# a comment\n---\n" + clean + "---\n# nothing more\n",
		"merge":    "count: 2\nitems:\n  - <<: [{name: os}]\n    value: 24.10\n",
	} {
		var got document
		require.NoError(t, yamldoc.Unmarshal("f.yaml", []byte(text), &got), name)
		assert.Equal(t, document{Count: 2, Items: []item{{"os", "24.10"}}}, got, name)
	}
}

func TestErrorsNameThePlaceAndTheCause(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x, x]\n")
	for i := 1; i < 40; i++ {
		fmt.Fprintf(&bomb, "a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	var wide strings.Builder
	for i := range yamldoc.MaxKeys + 1 {
		fmt.Fprintf(&wide, "k%d: 1\n", i)
	}
	for _, tt := range []struct{ text, want string }{
		{"count: 1\nitmes: []\n", `f.yaml:2: unknown key "itmes"; did you mean "items"?`},
		{"named:\n  a:\n    zzzzzzzz: 1\n", `f.yaml:3: unknown key "zzzzzzzz"; use one of: name, value`},
		{"items:\n  - <<: {nome: a}\n", `f.yaml:2: unknown key "nome"`},
		{"items:\n  name: a\n", "f.yaml:2: items must be a list (- item), not a mapping"},
		{"count: many\n", `f.yaml:1: count must be a whole number, without quotes, not "many"`},
		{"count: 1\ncount: 2\n", `f.yaml:2: mapping key "count" already defined`},
		{"count: 1\nitems:\n\t- a\n", "f.yaml:3: not valid YAML: found character that cannot start any token; indent with spaces"},
		{"```yaml\ncount: 1\n```\n", "f.yaml:1: not valid YAML: found character that cannot start any token; remove the Markdown fence"},
		{"count:\u00a01\nitems: []\n", "replace the no-break space"},
		{"items:\n  - value: != ubuntu\n", "f.yaml:2: value starts with !=, which YAML takes for a tag; put it in quotes"},
		{"items:\n  - value: >= 1.30\n", "f.yaml:2: not valid YAML: did not find expected comment or line break; put a value that starts with > in quotes"},
		{"count: 1\n<<<<<<< HEAD\nitems: []\n=======\n>>>>>>> main\n", "f.yaml:2: Git's conflict markers"},
		{"<<<<<<< HEAD\ncount: 1\n=======\n>>>>>>> main\n", "f.yaml:1: Git's conflict markers"},
		{"items: [{name: a\n<<<<<<< HEAD\n b\n=======\n>>>>>>> main\n}]", "f.yaml:2: Git's conflict markers"},
		{"count: 1\n\n# caf\xe9 au lait\n", "f.yaml:3: not UTF-8 text"},
		{"count: 1\n# \x93quoted\x94\n", "f.yaml:2: not UTF-8 text"},
		{"# a comment\n%YAML 1.2\n---\ncount: 1\n", "f.yaml:2: only %YAML 1.1 can be declared, as for Helm; remove this line"},
		{"count: 1\nitems: *s3cret\n", "f.yaml:2: not valid YAML: a value starts with *, and no anchor has that name; put it in quotes"},
		{"{\"count\": 1}\n{\"count\": 2}\n", "f.yaml:2: not valid YAML: more follows the end of a document; put a line of ---"},
		{"{\"count\": 1} {\"count\": 2}\n", "f.yaml:1: not valid YAML: more follows"},
		{"count: 1\n---\ncount: 2\n", "f.yaml:3: a second YAML document"},
		{strings.Repeat("[", 200) + strings.Repeat("]", 200), "nested deeper than the limit"},
		{"a: &a [*a]\n", "nested deeper than the limit"},
		{bomb.String(), "aliases expand past the limit"},
		{wide.String(), "more than the limit of 10000 keys"},
		{strings.Repeat(" ", yamldoc.MaxSize+1), "larger than the limit of 10 MiB"},
	} {
		assert.ErrorContains(t, yamldoc.Unmarshal("f.yaml", []byte(tt.text), &document{}), tt.want)
	}
}

func TestDecodeIgnoresUnknownKeys(t *testing.T) {
	root, err := yamldoc.Parse("f.yaml", []byte("count: 3\nother: {deep: word}\n"))
	require.NoError(t, err)
	var got document
	require.NoError(t, yamldoc.Decode("f.yaml", root, &got))
	assert.Equal(t, 3, got.Count)
	assert.Equal(t, "word", yamldoc.Text(root, "other", "deep"))
	assert.Nil(t, yamldoc.Get(root, "count", "deep"))
}

func TestReadFileStopsAtItsLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big.yaml")
	require.NoError(t, os.WriteFile(path, make([]byte, 1<<20+1), 0o600))
	_, err := yamldoc.ReadFile(path, 1<<20)
	assert.ErrorContains(t, err, "big.yaml: larger than the limit of 1 MiB")
}

func FuzzUnmarshal(f *testing.F) {
	f.Add("count: 2\nitems: [&a {name: x}, *a, {<<: *a}]\nnamed: {k: *a}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if err := yamldoc.Unmarshal("f.yaml", []byte(text), &document{}); err != nil {
			assert.True(t, strings.HasPrefix(err.Error(), "f.yaml:"), err)
		}
	})
}
