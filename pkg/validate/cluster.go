package validate

import (
	"cmp"
	"context"
	"time"

	"k8s.io/client-go/rest"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/cluster"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Cluster says which cluster is meant. The zero value is kubectl's current one.
type Cluster struct {
	Kubeconfig, Context string
	// Config, if it is set, stands in for both.
	Config *rest.Config
	// RequestTimeout bounds each request to the API server; two minutes if zero.
	RequestTimeout time.Duration
}

func (c Cluster) connect() (*cluster.Client, error) {
	if c.Config != nil {
		config := rest.CopyConfig(c.Config)
		config.Timeout = cmp.Or(c.RequestTimeout, config.Timeout)
		return cluster.New(config)
	}
	return cluster.Connect(c.Kubeconfig, c.Context, c.RequestTimeout)
}

// Observe takes a snapshot that has what needs asks for. It only lists objects.
func Observe(ctx context.Context, c Cluster, needs snapshot.Needs) (*snapshot.Snapshot, error) {
	client, err := c.connect()
	if err != nil {
		return nil, err
	}
	return client.Observe(ctx, needs)
}
