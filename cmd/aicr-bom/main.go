// Command aicr-bom keeps a catalog's image lock, and scans its images.
package main

import (
	"os"

	"github.com/aicr-toolkit/aicr/pkg/bomcli"
)

func main() { os.Exit(bomcli.Main()) }
