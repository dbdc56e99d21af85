package inference

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	promptWords  = 128
	outputTokens = 128
	vocabulary   = "river stone window garden engine silver market winter letter bridge candle forest harbor island mirror valley"
)

// An answer is one streamed completion.
type answer struct {
	firstToken time.Duration
	tokens     int
	estimated  bool
	err        error
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type chatRequest struct {
	Model     string          `json:"model"`
	Messages  []message       `json:"messages"`
	MaxTokens int             `json:"max_tokens"`
	Stream    bool            `json:"stream"`
	Options   map[string]bool `json:"stream_options"`
}

type choice struct {
	Delta struct {
		Content          string
		Reasoning        string
		ReasoningContent string `json:"reasoning_content"`
	}
	FinishReason string `json:"finish_reason"`
}

type chunk struct {
	Choices []choice
	Usage   struct {
		CompletionTokens int `json:"completion_tokens"`
	}
	Error *json.RawMessage
}

// prompt starts with random words, so that no prefix cache can answer it.
func prompt() string {
	words := strings.Fields(vocabulary)
	var text strings.Builder
	for range promptWords {
		text.WriteString(words[rand.IntN(len(words))] + " ")
	}
	return text.String() + "\nWrite a long story with these words."
}

func (e Endpoint) complete(ctx context.Context, model string, a *answer) error {
	request, err := json.Marshal(chatRequest{
		Model: model, Messages: []message{{"user", prompt()}}, MaxTokens: outputTokens,
		Stream: true, Options: map[string]bool{"include_usage": true},
	})
	if err != nil {
		return err
	}
	start := time.Now()
	body, err := e.send(ctx, http.MethodPost, "/v1/chat/completions", bytes.NewReader(request))
	if err != nil {
		return err
	}
	defer body.Close()
	return a.read(bufio.NewScanner(body), start)
}

func (a *answer) read(events *bufio.Scanner, start time.Time) error {
	chunks, finished := 0, false
	for events.Scan() {
		data, isData := bytes.CutPrefix(events.Bytes(), []byte("data:"))
		if done := isData && string(bytes.TrimSpace(data)) == "[DONE]"; done || !isData {
			finished = finished || done
			continue
		}
		var c chunk
		if err := json.Unmarshal(data, &c); err != nil || c.Error != nil {
			return fmt.Errorf("the stream said %.200s", data)
		}
		// The first chunk often has only a role, and comes before any token is made.
		if slices.ContainsFunc(c.Choices, choice.hasText) {
			chunks++
			if chunks == 1 {
				a.firstToken = time.Since(start)
			}
		}
		finished = finished || slices.ContainsFunc(c.Choices, func(c choice) bool { return c.FinishReason != "" })
		a.tokens = max(a.tokens, min(c.Usage.CompletionTokens, outputTokens))
	}
	switch {
	case events.Err() != nil:
		return events.Err()
	case chunks == 0:
		return errors.New("the answer was no stream of tokens")
	case !finished:
		return errors.New("the stream ended early")
	case a.tokens == 0:
		a.tokens, a.estimated = chunks, true
	}
	return nil
}

func (c choice) hasText() bool {
	return c.Delta.Content != "" || c.Delta.Reasoning != "" || c.Delta.ReasoningContent != ""
}
