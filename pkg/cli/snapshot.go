package cli

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/cluster"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/installed"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/workload"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/report"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
	"github.com/aicr-toolkit/aicr/pkg/validate"
)

// clusterFlags pick a cluster as kubectl's do.
type clusterFlags struct {
	validate.Cluster
}

func (f *clusterFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.Kubeconfig, "kubeconfig", "k", "", "kubeconfig `FILE` (default $KUBECONFIG, then ~/.kube/config)")
	cmd.Flags().StringVar(&f.Context, "context", "", "`NAME` of the kubeconfig context (default the current one)")
	cmd.Flags().DurationVar(&f.RequestTimeout, "request-timeout", 0, "give up on a request to the API server after this `DURATION` (default 2m)")
}

func (f *clusterFlags) connect() (*cluster.Client, error) {
	return cluster.Connect(f.Kubeconfig, f.Context, f.RequestTimeout)
}

var errReleasesNeedRecipe = errors.New("--read-releases is for the charts of one recipe; name it with -r")

type snapshotFlags struct {
	catalog                catalogFlags
	cluster                clusterFlags
	recipe, format, output string
	readReleases           bool
}

func (a *app) snapshotCommand() *cobra.Command {
	var f snapshotFlags
	cmd := &cobra.Command{
		Use:   "snapshot",
		Short: "Record what checks need to know of a cluster",
		Long: `Record what checks need to know of a cluster. It only lists objects: it writes
nothing and runs no pod. The file has real names in it; what 'aicr validate'
publishes of it does not.`,
		Example: `  aicr snapshot -o snapshot.yaml
  aicr snapshot -r a100-oke-training --context prod -o snapshot.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.snapshot(cmd, &f) },
	}
	f.catalog.register(cmd)
	f.catalog.recipeFlag(cmd, &f.recipe)
	cmd.Flags().BoolVar(&f.readReleases, "read-releases", false, "compare Helm's records, which are Secrets, with the recipe of -r")
	f.cluster.register(cmd)
	outputFlag(cmd, &f.output)
	formatFlag(cmd, &f.format, "yaml", "json")
	return cmd
}

func (a *app) snapshot(cmd *cobra.Command, f *snapshotFlags) error {
	needs, err := f.needs()
	if err != nil {
		return err
	}
	if err := checkOutput(f.output, f.recipe); err != nil {
		return err
	}
	client, err := f.cluster.connect()
	if err != nil {
		return err
	}
	client.Progress = a.Note
	s, err := client.Observe(cmd.Context(), needs)
	if err != nil {
		return exit(exitNoVerdict, err)
	}
	write := s.Marshal
	if f.format == "json" {
		write = s.JSON
	}
	data, err := write()
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(s.Lists)) {
		if s.State(key) == snapshot.Forbidden {
			a.Notef("Warning: listing %s was forbidden, so checks that need it will end in error; see 'aicr rbac --read-only'.", key)
		}
	}
	a.Notef("Saw %s.", report.Cluster(s.Fingerprint()))
	return a.output(f.output, data)
}

// needs is what one recipe's checks read or, without -r, all that the catalog's may.
func (f *snapshotFlags) needs() (snapshot.Needs, error) {
	var r *recipe.Recipe
	var err error
	if f.recipe != "" {
		r, err = f.catalog.recipe(f.recipe)
	} else if f.readReleases {
		err = errReleasesNeedRecipe
	}
	if err != nil {
		return snapshot.Needs{}, err
	}
	catalog, err := f.catalog.open()
	if err != nil {
		return snapshot.Needs{}, err
	}
	if r == nil {
		return catalogNeeds(catalog, workload.Needs())
	}
	needs := check.Needs(r)
	if f.readReleases {
		needs.Add(check.ReleaseNeeds(r))
	}
	needs.Platforms = catalog.Platforms()
	return needs, nil
}

// catalogNeeds adds what every leaf needs, and a run with no recipe.
func catalogNeeds(catalog *recipe.Catalog, needs snapshot.Needs) (snapshot.Needs, error) {
	finder, err := installed.NewFinder(catalog)
	if err != nil {
		return snapshot.Needs{}, err
	}
	needs.Add(finder.Needs())
	for _, leaf := range catalog.Leaves() {
		r, err := catalog.Recipe(leaf.Name)
		if err != nil {
			return snapshot.Needs{}, err
		}
		needs.Add(check.Needs(r))
	}
	return needs, nil
}

// readSnapshot reads a snapshot file.
func readSnapshot(path string) (*snapshot.Snapshot, error) {
	s, _, err := readSnapshotDigest(path)
	return s, err
}

// readSnapshotDigest also returns the file's digest, as sha256:HEX.
func readSnapshotDigest(path string) (*snapshot.Snapshot, string, error) {
	data, err := yamldoc.ReadFile(path, yamldoc.MaxSnapshotSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", fmt.Errorf("there is no snapshot file %s; make one with 'aicr snapshot -o FILE'", path)
	} else if err != nil {
		return nil, "", err
	}
	s, err := snapshot.Parse(path, data)
	return s, fmt.Sprintf("sha256:%x", sha256.Sum256(data)), err
}
