package kube

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"
)

// fault is a transport that meets every request in the same way, and counts them.
type fault struct {
	code       int
	retryAfter string
	body       string
	err        error
	// until, if it is set, is when an outage ends. The answer is then code.
	until time.Time

	requests int
}

func (f *fault) RoundTrip(r *http.Request) (*http.Response, error) {
	away := time.Now().Before(f.until)
	if r.URL.Path == "/readyz" && !away {
		return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody, Request: r}, nil
	}
	f.requests++
	if f.err != nil && (away || f.until.IsZero()) {
		return nil, f.err
	}
	header := http.Header{"Retry-After": {f.retryAfter}}
	return &http.Response{StatusCode: f.code, Header: header, Body: io.NopCloser(strings.NewReader(f.body)), Request: r}, nil
}

func (f *fault) client(t *testing.T, reached bool) *Client {
	t.Helper()
	c, err := New(&rest.Config{Host: "http://127.0.0.1", Transport: f}, Options{MaxResponse: 100, Reached: reached})
	require.NoError(t, err)
	return c
}

// serve returns a client with a token, for a server on loopback.
func serve(t *testing.T, prefix string, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	config := &rest.Config{Host: server.URL + prefix, BearerToken: "token"}
	config.CAData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	c, err := New(config, Options{MaxResponse: 100})
	require.NoError(t, err)
	return c
}

func get(uri string) Request { return Request{Method: http.MethodGet, URI: uri} }

func TestWhatIsRepeated(t *testing.T) {
	const doubling = 1500 * time.Millisecond
	refused := &net.OpError{Op: "dial", Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)}
	for name, tt := range map[string]struct {
		method  string
		fault   fault
		reached bool
		// waits is zero for what is sent only once.
		waits time.Duration
	}{
		"a busy server":             {"GET", fault{code: 429}, false, doubling},
		"a failing server":          {"DELETE", fault{code: 503}, false, doubling},
		"Retry-After":               {"GET", fault{code: 429, retryAfter: "2"}, false, 8 * time.Second},
		"a Retry-After of an hour":  {"GET", fault{code: 503, retryAfter: "3600"}, false, 4 * longestPause},
		"a refusal":                 {"GET", fault{code: 403}, true, 0},
		"a broken connection":       {"GET", fault{err: io.ErrUnexpectedEOF}, false, doubling},
		"a wrong port":              {"GET", fault{err: refused}, false, 0},
		"a wrong name":              {"GET", fault{err: &net.DNSError{}}, false, 0},
		"a wrong certificate":       {"GET", fault{err: &tls.CertificateVerificationError{Err: io.EOF}}, false, 0},
		"a credential plugin":       {"GET", fault{err: errors.New("getting credentials: exec: no such file")}, false, 0},
		"a time-out":                {"GET", fault{err: os.ErrDeadlineExceeded}, false, 0},
		"a refused connection":      {"GET", fault{err: refused}, true, doubling},
		"too large an answer":       {"GET", fault{code: 200, body: strings.Repeat("a", 101)}, true, 0},
		"a create that was unread":  {"POST", fault{code: 429}, true, doubling},
		"a create that may be done": {"POST", fault{code: 504, retryAfter: "1"}, true, 0},
		"a create with no answer":   {"POST", fault{err: io.ErrUnexpectedEOF}, true, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				_, err := tt.fault.client(t, tt.reached).Do(t.Context(), Request{Method: tt.method, URI: "/api"})
				require.Error(t, err)
				assert.Equal(t, tt.waits, time.Since(start))
				want := attempts
				if tt.waits == 0 {
					want = 1
				}
				assert.Equal(t, want, tt.fault.requests)
			})
		})
	}
}

func TestAnOutageIsWaitedOutUntilTheDeadline(t *testing.T) {
	for name, tt := range map[string]struct {
		method string
		lasts  time.Duration
		then   int
		err    string
	}{
		"a read":                      {"GET", 40 * time.Second, 200, ""},
		"a create":                    {"POST", 4 * time.Second, 201, ""},
		"a create that had been done": {"POST", 4 * time.Second, 409, ""},
		"a refusal after it":          {"DELETE", 4 * time.Second, 403, "403"},
		"one that does not end":       {"GET", time.Hour, 200, "the API server went away"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start, late := time.Now(), errors.New("late")
				ctx, cancel := context.WithTimeoutCause(t.Context(), time.Minute, late)
				defer cancel()
				server := &fault{err: io.ErrUnexpectedEOF, until: start.Add(tt.lasts), code: tt.then}
				_, err := server.client(t, true).Do(ctx, Request{Method: tt.method, URI: "/api"})
				assert.Equal(t, min(tt.lasts, time.Minute), time.Since(start))
				if tt.err == "" {
					require.NoError(t, err)
					return
				}
				require.ErrorContains(t, err, tt.err)
				assert.NotErrorIs(t, err, late, "a probe would take that for what it observed")
			})
		})
	}
}

func TestRequestsAreNotPaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := (&fault{code: 200}).client(t, false)
		start := time.Now()
		for range 100 {
			_, err := c.Do(t.Context(), get("/api"))
			require.NoError(t, err)
		}
		assert.Zero(t, time.Since(start))
	})
}

func TestAnEndedContextGivesItsCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		late := errors.New("late")
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Second/2, late)
		defer cancel()
		_, err := (&fault{code: 503}).client(t, false).Do(ctx, get("/api"))
		assert.Equal(t, late, err)
	})
}

func TestAnErrorNamesTheRequestAndTheServersReason(t *testing.T) {
	for body, want := range map[string]string{
		`{"kind": "Status", "message": "no such pod"}`: "GET /api/v1/pods: 404: no such pod",
		"<html>": "GET /api/v1/pods: 404: Not Found",
	} {
		c := serve(t, "", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, http.StatusNotFound) })
		_, err := c.Do(t.Context(), get("/api/v1/pods?limit=1"))
		assert.EqualError(t, err, want)
		assert.True(t, apierrors.IsNotFound(err))
	}
}

func TestWhatIsSent(t *testing.T) {
	c := serve(t, "/clusters/a", func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/clusters/a/api/v1/pods/p?dryRun=All", r.RequestURI)
		assert.Equal(t, "Bearer token", r.Header.Get("Authorization"))
		assert.Equal(t, "application/merge-patch+json", r.Header.Get("Content-Type"))
		assert.Empty(t, r.Header.Get("Accept-Encoding"))
		assert.Contains(t, r.UserAgent(), "aicr/")
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		_, _ = io.Copy(w, r.Body)
	})
	got, err := c.Do(t.Context(), Request{Method: http.MethodPatch, URI: "/api/v1/pods/p?dryRun=All", Body: map[string]int{"a": 1}})
	require.NoError(t, err)
	assert.Equal(t, Response{MediaType: "application/json", Body: []byte(`{"a":1}`)}, got)
}

func TestANameCannotLeadToAnotherPath(t *testing.T) {
	server := &fault{code: 200}
	_, err := server.client(t, true).Do(t.Context(), get("/apis/a/v1/..%2F..%2Fb"))
	assert.ErrorContains(t, err, "where a name belongs")
	assert.Zero(t, server.requests)
}

func TestARedirectIsNotFollowed(t *testing.T) {
	c := serve(t, "", func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/metrics", r.URL.Path)
		http.Redirect(w, r, "/elsewhere", http.StatusFound)
	})
	_, err := c.Do(t.Context(), get("/metrics"))
	assert.Equal(t, http.StatusFound, StatusCode(err))

	response, err := c.HTTP.Get(c.Server.JoinPath("metrics").String())
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Equal(t, http.StatusFound, response.StatusCode)
}

func TestNothingIsLogged(t *testing.T) {
	var logged bytes.Buffer
	klog.SetLogger(textlogger.NewLogger(textlogger.NewConfig(textlogger.Output(&logged))))
	defer klog.ClearLogger()
	c := serve(t, "", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Warning", `299 - "this version is deprecated"`)
		if r.URL.Path == "/cut" {
			w.Header().Set("Content-Length", "10")
		}
	})

	_, err := c.Once(t.Context(), get("/whole"))
	require.NoError(t, err)
	_, err = c.Once(t.Context(), get("/cut"))
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.Empty(t, logged.String())
}
