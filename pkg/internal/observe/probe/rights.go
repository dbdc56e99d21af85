package probe

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// allow makes the rule for a type, given as a plural and a group: deployments.apps.
func allow(resource, verbs string, names ...string) []rbacv1.PolicyRule {
	plural, group, _ := strings.Cut(resource, ".")
	return []rbacv1.PolicyRule{{APIGroups: []string{group}, Resources: []string{plural}, Verbs: strings.Fields(verbs), ResourceNames: names}}
}

func (k kind) allow(verbs string) []rbacv1.PolicyRule {
	if group, _, grouped := strings.Cut(k.apiVersion, "/"); grouped {
		return allow(k.plural+"."+group, verbs)
	}
	return allow(k.plural, verbs)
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
	return slices.Concat(allow("namespaces", "create get delete"), leaseKind().allow("create"),
		allow("leases.coordination.k8s.io", "get patch", heartbeatName), secretKind().allow("create"))
}

func podRights() []rbacv1.PolicyRule {
	return slices.Concat(namespaceRights(), podKind().allow("create list"), allow("pods/log", "get"))
}

func gpuPodRights(*recipe.Recipe) []rbacv1.PolicyRule {
	return slices.Concat(podRights(), podKind().allow("deletecollection"))
}

func isolationRights(r *recipe.Recipe) []rbacv1.PolicyRule {
	if offersGPUs(r) {
		return slices.Concat(gpuPodRights(r), allow(resourceClaims, "create"))
	}
	return gpuPodRights(r)
}

func draRights(r *recipe.Recipe) []rbacv1.PolicyRule {
	rules := slices.Concat(isolationRights(r), allow(resourceClaims, "get"), allow("resourceslices.resource.k8s.io", "list"))
	if !offersGPUs(r) {
		rules = append(rules, computeDomainKind().allow("create")...)
	}
	return with(r, draDriver, rules)
}

func exporterRights(r *recipe.Recipe) []rbacv1.PolicyRule {
	return with(r, gpuOperator, allow("services/proxy", "get", exporterService))
}

func prometheusRights(r *recipe.Recipe) []rbacv1.PolicyRule {
	return with(r, monitoring, allow("services/proxy", "get", prometheusService))
}

func podScalingRights(r *recipe.Recipe) []rbacv1.PolicyRule {
	return with(r, adapter, podRights(), deploymentKind().allow("create"), scalerKind().allow("create patch"),
		kind{"external.metrics.k8s.io/v1beta1", "", scalingMetric(r)}.allow("list"))
}

func nodeScalingRights(r *recipe.Recipe) []rbacv1.PolicyRule {
	return slices.Concat(gpuPodRights(r), allow(nodePools, "list"), allow("configmaps", "get", autoscalerStatus), allow("events", "list"))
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
		allow("services/proxy", "get", gatewayService))
}

func gangRights(r *recipe.Recipe) (rules []rbacv1.PolicyRule) {
	for _, s := range schedulersOf(r) {
		rules = slices.Concat(rules, podRights(), s.groupKind().allow("create"))
	}
	return rules
}

func placementRights(r *recipe.Recipe) []rbacv1.PolicyRule {
	return with(r, kai, podRights(), allow("podgroups.scheduling.run.ai", "create"), allow("topologies.kai.scheduler", "list"))
}

func allReduceRights(r *recipe.Recipe) []rbacv1.PolicyRule {
	if slices.Contains(phaseOf(r, AllReduceCheck+"-nvls").Checks, AllReduceCheck+"-nvls") {
		return slices.Concat(gpuPodRights(r), computeDomainKind().allow("create"))
	}
	return gpuPodRights(r)
}

// inferenceRights cannot name the frontend's Service, which is called after the user's deployment.
func inferenceRights(r *recipe.Recipe) []rbacv1.PolicyRule {
	return with(r, dynamo, serviceKind().allow("list"), allow("services/proxy", "get create"))
}
