package probe

import (
	"context"
	"net/http"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
)

// An object is a Kubernetes object, or a part of one, whose Go type is not worth linking in.
type object = map[string]any

// A kind is a type of namespaced object that probes create.
type kind struct{ apiVersion, name, plural string }

func (k kind) in(namespace string) string {
	root := "/apis/"
	if k.apiVersion == "v1" {
		root = "/api/"
	}
	return root + k.apiVersion + "/namespaces/" + namespace + "/" + k.plural
}

func (k kind) object(name string, spec any) object {
	return object{"apiVersion": k.apiVersion, "kind": k.name, "metadata": object{"name": name}, "spec": spec}
}

func podKind() kind     { return kind{"v1", "Pod", "pods"} }
func secretKind() kind  { return kind{"v1", "Secret", "secrets"} }
func serviceKind() kind { return kind{"v1", "Service", "services"} }

// path is where the objects of a kind are, in the run's namespace.
func (t *trial) path(k kind) string { return k.in(t.namespace.name) }

// create makes an object in the run's namespace, and first the namespace.
func (t *trial) create(ctx context.Context, k kind, o any) error {
	if err := t.namespace.open(ctx); err != nil {
		return err
	}
	return t.api.send(ctx, http.MethodPost, t.path(k), o)
}

// proxy is the path at which the API server passes requests on to a Service, given as name:port.
func proxy(o probing.Object) string {
	return serviceKind().in(o.Namespace) + "/" + o.Service() + "/proxy"
}
