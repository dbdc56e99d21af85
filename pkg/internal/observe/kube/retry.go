package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

const (
	attempts     = 5
	firstPause   = 100 * time.Millisecond
	longestPause = 10 * time.Second
	outagePause  = 500 * time.Millisecond
)

// Do sends a request, and again a few times after a busy server or a broken
// connection. Once ctx has ended, the error is its cause, unless the server is away.
func (c *Client) Do(ctx context.Context, r Request) (Response, error) {
	request, err := c.build(r)
	if err != nil {
		return Response{}, err
	}
	afterOutage := false
	for attempt := 1; ; attempt++ {
		response, err := c.send(ctx, r, request)
		switch {
		case err == nil:
			return response, nil
		case ctx.Err() != nil:
			return Response{}, context.Cause(ctx)
		case afterOutage && apierrors.IsAlreadyExists(err): // it was done, and only its answer was lost
			return Response{}, nil
		case attempt == attempts:
			return Response{}, err
		case c.options.Reached && mayBeAway(err) && c.away(ctx):
			if !c.awaitReturn(ctx) {
				return Response{}, fmt.Errorf("the API server went away and did not come back in time: %w", err)
			}
			afterOutage = true
			continue
		case !c.repeats(r.Method, err):
			return Response{}, err
		}
		if !sleep(ctx, pause(attempt, err)) {
			return Response{}, context.Cause(ctx)
		}
	}
}

func mayBeAway(err error) bool {
	_, tooLarge := errors.AsType[*tooLargeError](err)
	code := StatusCode(err)
	return code == 0 && !tooLarge || code >= http.StatusInternalServerError
}

// away tells an outage of the API server from the failure of a webhook, or of a Service behind its proxy.
func (c *Client) away(ctx context.Context) bool {
	_, err := c.Once(ctx, Request{Method: http.MethodGet, URI: "/readyz"})
	return err != nil && mayBeAway(err)
}

func (c *Client) awaitReturn(ctx context.Context) bool {
	for sleep(ctx, outagePause) {
		if !c.away(ctx) {
			return true
		}
	}
	return false
}

// sleep reports whether ctx lasted.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// pause doubles with each attempt, and is longer if the server's Retry-After says so.
func pause(attempt int, err error) time.Duration {
	seconds, _ := apierrors.SuggestsClientDelay(err)
	asked := time.Duration(seconds) * time.Second
	return min(max(firstPause<<(attempt-1), asked), longestPause)
}

func (c *Client) repeats(method string, err error) bool {
	code := StatusCode(err)
	_, tooLarge := errors.AsType[*tooLargeError](err)
	switch {
	case apierrors.IsTooManyRequests(err):
		return true // the server turned it away unread
	case method == http.MethodPost:
		return false // a create that failed otherwise may have been done
	case code != 0:
		return code >= http.StatusInternalServerError
	case tooLarge:
		return false
	}
	return c.options.Reached || !misconfigured(err)
}

// misconfigured reports what waiting does not mend: a wrong address, certificate or credential.
func misconfigured(err error) bool {
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, badName := errors.AsType[*net.DNSError](err)
	// client-go gives a credential plugin's failure no type.
	badCredential := strings.Contains(err.Error(), "getting credentials")
	return badCertificate || badName || badCredential || utilnet.IsTimeout(err) || utilnet.IsConnectionRefused(err)
}
