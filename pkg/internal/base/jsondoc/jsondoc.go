// Package jsondoc reads and writes JSON for the whole program.
package jsondoc

import (
	"bytes"
	"encoding/json"
)

// Indented is v as JSON with an indent of two and a final newline.
func Indented[T any](v T) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // constraints are full of ">="
	encoder.SetIndent("", "  ")
	err := encoder.Encode(v)
	return out.Bytes(), err
}
