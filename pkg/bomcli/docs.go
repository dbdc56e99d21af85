package bomcli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/atomicfile"
	"github.com/aicr-toolkit/aicr/pkg/internal/maintain/chart"
	"github.com/aicr-toolkit/aicr/pkg/internal/maintain/imagedocs"
)

const mend = "Run 'make bom-docs' and commit the result"

type docsOptions struct {
	checkout
	page  string
	check bool
}

func (a *app) docsCommand() *cobra.Command {
	var o docsOptions
	cmd := &cobra.Command{
		Use:   "docs",
		Short: "Write the catalog's image list from the lock, without a network",
		Example: `  aicr-bom docs
  aicr-bom docs --check`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.docs(cmd.Context(), &o) },
	}
	o.register(cmd)
	cmd.Flags().StringVarP(&o.page, "output", "o", "",
		"the Markdown `FILE`; the CycloneDX file goes beside it (default: docs/user/container-images.md beside the catalog)")
	cmd.Flags().BoolVar(&o.check, "check", false, "write nothing, and fail if the lock or either file is out of date")
	return cmd
}

func (a *app) docs(ctx context.Context, o *docsOptions) error {
	if err := o.open(); err != nil {
		return err
	}
	if err := o.checkLock(ctx); err != nil {
		return err
	}
	for _, r := range o.leaves {
		o.lock.Attach(r, o.catalog)
	}
	catalog := imagedocs.New(o.leaves)

	pagePath := cmp.Or(o.page, filepath.Join(o.options.CatalogDir, "..", "docs", "user", "container-images.md"))
	page, err := readIfThere(pagePath)
	if err != nil {
		return err
	}
	page, err = catalog.Page(page)
	if err != nil {
		return fmt.Errorf("%s: %w", pagePath, err)
	}
	cycloneDX, err := catalog.BOM().CycloneDX()
	if err != nil {
		return err
	}
	if err := a.keepCurrent(pagePath, page, o.check); err != nil {
		return err
	}
	return a.keepCurrent(strings.TrimSuffix(pagePath, ".md")+".cdx.json", cycloneDX, o.check)
}

func (c *checkout) checkLock(ctx context.Context) error {
	c.options.Offline = true
	next, err := chart.Update(ctx, c.lock, c.leaves, c.options)
	if err != nil {
		return failure{fmt.Errorf("%w\n%s is out of date.\n%s", err, c.lockPath, mend)}
	}
	if text, err := c.changes(next); err != nil || text == nil {
		return err
	}
	return failure{fmt.Errorf("%s is out of date for %s.\n%s", c.lockPath, strings.Join(c.lock.Differences(next), ", "), mend)}
}

func (a *app) keepCurrent(path string, want []byte, check bool) error {
	have, err := readIfThere(path)
	if err != nil {
		return err
	}
	unix := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
	switch {
	case bytes.Equal(unix(have), unix(want)):
		a.Notef("%s is up to date", path)
		return nil
	case check:
		return failure{fmt.Errorf("%s is out of date.\n%s", path, mend)}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := atomicfile.Write(path, want, 0o644); err != nil {
		return err
	}
	a.Notef("%s was written", path)
	return nil
}

func readIfThere(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}
