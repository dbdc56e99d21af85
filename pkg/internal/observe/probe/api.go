package probe

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/kube"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/nccl"
)

const maxResponse = 4 * nccl.MaxSize

// api has the shapes of request that probes make.
type api struct{ *kube.Client }

// newAPI's client waits out an API server that restarts, if that was reached before.
func newAPI(config *rest.Config, reached bool) (*api, error) {
	client, err := kube.New(config, kube.Options{MaxResponse: maxResponse, Timeout: config.Timeout, Reached: reached})
	if err != nil {
		return nil, err
	}
	return &api{client}, nil
}

// read returns an answer that need not be JSON.
func (a *api) read(ctx context.Context, uri string) ([]byte, error) {
	response, err := a.Do(ctx, kube.Request{Method: http.MethodGet, URI: uri})
	return response.Body, err
}

func (a *api) get(ctx context.Context, uri string, into any) error {
	body, err := a.read(ctx, uri)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, into); err != nil {
		return fmt.Errorf("GET %s: %w", uri, err)
	}
	return nil
}

func (a *api) send(ctx context.Context, method, uri string, body any) error {
	_, err := a.Do(ctx, kube.Request{Method: method, URI: uri, Body: body})
	return err
}

func unlessMissing(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func says(err error, text string) bool { return err != nil && strings.Contains(err.Error(), text) }
