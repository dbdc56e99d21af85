// Command aicr proves that a GPU Kubernetes cluster runs a recipe correctly.
package main

import (
	"os"

	"github.com/aicr-toolkit/aicr/pkg/cli"
)

func main() { os.Exit(cli.Main()) }
