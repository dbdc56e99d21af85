// Package cluster reads a Kubernetes cluster into a snapshot. It only ever sends GET requests.
package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // the auth provider that kubectl has built in
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/buildinfo"
)

const (
	attempts       = 5
	firstPause     = 100 * time.Millisecond
	longestPause   = 10 * time.Second
	requestTimeout = 2 * time.Minute
	maxResponse    = 512 << 20
)

// Client reaches one cluster.
type Client struct {
	Config *rest.Config
	http   *http.Client
	base   *url.URL
}

// Connect loads a kubeconfig as kubectl does. It sends no request.
func Connect(kubeconfig, contextName string) (*Client, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = kubeconfig, nil, false
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules,
		&clientcmd.ConfigOverrides{CurrentContext: contextName}).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no kubeconfig was found; set KUBECONFIG or pass --kubeconfig")
	} else if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w; see 'kubectl config get-contexts'", err)
	}
	return New(config)
}

// New returns a client for a loaded configuration.
func New(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.UserAgent = "aicr/" + buildinfo.Version()
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	// On loopback, compressing a page takes longer than sending it.
	config.DisableCompression = config.DisableCompression || net.ParseIP(base.Hostname()).IsLoopback()
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	return &Client{Config: config, http: httpClient, base: base}, nil
}

// statusError is an answer other than 200.
type statusError struct {
	code       int
	retryAfter time.Duration
}

func (e *statusError) Error() string {
	text := fmt.Sprintf("the API server answered %d %s", e.code, http.StatusText(e.code))
	switch e.code {
	case http.StatusUnauthorized:
		return text + "; log in to the cluster again"
	case http.StatusTooManyRequests:
		return text + "; try again when it is less busy"
	}
	return text
}

func statusOf(err error) int {
	if status, ok := errors.AsType[*statusError](err); ok {
		return status.code
	}
	return 0
}

// get returns a whole response body. It tries again, a few times, after a busy server or a broken connection.
func (c *Client) get(ctx context.Context, path string, query url.Values, accept string) ([]byte, error) {
	target := c.base.JoinPath(path)
	target.RawQuery = query.Encode()
	for attempt, pause := 1, firstPause; ; attempt, pause = attempt+1, 2*pause {
		body, err := c.getOnce(ctx, target.String(), accept)
		if err == nil || attempt == attempts || !transient(err) {
			return body, err
		}
		wait := pause
		if status, ok := errors.AsType[*statusError](err); ok {
			wait = min(max(wait, status.retryAfter), longestPause)
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(wait):
		}
	}
}

// transient leaves out what waiting does not mend: a wrong address, certificate or credential.
func transient(err error) bool {
	if code := statusOf(err); code != 0 {
		return code == http.StatusTooManyRequests || code >= http.StatusInternalServerError
	}
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, badName := errors.AsType[*net.DNSError](err)
	timeout, ok := errors.AsType[net.Error](err)
	return !badCertificate && !badName && (!ok || !timeout.Timeout()) && !errors.Is(err, syscall.ECONNREFUSED) &&
		!errors.Is(err, context.Canceled) && !strings.Contains(err.Error(), "getting credentials")
}

func (c *Client) getOnce(ctx context.Context, target, accept string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target, http.NoBody)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", accept)
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w; check the connection with 'kubectl get nodes'", errors.Unwrap(err))
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return nil, &statusError{code: response.StatusCode, retryAfter: time.Duration(seconds) * time.Second}
	}
	return io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponse))
}
