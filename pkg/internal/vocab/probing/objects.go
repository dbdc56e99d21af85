package probing

import (
	"cmp"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// The settings that name what a probe talks to. Each starts with its check's name.
const (
	ExporterSetting     = "accelerator-metrics.service"
	PrometheusSetting   = "ai-service-metrics.service"
	GatewaySetting      = "inference-gateway.gateway"
	GatewayClassSetting = "inference-gateway.class"
	AutoscalerSetting   = "cluster-autoscaling.status"
)

// Object is something in the cluster that a probe talks to.
type Object struct {
	Namespace, Name, Port string
}

// Service is the object as the API server's proxy takes it.
func (o Object) Service() string { return o.Name + ":" + o.Port }

// Exporter is the DCGM exporter's Service. Like the others it has, unless the
// recipe says otherwise, the name that its operator gives it under any release.
func Exporter(r *recipe.Recipe) Object {
	return Object{namespaceOf(r, "gpu-operator"), "nvidia-dcgm-exporter", "9400"}.or(r, ExporterSetting)
}

// Prometheus is its Service.
func Prometheus(r *recipe.Recipe) Object {
	return Object{namespaceOf(r, "kube-prometheus-stack"), "prometheus-operated", "9090"}.or(r, PrometheusSetting)
}

// Gateway is both the Gateway and its Service.
func Gateway(r *recipe.Recipe) Object {
	return Object{namespaceOf(r, "agentgateway"), "inference-gateway", "80"}.or(r, GatewaySetting)
}

// GatewayClass has no namespace.
func GatewayClass(r *recipe.Recipe) Object {
	return Object{Name: "agentgateway"}.or(r, GatewayClassSetting)
}

// AutoscalerStatus is the ConfigMap that the Cluster Autoscaler writes.
func AutoscalerStatus(r *recipe.Recipe) Object {
	return Object{Namespace: "kube-system", Name: "cluster-autoscaler-status"}.or(r, AutoscalerSetting)
}

func namespaceOf(r *recipe.Recipe, component string) string {
	return cmp.Or(r.Component(component), &recipe.Component{}).Namespace
}

// or takes the parts that a setting has, of [NAMESPACE/]NAME[:PORT].
func (o Object) or(r *recipe.Recipe, setting string) Object {
	check, _, _ := strings.Cut(setting, ".")
	rest, port, _ := strings.Cut(strings.TrimSpace(Setting(r, check, setting)), ":")
	namespace, name, scoped := strings.Cut(rest, "/")
	if !scoped {
		namespace, name = "", rest
	}
	return Object{cmp.Or(namespace, o.Namespace), cmp.Or(name, o.Name), cmp.Or(port, o.Port)}
}
