package probe

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/kube"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	gatewayComponent = "agentgateway"
	backendPort      = 8080
)

func routeKind() kind { return kind{"gateway.networking.k8s.io/v1", "HTTPRoute", "httproutes"} }

// gateway routes one path, which no user's request has, to a pod of its own, and fetches it through the gateway.
func (t *trial) gateway(ctx context.Context) error {
	if t.Recipe.Component(gatewayComponent) == nil {
		return nil
	}
	gateway := probing.Gateway(t.Recipe)
	t.notef("sending a request through the gateway")
	path, token := "/"+t.namespace.name, rand.Text()
	err := t.create(ctx, routeKind(), routeKind().object(t.check, object{
		"parentRefs": []object{{"name": gateway.Name, "namespace": gateway.Namespace}},
		"rules": []object{{
			"matches":     []object{{"path": object{"type": "Exact", "value": path}}},
			"backendRefs": []object{{"name": t.check, "port": backendPort}},
		}},
	}))
	if err == nil {
		err = t.serve(ctx, path, token)
	}
	if err != nil {
		return err
	}
	var seen snapshot.Route
	defer t.record(func(all *snapshot.Probes) { all.Route = &seen })
	var last error
	err = poll(ctx, func() (done bool, err error) {
		if !seen.Accepted {
			seen.Accepted, err = t.routeAccepted(ctx)
			if !seen.Accepted {
				return false, err
			}
		}
		page, err := t.api.Once(ctx, kube.Request{Method: http.MethodGet, URI: proxy(gateway) + path})
		seen.Answered = strings.Contains(string(page.Body), token)
		if ctx.Err() == nil {
			last = err
		}
		if apierrors.IsForbidden(err) {
			return false, err
		}
		return seen.Answered, nil
	})
	if says(last, "error trying to reach service") {
		return reached(last)
	} else if last != nil {
		t.attempt.Detail = last.Error()
	}
	return unlessLate(err)
}

// serve starts a web server whose one page holds the token.
func (t *trial) serve(ctx context.Context, path, token string) error {
	pod := t.shellPod("backend", fmt.Sprintf(`echo "$TOKEN" >/tmp%s && exec httpd -f -p %d -h /tmp`, path, backendPort))
	c := &pod.Spec.Containers[0]
	c.Env = []corev1.EnvVar{{Name: "TOKEN", Value: token}}
	c.ReadinessProbe = &corev1.Probe{PeriodSeconds: 1, ProbeHandler: corev1.ProbeHandler{
		HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(backendPort)},
	}}
	err := t.create(ctx, serviceKind(), serviceKind().object(t.check,
		corev1.ServiceSpec{Selector: pod.Labels, Ports: []corev1.ServicePort{{Port: backendPort}}}))
	if err == nil {
		_, err = t.await(ctx, ready, pod)
	}
	return err
}

func (t *trial) routeAccepted(ctx context.Context) (bool, error) {
	type parent struct{ Conditions []metav1.Condition }
	var route struct{ Status struct{ Parents []parent } }
	err := t.api.get(ctx, t.path(routeKind())+"/"+t.check, &route)
	return slices.ContainsFunc(route.Status.Parents, func(p parent) bool {
		return slices.ContainsFunc(p.Conditions, func(c metav1.Condition) bool {
			return c.Type == "Accepted" && c.Status == metav1.ConditionTrue
		})
	}), err
}
