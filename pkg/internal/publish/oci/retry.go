package oci

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	maxAttempts  = 5
	firstBackoff = 100 * time.Millisecond
	maxWait      = 30 * time.Second // between all the attempts at one request
	maxTransfer  = 10 * time.Minute // for one attempt, however it trickles
)

// bodyLimit is the context key of the most bytes that a response may have.
type bodyLimit struct{}

// retrier reads each response whole, so that a connection dropped in mid-body
// is retried like any other, and gives up on a peer that has gone quiet.
type retrier struct {
	next      *http.Transport
	stall     time.Duration
	plainHTTP bool
}

func (t *retrier) RoundTrip(req *http.Request) (*http.Response, error) {
	// The library would fall back to plain HTTP for any private address.
	if req.URL.Scheme == "http" && !t.plainHTTP && !isLoopback(req.URL.Hostname()) {
		return nil, errors.New("plain HTTP is not allowed")
	}
	var waited time.Duration
	for attempt := 1; ; attempt++ {
		resp, err := t.once(req)
		if attempt == maxAttempts || !transient(resp, err) {
			return resp, err
		}
		wait := max(backoff(attempt), retryAfter(resp))
		if wait > maxWait-waited {
			return resp, err
		}
		waited += wait
		if err := sleep(req.Context(), wait); err != nil {
			return nil, err
		}
	}
}

func (t *retrier) once(req *http.Request) (*http.Response, error) {
	stalled := failure(Stalled, "%s stalled: it timed out after %s without progress; try again, or raise --registry-timeout", req.URL.Host, t.stall)
	ctx, cancel := context.WithTimeout(req.Context(), maxTransfer)
	defer cancel()
	watchdog := time.AfterFunc(t.stall, cancel)
	defer watchdog.Stop()

	resp, err := t.exchange(req.Clone(ctx), func() { watchdog.Reset(t.stall) })
	if err != nil && ctx.Err() != nil {
		return nil, cmp.Or(req.Context().Err(), error(stalled))
	}
	return resp, err
}

func (t *retrier) exchange(req *http.Request, progress func()) (*http.Response, error) {
	if req.GetBody != nil && req.ContentLength > 0 {
		body, err := req.GetBody()
		if err != nil {
			return nil, err
		}
		req.Body = watched{body, progress}
	}
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()

	limit, _ := req.Context().Value(bodyLimit{}).(int64)
	limit = max(limit, maxDocument)
	data, err := io.ReadAll(io.LimitReader(watched{resp.Body, progress}, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit && resp.StatusCode == http.StatusOK && !isWebPage(resp.Header, data) {
		return nil, failure(TooLarge, "%s sent more than the %d bytes allowed", req.URL.Host, limit)
	}
	resp.Body = io.NopCloser(bytes.NewReader(data))
	return resp, nil
}

// watched reports every read.
type watched struct {
	io.ReadCloser
	progress func()
}

func (w watched) Read(p []byte) (int, error) {
	w.progress()
	return w.ReadCloser.Read(p)
}

// transient reports whether asking again could help. It cannot after a
// refused connection or a bad certificate, and a stall has had its time.
func transient(resp *http.Response, err error) bool {
	if err != nil {
		op, ok := errors.AsType[*net.OpError](err)
		return ok && (op.Op == "read" || op.Op == "write" || op.Op == "readfrom") ||
			errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	}
	switch resp.StatusCode {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return false
}

// backoff doubles with each attempt. Its jitter parts clients that collided.
func backoff(attempt int) time.Duration {
	d := firstBackoff << (attempt - 1)
	return d/2 + rand.N(d/2)
}

func retryAfter(resp *http.Response) time.Duration {
	if resp == nil {
		return 0
	}
	value := resp.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return time.Until(at)
	}
	return 0
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

func isLoopback(host string) bool {
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || net.ParseIP(host).IsLoopback()
}
