package probe

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/inference"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	// InferenceCheck is the name of the check that measures an endpoint.
	InferenceCheck = "inference-perf"
	dynamo         = "dynamo-platform"
	dynamoRole     = "nvidia.com/dynamo-component-type"
)

// count reads a setting that is a whole number above zero.
func count(r *recipe.Recipe, check, name string, usual int) (int, error) {
	text := cmp.Or(probing.Setting(r, check, name), strconv.Itoa(usual))
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > inference.MaxConcurrency {
		return 0, fmt.Errorf("the recipe's %s is %q; make it a whole number from 1 to %d", name, text, inference.MaxConcurrency)
	}
	return n, nil
}

// StreamsPerGPU is the recipe's load for each GPU.
func StreamsPerGPU(r *recipe.Recipe) (int, error) {
	return count(r, InferenceCheck, "inference-concurrency-per-gpu", 16)
}

func (t *trial) inference(ctx context.Context) error {
	perGPU, err := StreamsPerGPU(t.Recipe)
	if err != nil {
		return err
	}
	endpoint, model, err := t.servingEndpoint(ctx)
	if err != nil {
		return err
	}
	// Nothing tells how many GPUs stand behind an endpoint, and recipes' floors are for one node's.
	perNode := 1
	for _, g := range t.Live.GPUNodes() {
		if len(g.Members) == 0 {
			perNode = max(perNode, node{group: &g}.devices())
		}
		for _, member := range g.Members {
			perNode = max(perNode, node{member, &g}.devices())
		}
	}
	streams := min(cmp.Or(t.Concurrency, perGPU*perNode), inference.MaxConcurrency)
	t.notef("keeping %d requests to %s in flight", streams, model)
	load, err := endpoint.Measure(ctx, model, streams)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		t.attempt.Detail = err.Error()
	}
	load.Given = t.Endpoint != ""
	t.record(func(seen *snapshot.Probes) { seen.Inference = &load })
	return nil
}

// servingEndpoint finds an endpoint that serves the recipe's model, or any model if the recipe names none.
func (t *trial) servingEndpoint(ctx context.Context) (inference.Endpoint, string, error) {
	endpoints, err := t.endpoints(ctx)
	if err != nil {
		return inference.Endpoint{}, "", err
	}
	want, err := probing.Setting(t.Recipe, InferenceCheck, "inference-model"), blocked(snapshot.ObstacleNoEndpoint, "")
	for _, e := range endpoints {
		models, failure := e.Models(ctx)
		switch {
		case failure != nil:
			err = blocked(snapshot.ObstacleUnreachable, "%v", failure)
		case len(models) > 0 && (want == "" || slices.Contains(models, want)):
			return e, cmp.Or(want, models[0]), nil
		default:
			err = blocked(snapshot.ObstacleNoEndpoint, "the one found serves [%.200s], not %s", strings.Join(models, ", "), cmp.Or(want, "a model"))
		}
	}
	return inference.Endpoint{}, "", err
}

// endpoints returns the user's endpoint, or else the Dynamo frontends, through the API server.
func (t *trial) endpoints(ctx context.Context) ([]inference.Endpoint, error) {
	if t.Endpoint != "" {
		transport := http.DefaultTransport.(*http.Transport).Clone()
		transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 0, inference.MaxConcurrency
		return []inference.Endpoint{{Client: &http.Client{Transport: transport}, URL: t.Endpoint, Token: t.Token}}, nil
	}
	if t.Recipe.Component(dynamo) == nil {
		return nil, nil
	}
	var services corev1.ServiceList
	err := t.api.get(ctx, "/api/v1/services", &services)
	var found []inference.Endpoint
	for _, s := range services.Items {
		if cmp.Or(s.Spec.Selector[dynamoRole], s.Labels[dynamoRole]) == "frontend" && len(s.Spec.Ports) > 0 {
			path := proxy(probing.Object{Namespace: s.Namespace, Name: s.Name, Port: fmt.Sprint(s.Spec.Ports[0].Port)})
			found = append(found, inference.Endpoint{Client: t.api.HTTP, URL: t.api.Server.JoinPath(path).String()})
		}
	}
	return found, err
}
