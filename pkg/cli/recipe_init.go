package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/installed"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/recipefile"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/report"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

type initFlags struct {
	catalog                catalogFlags
	cluster                clusterFlags
	snapshot, name, output string
}

func (a *app) recipeInitCommand() *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a recipe that pins what a cluster runs",
		Long: `Write a recipe that pins what a cluster runs: its service, GPU and system, and
each known component with its namespace, version, images and health rules. It
only reads. The file works as it is with -r, and drift from it fails.`,
		Example: `  aicr recipe init -o recipe.yaml
  aicr recipe init -s snapshot.yaml --name lab-west -o recipe.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.initRecipe(cmd.Context(), &f) },
	}
	cmd.Flags().StringVarP(&f.snapshot, "snapshot", "s", "", "read this snapshot `FILE` instead of the cluster")
	cmd.Flags().StringVar(&f.name, "name", "", "the recipe's `NAME` (default its criteria)")
	outputFlag(cmd, &f.output)
	f.cluster.register(cmd)
	f.catalog.register(cmd)
	return cmd
}

func (a *app) initRecipe(ctx context.Context, f *initFlags) error {
	if err := checkOutput(f.output, f.snapshot); err != nil {
		return err
	}
	if isFilled(f.output) { // it may have been edited since
		return errors.New(f.output + " is there already; name another file with -o, or remove it")
	}
	catalog, err := f.catalog.open()
	if err != nil {
		return err
	}
	finder, err := installed.NewFinder(catalog)
	if err != nil {
		return err
	}
	s, err := a.observeFor(ctx, f, finder.Needs())
	if err != nil {
		return err
	}

	pinned, err := finder.Pin(s, f.name)
	switch {
	case errors.Is(err, installed.ErrNothingToPin):
		return exit(exitFailed, err)
	case errors.Is(err, installed.ErrUnread):
		return exit(exitNoVerdict, err)
	case err != nil:
		return err
	}
	data, err := recipefile.Commented(pinned.Recipe)
	if err != nil {
		return err
	}
	pinned.Recipe, err = recipe.Parse("the new recipe", data)
	if err != nil {
		return err
	}
	a.notePinned(pinned, s)
	if isJSONName(f.output) {
		return a.outputJSON(f.output, pinned.Recipe)
	}
	return a.output(f.output, data)
}

func (a *app) observeFor(ctx context.Context, f *initFlags, needs snapshot.Needs) (*snapshot.Snapshot, error) {
	if f.snapshot != "" {
		s, err := readSnapshot(f.snapshot)
		if err == nil {
			s.Recognise(needs.Platforms)
		}
		return s, err
	}
	client, err := f.cluster.connect()
	if err != nil {
		return nil, err
	}
	client.Progress = a.Note
	s, err := client.Observe(ctx, needs)
	if err != nil {
		return nil, exit(exitNoVerdict, err)
	}
	return s, nil
}

func isFilled(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// notePinned also says where the cluster falls short of its own recipe: a fault is never pinned as wanted.
func (a *app) notePinned(pinned *installed.Pinned, s *snapshot.Snapshot) {
	a.Notef("Saw %s.", report.Cluster(s.Fingerprint()))
	var names []string
	for _, c := range pinned.Components {
		names = append(names, c.Name+" in "+c.Namespace)
	}
	a.Notef("Pinned %s.", strings.Join(names, ", "))
	if pinned.LeftOut > 0 {
		a.Notef("Left out the workloads of no known component (%d), which 'aicr validate' lists.", pinned.LeftOut)
	}
	if len(pinned.Registries) > 0 {
		a.Notef("Warning: it names images in %s, and evidence would publish those names.", strings.Join(pinned.Registries, ", "))
	}
	for _, result := range check.Run(pinned.Recipe, s, check.Selection{}).Checks {
		if result.Status == check.Failed || result.Status == check.Error {
			a.Notef("Warning: the cluster does not pass %s as it is: %s", result.Name, result.Reason)
		}
	}
}
