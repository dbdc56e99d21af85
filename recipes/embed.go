// Package recipes holds the catalog that is built into aicr.
package recipes

import (
	"embed"
	"io/fs"
)

//go:embed *.yaml overlays mixins components probes
var files embed.FS

// FS returns the catalog's files.
func FS() fs.FS { return files }
