package bomcli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/catalogdir"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/internal/maintain/audit"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// auditSubject is what an input names.
type auditSubject struct {
	bom     *bom.BOM
	bundle  *evidence.Bundle // nil unless the input is evidence
	partial bool             // it is of a cluster, which may run more

	// platforms are the nodes', if all of them tell theirs.
	platforms []string
	targets   []audit.Target
	unnamed   []audit.Unnamed
}

func (o *auditOptions) subject(ctx context.Context) (*auditSubject, error) {
	s, err := o.read(ctx)
	if err != nil {
		return nil, err
	}
	components, err := o.chosen(s.bom)
	if err != nil {
		return nil, err
	}
	for _, c := range components {
		if c.From == imagelock.Unknown && !s.bom.Observed {
			s.unnamed = append(s.unnamed, audit.Unnamed{Name: "the images of " + c.Name, Why: "the lock does not know them"})
		}
		for _, image := range c.Images {
			s.add(image, o.source)
		}
	}
	if len(s.targets)+len(s.unnamed) == 0 {
		return nil, fmt.Errorf("%s names no container image, so there is nothing to audit", cmp.Or(o.input, o.recipe))
	}
	return s, nil
}

func (s *auditSubject) add(image bom.Image, source func(imageref.Ref) imageref.Ref) {
	target := func(ref imageref.Ref, guessed bool) {
		t := audit.Target{Ref: ref, From: source(ref).Repository(), Guessed: guessed}
		if !slices.Contains(s.targets, t) {
			s.targets = append(s.targets, t)
		}
	}
	refs, why := buildsOf(image)
	for _, ref := range refs {
		target(ref, false)
	}
	if why == noDigest {
		image.Running, image.Digest = nil, ""
		byTag, _ := buildsOf(image)
		byTag[0].Tag = cmp.Or(byTag[0].Tag, "latest") // as the kubelet takes it
		target(byTag[0], true)
	} else if u := (audit.Unnamed{Name: image.Ref, Why: why}); why != "" && !slices.Contains(s.unnamed, u) {
		s.unnamed = append(s.unnamed, u)
	}
}

// read tells the kinds of input apart: a file by what it holds.
func (o *auditOptions) read(ctx context.Context) (*auditSubject, error) {
	info, err := os.Stat(o.input)
	switch {
	case o.input == "":
	case err != nil && catalogdir.IsName(o.input) && filepath.Ext(o.input) != ".txt" && filepath.Ext(o.input) != ".tar":
		o.recipe = o.input
	case err != nil && !strings.ContainsAny(o.input, ":@"):
		return nil, fmt.Errorf("cannot read %s: %w; a reference to evidence needs its tag or its digest", o.input, errors.Unwrap(err))
	case err != nil, info.IsDir(), strings.EqualFold(filepath.Ext(o.input), ".tar"):
		o.evidence = o.input
	default:
		if s, err := o.readFile(); s != nil || err != nil {
			return s, err
		}
	}
	b, bundle, err := o.open(ctx)
	if err != nil || bundle == nil {
		return &auditSubject{bom: b}, err
	}
	observed, err := snapshot.Parse("the bundle's snapshot.yaml", bundle.File("snapshot.yaml"))
	if err != nil {
		return nil, err
	}
	// Only the recipe's BOM tells what a masked image is a copy of.
	if running, whole := bom.Running(observed); whole {
		return &auditSubject{bom: running, bundle: bundle, platforms: platformsOf(observed)}, nil
	}
	return &auditSubject{bom: b, bundle: bundle, partial: true, platforms: platformsOf(observed)}, nil
}

func platformsOf(s *snapshot.Snapshot) []string {
	var platforms []string
	for _, group := range s.Nodes {
		system, architecture := group.Labels["kubernetes.io/os"], group.Labels["kubernetes.io/arch"]
		if architecture == "" {
			return nil
		}
		platforms = append(platforms, cmp.Or(system, "linux")+"/"+architecture)
	}
	return slices.Compact(slices.Sorted(slices.Values(platforms)))
}

// readFile returns nil for a recipe or a pointer, and notes which of the two it is.
func (o *auditOptions) readFile() (*auditSubject, error) {
	data, err := yamldoc.ReadFile(o.input, yamldoc.MaxSnapshotSize)
	if err != nil {
		return nil, err
	}
	if b, err := audit.ParseBOM(o.input, data); !errors.Is(err, audit.ErrNoBOM) {
		return &auditSubject{bom: b}, err
	}
	const kinds = "a pointer to evidence, a snapshot, a recipe, CycloneDX or SPDX in JSON, or a list of images with tags or digests"
	root, err := yamldoc.ParseSnapshot(o.input, data)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; the input must be %s", err, kinds)
	case yamldoc.Text(root, "kind") == "Snapshot":
		s, err := snapshot.Parse(o.input, data)
		if err != nil {
			return nil, err
		}
		b, whole := bom.Running(s)
		if !b.Observed {
			return nil, fmt.Errorf("%s does not list the pods; take one with 'aicr snapshot', as a user who may list them", o.input)
		}
		return &auditSubject{bom: b, partial: !whole, platforms: platformsOf(s)}, nil
	case yamldoc.Get(root, "attestations") != nil:
		o.evidence = o.input
	case strings.HasPrefix(strings.ToLower(yamldoc.Text(root, "kind")), "recipe"):
		o.recipe = o.input
	default:
		return nil, fmt.Errorf("%s is not %s", o.input, kinds)
	}
	return nil, nil
}
