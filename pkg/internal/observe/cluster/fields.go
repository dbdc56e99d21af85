package cluster

import "google.golang.org/protobuf/encoding/protowire"

// fields names, by their numbers in Kubernetes' generated.proto, the fields of
// a message that we use. An empty entry takes a field whole. Pods and nodes are
// most of a cluster, and skipping the rest costs far less than decoding it.
type fields []fields

func podFields() fields {
	whole := fields{}
	container := fields{1: whole, 2: whole, 8: whole, 24: whole} // name, image, resources, restartPolicy
	// name, state.waiting, lastState.terminated.finishedAt, restartCount, imageID
	status := fields{1: whole, 2: {1: whole}, 3: {3: {6: whole}}, 5: whole, 7: whole}
	return fields{
		1: {1: whole, 3: whole, 8: whole, 9: whole, 11: whole, 13: whole}, // name, namespace, both timestamps, labels, ownerReferences
		// containers, nodeName, initContainers, overhead, ephemeralContainers' name and image, resources
		2: {2: container, 10: whole, 20: container, 32: whole, 34: {1: {1: whole, 2: whole}}, 40: whole},
		// phase, conditions' type, status and reason, the statuses of the three kinds of container
		3: {1: whole, 2: {1: whole, 2: whole, 5: whole}, 8: status, 10: status, 13: status},
	}
}

func nodeFields() fields {
	whole := fields{}
	return fields{
		1: {1: whole, 11: whole, 12: whole}, // name, labels, annotations
		2: whole,
		3: {1: whole, 2: whole, 4: {1: whole, 2: whole, 5: whole}, 7: whole}, // capacity, allocatable, conditions' type, status and reason, nodeInfo
	}
}

// reduced has add see only those fields of each protobuf item.
func reduced[A any](keep fields, add func(*A, item) error) func(*A, item) error {
	var buffer []byte
	return func(all *A, i item) (err error) {
		if !i.protobuf {
			return add(all, i)
		}
		buffer, err = keep.appendTo(buffer[:0], i.data)
		if err != nil {
			return err
		}
		return add(all, item{data: buffer, protobuf: true})
	}
}

func (keep fields) appendTo(out, message []byte) ([]byte, error) {
	for len(message) > 0 {
		number, _, size := protowire.ConsumeField(message)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		field := message[:size]
		message = message[size:]
		switch {
		case int(number) >= len(keep) || keep[number] == nil:
		case len(keep[number]) == 0:
			out = append(out, field...)
		default:
			inner, _ := protowire.ConsumeBytes(field[protowire.SizeTag(number):])
			kept, err := keep[number].appendTo(make([]byte, 0, len(inner)), inner)
			if err != nil {
				return nil, err
			}
			out = protowire.AppendBytes(protowire.AppendTag(out, number, protowire.BytesType), kept)
		}
	}
	return out, nil
}
