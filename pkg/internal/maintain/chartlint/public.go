package chartlint

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// internalBy has the annotations that keep each service's load balancers off the internet.
var internalBy = map[string]map[string]string{
	"aks": {"service.beta.kubernetes.io/azure-load-balancer-internal": "true"},
	"eks": {"service.beta.kubernetes.io/aws-load-balancer-scheme": "internal", "service.beta.kubernetes.io/aws-load-balancer-internal": "true"},
	"gke": {"networking.gke.io/load-balancer-type": "Internal", "cloud.google.com/load-balancer-type": "Internal"},
	"oke": {"service.beta.kubernetes.io/oci-load-balancer-internal": "true", "oci-network-load-balancer.oraclecloud.com/internal": "true"},
}

// publicServices takes a Gateway for a LoadBalancer, as its controllers do, unless its parameters say otherwise.
func (in *cluster) publicServices(rel *release, service string) []Fault {
	var faults []Fault
	for _, o := range rel.objects {
		switch {
		case o.Group == "" && o.Kind == "Service":
			if isPublic(o.root, "ClusterIP", service) {
				faults = append(faults, faultf(PublicService,
					"%s is a load balancer that is open to all; make it ClusterIP or internal, or set loadBalancerSourceRanges", o))
			}
		case o.Group == "gateway.networking.k8s.io" && o.Kind == "Gateway":
			if !isInternal(pairs(o.root, "spec", "infrastructure", "annotations"), service) && isPublic(in.serviceOf(o), "LoadBalancer", service) {
				faults = append(faults, faultf(PublicService,
					"%s gets a load balancer that is open to all; give it parameters that make its Service ClusterIP", o))
			}
		}
	}
	return faults
}

// serviceOf is what a Gateway's parameters lay over its Service, in agentgateway's form; or nil.
func (in *cluster) serviceOf(gateway object) *yaml.Node {
	ref := pairs(gateway.root, "spec", "infrastructure", "parametersRef")
	for _, o := range in.objects {
		if o.Group == ref["group"] && o.Kind == ref["kind"] && o.name == ref["name"] && o.namespace == gateway.namespace {
			return yamldoc.Get(o.root, "spec", "service")
		}
	}
	return nil
}

func isPublic(root *yaml.Node, defaultType, service string) bool {
	kind := cmp.Or(yamldoc.Text(root, "spec", "type"), defaultType)
	annotations := pairs(root, "metadata", "annotations")
	var ranges []string
	for _, r := range items(root, "spec", "loadBalancerSourceRanges") {
		ranges = append(ranges, r.Value)
	}
	if len(ranges) == 0 {
		ranges = strings.Fields(strings.ReplaceAll(annotations["service.beta.kubernetes.io/load-balancer-source-ranges"], ",", " "))
	}
	open := len(ranges) == 0 || slices.ContainsFunc(ranges, func(r string) bool { return strings.HasSuffix(r, "/0") })
	return kind == "LoadBalancer" && open && !isInternal(annotations, service)
}

func isInternal(annotations map[string]string, service string) bool {
	if annotations["service.beta.kubernetes.io/aws-load-balancer-scheme"] == "internet-facing" { // it overrules the older one
		return false
	}
	for key, value := range internalBy[service] {
		if strings.EqualFold(annotations[key], value) {
			return true
		}
	}
	return false
}
