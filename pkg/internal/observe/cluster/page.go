package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/kube"
)

// The forms that a list is asked for in. Each ends in plain JSON, which is all that some fronts answer.
const (
	acceptJSON     = runtime.ContentTypeJSON
	acceptProtobuf = runtime.ContentTypeProtobuf + "," + acceptJSON
	acceptMetadata = runtime.ContentTypeProtobuf + onlyMetadata + "," + acceptJSON + onlyMetadata + "," + acceptJSON

	onlyMetadata = ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
)

var errNoList = errors.New("the answer is not a Kubernetes list; check that the kubeconfig names an API server")

// page is one answer of a list, cut into items that are not yet decoded.
type page struct {
	items    [][]byte
	protobuf bool
	// next is the continue token.
	next string
	// version is the resource version of the whole list.
	version string
}

func split(response kube.Response) (page, error) {
	if response.MediaType == runtime.ContentTypeProtobuf {
		return splitProtobuf(response.Body)
	}
	return splitJSON(response.Body)
}

func splitJSON(body []byte) (page, error) {
	var l struct {
		Kind     string            `json:"kind"`
		Metadata metav1.ListMeta   `json:"metadata"`
		Items    []json.RawMessage `json:"items"`
	}
	err := json.Unmarshal(body, &l)
	// An empty list may have null for its items. Other JSON must not pass for one.
	if err != nil || l.Items == nil && !strings.HasSuffix(l.Kind, "List") {
		return page{}, errNoList
	}
	p := page{next: l.Metadata.Continue, version: l.Metadata.ResourceVersion}
	for _, data := range l.Items {
		p.items = append(p.items, data)
	}
	return p, nil
}

// splitProtobuf opens Kubernetes' envelope: a magic number, then a message
// whose field 2 is the list, whose field 1 is its metadata and field 2 its items.
func splitProtobuf(body []byte) (page, error) {
	envelope, ok := bytes.CutPrefix(body, []byte("k8s\x00"))
	raw, err := protoField(envelope, 2)
	if !ok || err != nil || len(raw) != 1 {
		return page{}, errNoList
	}
	metas, err := protoField(raw[0], 1)
	if err != nil {
		return page{}, err
	}
	var meta metav1.ListMeta
	if err := meta.Unmarshal(bytes.Join(metas, nil)); err != nil {
		return page{}, err
	}
	items, err := protoField(raw[0], 2)
	return page{items: items, protobuf: true, next: meta.Continue, version: meta.ResourceVersion}, err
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

// item is one object of a list, as the server sent it.
type item struct {
	data     []byte
	protobuf bool
}

// message is a Kubernetes type that has a protobuf form.
type message interface{ Unmarshal([]byte) error }

func (i item) decode(into message) error {
	if i.protobuf {
		return into.Unmarshal(i.data)
	}
	return utiljson.Unmarshal(i.data, into)
}

// decoded adapts a function of a typed object to one of an item.
func decoded[A, T any, P interface {
	*T
	message
}](add func(*A, P)) func(*A, item) error {
	return func(all *A, i item) error {
		object := P(new(T))
		if err := i.decode(object); err != nil {
			return err
		}
		add(all, object)
		return nil
	}
}
