package oci

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/textfile"
)

// Cause is the kind of a failure.
type Cause string

// Corrupt and TooLarge are faults of the content. The others only say that
// it was not delivered.
const (
	Corrupt      Cause = "wrong-bytes"
	TooLarge     Cause = "too-large"
	Unauthorized Cause = "unauthorized"
	Forbidden    Cause = "forbidden"
	NotFound     Cause = "not-found"
	RateLimited  Cause = "rate-limited"
	Stalled      Cause = "timeout"
	Unreachable  Cause = "unreachable"
	BadTLS       Cause = "tls"
	Refused      Cause = "registry-error"
)

// Error is a failure with its cause and next step. Its text never quotes a
// URL or a response body, since both can hold credentials.
type Error struct {
	Cause  Cause
	text   string
	outage bool // the registry answered with a server error
}

func (e *Error) Error() string { return e.text }

func failure(cause Cause, format string, args ...any) *Error {
	return &Error{Cause: cause, text: fmt.Sprintf(format, args...)}
}

// CauseOf returns err's cause, or "" if err is not from this package.
func CauseOf(err error) Cause {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Cause
	}
	return ""
}

// explain turns an error from the HTTP stack into an Error.
func (r *Repository) explain(err error, l login) error {
	host := r.name.RegistryStr()
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	// TLS comes first: a loopback registry is then also asked in plain HTTP,
	// and its answer to that says nothing.
	if e, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return failure(BadTLS, "the certificate of %s is not trusted (%v): name its CA with --registry-ca, or use --insecure-tls", host, e.Err)
	}
	if e, ok := errors.AsType[*transport.Error](err); ok {
		return r.explainStatus(e, l)
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return failure(Stalled, "%s timed out: try again later", host)
	}
	if e, ok := errors.AsType[*net.OpError](err); ok {
		return failure(Unreachable, "cannot reach %s (%v): check the address and the network", host, e.Err)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return failure(Unreachable, "%s dropped the connection: try again", host)
	}
	return failure(Refused, "%s did not answer as a registry does: check the address; if it has no TLS, use --plain-http", host)
}

var errorCode = regexp.MustCompile(`^[A-Z_]{1,40}$`)

func (r *Repository) explainStatus(e *transport.Error, l login) error {
	host := r.name.RegistryStr()
	status := fmt.Sprintf("HTTP %d", e.StatusCode)
	if len(e.Errors) > 0 && errorCode.MatchString(string(e.Errors[0].Code)) {
		status += " " + string(e.Errors[0].Code)
	}
	switch e.StatusCode {
	case http.StatusUnauthorized:
		if l.anonymous() {
			return failure(Unauthorized, "%s wants credentials (%s): run \"docker login %s\", or have the repository made public", r, status, host)
		}
		return failure(Unauthorized, "%s refused the credentials (%s): check the user name and password in %s, and run \"docker login %s\" again", r, status, l.file, host)
	case http.StatusProxyAuthRequired, http.StatusNetworkAuthenticationRequired:
		return errProxyLogin(host, e.StatusCode)
	case http.StatusForbidden:
		if !l.anonymous() {
			return failure(Forbidden, "access to %s is forbidden (%s): the login in %s has expired or lacks the right; run \"docker login %s\" again", r, status, l.file, host)
		}
		return failure(Forbidden, "access to %s is forbidden (%s): the repository is private and there is no login for it; make it public, or run \"docker login %s\"", r, status, host)
	case http.StatusNotFound:
		return failure(NotFound, "not found in %s (%s): it was never pushed, or it was deleted; push or publish it again", r, status)
	case http.StatusTooManyRequests:
		return failure(RateLimited, "rate limited by %s (%s): try again later, or run \"docker login %s\" for a higher limit", host, status, host)
	}
	refused := failure(Refused, "%s refused the request (%s): try again, or see the registry's log", r, status)
	refused.outage = e.StatusCode >= http.StatusInternalServerError && e.StatusCode != http.StatusNotImplemented
	return refused
}

func errProxyLogin(host string, status int) error {
	return failure(Unreachable, "a proxy on the way to %s wants a login (HTTP %d): sign in to the network, or put the user and password in HTTPS_PROXY", host, status)
}

// checkTunnel names a proxy's refusal, of which net/http keeps only the words.
func checkTunnel(_ context.Context, _ *url.URL, req *http.Request, resp *http.Response) error {
	switch resp.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusProxyAuthRequired, http.StatusNetworkAuthenticationRequired:
		return errProxyLogin(req.Host, resp.StatusCode)
	}
	return failure(Unreachable, "the proxy would not connect to %s (HTTP %d): check HTTPS_PROXY and NO_PROXY, or have the proxy allow it", req.Host, resp.StatusCode)
}

// isWebPage does not go by the header alone: a registry may mislabel its own content.
func isWebPage(header http.Header, body []byte) bool {
	labelled := strings.HasPrefix(header.Get("Content-Type"), "text/html")
	return textfile.Kind(body) == textfile.WebPage || labelled && bytes.HasPrefix(bytes.TrimSpace(body), []byte("<"))
}

// IsRefusal reports whether a registry that works said no, as it does to a
// write to an immutable tag.
func IsRefusal(err error) bool {
	cause := CauseOf(err)
	return cause == Forbidden || cause == Refused && !isOutage(err)
}

func isOutage(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.outage
}
