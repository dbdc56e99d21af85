package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const pageSize = 500

// encoding is a form that the server can send a list in.
type encoding struct {
	accept string
	// split cuts a page into its items, without decoding them, and returns its continue token.
	split func(page []byte) (items [][]byte, next string, err error)
}

func asProtobuf() encoding { return encoding{"application/vnd.kubernetes.protobuf", splitProtobuf} }
func asJSON() encoding     { return encoding{"application/json", splitJSON} }

// asMetadata has the server leave out all but each object's metadata.
func asMetadata() encoding {
	return encoding{"application/vnd.kubernetes.protobuf;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1", splitProtobuf}
}

// list folds every item at path into a new A. If the list's token expires it
// starts over, so the result is one whole list or nothing.
func list[A any](ctx context.Context, c *Client, path string, enc encoding, add func(*A, []byte) error) (A, snapshot.State, error) {
	var nothing A
	for attempt := 1; ; attempt++ {
		var all A
		err := c.eachItem(ctx, path, enc, func(item []byte) error { return add(&all, item) })
		switch code := statusOf(err); {
		case err == nil:
			return all, snapshot.Listed, nil
		case code == http.StatusForbidden:
			return nothing, snapshot.Forbidden, nil
		case code == http.StatusNotFound:
			return nothing, snapshot.NotServed, nil
		case code != http.StatusGone || attempt == attempts:
			return nothing, snapshot.NotCollected, fmt.Errorf("cannot list %s: %w", path, err)
		}
	}
}

// eachItem reduces one page while the server makes the next.
func (c *Client) eachItem(ctx context.Context, path string, enc encoding, use func([]byte) error) error {
	group, ctx := errgroup.WithContext(ctx)
	pages := make(chan [][]byte)
	group.Go(func() error {
		defer close(pages)
		for query := (url.Values{"limit": {strconv.Itoa(pageSize)}}); ; {
			page, err := c.get(ctx, path, query, enc.accept)
			if err != nil {
				return err
			}
			items, next, err := enc.split(page)
			if err != nil {
				return err
			}
			select {
			case pages <- items:
			case <-ctx.Done():
				return context.Cause(ctx)
			}
			if next == "" {
				return nil
			}
			query.Set("continue", next)
		}
	})
	group.Go(func() error {
		for items := range pages {
			for _, item := range items {
				if err := use(item); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return group.Wait()
}

func splitJSON(page []byte) ([][]byte, string, error) {
	var l struct {
		Metadata metav1.ListMeta   `json:"metadata"`
		Items    []json.RawMessage `json:"items"`
	}
	if err := json.Unmarshal(page, &l); err != nil {
		return nil, "", err
	}
	items := make([][]byte, len(l.Items))
	for i, item := range l.Items {
		items[i] = item
	}
	return items, l.Metadata.Continue, nil
}

// splitProtobuf opens Kubernetes' envelope: a magic number, then a message
// whose field 2 is the list, whose field 1 is its metadata and field 2 its items.
func splitProtobuf(page []byte) ([][]byte, string, error) {
	envelope, ok := bytes.CutPrefix(page, []byte("k8s\x00"))
	raw, err := protoField(envelope, 2)
	if !ok || err != nil || len(raw) != 1 {
		return nil, "", errors.New("the answer is not a Kubernetes list; check that the kubeconfig names an API server")
	}
	metas, err := protoField(raw[0], 1)
	if err != nil {
		return nil, "", err
	}
	var meta metav1.ListMeta
	if err := meta.Unmarshal(bytes.Join(metas, nil)); err != nil {
		return nil, "", err
	}
	items, err := protoField(raw[0], 2)
	return items, meta.Continue, err
}

// protoField returns each value of a message's length-delimited field, without a copy.
func protoField(message []byte, want protowire.Number) ([][]byte, error) {
	var values [][]byte
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		if number == want && kind == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(message[protowire.SizeTag(number):])
			values = append(values, value)
		}
		message = message[size:]
	}
	return values, nil
}

// decoded adapts a function of a typed object to one of its protobuf bytes.
func decoded[A, T any, P interface {
	*T
	Unmarshal([]byte) error
}](add func(*A, P)) func(*A, []byte) error {
	return func(all *A, item []byte) error {
		object := P(new(T))
		if err := object.Unmarshal(item); err != nil {
			return err
		}
		add(all, object)
		return nil
	}
}
