// Package bomcli holds the commands of aicr-bom: flags in, a report out.
package bomcli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/buildinfo"
	"github.com/aicr-toolkit/aicr/pkg/internal/command"
)

// failure is work that was asked for properly and did not succeed. It exits
// with 1, and any other error with 2.
type failure struct{ error }

// app is what every command writes to and reads from.
type app struct {
	*command.Streams
}

// Main runs aicr-bom on the process's arguments and returns its exit code.
func Main() int {
	err := command.Run(Command())
	if err == nil {
		return 0
	}
	if _, failed := errors.AsType[failure](err); failed {
		return 1
	}
	return 2
}

// Command returns the aicr-bom command with all its subcommands.
func Command() *cobra.Command {
	root := &cobra.Command{
		Use: "aicr-bom", Short: "Keep a catalog's image lock, check it against its charts, and list what is inside its images",
		Example: "  helm template my-chart | aicr-bom images -\n  aicr-bom lock && aicr-bom docs",
		Version: buildinfo.Version(), SilenceErrors: true, SilenceUsage: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.SetUsageFunc(command.Usage)
	a := &app{command.NewStreams(root)}
	root.AddCommand(a.imagesCommand(), a.lockCommand(), a.docsCommand(), a.lintCommand(), a.scanCommand(), a.auditCommand())
	return root
}

func cacheFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "cache-dir", "", "keep the cache in `DIR` (default: aicr in the user's cache folder)")
	_ = cmd.MarkFlagDirname("cache-dir")
}

func cacheDir(flag, part string) (string, error) {
	if flag != "" {
		return filepath.Join(flag, part), nil
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w; name a folder with --cache-dir", err)
	}
	return filepath.Join(dir, "aicr", part), nil
}
