package probe

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/nccl"
)

const (
	attempts    = 4
	maxResponse = 4 * nccl.MaxSize
)

// An object is a Kubernetes object, or a part of one, whose Go type is not worth linking in.
type object = map[string]any

// api makes JSON requests to the API server.
type api struct {
	http *http.Client
	base string
}

func newAPI(config *rest.Config) (*api, error) {
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	// The transport adds the user's credentials to every request, so a proxied server must not redirect one.
	client := &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return &api{http: client, base: strings.TrimSuffix(base.String(), "/")}, nil
}

// refusedError is an answer other than success.
type refusedError struct {
	code             int
	request, message string
}

func (e *refusedError) Error() string { return fmt.Sprintf("%s: %d: %s", e.request, e.code, e.message) }

func statusOf(err error) int {
	if refused, ok := errors.AsType[*refusedError](err); ok {
		return refused.code
	}
	return 0
}

func unlessMissing(err error) error {
	if statusOf(err) == http.StatusNotFound {
		return nil
	}
	return err
}

func says(err error, text string) bool { return err != nil && strings.Contains(err.Error(), text) }

// do tries again after a passing fault. A create is repeated only if the server
// turned it away unread, because one that failed otherwise may have been done.
func (a *api) do(ctx context.Context, method, path string, in any) ([]byte, error) {
	var body []byte
	if in != nil {
		var err error
		if body, err = json.Marshal(in); err != nil {
			return nil, err
		}
	}
	for attempt := 1; ; attempt++ {
		answer, err := a.once(ctx, method, path, body)
		if err != nil && ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		code := statusOf(err)
		passing := code == http.StatusTooManyRequests || method != http.MethodPost && (code == 0 || code >= 500)
		if err == nil || !passing || attempt == attempts {
			return answer, err
		}
		if err := sleep(ctx, 100*time.Millisecond<<attempt); err != nil {
			return nil, err
		}
	}
}

func (a *api) once(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, a.base+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := a.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponse))
	if err != nil || response.StatusCode/100 == 2 {
		return answer, err
	}
	var status struct{ Message string }
	_ = json.Unmarshal(answer, &status) // a proxied server's answer is no Status
	path, _, _ = strings.Cut(path, "?")
	return nil, &refusedError{response.StatusCode, method + " " + path, cmp.Or(status.Message, http.StatusText(response.StatusCode))}
}

func (a *api) get(ctx context.Context, path string, into any) error {
	answer, err := a.do(ctx, http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(answer, into); err != nil {
		return fmt.Errorf("GET %s: %w", path, err)
	}
	return nil
}

func (a *api) send(ctx context.Context, method, path string, in any) error {
	_, err := a.do(ctx, method, path, in)
	return err
}

// A kind is a type of namespaced object that probes create.
type kind struct{ apiVersion, name, plural string }

func (k kind) in(namespace string) string {
	root := "/apis/"
	if k.apiVersion == "v1" {
		root = "/api/"
	}
	return root + k.apiVersion + "/namespaces/" + namespace + "/" + k.plural
}

func (k kind) object(name string, spec any) object {
	return object{"apiVersion": k.apiVersion, "kind": k.name, "metadata": object{"name": name}, "spec": spec}
}

func podKind() kind     { return kind{"v1", "Pod", "pods"} }
func secretKind() kind  { return kind{"v1", "Secret", "secrets"} }
func serviceKind() kind { return kind{"v1", "Service", "services"} }

// path is where the objects of a kind are, in the run's namespace.
func (t *trial) path(k kind) string { return k.in(t.namespace.name) }

// create makes an object in the run's namespace, and first the namespace.
func (t *trial) create(ctx context.Context, k kind, o any) error {
	if err := t.namespace.open(ctx); err != nil {
		return err
	}
	return t.api.send(ctx, http.MethodPost, t.path(k), o)
}

// proxy is the path at which the API server passes requests on to a Service, given as name:port.
func proxy(namespace, service string) string {
	return serviceKind().in(namespace) + "/" + service + "/proxy"
}
