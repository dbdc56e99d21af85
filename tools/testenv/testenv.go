// Package testenv finds what tests need from outside their package.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// ReferenceData returns a path inside the folder of other projects' real files
// that AICR_REFERENCE_DATA names, and skips the test if it names none.
func ReferenceData(t testing.TB, elem ...string) string {
	t.Helper()
	dir := os.Getenv("AICR_REFERENCE_DATA")
	if dir == "" {
		t.Skip("AICR_REFERENCE_DATA is not set")
	}
	return filepath.Join(append([]string{dir}, elem...)...)
}
