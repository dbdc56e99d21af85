package chart

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
)

// ResolveDigests records what each tag in the lock points to now. It leaves out
// images that are pinned already, incomplete, or switched off for good.
func ResolveDigests(ctx context.Context, lock *imagelock.Lock, resolve func(context.Context, string) (string, error)) error {
	var digests memo[string]
	var targets []*imagelock.Image
	for i := range lock.Entries {
		e := &lock.Entries[i]
		e.Images = slices.Clone(e.Images) // they may be the old lock's
		for k := range e.Images {
			image := &e.Images[k]
			if !image.Incomplete && !strings.Contains(image.Ref, "@") && (image.Use != imagelock.Disabled || image.SetBy != "") {
				targets = append(targets, image)
			}
		}
	}
	errs := make([]error, len(targets))
	var group errgroup.Group
	group.SetLimit(concurrency)
	for i, image := range targets {
		group.Go(func() error {
			// Only the call that asked records a failure, so each is named once.
			image.Digest, _ = digests.do(image.Ref, func() (string, error) {
				digest, err := resolve(ctx, image.Ref)
				if err != nil {
					errs[i] = fmt.Errorf("cannot resolve %s: %w", image.Ref, err)
				}
				return digest, err
			})
			return nil
		})
	}
	_ = group.Wait()
	return errors.Join(errs...)
}
