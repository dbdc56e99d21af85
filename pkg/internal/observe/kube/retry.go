package kube

import (
	"context"
	"crypto/tls"
	"errors"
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
)

// Do sends a request, and again a few times after a busy server or a broken
// connection. Once ctx has ended, the error is its cause.
func (c *Client) Do(ctx context.Context, r Request) (Response, error) {
	request, err := c.build(r)
	if err != nil {
		return Response{}, err
	}
	for attempt := 1; ; attempt++ {
		response, err := c.send(ctx, r, request)
		if err != nil && ctx.Err() != nil {
			return Response{}, context.Cause(ctx)
		}
		if err == nil || attempt == attempts || !c.repeats(r.Method, err) {
			return response, err
		}
		select {
		case <-ctx.Done():
			return Response{}, context.Cause(ctx)
		case <-time.After(pause(attempt, err)):
		}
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
