package cli

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/probe"
)

func (a *app) cleanupCommand() *cobra.Command {
	var cluster clusterFlags
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "cleanup",
		Short: "Remove what killed runs of validate left in a cluster",
		Long: `Remove the namespaces that killed runs of validate, and runs with --no-cleanup,
left in a cluster. It leaves those of runs that are still at work.`,
		Example: `  aicr cleanup --dry-run
  aicr cleanup --context prod`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			client, err := cluster.connect()
			if err != nil {
				return err
			}
			found, err := probe.Leftovers(cmd.Context(), client.Config)
			if err != nil {
				return exit(exitNoVerdict, fmt.Errorf("cannot look for leftovers: %w; check the connection, and see 'aicr rbac'", err))
			}
			return a.removeLeftovers(cmd.Context(), found, dryRun)
		},
	}
	cluster.register(cmd)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say what would be removed")
	return cmd
}

func (a *app) removeLeftovers(ctx context.Context, found []probe.Leftover, dryRun bool) error {
	if len(found) == 0 {
		a.Notef("No run has left anything.")
	}
	failures := make([]error, len(found))
	var all sync.WaitGroup
	for i, l := range found {
		switch {
		case l.Alive:
			a.Notef("Leaving namespace %s: its run is still at work.", l.Name)
		case dryRun:
			a.Println("would remove namespace", l.Name)
		default:
			all.Go(func() {
				failures[i] = l.Remove(ctx)
				if failures[i] == nil {
					a.Println("removed namespace", l.Name)
				}
			})
		}
	}
	all.Wait()
	if err := errors.Join(failures...); err != nil {
		return exit(exitNoVerdict, err)
	}
	return nil
}
