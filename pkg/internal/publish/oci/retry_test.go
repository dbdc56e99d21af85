package oci

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pipeListener connects in memory, so that the tests run on a fake clock.
type pipeListener struct {
	conns chan net.Conn
	close sync.Once
}

func (l *pipeListener) Addr() net.Addr { return &net.TCPAddr{} }
func (l *pipeListener) Close() error   { l.close.Do(func() { close(l.conns) }); return nil }

func (l *pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l.conns; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

// exchange sends one PUT, and answers its attempts in turn; the last answer repeats.
func exchange(t *testing.T, url string, answers ...http.HandlerFunc) (status, attempts int, took time.Duration, err error) {
	synctest.Test(t, func(t *testing.T) {
		listener := &pipeListener{conns: make(chan net.Conn)}
		server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			assert.Equal(t, "content", string(body))
			attempts++
			answers[min(attempts, len(answers))-1](w, r)
		})}
		go func() { _ = server.Serve(listener) }()
		defer server.Close()
		retry := &retrier{stall: DefaultTimeout, next: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
			ours, theirs := net.Pipe()
			listener.conns <- theirs
			return ours, nil
		}}}
		req, _ := http.NewRequest(http.MethodPut, url, strings.NewReader("content"))
		start := time.Now()
		var resp *http.Response
		if resp, err = retry.RoundTrip(req); err == nil {
			status = resp.StatusCode
			resp.Body.Close()
		}
		took = time.Since(start)
	})
	return status, attempts, took, err
}

func answer(status int, retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(status)
	}
}

func TestRetries(t *testing.T) {
	ok := answer(http.StatusOK, "")
	cutOff := func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") }
	for name, tt := range map[string]struct {
		answers          []http.HandlerFunc
		status, attempts int
		least, most      time.Duration
	}{
		"429 twice":            {[]http.HandlerFunc{answer(429, "3"), answer(429, "4"), ok}, 200, 3, 7 * time.Second, 7 * time.Second},
		"a date":               {[]http.HandlerFunc{answer(503, "Sat, 01 Jan 2000 00:00:09 GMT"), ok}, 200, 2, 9 * time.Second, 9 * time.Second},
		"429 always":           {[]http.HandlerFunc{answer(429, "")}, 429, maxAttempts, firstBackoff, 2 * time.Second},
		"long waits add up":    {[]http.HandlerFunc{answer(429, "12")}, 429, 3, 24 * time.Second, maxWait},
		"an hour is not spent": {[]http.HandlerFunc{answer(429, "3600")}, 429, 1, 0, 0},
		"cut off in the body":  {[]http.HandlerFunc{cutOff, ok}, 200, 2, 0, firstBackoff},
		"a refusal stands":     {[]http.HandlerFunc{answer(403, "1")}, 403, 1, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			status, attempts, took, err := exchange(t, "http://127.0.0.1/", tt.answers...)
			require.NoError(t, err)
			assert.Equal(t, []int{tt.status, tt.attempts}, []int{status, attempts})
			assert.True(t, tt.least <= took && took <= tt.most, took)
		})
	}
}

func TestASilentRegistryIsGivenUpAndASlowOneIsNot(t *testing.T) {
	trickle := func(gap time.Duration, times int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			for range times {
				_, _ = w.Write([]byte("x"))
				_ = http.NewResponseController(w).Flush()
				select {
				case <-time.After(gap):
				case <-r.Context().Done():
					return
				}
			}
		}
	}
	_, _, took, err := exchange(t, "http://127.0.0.1/", trickle(time.Hour, 1))
	assert.Equal(t, Stalled, CauseOf(err))
	assert.Equal(t, DefaultTimeout, took)

	_, _, _, err = exchange(t, "http://127.0.0.1/", trickle(DefaultTimeout/2, 6))
	assert.NoError(t, err)

	_, _, took, err = exchange(t, "http://127.0.0.1/", trickle(DefaultTimeout/2, 1000))
	assert.Equal(t, Stalled, CauseOf(err))
	assert.Equal(t, maxTransfer, took)
}

func TestPlainHTTPIsForLoopbackOnly(t *testing.T) {
	_, attempts, _, err := exchange(t, "http://registry.invalid/", answer(http.StatusOK, ""))
	assert.ErrorContains(t, err, "plain HTTP")
	assert.Zero(t, attempts)
}

func TestAnOversizedAnswerIsRefused(t *testing.T) {
	_, _, _, err := exchange(t, "http://127.0.0.1/", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, maxDocument+1)) })
	assert.Equal(t, TooLarge, CauseOf(err))
}
