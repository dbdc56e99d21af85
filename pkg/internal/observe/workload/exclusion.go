package workload

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// readExclusions reads what keeps a set's pods away from other pods, and notes
// what of it we do not model. It returns the nodes that running pods rule out, with the cause.
func (g *gang) readExclusions(set *podSet) map[string]string {
	taken := map[string]string{}
	g.readAntiAffinity(set, taken)
	g.readDevices(set, taken)
	maps.DeleteFunc(taken, func(node, _ string) bool { return g.runsOn(node) })
	g.readPorts(set)
	if g.record.Scheduler == kai {
		g.readKAIRefusals(set, taken)
	}
	set.apart = set.apart || set.single

	unmodelled := map[string]text{
		"gpu-fraction": set.Metadata.Annotations["gpu-fraction"],
		"gpu-memory":   set.Metadata.Annotations["gpu-memory"],
	}
	for _, term := range set.Spec.Affinity.Pod.Required {
		unmodelled["a required podAffinity"] = cmp.Or(term.TopologyKey, text{line: set.line})
	}
	for _, gate := range set.Spec.SchedulingGates {
		unmodelled["schedulingGates"] = gate.Name
	}
	for _, spread := range set.Spec.Spread {
		if spread.WhenUnsatisfiable.value == "DoNotSchedule" {
			unmodelled["topologySpreadConstraints"] = spread.WhenUnsatisfiable
		}
	}
	const networkMode = "volcano.sh/network-topology-mode"
	if mode := cmp.Or(g.Metadata.Labels[networkMode], set.Metadata.Annotations[networkMode]); mode.value == "hard" {
		unmodelled[networkMode] = mode
	}
	for what, t := range unmodelled {
		if t.line != 0 {
			g.note("not-modelled", t.line, what, "")
		}
	}
	return taken
}

func (g *gang) readAntiAffinity(set *podSet, taken map[string]string) {
	for _, term := range set.Spec.Affinity.PodAnti.Required {
		line := term.TopologyKey.line
		if term.TopologyKey.value != hostname || term.NamespaceSelector != nil ||
			len(term.Namespaces)+len(term.MatchLabelKeys)+len(term.MismatchLabelKeys) > 0 {
			g.note("not-modelled", line, "a podAntiAffinity beyond one host and namespace", "")
			continue
		}
		if term.Selector == nil {
			continue // it selects no pod, where an empty one selects all
		}
		selector, err := term.Selector.parse()
		if err != nil {
			g.note("not-modelled", line, "a labelSelector that is not valid", "")
			continue
		}
		set.apart = true
		set.single = set.single || selector.Matches(labels.Set(set.labels))
		running := g.cluster.List(neighbours(g.Metadata.Namespace))
		if running.State != snapshot.Listed {
			g.note("nodes-unread", line, "the labels of running pods, for podAntiAffinity", "")
		}
		for _, pod := range running.Objects {
			phase := pod.Fields["status.phase"]
			if phase != "Succeeded" && phase != "Failed" && selector.Matches(labels.Set(below(pod, "metadata.labels"))) {
				taken[pod.Fields["spec.nodeName"]] = "with a pod to keep away from"
			}
		}
	}
}

// readDevices knows one kind of DRA claim: that for a ComputeDomain's channel, of which a node has one.
func (g *gang) readDevices(set *podSet, taken map[string]string) {
	for _, claim := range set.Spec.ResourceClaims {
		if claim.Template != "" && slices.ContainsFunc(g.inventories[computeDomains].objects, func(o snapshot.Object) bool {
			return o.Namespace == g.Metadata.Namespace && o.Fields["spec.channel.resourceClaimTemplate.name"] == claim.Template
		}) {
			set.channel = true
		} else {
			g.note("not-modelled", claim.Name.line, "a resource claim that is no ComputeDomain's", "")
		}
	}
	if !set.channel {
		return
	}
	set.single = true
	if g.inventories[computeDomains].state == snapshot.NotServed {
		g.note("api-not-served", set.line, computeDomains, "")
	}
	const results = "status.allocation.devices.results"
	for _, claim := range g.read(deviceClaims, scheduling.Nodes, set.line).objects {
		if slices.Contains(scheduling.Column(claim, results, "driver"), "compute-domain.nvidia.com") {
			for _, pool := range scheduling.Column(claim, results, "pool") { // the driver names a pool after its node
				taken[pool] = "in another ComputeDomain"
			}
		}
	}
}

func (g *gang) readPorts(set *podSet) {
	for _, c := range set.Spec.Containers {
		for _, port := range c.Ports {
			if port.HostPort.value > 0 || set.Spec.HostNetwork {
				set.single = true
				g.note("not-modelled", cmp.Or(port.HostPort.line, port.ContainerPort.line), "ports on the host", "")
				return
			}
		}
	}
	// KubeRay gives every Ray container a metrics port.
	if g.isRay() && set.Spec.HostNetwork && !set.helper {
		set.single = true
		g.note("ray-host-ports", 0, "", "")
	}
}

// readKAIRefusals finds the nodes whose free GPUs KAI does not give to a pod that asks the device plugin for them.
func (g *gang) readKAIRefusals(set *podSet, taken map[string]string) {
	const pool = "kai.scheduler/node-pool"
	sharded := g.label(pool).line != 0
	for i := range g.fleet.nodes {
		n := &g.fleet.nodes[i]
		_, pooled := n.label(pool)
		sharded = sharded || pooled
		if strategy, _ := n.label(snapshot.LabelMIGStrategy); strategy != "mixed" || set.requests[gpu] == 0 {
			continue
		}
		for name, amount := range n.Allocatable {
			if amount > 0 && strings.HasPrefix(name, "nvidia.com/mig-") {
				taken[n.Name] = "with mixed MIG, where KAI gives out no whole GPU"
			}
		}
	}
	if sharded {
		g.note("not-modelled", 0, pool, "")
	}
	if set.requests[gpu] == 0 {
		return
	}
	for _, slice := range g.read(deviceSlices, scheduling.Nodes, set.line).objects {
		if strings.Contains(slice.Fields["spec.driver"], "gpu") {
			taken[slice.Fields["spec.nodeName"]] = "with GPUs offered by DRA, where KAI gives out no nvidia.com/gpu"
		}
	}
}
