// Package cluster reads a Kubernetes cluster into a snapshot. It only ever sends GET requests.
package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"k8s.io/client-go/rest"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/kube"
)

const (
	requestTimeout = 2 * time.Minute
	maxResponse    = 512 << 20
)

// Client reads one cluster.
type Client struct {
	Config *rest.Config
	api    *kube.Client
}

// Connect loads a kubeconfig as kubectl does. It sends no request.
func Connect(kubeconfig, contextName string) (*Client, error) {
	config, err := kube.LoadConfig(kubeconfig, contextName)
	if err != nil {
		return nil, err
	}
	return New(config)
}

// New returns a client for a loaded configuration.
func New(config *rest.Config) (*Client, error) {
	timeout := min(cmp.Or(config.Timeout, requestTimeout), requestTimeout)
	api, err := kube.New(config, kube.Options{MaxResponse: maxResponse, Timeout: timeout})
	if err != nil {
		return nil, err
	}
	return &Client{Config: rest.CopyConfig(config), api: api}, nil
}

func (c *Client) get(ctx context.Context, uri, accept string) (kube.Response, error) {
	response, err := c.api.Do(ctx, kube.Request{Method: http.MethodGet, URI: uri, Accept: accept})
	if err != nil {
		return response, &readError{err}
	}
	return response, nil
}

func (c *Client) getJSON(ctx context.Context, path, accept string, into any) error {
	response, err := c.get(ctx, path, accept)
	if err == nil {
		err = json.Unmarshal(response.Body, into)
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	return nil
}

// readError words a failed request with its next step, and without the address, which callers give.
type readError struct{ cause error }

func (e *readError) Unwrap() error { return e.cause }

func (e *readError) Error() string {
	code := kube.StatusCode(e.cause)
	if code == 0 {
		cause := e.cause
		if withAddress, ok := errors.AsType[*url.Error](cause); ok {
			cause = withAddress.Err
		}
		return cause.Error() + "; check the connection with 'kubectl get nodes'"
	}

	text := fmt.Sprintf("the API server answered %d %s", code, http.StatusText(code))
	switch {
	case code == http.StatusUnauthorized:
		return text + "; log in to the cluster again"
	case code == http.StatusTooManyRequests:
		return text + "; try again when it is less busy"
	case code == http.StatusNotFound:
		return text + "; check that the kubeconfig names an API server, and that any proxy before it passes every request on"
	case code/100 == 3:
		return text + "; credentials follow no redirect, so put the API server's own address in the kubeconfig"
	}
	return text
}
