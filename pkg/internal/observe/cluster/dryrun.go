package cluster

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/kube"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
)

const dryRunQuery = "?dryRun=All&fieldValidation=Strict"

// DryRun asks whether the API server would take an object, as a new one or in place
// of the one of its name, and stores nothing.
func (c *Client) DryRun(ctx context.Context, plural, version, namespace string, object any) (scheduling.Answer, error) {
	var answer scheduling.Answer
	allowed, err := c.mayCreate(ctx, plural, namespace)
	if err != nil || !allowed {
		return answer, err
	}
	list := listPath(plural, version, namespace)
	response, err := c.api.Do(ctx, kube.Request{Method: http.MethodPost, URI: list + dryRunQuery, Body: object})
	if err == nil {
		answer.After = response.Body
	}
	// A name that is taken is the last thing to be found, and a quota or a saved Job's selector refuses only a new one.
	if code := kube.StatusCode(err); code == http.StatusConflict || code == http.StatusForbidden || code == http.StatusUnprocessableEntity {
		applied, applyErr := c.dryRunApply(ctx, list, namespace, object)
		if applied.Exists = applied.Before != nil || code == http.StatusConflict; applied.Exists {
			answer, err = applied, applyErr
		}
	}
	said := kube.Message(err)
	switch code := kube.StatusCode(err); {
	case err == nil:
	case strings.Contains(said, "cannot patch resource"), strings.Contains(said, "cannot get resource"), strings.Contains(said, "does not support dry run"),
		strings.Contains(said, "ValidatingAdmissionPolicy 'aicr-validate'"): // 'aicr rbac' keeps the probes' account out of this namespace
		return answer, nil
	case code < http.StatusBadRequest, code >= http.StatusInternalServerError, code == http.StatusUnauthorized, code == http.StatusTooManyRequests:
		return answer, err
	default:
		answer.Refusal = said
	}
	answer.Judged = true
	return answer, nil
}

// dryRunApply tries the object in place of the one that has its name, as "kubectl apply" would.
func (c *Client) dryRunApply(ctx context.Context, list, namespace string, object any) (answer scheduling.Answer, err error) {
	var wanted unstructured.Unstructured
	data, _ := json.Marshal(object) // it was just sent as JSON
	if err := wanted.UnmarshalJSON(data); err != nil || wanted.GetName() == "" {
		return answer, err
	}
	wanted.SetNamespace(namespace)
	path := list + "/" + url.PathEscape(wanted.GetName())
	stored, err := c.api.Do(ctx, kube.Request{Method: http.MethodGet, URI: path})
	if err != nil {
		return answer, err
	}
	answer.Before = stored.Body
	patch, err := applyPatch(&wanted, stored.Body)
	if err != nil {
		return answer, err
	}
	if patch.Body == nil { // kubectl sends nothing then, so no policy on updates is asked
		answer.After = stored.Body
		return answer, nil
	}
	patch.URI = path + dryRunQuery
	patched, err := c.api.Do(ctx, patch)
	if err == nil {
		answer.After = patched.Body
	}
	return answer, err
}

// mayCreate tells a missing right from a refusal of the object, since both are answered with 403.
func (c *Client) mayCreate(ctx context.Context, plural, namespace string) (bool, error) {
	resource, group, _ := strings.Cut(plural, ".")
	attributes := map[string]string{"verb": "create", "group": group, "resource": resource, "namespace": namespace}
	response, err := c.api.Do(ctx, kube.Request{
		Method: http.MethodPost, URI: "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
		Body: map[string]any{"spec": map[string]any{"resourceAttributes": attributes}},
	})
	if kube.StatusCode(err) == http.StatusForbidden {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	var review struct{ Status struct{ Allowed bool } }
	err = json.Unmarshal(response.Body, &review)
	return review.Status.Allowed, err
}
