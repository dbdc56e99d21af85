package bomcli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/nearest"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/catalogdir"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/internal/command"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/deliver"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// scanInput says which images to scan, and where to get them.
type scanInput struct {
	recipe, catalog, data, evidence string
	profile                         *recipe.Profile
	components                      []string
	mirrors                         []bom.Mirror
	registry                        oci.Options
}

func (in *scanInput) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&in.recipe, "recipe", "r", "", "the `RECIPE`: an overlay's name, an overlay file or a resolved recipe")
	command.ProfileFlag(flags, &in.profile)
	flags.StringVar(&in.catalog, "catalog", "", "use the catalog in `DIR`, not the embedded one")
	flags.StringVar(&in.data, "data", "", "lay the folder `DIR` over the catalog")
	flags.StringSliceVar(&in.components, "component", nil, "take only this component's images (repeatable)")
	flags.Func("mirror", "pull the images under FROM from TO, given as `FROM=TO` (repeatable)", func(s string) error {
		mirror, err := bom.ParseMirror(s)
		in.mirrors = append(in.mirrors, mirror)
		return err
	})
	command.RegistryFlags(flags, &in.registry)
}

// open returns the BOM, and the bundle if that is what it came from.
func (in *scanInput) open(ctx context.Context) (*bom.BOM, *evidence.Bundle, error) {
	if (in.recipe == "") == (in.evidence == "") {
		return nil, nil, errors.New("name either a recipe with -r, or evidence such as out/pointer.yaml")
	}
	if in.recipe != "" {
		r, err := catalogdir.Recipe(in.catalog, in.data, in.recipe, in.profile)
		if err != nil {
			return nil, nil, err
		}
		return bom.New(r, nil), nil, nil
	}
	if in.profile != nil {
		return nil, nil, command.ErrProfileAlone
	}
	bundle, err := deliver.OpenOfOneCluster(ctx, in.evidence, evidence.Registry(in.registry))
	if err != nil {
		return nil, nil, err
	}
	r, err := recipe.ParsePublished("the bundle's recipe.yaml", bundle.File("recipe.yaml"))
	if err != nil {
		return nil, nil, err
	}
	s, err := snapshot.Parse("the bundle's snapshot.yaml", bundle.File("snapshot.yaml"))
	if err != nil {
		return nil, nil, err
	}
	b := bom.New(r, s)
	if !b.Observed {
		return nil, nil, errors.New("the evidence does not list the pods that ran; name its recipe with -r")
	}
	return b, bundle, nil
}

// chosen is the components that --component names, or all.
func (in *scanInput) chosen(b *bom.BOM) ([]bom.Component, error) {
	var names []string
	for _, c := range b.Components {
		names = append(names, c.Name)
	}
	for _, name := range in.components {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("%s has no component %q; %s", b.Name, name, nearest.Hint(name, names))
		}
	}
	return slices.DeleteFunc(slices.Clone(b.Components), func(c bom.Component) bool {
		return len(in.components) > 0 && !slices.Contains(in.components, c.Name)
	}), nil
}

// targets lists each image once. It says what it leaves out, and why.
func (in *scanInput) targets(b *bom.BOM, notef func(string, ...any)) ([]imageref.Ref, error) {
	components, err := in.chosen(b)
	if err != nil {
		return nil, err
	}
	var refs []imageref.Ref
	for _, c := range components {
		if c.From == imagelock.Unknown && !b.Observed {
			notef("not scanned: the images of %s, which the lock does not know", c.Name)
		}
		for _, image := range c.Images {
			builds, why := buildsOf(image)
			if why != "" {
				notef("not scanned: %s, since %s", image.Ref, why)
			}
			refs = append(refs, builds...)
		}
	}
	if len(refs) == 0 {
		return nil, failure{errors.New("there is no image to scan")}
	}
	slices.SortFunc(refs, func(a, b imageref.Ref) int { return cmp.Compare(a.String(), b.String()) })
	return slices.Compact(refs), nil
}

const noDigest = "a node did not tell which digest it ran"

// buildsOf is what to scan of an image: the digests that ran or, for a recipe,
// the locked digest or else the tag.
func buildsOf(image bom.Image) (refs []imageref.Ref, whyNot string) {
	ref := imageref.Parse(image.Ref)
	if ref.Registry == snapshot.MaskedRegistry && image.CopyOf != "" {
		origin := imageref.Parse(image.CopyOf) // a copy has its origin's digest
		ref.Registry, ref.Path = origin.Registry, origin.Path
	}
	switch {
	case image.State == bom.NotRunning || image.State == bom.Idle:
		return nil, ""
	case ref.Registry == snapshot.MaskedRegistry:
		return nil, "the evidence masks its name"
	case image.Incomplete:
		return nil, "its tag is incomplete"
	case len(image.Running) == 0:
		ref.Digest = cmp.Or(ref.Digest, image.Digest)
		return []imageref.Ref{ref}, ""
	}
	for _, build := range image.Running {
		ran := ref
		ran.Digest = cmp.Or(build.Digest, ref.Digest)
		if ran.Digest == "" {
			whyNot = noDigest
		} else {
			refs = append(refs, ran)
		}
	}
	return refs, whyNot
}

// source is where to pull ref from.
func (in *scanInput) source(ref imageref.Ref) imageref.Ref {
	for _, mirror := range in.mirrors {
		if copied, ok := mirror.Apply(ref.String()); ok {
			return imageref.Parse(copied)
		}
	}
	return ref
}
