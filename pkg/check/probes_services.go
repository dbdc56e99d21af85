package check

import (
	"slices"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	gatewayComponent = "agentgateway"
	dynamo           = "dynamo-platform"
	trainer          = "kubeflow-trainer"
)

func serviceChecks() []definition {
	return []definition{
		definition{
			name: "robust-controller", phase: checkname.Conformance, requirement: "robust_controller",
			passes: "Each of Kubeflow Trainer, Dynamo and KubeRay in the recipe is healthy. The first two's own webhooks " +
				"refuse an invalid object; KubeRay, which has none, gives a suspended RayCluster a status.",
			inapplicable: "none of the three",
			probe:        &Probe{Name: "controllers", Deadline: 2 * time.Minute, Rights: controllerRights},
		}.judgedBy(probeJudge{
			about: []string{dynamo, trainer, scheduling.RayOperator}, judge: (*probed).controllers,
			wants: "each AI operator is healthy, and answers a test object",
			next:  "See the operator's log, and 'kubectl get validatingwebhookconfigurations'.",
		}.inBothEditions()...),
		definition{
			name: "inference-gateway", phase: checkname.Conformance, requirement: "ai_inference",
			passes: "The GatewayClass is accepted, the Gateway is programmed, and a request to its port 80 reaches the " +
				"backend of a new HTTPRoute. They are `agentgateway` and `inference-gateway` unless the settings name others.",
			inapplicable: "no agentgateway",
			needs:        gatewayNeeds,
			probe:        &Probe{Name: "gateway", Deadline: 3 * time.Minute, Rights: gatewayRights},
			settings:     objectSettings(probing.GatewaySetting, probing.GatewayClassSetting),
		}.judgedBy(probeJudge{
			about: []string{gatewayComponent, gatewayComponent + "-crds"}, through: gatewayComponent, judge: (*probed).gateway,
			wants: "the gateway is programmed, and passes a request on to a new route",
			next:  "See 'kubectl describe gateway -A' and the log of the gateway's controller.",
		}.inBothEditions()...),
	}
}

func controllerRights(r *recipe.Recipe) []Right {
	return slices.Concat(
		with(r, dynamo, append(namespaceRights(), allow("dynamographdeployments.nvidia.com", "create"))...),
		with(r, trainer, append(namespaceRights(), allow("trainjobs.trainer.kubeflow.org", "create"))...),
		with(r, scheduling.RayOperator, append(namespaceRights(), allow("rayclusters.ray.io", "create get"))...))
}

func gatewayRights(r *recipe.Recipe) []Right {
	return with(r, gatewayComponent, append(podRights(), allow("services", "create"),
		allow("httproutes.gateway.networking.k8s.io", "create get"), allow("services/proxy", "get", probing.Gateway(r).Service()))...)
}

func (p *probed) controllers() string {
	var seen []string
	for _, c := range p.components(p.recipe) {
		switch p.seen.Controllers[c.Name] {
		case snapshot.ReactionRejected:
			seen = append(seen, "the webhook of "+c.Name+" refused an invalid object")
		case snapshot.ReactionReconciled:
			seen = append(seen, c.Name+" reconciled a new object")
		case snapshot.ReactionAdmitted:
			p.failf("%s: an invalid object was admitted, so its webhook is not in force", c.Name)
		case snapshot.ReactionWebhookDown:
			p.failf("%s: its webhook does not answer", c.Name)
		case snapshot.ReactionNone:
			p.failf("%s: a new object got no status in time", c.Name)
		default:
			p.recorded(false)
		}
	}
	return strings.Join(seen, "; ")
}

func gatewayRules(r *recipe.Recipe) []recipe.ResourceRule {
	return []recipe.ResourceRule{{
		Type: "gatewayclasses.gateway.networking.k8s.io", Name: probing.GatewayClass(r).Name,
		Fields: map[string]string{"status.conditions.Accepted.status": "True"},
	}, {
		Type: "gateways.gateway.networking.k8s.io", Name: probing.Gateway(r).Name,
		Fields: map[string]string{"status.conditions.Programmed.status": "True"},
	}}
}

func gatewayNeeds(r *recipe.Recipe) (needs snapshot.Needs) {
	if r.Component(gatewayComponent) != nil {
		for _, rule := range gatewayRules(r) {
			needs.Objects = append(needs.Objects, ruleNeed(rule))
		}
	}
	return needs
}

func (p *probed) gateway() string {
	owner := recipe.Component{Name: gatewayComponent, Namespace: probing.Gateway(p.recipe).Namespace}
	for _, rule := range gatewayRules(p.recipe) {
		p.resource(p.snapshot, owner, rule)
	}
	switch route := p.seen.Route; {
	case !p.recorded(route != nil):
	case !route.Accepted:
		p.failf("the gateway did not accept a new HTTPRoute in time")
	case !route.Answered:
		p.failf("%s", detailed("the gateway accepted a route, but no request reached its backend", p.attempt.Detail))
	default:
		return "a request went through the gateway to a new route's backend"
	}
	return ""
}
