package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/listing"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

type bomOptions struct {
	catalog                          catalogFlags
	recipe, snapshot, format, output string
	mirrors                          []bom.Mirror
}

func (a *app) addBOMCommands(root *cobra.Command) {
	var o bomOptions
	cmd := &cobra.Command{
		Use:   "bom -r RECIPE [-s SNAPSHOT]",
		Short: "List a recipe's container images, or set them beside what runs",
		Example: `  aicr bom -r a100-oke-ubuntu-training-kubeflow
  aicr bom -r a100-oke-ubuntu-training-kubeflow --format list
  aicr bom -r a100-oke-ubuntu-training-kubeflow -s snapshot.yaml \
    --mirror nvcr.io=registry.example.com/nvcr`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.bom(&o) },
	}
	o.catalog.register(cmd)
	o.catalog.recipeFlag(cmd, &o.recipe)
	formatFlag(cmd, &o.format, "table", "list", "cyclonedx", "spdx")
	cmd.Flags().StringVarP(&o.snapshot, "snapshot", "s", "", "compare with what runs in this snapshot `FILE`")
	outputFlag(cmd, &o.output)
	mirrorFlag(cmd, &o.mirrors, "take the images under TO for those under FROM, given as `FROM=TO` (repeatable)")
	root.AddCommand(cmd)
}

func (a *app) bom(o *bomOptions) error {
	if o.snapshot == "" && len(o.mirrors) > 0 {
		return errors.New("--mirror says where a cluster gets its images, so it needs -s")
	}
	if err := checkOutput(o.output, o.recipe, o.snapshot); err != nil {
		return err
	}
	r, err := o.catalog.recipe(o.recipe)
	if err != nil {
		return err
	}
	var s *snapshot.Snapshot
	if o.snapshot != "" {
		s, err = readSnapshot(o.snapshot)
		if err != nil {
			return err
		}
	}
	b := bom.New(r, s, o.mirrors...)
	if s != nil && !b.Observed {
		return fmt.Errorf("%s does not list the workloads and their pods; take one with 'aicr snapshot', as a user who may list them", o.snapshot)
	}
	data, err := a.formatBOM(b, o.format)
	if err != nil {
		return err
	}
	for _, c := range b.Components {
		if c.From == imagelock.Unknown {
			a.Notef("warning: the lock does not know the images of %s; 'aicr-bom lock' renders them", strings.TrimSpace(c.Name+" "+c.Version))
		}
	}
	return a.output(o.output, data)
}

func (a *app) formatBOM(b *bom.BOM, format string) ([]byte, error) {
	switch format {
	case "cyclonedx":
		return b.CycloneDX()
	case "spdx":
		created, err := sourceDate()
		if err != nil {
			return nil, err
		}
		return b.SPDX(created)
	case "list":
		return listing.Images(b, a.Notef), nil
	}
	return listing.BOM(b), nil
}

func mirrorFlag(cmd *cobra.Command, mirrors *[]bom.Mirror, usage string) {
	cmd.Flags().Func("mirror", usage, func(s string) error {
		mirror, err := bom.ParseMirror(s)
		*mirrors = append(*mirrors, mirror)
		return err
	})
}
