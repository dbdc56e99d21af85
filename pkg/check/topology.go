package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	kaiComponent     = "kai-scheduler"
	kaiFloor         = "Deployment.kai-scheduler.version"
	computeDomainAPI = "computedomains.resource.nvidia.com"
	hostLevel        = "kubernetes.io/hostname"
	syncStatuses     = "status.schedulerTopologyStatuses"
)

func topologyChecks() []definition {
	return []definition{{
		name: "mnnvl-topology", phase: checkname.Deployment, needsGPUNode: true,
		passes: "Every GPU node has `nvidia.com/gpu.clique`. A KAI Topology has that level, and all its levels are " +
			"valid and on every GPU node. KAI is healthy and meets `Deployment.kai-scheduler.version`. A " +
			"ClusterTopologyBinding refers to that Topology and is in sync, if the recipe has Grove. The ComputeDomain API is " +
			"served.",
		inapplicable: "no KAI",
		needs:        nvlinkNeeds,
		revisions:    revision{bounds: []string{kaiFloor}, judge: judgeNVLink}.inBothEditions(),
	}}
}

func kaiTopologyNeed() snapshot.Need {
	return snapshot.Need{Type: "topologies.kai.scheduler", Fields: []string{"spec.levels.*.nodeLabel"}}
}

func groveBindingNeed() snapshot.Need {
	return snapshot.Need{Type: "clustertopologybindings.grove.io", Fields: []string{
		"metadata.generation", "status.observedGeneration", "spec.levels.*.key",
		"spec.schedulerTopologyBindings.*.schedulerName", "spec.schedulerTopologyBindings.*.topologyReference",
		syncStatuses + ".*.schedulerName", syncStatuses + ".*.inSync",
	}}
}

func nvlinkNeeds(r *recipe.Recipe) snapshot.Needs {
	needs := snapshot.Needs{
		Objects: []snapshot.Need{kaiTopologyNeed()}, APIs: []string{computeDomainAPI},
		Words: []string{snapshot.LabelClique, hostLevel, "topology.kubernetes.io/zone", kaiComponent},
	}
	if r.Component("grove") != nil {
		needs.Objects = append(needs.Objects, groveBindingNeed())
	}
	return needs
}

func judgeNVLink(in input) Result {
	kai := in.recipe.Component(kaiComponent)
	if kai == nil {
		return notApplicable("the recipe does not install " + kaiComponent)
	}
	f := in.findings()
	s := in.snapshot
	counted := s.CountTopology()
	f.cliques(s, counted)
	f.running(s, *kai)
	if _, ok := threshold(in.recipe, kaiFloor); !ok {
		f.errorf("the recipe has no constraint %s to tell whether KAI is new enough", kaiFloor)
	}
	f.newEnough(in, *kai, kaiFloor)
	f.served(s, "multi-node NVLink", computeDomainAPI)
	seen := cliqueSizes(counted) + f.cliqueTopology(in, counted)
	r := f.result("every GPU node is in an NVLink clique, and the schedulers' topology has the cliques as a level", seen,
		"GPU feature discovery labels the nodes that are on a fabric; 'aicr recipe --values-dir DIR' writes the Topology and its binding.")
	if len(counted.Cliques) > 0 {
		r.Seen = seen
	}
	return r
}

func (f *findings) cliques(s *snapshot.Snapshot, counted snapshot.Topology) {
	total, in := snapshot.Count(s.GPUNodes()), counted.Levels[snapshot.LabelClique]
	switch {
	case !f.known(snapshot.ListNodes, s.State(snapshot.ListNodes)):
	case total == 0:
		f.failf("the cluster has no GPU node")
	case counted.Levels == nil || in > total:
		f.errorf("the snapshot does not have the nodes' own labels ('aicr snapshot' takes one that does)")
	case in < total:
		f.failf("%d of %s lack the label %s", total-in, plural(total, "GPU node"), snapshot.LabelClique)
	case len(counted.Cliques) > 0 && counted.Cliques[0].Nodes == 1:
		f.warnf("no clique has more than one node, so no NVLink gang can span nodes")
	}
}

func cliqueSizes(counted snapshot.Topology) string {
	var sizes []string
	for _, c := range counted.Cliques {
		sizes = append(sizes, plural(c.Count, "clique")+" of "+plural(c.Nodes, "node"))
	}
	return strings.Join(sizes, ", ")
}

// cliqueTopology wants one sound Topology with the cliques as a level. Others
// may be another team's, so their faults count only if there is no such one.
func (f *findings) cliqueTopology(in input, counted snapshot.Topology) (seen string) {
	list := in.snapshot.List(kaiTopologyNeed())
	if !f.known(kaiTopologyNeed().Key(), list.State) {
		return ""
	}
	var flawed []findings
	for _, topology := range list.Objects {
		levels := scheduling.Column(topology, "spec.levels", "nodeLabel")
		if !slices.Contains(levels, snapshot.LabelClique) {
			continue
		}
		own := in.findings()
		own.levels(topology.Name, levels, counted, snapshot.Count(in.snapshot.GPUNodes()))
		seen = fmt.Sprintf("; Topology %s has the levels %s", topology.Name, strings.Join(levels, ", "))
		if in.recipe.Component("grove") != nil {
			own.binding(in.snapshot, topology.Name, levels)
			seen += ", and Grove is in sync with it"
		}
		if len(own.failures)+len(own.errs) == 0 {
			return seen
		}
		flawed = append(flawed, own)
	}
	if len(flawed) == 0 {
		f.failf("no KAI Topology has the level %s", snapshot.LabelClique)
	}
	for _, own := range flawed {
		f.failures, f.errs = append(f.failures, own.failures...), append(f.errs, own.errs...)
	}
	return ""
}

func (f *findings) levels(name string, levels []string, counted snapshot.Topology, gpuNodes int) {
	const most = 16
	if len(levels) > most {
		f.failf("Topology %s has %d levels, and KAI allows %d", name, len(levels), most)
	}
	for i, level := range levels {
		switch on := counted.Levels[level]; {
		case slices.Index(levels, level) < i:
			f.failf("Topology %s has the level %s twice", name, level)
		case level == hostLevel && i < len(levels)-1:
			f.failf("Topology %s has a level below %s, which must be the last", name, hostLevel)
		case level != snapshot.LabelClique && counted.Levels != nil && on < gpuNodes:
			f.failf("Topology %s has the level %s, which %d of %s lack", name, level, gpuNodes-on, plural(gpuNodes, "GPU node"))
		}
	}
}

// binding wants a ClusterTopologyBinding that refers to the Topology and is in sync with it.
func (f *findings) binding(s *snapshot.Snapshot, topology string, levels []string) {
	list := s.List(groveBindingNeed())
	if !f.known(groveBindingNeed().Key(), list.State) {
		return
	}
	fault := "no ClusterTopologyBinding refers to Topology " + topology
	for _, b := range list.Objects {
		// Without a reference, Grove makes a Topology of the binding's own name.
		refersTo := kaiEntry(b, "spec.schedulerTopologyBindings", "topologyReference", b.Name)
		lead := "ClusterTopologyBinding " + b.Name
		switch observed := b.Fields["status.observedGeneration"]; {
		case refersTo != topology:
		case !slices.Equal(scheduling.Column(b, "spec.levels", "key"), levels):
			fault = lead + " has other levels than Topology " + topology
		case kaiEntry(b, syncStatuses, "inSync", "") != "true":
			fault = lead + " is not in sync with Topology " + topology
		case observed != "" && observed != b.Fields["metadata.generation"]:
			fault = lead + " was changed, and Grove has not acted yet"
		default:
			return
		}
	}
	f.failf("%s", fault)
}

// kaiEntry returns a field of the item for KAI in one of a binding's lists by scheduler.
func kaiEntry(binding snapshot.Object, list, field, fallback string) string {
	if i := slices.Index(scheduling.Column(binding, list, "schedulerName"), kaiComponent); i >= 0 {
		return binding.Fields[fmt.Sprintf("%s.%d.%s", list, i, field)]
	}
	return fallback
}
