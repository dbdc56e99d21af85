package check

import (
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const gatewayComponent = "agentgateway"

func serviceProbes() []probeCheck {
	return []probeCheck{{
		name: "robust-controller", revision: 1, judge: (*probed).controllers,
		about: []string{"dynamo-platform", "kubeflow-trainer", "kuberay-operator"},
		wants: "each AI operator is healthy, and answers a test object",
		next:  "See the operator's log, and 'kubectl get validatingwebhookconfigurations'.",
	}, {
		name: "inference-gateway", revision: 1, judge: (*probed).gateway, needs: gatewayNeeds,
		about: []string{gatewayComponent, gatewayComponent + "-crds"}, through: gatewayComponent,
		wants: "the gateway is programmed, and passes a request on to a new route",
		next:  "See 'kubectl describe gateway -A' and the log of the gateway's controller.",
	}}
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

func gatewayRules() []recipe.ResourceRule {
	return []recipe.ResourceRule{{
		Type: "gatewayclasses.gateway.networking.k8s.io", Name: gatewayComponent,
		Fields: map[string]string{"status.conditions.Accepted.status": "True"},
	}, {
		Type: "gateways.gateway.networking.k8s.io", Name: "inference-gateway",
		Fields: map[string]string{"status.conditions.Programmed.status": "True"},
	}}
}

func gatewayNeeds(r *recipe.Recipe) (needs snapshot.Needs) {
	if r.Component(gatewayComponent) != nil {
		for _, rule := range gatewayRules() {
			needs.Objects = append(needs.Objects, ruleNeed(rule))
		}
	}
	return needs
}

func (p *probed) gateway() string {
	for _, rule := range gatewayRules() {
		p.resource(p.snapshot, *p.recipe.Component(gatewayComponent), rule)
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
