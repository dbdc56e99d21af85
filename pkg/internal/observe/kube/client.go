// Package kube is the one client of the Kubernetes API. It is client-go's REST
// client without the typed clientset, which would double the binary and its start-up time.
package kube

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // the auth provider that kubectl has built in
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/buildinfo"
)

// LoadConfig reads a kubeconfig as kubectl does.
func LoadConfig(kubeconfig, contextName string) (*rest.Config, error) {
	loading := clientcmd.NewDefaultClientConfigLoadingRules()
	loading.ExplicitPath = kubeconfig
	loading.MigrationRules = nil
	loading.WarnIfAllMissing = false
	overrides := &clientcmd.ConfigOverrides{CurrentContext: contextName}

	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(loading, overrides).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no kubeconfig was found; set KUBECONFIG or pass --kubeconfig")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w; see 'kubectl config get-contexts'", err)
	}
	return config, nil
}

// Options say how much a client takes, and how long it keeps trying.
type Options struct {
	// MaxResponse is the size of the largest answer, in bytes.
	MaxResponse int64
	// Timeout bounds each attempt. With none, only the request's context does.
	Timeout time.Duration
	// Reached says that the server has answered before. A refused connection or a
	// time-out is then no sign of a wrong address, and a request waits out an outage
	// for as long as its context lasts. What it creates must have a name of its own.
	Reached bool
}

// Client reaches one API server.
type Client struct {
	// HTTP has the user's credentials and no limits. It is for streams, which Do does not take.
	HTTP *http.Client
	// Server is the API server's address.
	Server *url.URL

	rest    *rest.RESTClient
	options Options
}

// New returns a client for a configuration, which it leaves unchanged. It sends no request.
func New(config *rest.Config, options Options) (*Client, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}

	config = rest.CopyConfig(config)
	config.UserAgent = "aicr/" + buildinfo.Version()
	// On loopback, compressing a page takes longer than sending it.
	config.DisableCompression = config.DisableCompression || net.ParseIP(server.Hostname()).IsLoopback()
	// The server paces its clients, with 429.
	config.QPS = -1
	config.RateLimiter = nil
	config.WarningHandlerWithContext = rest.NoWarnings{}
	// Callers decode the answers. The REST client drops the body of an error
	// unless it has a serializer for its media type, and one with none stands for all.
	config.ContentConfig = rest.ContentConfig{NegotiatedSerializer: runtime.NewSimpleNegotiatedSerializer(runtime.SerializerInfo{})}

	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	client, err := rest.UnversionedRESTClientForConfigAndClient(config, withoutRedirects(limited{transport, options.MaxResponse}))
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	return &Client{HTTP: withoutRedirects(transport), Server: server, rest: client, options: options}, nil
}

// withoutRedirects is needed because the transport adds the user's credentials to
// every request, and a Service behind the API server's proxy can redirect one anywhere.
func withoutRedirects(transport http.RoundTripper) *http.Client {
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// limited bounds each answer, which the REST client would read whole.
type limited struct {
	next  http.RoundTripper
	bytes int64
}

func (l limited) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := l.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	response.Body = http.MaxBytesReader(nil, response.Body, l.bytes)
	return response, nil
}
