package bomcli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/atomicfile"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/catalogdir"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/internal/command"
	"github.com/aicr-toolkit/aicr/pkg/internal/maintain/chart"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// checkout is a catalog in a folder, with its lock and its resolved leaves.
type checkout struct {
	options  chart.Options
	catalog  *recipe.Catalog
	lockPath string
	lock     *imagelock.Lock
	leaves   []*recipe.Recipe
}

func (c *checkout) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.options.CatalogDir, "catalog", "recipes", "the catalog's `DIR`")
	cmd.Flags().StringVar(&c.options.KubeVersion, "kube-version", chart.KubeVersion, "render for this Kubernetes `VERSION`")
	_ = cmd.MarkFlagDirname("catalog")
}

func (c *checkout) open() error {
	catalog, err := catalogdir.Open(filepath.Clean(c.options.CatalogDir), "", "")
	if err != nil {
		return err
	}
	c.catalog, c.options.Tags = catalog, catalog.ImageTags()
	c.lockPath, c.lock = filepath.Join(c.options.CatalogDir, imagelock.File), &imagelock.Lock{}
	data, err := yamldoc.ReadFile(c.lockPath, yamldoc.MaxSize)
	if err == nil {
		c.lock, err = imagelock.Parse(c.lockPath, data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, leaf := range catalog.Leaves() {
		r, err := catalog.Recipe(leaf.Name)
		if err != nil {
			return err
		}
		c.leaves = append(c.leaves, r)
	}
	if len(c.leaves) == 0 {
		return fmt.Errorf("%s has no leaf recipe, so there is nothing to render; see 'aicr recipe lint'", c.options.CatalogDir)
	}
	return nil
}

// changes returns the text of next, or nil if it says what the lock says
// already. So comments and line endings do not make a lock stale.
func (c *checkout) changes(next *imagelock.Lock) ([]byte, error) {
	before, err := c.lock.Marshal()
	if err != nil {
		return nil, err
	}
	after, err := next.Marshal()
	if err != nil || bytes.Equal(before, after) {
		return nil, err
	}
	return after, nil
}

type lockOptions struct {
	checkout
	cache    string
	digests  bool
	registry oci.Options
}

func (a *app) lockCommand() *cobra.Command {
	var o lockOptions
	cmd := &cobra.Command{
		Use:   "lock",
		Short: "Render the charts that the image lock lacks, and write it",
		Example: `  aicr-bom lock
  aicr-bom lock --refresh --digests`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.lock(cmd.Context(), &o) },
	}
	o.register(cmd)
	cmd.Flags().BoolVar(&o.options.Refresh, "refresh", false, "pull and render every chart again, declared and unknown ones too")
	cmd.Flags().BoolVar(&o.options.AllowUnknown, "allow-unknown", false, "where a chart cannot be pulled, keep its entry or record it as unknown")
	cmd.Flags().BoolVar(&o.digests, "digests", false, "record the digest that each tag points to now")
	cacheFlag(cmd, &o.cache)
	command.RegistryFlags(cmd.Flags(), &o.registry)
	return cmd
}

func (a *app) lock(ctx context.Context, o *lockOptions) error {
	client, err := oci.NewClient(o.registry)
	if err != nil {
		return err
	}
	o.options.TLS, err = o.registry.TLSConfig()
	if err != nil {
		return err
	}
	o.options.CacheDir, err = cacheDir(o.cache, "charts")
	if err != nil {
		return err
	}
	if err := o.open(); err != nil {
		return err
	}
	if err := atomicfile.Check(o.lockPath); err != nil {
		return err
	}
	o.options.Progress, o.options.PlainHTTP = a.Notef, o.registry.PlainHTTP
	next, err := chart.Update(ctx, o.lock, o.leaves, o.options)
	if err != nil {
		return failure{fmt.Errorf("%w\n%s is unchanged. For a chart that you cannot reach, declare its images there or pass --allow-unknown", err, o.lockPath)}
	}
	if o.digests {
		a.Notef("resolving tags to digests")
		if err := chart.ResolveDigests(ctx, next, func(ctx context.Context, image string) (string, error) {
			return resolve(ctx, client, imageref.Parse(image))
		}); err != nil {
			return failure{fmt.Errorf("%w\n%s is unchanged. Log in to those registries, or leave out --digests", err, o.lockPath)}
		}
	}
	return a.writeLock(&o.checkout, next)
}

func (a *app) writeLock(c *checkout, next *imagelock.Lock) error {
	text, err := c.changes(next)
	if err != nil {
		return err
	}
	outcome := "is up to date"
	if text != nil {
		if err := atomicfile.Write(c.lockPath, text, 0o644); err != nil {
			return err
		}
		outcome = "was written"
	}
	origins := map[string]int{}
	for _, e := range next.Entries {
		origins[e.From]++
	}
	a.Notef("%s %s: %d rendered, %d declared, %d unknown", c.lockPath, outcome,
		origins[imagelock.Rendered], origins[imagelock.Declared], origins[imagelock.Unknown])
	return nil
}

// resolve asks a registry which digest a tag points to.
func resolve(ctx context.Context, client *oci.Client, image imageref.Ref) (string, error) {
	repository, err := client.Open(ctx, oci.Reference{Repository: image.Repository()}, oci.Pull)
	if err != nil {
		return "", err
	}
	manifest, err := repository.Manifest(ctx, image.Tag)
	if err != nil {
		return "", err
	}
	return manifest.Digest(), nil
}
