package probe

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// Rights returns what the probes of those checks need, beyond reading the cluster.
func Rights(r *recipe.Recipe, checks []string) []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	for _, check := range checks {
		rules = append(rules, probes()[check].rights(r)...)
	}
	return rules
}

// Allow makes the rule for a type, given as a plural and a group: deployments.apps.
func Allow(resource, verbs string, names ...string) []rbacv1.PolicyRule {
	plural, group, _ := strings.Cut(resource, ".")
	return []rbacv1.PolicyRule{{APIGroups: []string{group}, Resources: []string{plural}, Verbs: strings.Fields(verbs), ResourceNames: names}}
}

func (k kind) allow(verbs string) []rbacv1.PolicyRule {
	if group, _, grouped := strings.Cut(k.apiVersion, "/"); grouped {
		return Allow(k.plural+"."+group, verbs)
	}
	return Allow(k.plural, verbs)
}

// with gives the rules only to a recipe that has the component.
func with(r *recipe.Recipe, component string, rules ...[]rbacv1.PolicyRule) []rbacv1.PolicyRule {
	if r.Component(component) == nil {
		return nil
	}
	return slices.Concat(rules...)
}

// namespaceRights serve 'aicr cleanup' too.
func namespaceRights() []rbacv1.PolicyRule {
	return slices.Concat(Allow("namespaces", "create get delete"), leaseKind().allow("create"),
		Allow("leases.coordination.k8s.io", "get patch", heartbeatName), secretKind().allow("create"))
}

func podRights() []rbacv1.PolicyRule {
	return slices.Concat(namespaceRights(), podKind().allow("create list"), Allow("pods/log", "get"))
}

func gpuPodRights(*recipe.Recipe) []rbacv1.PolicyRule {
	return slices.Concat(podRights(), podKind().allow("deletecollection"))
}

func claimRights(r *recipe.Recipe) []rbacv1.PolicyRule {
	return slices.Concat(gpuPodRights(r),
		with(r, draDriver, Allow("resourceclaims.resource.k8s.io", "create get"), Allow("resourceslices.resource.k8s.io", "list")))
}

func exporterRights(r *recipe.Recipe) []rbacv1.PolicyRule {
	return with(r, gpuOperator, Allow("services/proxy", "get", exporterService))
}

func prometheusRights(r *recipe.Recipe) []rbacv1.PolicyRule {
	return with(r, monitoring, Allow("services/proxy", "get", prometheusService))
}

func podScalingRights(r *recipe.Recipe) []rbacv1.PolicyRule {
	return with(r, adapter, podRights(), deploymentKind().allow("create"), scalerKind().allow("create patch"),
		kind{"external.metrics.k8s.io/v1beta1", "", scalingMetric(r)}.allow("list"))
}

func nodeScalingRights(r *recipe.Recipe) []rbacv1.PolicyRule {
	return slices.Concat(gpuPodRights(r), Allow(nodePools, "list"), Allow("configmaps", "get", autoscalerStatus), Allow("events", "list"))
}

func controllerRights(r *recipe.Recipe) (rules []rbacv1.PolicyRule) {
	for _, o := range operatorsOf(r) {
		verbs := "create"
		if o.invalid == nil {
			verbs = "create get"
		}
		rules = slices.Concat(rules, namespaceRights(), o.kind.allow(verbs))
	}
	return rules
}

func gatewayRights(r *recipe.Recipe) []rbacv1.PolicyRule {
	return with(r, gatewayComponent, podRights(), serviceKind().allow("create"), routeKind().allow("create get"),
		Allow("services/proxy", "get", gatewayService))
}

func gangRights(r *recipe.Recipe) (rules []rbacv1.PolicyRule) {
	for _, s := range schedulersOf(r) {
		rules = slices.Concat(rules, podRights(), s.groupKind().allow("create"))
	}
	return rules
}

func placementRights(r *recipe.Recipe) []rbacv1.PolicyRule {
	return with(r, kai, podRights(), Allow("podgroups.scheduling.run.ai", "create"), Allow("topologies.kai.scheduler", "list"))
}

func allReduceRights(r *recipe.Recipe) []rbacv1.PolicyRule {
	if slices.Contains(phaseOf(r, AllReduceCheck+"-nvls").Checks, AllReduceCheck+"-nvls") {
		return slices.Concat(gpuPodRights(r), computeDomainKind().allow("create"))
	}
	return gpuPodRights(r)
}

// inferenceRights cannot name the frontend's Service, which is called after the user's deployment.
func inferenceRights(r *recipe.Recipe) []rbacv1.PolicyRule {
	return with(r, dynamo, serviceKind().allow("list"), Allow("services/proxy", "get create"))
}
