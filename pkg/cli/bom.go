package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/internal/command"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/deliver"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/listing"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

type bomOptions struct {
	catalog                                    catalogFlags
	recipe, snapshot, evidence, format, output string
	mirrors                                    []bom.Mirror
	registry                                   oci.Options
}

func (a *app) addBOMCommands(root *cobra.Command) {
	var o bomOptions
	cmd := &cobra.Command{
		Use:   "bom [-r RECIPE] [-s SNAPSHOT | EVIDENCE]",
		Short: "List the container images of a recipe or of a cluster",
		Long: `List the container images that a recipe should run, or that a snapshot or
evidence shows to run. Given both, it sets the one beside the other.

Evidence has only its components' images, unless it was made with --full. Its
files are checked, but not its signer: "aicr evidence verify" does that.`,
		Example: `  aicr bom -r a100-oke-ubuntu-training-kubeflow
  aicr bom -s snapshot.yaml --format list
  aicr bom out/pointer.yaml --format cyclonedx
  aicr bom -r a100-oke-ubuntu-training-kubeflow -s snapshot.yaml \
    --mirror nvcr.io=registry.example.com/nvcr`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.evidence = strings.Join(args, "")
			return a.bom(cmd.Context(), &o)
		},
	}
	o.catalog.register(cmd)
	o.catalog.recipeFlag(cmd, &o.recipe)
	formatFlag(cmd, &o.format, "table", "list", "cyclonedx", "spdx")
	cmd.Flags().StringVarP(&o.snapshot, "snapshot", "s", "", "take what runs from this snapshot `FILE`")
	outputFlag(cmd, &o.output)
	mirrorFlag(cmd, &o.mirrors, "take the images under TO for those under FROM, given as `FROM=TO` (repeatable)")
	command.RegistryFlags(cmd.Flags(), &o.registry)
	root.AddCommand(cmd)
}

func (o *bomOptions) validate() error {
	cluster := cmp.Or(o.snapshot, o.evidence)
	switch {
	case o.recipe == "" && cluster == "":
		return errors.New("name a recipe with -r, a snapshot with -s, or evidence; 'aicr recipe list' shows the recipes")
	case o.snapshot != "" && o.evidence != "":
		return errors.New("evidence has a snapshot of its own; leave out -s, or " + o.evidence)
	case len(o.mirrors) > 0 && (cluster == "" || o.recipe == ""):
		return errors.New("--mirror says where a cluster gets a recipe's images, so it needs -s and -r")
	}
	return checkOutput(o.output, o.recipe, o.snapshot, o.evidence)
}

// cluster is nil if only a recipe was named.
func (o *bomOptions) cluster(ctx context.Context) (*snapshot.Snapshot, error) {
	switch {
	case o.snapshot != "":
		return readSnapshot(o.snapshot)
	case o.evidence == "":
		return nil, nil
	}
	b, err := deliver.OpenOfOneCluster(ctx, o.evidence, evidence.Registry(o.registry))
	if err != nil {
		return nil, evidenceExit(err)
	}
	contents, err := b.Contents()
	if err != nil {
		return nil, evidenceExit(err)
	}
	return cmp.Or(contents.Snapshot, &snapshot.Snapshot{}), nil
}

func (a *app) bom(ctx context.Context, o *bomOptions) error {
	if err := o.validate(); err != nil {
		return err
	}
	s, err := o.cluster(ctx)
	if err != nil {
		return err
	}
	b, err := a.makeBOM(o, s)
	if err != nil {
		return err
	}
	if s != nil && !b.Observed {
		return fmt.Errorf("%s does not list the workloads and their pods; take one with 'aicr snapshot', as a user who may list them", cmp.Or(o.snapshot, o.evidence))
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

func (a *app) makeBOM(o *bomOptions, s *snapshot.Snapshot) (*bom.BOM, error) {
	if o.recipe != "" {
		r, err := o.catalog.recipe(o.recipe)
		if err != nil {
			return nil, err
		}
		return bom.New(r, s, o.mirrors...), nil
	}
	b, whole := bom.Running(s)
	switch {
	case whole || !b.Observed:
	case s.Metadata.Masked:
		a.Note("note: these are only the components' images; evidence has the others if it is made with --full")
	default:
		a.Note("warning: an earlier aicr took the snapshot, so it lacks the images of Jobs, bare pods and ephemeral containers")
	}
	return b, nil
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
	if b.Digest == "" { // it is of no recipe
		return listing.Running(b), nil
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
