package cluster

import (
	"context"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Servers before 1.27 ignore the first two and answer with a plain list of groups.
const acceptDiscovery = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList," +
	"application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json"

type apiVersion struct {
	Version   string `json:"version"`
	Resources []struct {
		Resource string `json:"resource"` // in the aggregated form
		Name     string `json:"name"`     // in the plain one
	} `json:"resources"`
}

type apiGroup struct {
	Name     string `json:"name"`
	Metadata struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Versions []apiVersion `json:"versions"`
}

// discover returns the served types of all named groups. A CRD is among them
// once it is established. This needs no rights, and spares fetching every CRD's schema.
func (c *Client) discover(ctx context.Context) (map[string][]string, snapshot.State, error) {
	var answer struct {
		Items  []apiGroup `json:"items"`
		Groups []apiGroup `json:"groups"`
	}
	err := c.getJSON(ctx, "/apis", acceptDiscovery, &answer)
	if err == nil {
		err = c.discoverEach(ctx, answer.Groups)
	}
	if apierrors.IsForbidden(err) {
		return nil, snapshot.Forbidden, nil
	}
	if err != nil {
		return nil, snapshot.NotCollected, err
	}
	apis := map[string][]string{}
	for _, group := range append(answer.Items, answer.Groups...) {
		for _, version := range group.Versions {
			for _, r := range version.Resources {
				if name := r.Resource + r.Name; !strings.Contains(name, "/") {
					key := name + "." + group.Name + group.Metadata.Name
					apis[key] = append(apis[key], version.Version)
				}
			}
		}
	}
	return apis, snapshot.Listed, nil
}

func (c *Client) discoverEach(ctx context.Context, groups []apiGroup) error {
	all, ctx := errgroup.WithContext(ctx)
	all.SetLimit(concurrency)
	for _, group := range groups {
		for i := range group.Versions {
			all.Go(func() error {
				err := c.getJSON(ctx, "/apis/"+group.Name+"/"+group.Versions[i].Version, acceptJSON, &group.Versions[i])
				if apierrors.IsServiceUnavailable(err) || apierrors.IsNotFound(err) {
					return nil // an extension server that is down serves nothing
				}
				return err
			})
		}
	}
	return all.Wait()
}
