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
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/kube"
)

const (
	requestTimeout = 2 * time.Minute
	firstNote      = 3 * time.Second
	maxResponse    = 512 << 20
)

// Client reads one cluster.
type Client struct {
	Config *rest.Config
	// Progress, if it is set, is told when an observation is slow.
	Progress func(line string)

	api *kube.Client
	// watches is nil unless lists are being kept up to date.
	watches *watches
}

// Connect loads a kubeconfig as kubectl does. It sends no request. A timeout, if there is one, bounds each.
func Connect(kubeconfig, contextName string, timeout time.Duration) (*Client, error) {
	if timeout < 0 {
		return nil, errors.New("--request-timeout takes a time to wait, such as 30s")
	}
	config, err := kube.LoadConfig(kubeconfig, contextName)
	if err != nil {
		return nil, err
	}
	config.Timeout = timeout
	return New(config)
}

// New returns a client for a loaded configuration.
func New(config *rest.Config) (*Client, error) {
	api, err := kube.New(config, kube.Options{MaxResponse: maxResponse, Timeout: cmp.Or(config.Timeout, requestTimeout)})
	if err != nil {
		return nil, err
	}
	return &Client{Config: rest.CopyConfig(config), api: api}, nil
}

// noteDelay says, ever less often, that the server is slow, until stop is called.
func (c *Client) noteDelay(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var noting sync.WaitGroup
	noting.Go(func() {
		for waited, next := time.Duration(0), firstNote; c.Progress != nil; waited, next = next, 3*next {
			select {
			case <-ctx.Done():
				return
			case <-time.After(next - waited):
				c.Progress(fmt.Sprintf("Still reading cluster %s after %s; one request may take %s (--request-timeout).",
					c.api.Server.Redacted(), next, cmp.Or(c.Config.Timeout, requestTimeout)))
			}
		}
	})
	return func() { cancel(); noting.Wait() }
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
	if errors.Is(e.cause, context.DeadlineExceeded) {
		return "the API server did not answer in time; check it with 'kubectl get nodes', or raise --request-timeout"
	}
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
