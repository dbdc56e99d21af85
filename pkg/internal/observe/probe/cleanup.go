package probe

import (
	"context"
	"net/url"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
)

// A Leftover is the namespace of a run.
type Leftover struct {
	Name string
	// Alive is set if its run is still at work.
	Alive bool

	api *api
}

// Remove deletes the namespace, and waits until it is gone.
func (l Leftover) Remove(ctx context.Context) error { return l.api.remove(ctx, l.Name) }

// Leftovers finds the namespaces that runs created. It tells a live run by
// listening for its heartbeat, so that no two clocks have to agree.
func Leftovers(ctx context.Context, config *rest.Config) ([]Leftover, error) {
	api, err := newAPI(config, false)
	if err != nil {
		return nil, err
	}
	var list metav1.PartialObjectMetadataList
	if err := api.get(ctx, namespaces+"?labelSelector="+url.QueryEscape(runLabel), &list); err != nil {
		return nil, err
	}
	var found []Leftover
	var beats []string
	for _, ns := range list.Items {
		if ns.Labels[runLabel] != ns.Name || !strings.HasPrefix(ns.Name, namespacePrefix) {
			continue
		}
		beat, err := api.lastBeat(ctx, ns.Name)
		if err != nil {
			return nil, err
		}
		found, beats = append(found, Leftover{Name: ns.Name, api: api}), append(beats, beat)
	}
	if len(found) == 0 {
		return nil, nil
	}
	if err := sleep(ctx, 5*heartbeat); err != nil {
		return nil, err
	}
	for i := range found {
		beat, err := api.lastBeat(ctx, found[i].Name)
		if err != nil {
			return nil, err
		}
		found[i].Alive = beat != beats[i] && beat != ""
	}
	return found, nil
}

func (a *api) lastBeat(ctx context.Context, namespace string) (string, error) {
	var lease metav1.PartialObjectMetadata
	err := a.get(ctx, leaseKind().in(namespace)+"/"+probing.Heartbeat, &lease)
	return lease.ResourceVersion, unlessMissing(err)
}
