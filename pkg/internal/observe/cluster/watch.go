package cluster

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/kube"
)

// maxEvent bounds one event of a watch. etcd holds no object of more than a few MiB.
const maxEvent = 16 << 20

// watches keeps the items of lists up to date. A list whose watch is refused,
// or ends, is forgotten, and so is listed again when it is next needed.
type watches struct {
	ctx context.Context
	api *kube.Client

	mu    sync.Mutex
	lists map[source]map[string]item // each by namespace/name
}

// Watching returns a client that lists each type once, and then watches it until
// ctx ends. What it observes may lag, so let no pass rest on that alone.
func (c *Client) Watching(ctx context.Context) *Client {
	watching := *c
	watching.watches = &watches{ctx: ctx, api: c.api, lists: map[source]map[string]item{}}
	return &watching
}

func (w *watches) itemsOf(from source) ([]item, bool) {
	if w == nil {
		return nil, false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	byName, ok := w.lists[from]
	var items []item
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		items = append(items, byName[name])
	}
	return items, ok
}

// key is an item's namespace and name. Every kind has its metadata in the same field.
func (i item) key() (string, error) {
	var object metav1.PartialObjectMetadata
	err := i.decode(&object)
	return object.Namespace + "/" + object.Name, err
}

// follow takes a whole list, and watches it from there.
func (w *watches) follow(from source, pages []page) {
	byName, version := map[string]item{}, pages[0].version
	for _, p := range pages {
		for _, data := range p.items {
			i := item{data: data, protobuf: p.protobuf}
			key, err := i.key()
			if err != nil {
				return
			}
			byName[key] = i
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if version == "" || w.lists[from] != nil {
		return
	}
	w.lists[from] = byName
	go func() {
		w.stream(from, version, byName)
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.lists, from)
	}()
}

// stream applies events until one cannot be had or understood.
func (w *watches) stream(from source, version string, byName map[string]item) {
	address, query := w.api.Server.JoinPath(from.path), from.query()
	query.Set("watch", "true")
	query.Set("resourceVersion", version)
	address.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(w.ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return
	}
	request.Header.Set("Accept", acceptJSON)
	response, err := w.api.HTTP.Do(request)
	if err != nil {
		return
	}
	defer response.Body.Close()
	body := &io.LimitedReader{R: response.Body}
	for events := json.NewDecoder(body); response.StatusCode == http.StatusOK; {
		var event struct {
			Type   watch.EventType
			Object json.RawMessage
		}
		body.N = maxEvent
		if events.Decode(&event) != nil || !slices.Contains([]watch.EventType{watch.Added, watch.Modified, watch.Deleted}, event.Type) {
			return
		}
		changed := item{data: event.Object}
		key, err := changed.key()
		if err != nil {
			return
		}
		w.mu.Lock()
		byName[key] = changed
		if event.Type == watch.Deleted {
			delete(byName, key)
		}
		w.mu.Unlock()
	}
}
