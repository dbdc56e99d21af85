// Command aicr proves that a GPU Kubernetes cluster runs a recipe correctly.
package main

import (
	"os"

	_ "github.com/aicr-toolkit/aicr/cmd/aicr/internal/quickstart" // see its comment
	"github.com/aicr-toolkit/aicr/pkg/cli"
)

func main() { os.Exit(cli.Main()) }
