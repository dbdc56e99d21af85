package cluster

import (
	"context"
	"fmt"
	"net/url"
	"strconv"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	pageSize = 500
	// maxStarts bounds how often a list is begun, when its token keeps expiring.
	maxStarts = 5
)

// source is where a list is, and the forms that it is asked for in.
type source struct {
	path, accept string
	// selector, if there is one, is of labels.
	selector string
	// name, if there is one, is that of every item.
	name string
	// builtin is set for a type that every API server has. Its 404 is a fault, and does not say that there are none.
	builtin bool
}

// list folds every item of a source into a new A. If the list's token expires it
// starts over, so the result is one whole list or nothing.
func list[A any](ctx context.Context, c *Client, from source, add func(*A, item) error) (A, snapshot.State, error) {
	var nothing A
	served := from.builtin
	for start := 1; ; start++ {
		var all A
		pages, err := c.eachItem(ctx, from, func(i item) error { return add(&all, i) })
		served = served || pages > 0
		switch {
		case err == nil:
			return all, snapshot.Listed, nil
		case apierrors.IsForbidden(err):
			return nothing, snapshot.Forbidden, nil
		case apierrors.IsNotFound(err) && !served:
			return nothing, snapshot.NotServed, nil
		case !apierrors.IsGone(err) || start == maxStarts:
			return nothing, snapshot.NotCollected, fmt.Errorf("cannot list %s: %w", from.path, err)
		}
	}
}

// eachItem reduces one page while the server makes the next. It returns the number of pages that came.
func (c *Client) eachItem(ctx context.Context, from source, use func(item) error) (int, error) {
	if items, ok := c.watches.itemsOf(from); ok {
		for _, i := range items {
			if err := use(i); err != nil {
				return 1, err
			}
		}
		return 1, nil
	}
	var kept []page
	group, ctx := errgroup.WithContext(ctx)
	pages := make(chan page)
	group.Go(func() error {
		defer close(pages)
		return c.fetchPages(ctx, from, pages)
	})

	count := 0
	group.Go(func() error {
		for p := range pages {
			count++
			if c.watches != nil {
				kept = append(kept, p)
			}
			for _, data := range p.items {
				if err := use(item{data: data, protobuf: p.protobuf}); err != nil {
					return err
				}
			}
		}
		return nil
	})
	err := group.Wait()
	if err == nil && c.watches != nil {
		c.watches.follow(from, kept)
	}
	return count, err
}

func (from source) query() url.Values {
	query := url.Values{}
	if from.selector != "" {
		query.Set("labelSelector", from.selector)
	}
	if from.name != "" {
		query.Set("fieldSelector", "metadata.name="+from.name)
	}
	return query
}

func (c *Client) fetchPages(ctx context.Context, from source, pages chan<- page) error {
	query := from.query()
	query.Set("limit", strconv.Itoa(pageSize))
	for {
		response, err := c.get(ctx, from.path+"?"+query.Encode(), from.accept)
		if err != nil {
			return err
		}
		p, err := split(response)
		if err != nil {
			return err
		}
		select {
		case pages <- p:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if p.next == "" {
			return nil
		}
		query.Set("continue", p.next)
	}
}
