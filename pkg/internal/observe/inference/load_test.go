package inference

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	role  = `data: {"choices":[{"delta":{"role":"assistant","content":""}}]}` + "\n\n"
	token = `data: {"choices":[{"delta":{"content":"a"},"finish_reason":null}],"usage":null,"error":null}` + "\n\n"
	usage = `data: {"choices":[],"usage":{"completion_tokens":20}}` + "\n\n"
	done  = "data: [DONE]\n\n"
)

// A stream answers each request over a pipe, so that it can run on a test's own clock.
type stream func(w io.Writer)

func (s stream) RoundTrip(*http.Request) (*http.Response, error) {
	body, w := io.Pipe()
	go func() { s(w); w.Close() }()
	return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
}

func (s stream) endpoint() Endpoint { return Endpoint{Client: &http.Client{Transport: s}} }

func say(w io.Writer, text string) { _, _ = io.WriteString(w, text) }

func TestMeasuresKnownTiming(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var requests atomic.Int32
		load, err := stream(func(w io.Writer) {
			wait := 100 * time.Millisecond
			switch n := requests.Add(1); {
			case n <= 50:
				time.Sleep(time.Minute) // a cold start, which must not count
			case n <= 52:
				wait = 900 * time.Millisecond // the slowest 1%
			case n == 53:
				wait = 300 * time.Millisecond
			}
			say(w, role)
			time.Sleep(wait)
			say(w, token)
			time.Sleep(time.Second - wait)
			say(w, token+usage+done)
		}).endpoint().Measure(t.Context(), "m", 50)
		require.NoError(t, err)
		assert.Equal(t, snapshot.InferenceLoad{
			Model: "m", Concurrency: 50, Requests: 200, Tokens: 4000, TokensPerSecond: 1000, TTFTP99: 300,
		}, load)
	})
}

func TestCountsChunksWithoutUsage(t *testing.T) {
	answer := strings.ReplaceAll(": hello\n\n"+role+token+strings.Replace(token, "content", "reasoning_content", 1)+done, "\n", "\r\n")
	load, err := stream(func(w io.Writer) { say(w, answer) }).endpoint().Measure(t.Context(), "m", 3)
	require.NoError(t, err)
	assert.Equal(t, []any{102, 204, true}, []any{load.Requests, load.Tokens, load.Estimated})
}

func TestBadAnswersAreNoTokens(t *testing.T) {
	for answer, want := range map[string]string{
		`{"choices":[{"message":{"content":"whole"}}]}`: "no stream of tokens",
		role + usage + done:                             "no stream of tokens",
		token:                                           "ended early",
		token + `data: {"error":{"message":"out of memory"}}` + "\n\n" + done: "out of memory",
	} {
		load, err := stream(func(w io.Writer) { say(w, answer) }).endpoint().Measure(t.Context(), "m", 2)
		assert.ErrorContains(t, err, want)
		assert.Equal(t, snapshot.InferenceLoad{Model: "m", Concurrency: 2, Requests: 2, Failed: 2}, load)
	}
}

func TestARefusedKeyIsNotQuoted(t *testing.T) {
	for status, want := range map[int]string{http.StatusUnauthorized: "AICR_INFERENCE_TOKEN", http.StatusForbidden: "no access for Bearer [key]"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "no access for "+r.Header.Get("Authorization"), status)
		}))
		t.Cleanup(server.Close)
		_, err := Endpoint{Client: server.Client(), URL: server.URL, Token: "hunter2"}.Models(t.Context())
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
