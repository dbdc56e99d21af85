// Package deliver pushes a bundle and keeps the pointers to it. It is the end
// of a validation, and of publishing or signing evidence that was made earlier.
package deliver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

// The names in an output folder.
const (
	PointerFile  = "pointer.yaml"
	BundleFolder = "summary-bundle"
	GPUFolder    = "gpu-reports"
)

// Destination is where a bundle and its pointers go.
type Destination struct {
	// Repository is empty for a bundle that stays on disk.
	Repository string
	Registry   evidence.Registry
	// PointerDir, if it is set, has a pointer for each recipe.
	PointerDir string
	// Stdout gets a pointer whose path is "-".
	Stdout io.Writer
	// Note is told what was done.
	Note func(line string)
}

// Check refuses a destination that cannot work. It contacts nothing.
func (d Destination) Check() error {
	if d.Repository == "" {
		if d.PointerDir != "" {
			return errors.New("--pointer-dir needs --push: a pointer in a repository must lead to a registry")
		}
		return nil
	}
	if _, err := oci.ParseDestination(d.Repository); err != nil {
		return fmt.Errorf("--push: %w", err)
	}
	_, err := oci.NewClient(oci.Options(d.Registry))
	if err != nil || d.PointerDir == "" {
		return err
	}
	return evidence.CheckFolder(d.PointerDir)
}

// Publish pushes a bundle, and only then merges its pointer into the one at
// pointerPath and into the recipe's.
func (d Destination) Publish(ctx context.Context, b *evidence.Bundle, pointerPath string) error {
	if err := d.Push(ctx, b); err != nil {
		return err
	}
	err := d.MergePointer(pointerPath, b.Pointer())
	if err != nil || d.PointerDir == "" {
		return err
	}
	if err := os.MkdirAll(d.PointerDir, 0o755); err != nil {
		return err
	}
	return d.MergePointer(filepath.Join(d.PointerDir, b.Predicate().Recipe.Name+".yaml"), b.Pointer())
}

// Push sends a bundle to the repository, if there is one.
func (d Destination) Push(ctx context.Context, b *evidence.Bundle) error {
	if d.Repository == "" {
		return nil
	}
	warnings, err := b.Publish(ctx, d.Repository, d.Registry)
	if err != nil {
		return fmt.Errorf("the push failed: %w", err)
	}
	location := b.Pointer().Attestations[0].Bundle
	d.Note("Pushed " + location.OCI + "@" + location.Digest)
	for _, warning := range warnings {
		d.Note("Warning: " + warning)
	}
	return nil
}

// SignedBy says who signed a bundle, for the end of a sentence.
func SignedBy(b *evidence.Bundle) string {
	var names []string
	for _, s := range b.Signers() {
		if !slices.Contains(names, s.String()) {
			names = append(names, s.String())
		}
	}
	if len(names) == 0 {
		return "unsigned"
	}
	return "signed by " + strings.Join(names, ", ")
}
