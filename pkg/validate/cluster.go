package validate

import (
	"context"

	"k8s.io/client-go/rest"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/cluster"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Cluster says which cluster is meant. The zero value is kubectl's current one.
type Cluster struct {
	Kubeconfig, Context string
	// Config, if it is set, stands in for both.
	Config *rest.Config
}

func (c Cluster) connect() (*cluster.Client, error) {
	if c.Config != nil {
		return cluster.New(c.Config)
	}
	return cluster.Connect(c.Kubeconfig, c.Context)
}

// Observe takes a snapshot that has what needs asks for. It only lists objects.
func Observe(ctx context.Context, c Cluster, needs snapshot.Needs) (*snapshot.Snapshot, error) {
	client, err := c.connect()
	if err != nil {
		return nil, err
	}
	return client.Observe(ctx, needs)
}
