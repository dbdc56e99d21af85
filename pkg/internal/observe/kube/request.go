package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
)

// Request is one call of the API.
type Request struct {
	Method string
	// URI is the path, with any query.
	URI string
	// Accept lists the forms of answer that are wanted. It is JSON or else anything, if empty.
	Accept string
	// Body, if set, is sent as JSON. That of a PATCH is a merge patch, unless Strategic is set.
	Body any
	// Strategic makes a PATCH a strategic merge patch.
	Strategic bool
}

// Response is a whole answer that reports success.
type Response struct {
	// MediaType is the Content-Type without its parameters.
	MediaType string
	Body      []byte
}

// Once sends a request and does not repeat it.
func (c *Client) Once(ctx context.Context, r Request) (Response, error) {
	request, err := c.build(r)
	if err != nil {
		return Response{}, err
	}
	return c.send(ctx, r, request)
}

func (c *Client) build(r Request) (*rest.Request, error) {
	uri, err := url.Parse(r.URI)
	if err != nil {
		return nil, err
	}
	// Names in a path come from recipes, and the REST client would resolve the dots.
	if slices.Contains(strings.Split(uri.Path, "/"), "..") {
		return nil, fmt.Errorf("the path %s has \"..\" where a name belongs; correct that name in the recipe", uri.Path)
	}

	// The REST client's own retries would repeat a create after a 5xx, and wait for as long as they are told.
	request := c.rest.Verb(r.Method).RequestURI(r.URI).MaxRetries(0)
	if r.Accept != "" {
		request.SetHeader("Accept", r.Accept)
	}
	if r.Body == nil {
		return request, nil
	}

	body, err := json.Marshal(r.Body)
	if err != nil {
		return nil, err
	}
	contentType := runtime.ContentTypeJSON
	if r.Strategic {
		contentType = string(types.StrategicMergePatchType)
	} else if r.Method == http.MethodPatch {
		contentType = string(types.MergePatchType)
	}
	return request.SetHeader("Content-Type", contentType).Body(body), nil
}

func (c *Client) send(ctx context.Context, r Request, request *rest.Request) (Response, error) {
	if c.options.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.options.Timeout)
		defer cancel()
	}
	// Without a logger that discards, client-go prints the errors that it also returns.
	ctx = klog.NewContext(ctx, klog.Logger{})

	var contentType string
	body, err := request.Do(ctx).ContentType(&contentType).Raw()
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return Response{}, newStatusError(r, status, body)
	}
	if limit, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return Response{}, &tooLargeError{limit.Limit}
	}
	if err != nil {
		return Response{}, err
	}
	mediaType, _, _ := mime.ParseMediaType(contentType) // the REST client has refused a malformed one
	return Response{MediaType: mediaType, Body: body}, nil
}

// statusError is an answer other than success. The helpers of apimachinery's errors package read it.
type statusError struct {
	request, message string
	// status is made from the HTTP code and headers alone, since a front or a proxied Service sends no Status.
	status *apierrors.StatusError
}

func newStatusError(r Request, status *apierrors.StatusError, body []byte) error {
	var said struct{ Message string }
	_ = json.Unmarshal(body, &said) // any other body has no message
	path, _, _ := strings.Cut(r.URI, "?")
	return &statusError{
		request: r.Method + " " + path,
		message: cmp.Or(said.Message, http.StatusText(StatusCode(status))),
		status:  status,
	}
}

func (e *statusError) Error() string {
	return fmt.Sprintf("%s: %d: %s", e.request, StatusCode(e.status), e.message)
}

func (e *statusError) Unwrap() error { return e.status }

// StatusCode returns the HTTP code of the answer that an error stands for, or 0 if there was none.
func StatusCode(err error) int {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return int(status.Status().Code)
	}
	return 0
}

// Message returns the server's own words in the answer that an error stands for, or "".
func Message(err error) string {
	if status, ok := errors.AsType[*statusError](err); ok {
		return status.message
	}
	return ""
}

type tooLargeError struct{ limit int64 }

func (e *tooLargeError) Error() string {
	return fmt.Sprintf("the answer is larger than the limit of %d bytes", e.limit)
}
