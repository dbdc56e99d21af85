// Package inference measures an OpenAI-compatible endpoint under a steady load.
package inference

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	// MaxConcurrency is the most streams that one process is trusted to time.
	MaxConcurrency = 8192
	// A 99th percentile of fewer requests would only be their maximum.
	minRequests       = 100
	requestsPerStream = 4
	maxResponse       = 4 << 20
)

// Endpoint is a server. URL is what comes before /v1.
type Endpoint struct {
	Client *http.Client
	URL    string
	Token  string
}

func (e Endpoint) send(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, e.URL+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.Token != "" {
		request.Header.Set("Authorization", "Bearer "+e.Token)
	}
	response, err := e.Client.Do(request)
	if err != nil {
		return nil, err
	}
	answer := http.MaxBytesReader(nil, response.Body, maxResponse)
	if response.StatusCode == http.StatusOK {
		return answer, nil
	}
	defer answer.Close()
	if response.StatusCode == http.StatusUnauthorized {
		return nil, fmt.Errorf("%s answered %s; set AICR_INFERENCE_TOKEN to the server's key", path, response.Status)
	}
	said, _ := io.ReadAll(answer)
	if e.Token != "" { // servers quote a key that they refuse
		said = bytes.ReplaceAll(said, []byte(e.Token), []byte("[key]"))
	}
	return nil, fmt.Errorf("%s answered %s: %.200s", path, response.Status, said)
}

// Models lists the models that the server offers.
func (e Endpoint) Models(ctx context.Context) ([]string, error) {
	body, err := e.send(ctx, http.MethodGet, "/v1/models", http.NoBody)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	var list struct{ Data []struct{ ID string } }
	if err := json.NewDecoder(body).Decode(&list); err != nil {
		return nil, fmt.Errorf("/v1/models did not answer with a list of models: %w", err)
	}
	var models []string
	for _, model := range list.Data {
		models = append(models, model.ID)
	}
	return models, nil
}

// Measure keeps that many requests in flight, after one round that warms up the
// server and the connections. Beside the figures it returns the first request's
// error, if any failed.
func (e Endpoint) Measure(ctx context.Context, model string, concurrency int) (snapshot.InferenceLoad, error) {
	rounds := max(requestsPerStream, (minRequests+concurrency-1)/concurrency)
	answers := e.load(ctx, model, concurrency, concurrency)
	start := time.Now()
	if slices.ContainsFunc(answers, func(a answer) bool { return a.err == nil }) {
		answers = e.load(ctx, model, concurrency, rounds*concurrency)
	}
	elapsed := time.Since(start)

	load := snapshot.InferenceLoad{Model: model, Concurrency: concurrency, Requests: len(answers)}
	var waits []time.Duration
	var first error
	for _, a := range answers {
		if a.err != nil {
			load.Failed++
			if first == nil {
				first = a.err
			}
			continue
		}
		load.Tokens, load.Estimated = load.Tokens+a.tokens, load.Estimated || a.estimated
		waits = append(waits, a.firstToken)
	}
	if len(waits) > 0 {
		slices.Sort(waits)
		p99 := waits[(len(waits)*99+99)/100-1]
		load.TokensPerSecond, load.TTFTP99 = tenths(float64(load.Tokens)/elapsed.Seconds()), tenths(p99.Seconds()*1000)
	}
	return load, errors.Join(ctx.Err(), first)
}

func tenths(x float64) float64 { return math.Round(x*10) / 10 }

func (e Endpoint) load(ctx context.Context, model string, concurrency, requests int) []answer {
	answers := make([]answer, requests)
	var taken atomic.Int64
	var streams sync.WaitGroup
	for range concurrency {
		streams.Go(func() {
			for i := taken.Add(1) - 1; i < int64(requests); i = taken.Add(1) - 1 {
				answers[i].err = e.complete(ctx, model, &answers[i])
			}
		})
	}
	streams.Wait()
	return answers
}
