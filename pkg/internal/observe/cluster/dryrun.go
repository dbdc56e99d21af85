package cluster

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/kube"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
)

// DryRun asks whether the API server would take an object, as a new one or in place
// of the one of its name, and stores nothing.
func (c *Client) DryRun(ctx context.Context, plural, version, namespace string, object any) (scheduling.Answer, error) {
	var answer scheduling.Answer
	allowed, err := c.mayCreate(ctx, plural, namespace)
	if err != nil || !allowed {
		return answer, err
	}
	list := listPath(plural, version, namespace)
	_, err = c.api.Do(ctx, kube.Request{Method: http.MethodPost, URI: list + "?dryRun=All&fieldValidation=Strict", Body: object})
	// A name that is taken is the last thing to be found, and a quota or a saved Job's selector refuses only a new one.
	if code := kube.StatusCode(err); code == http.StatusConflict || code == http.StatusForbidden || code == http.StatusUnprocessableEntity {
		if applied, applyErr := c.dryRunApply(ctx, list, object); applied.Exists || code == http.StatusConflict {
			answer, err = applied, applyErr
			answer.Exists = true
		}
	}
	said := kube.Message(err)
	switch code := kube.StatusCode(err); {
	case err == nil:
	case strings.Contains(said, "cannot patch resource"), strings.Contains(said, "does not support dry run"),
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

// dryRunApply tries the object in place of the one that has its name.
func (c *Client) dryRunApply(ctx context.Context, list string, object any) (answer scheduling.Answer, err error) {
	var sent, stored struct {
		Metadata struct{ Name, ResourceVersion string }
		Status   struct {
			Phase, JobDeploymentStatus string
			Conditions                 []struct{ Type, Status string }
		}
	}
	data, _ := json.Marshal(object) // it was just sent as JSON
	_ = json.Unmarshal(data, &sent) // a name that is no string is none
	if sent.Metadata.Name == "" {
		return answer, nil
	}
	response, err := c.api.Do(ctx, kube.Request{
		Method: http.MethodPatch, Apply: true, Body: object,
		URI: list + "/" + url.PathEscape(sent.Metadata.Name) + "?dryRun=All&fieldManager=aicr&force=true",
	})
	if err != nil {
		return answer, err
	}
	_ = json.Unmarshal(response.Body, &stored) // a status of another shape tells of no end
	states := []string{stored.Status.Phase, stored.Status.JobDeploymentStatus}
	for _, condition := range stored.Status.Conditions {
		if condition.Status == "True" {
			states = append(states, condition.Type)
		}
	}
	answer.Exists = stored.Metadata.ResourceVersion != ""
	answer.Ended = slices.ContainsFunc([]string{"Complete", "Completed", "Succeeded", "Failed"}, func(end string) bool { return slices.Contains(states, end) })
	return answer, nil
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
