package bomcli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/catalogdir"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/internal/maintain/images"
)

func (a *app) imagesCommand() *cobra.Command {
	var format, catalog string
	var all bool
	cmd := &cobra.Command{
		Use:   "images FILE|-...",
		Short: "Print the images that rendered manifests name",
		Example: `  helm template my-chart | aicr-bom images -
  aicr-bom images --all --format json rendered.yaml`,
		RunE: func(_ *cobra.Command, files []string) error {
			if len(files) == 0 {
				return errors.New("name a file of manifests, or - for standard input")
			}
			if format != "text" && format != "json" {
				return fmt.Errorf("--format is %q; use text or json", format)
			}
			found, err := a.extract(files, catalog)
			if err != nil {
				return err
			}
			found = slices.DeleteFunc(found, func(f images.Found) bool { return !all && f.Class == images.Disabled })
			if len(found) == 0 {
				a.Notef("the input names no image")
			}
			if format == "text" {
				return a.printImages(found)
			}
			encoder := json.NewEncoder(a.Out())
			encoder.SetIndent("", "  ")
			return encoder.Encode(found)
		},
	}
	cmd.Flags().StringVarP(&format, "format", "t", "text", "output format: text, json")
	cmd.Flags().BoolVar(&all, "all", false, "include images in blocks that are switched off")
	cmd.Flags().StringVar(&catalog, "catalog", "", "take the tags that operators complete from the catalog in `DIR`, not the embedded one")
	return cmd
}

func (a *app) extract(files []string, catalogDir string) ([]images.Found, error) {
	catalog, err := catalogdir.Open(catalogDir, "", "")
	if err != nil {
		return nil, err
	}
	tags := imagelock.Tags(catalog.ImageTags())
	all := []images.Found{}
	for _, file := range files {
		var data []byte
		if file == "-" {
			file = "stdin"
			data, err = io.ReadAll(io.LimitReader(a.In(), yamldoc.MaxSnapshotSize+1))
		} else {
			data, err = yamldoc.ReadFile(file, yamldoc.MaxSnapshotSize)
		}
		if err != nil {
			return nil, err
		}
		found, err := images.Extract(file, data)
		if err != nil {
			return nil, err
		}
		for _, f := range found {
			f.Image, f.Incomplete = tags.Complete(f.Image, "", "")
			all = append(all, f)
		}
	}
	return all, nil
}

// printImages keeps stdout to bare references, for a pipe.
func (a *app) printImages(found []images.Found) error {
	incomplete := map[string]bool{}
	for _, f := range found {
		incomplete[f.Image] = f.Incomplete
	}
	refs := slices.Sorted(maps.Keys(incomplete))
	for _, ref := range refs {
		if _, err := fmt.Fprintln(a.Out(), ref); err != nil {
			return err
		}
	}
	for _, ref := range refs {
		if incomplete[ref] {
			a.Notef("incomplete: %s lacks its tag, or the end of it", ref)
		}
	}
	return nil
}
