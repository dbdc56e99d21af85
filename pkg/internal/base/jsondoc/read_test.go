package jsondoc

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDecode(t *testing.T) {
	type item struct {
		Name string `json:"name"`
	}
	type document struct {
		Items []item `json:"items"`
	}
	for text, want := range map[string]struct {
		unknown []string
		err     string
	}{
		`{"items": [{"name": "a"}]}`:                   {},
		`{"items": [{"name": "a", "age": 1}], "z": 0}`: {unknown: []string{"items[0].age", "z"}},
		`{"items": [{"name": "a", "name": "b"}]}`:      {err: "duplicate"},
		`{"items": [{"Name": "a", "name": "a"}]}`:      {err: "only in case"},
		`{"items": [{"NAME": "a"}]}`:                   {err: "only in case"},
		`{"items": [], "itemſ": []}`:                   {err: "only in case"},
		`{"items": 1}`:                                 {err: "cannot unmarshal"},
	} {
		_, unknown, err := Decode[document]([]byte(text))
		assert.Equal(t, want.unknown, unknown, text)
		if want.err == "" {
			assert.NoError(t, err, text)
		} else {
			assert.ErrorContains(t, err, want.err, text)
		}
	}
}

func TestSame(t *testing.T) {
	assert.True(t, Same([]byte(`{"a": 1, "b": [true]}`), []byte(`{"b":[true],"a":1}`)))
	assert.False(t, Same([]byte(`{"a": 1}`), []byte(`{"A": 1}`)))
	assert.False(t, Same([]byte(`{"a": 1}`), []byte(`{"a": 2, "a": 1}`)))
	assert.False(t, Same(nil, nil))
}
