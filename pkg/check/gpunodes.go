package check

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraint"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// GPUNodes names the result that says whether the GPU nodes are healthy.
const GPUNodes = "gpu-nodes"

// nodeBounds start the constraints by which a site allows a number of nodes in one state.
const nodeBounds = "GPU.nodes."

func gpuNodes() definition {
	return definition{
		name: GPUNodes, phase: checkname.Readiness,
		needs: func(r *recipe.Recipe) (needs snapshot.Needs) {
			if probing.OffersGPUs(r) {
				needs.Objects = append(needs.Objects, snapshot.ClaimedGPUs())
			}
			return needs
		},
		revisions: []revision{{judge: judgeGPUNodes}},
	}
}

func judgeGPUNodes(in input) Result {
	const expected = "no GPU node is sick, and one at least is in service"
	f, s, health := in.findings(), in.snapshot, in.health()
	if !f.known(snapshot.ListNodes, s.State(snapshot.ListNodes)) {
		return f.result(expected, "", "")
	}
	if !health.known {
		return Result{Status: NotRun, Reason: "an imported snapshot does not tell its nodes' health; leave out --no-cluster", Omitted: true}
	}

	steps := slices.Concat(f.nodesIn(NodeSick), f.nodesIn(NodeOutOfService))
	total := health.count[NodeHealthy] + health.count[NodeSick] + health.count[NodeOutOfService]
	switch {
	case total == 0:
		f.failf("the cluster has no GPU node")
		steps = append(steps, "Scale the GPU pool up. If it has nodes, see that NFD or the cloud has labelled them.")
	case health.count[NodeHealthy] == 0 && len(f.failures) == 0:
		f.failf("no GPU node is in service: %s", strings.Join(f.warnings, "; "))
		f.warnings, steps = nil, append(steps, backInService)
	}
	if health.unseenClaims && s.Outdated() == "" {
		f.known(snapshot.ClaimedGPUs().Type, s.State(snapshot.ClaimedGPUs().Key()))
	}
	f.otherNodesDown()
	if !listsHealthCheck(in.recipe) {
		f.warnf("the recipe has no health check, so its verdict is never passed; list expected-resources in it")
	}

	seen := fmt.Sprintf("%d of %s healthy", health.count[NodeHealthy], plural(total, "GPU node"))
	r := f.result(expected, seen, strings.Join(slices.Compact(steps), " "))
	r.Seen = seen
	return r
}

const backInService = "Put GPU nodes back in service: 'kubectl uncordon', or remove the label that opts them out."

// nodesIn records the nodes in one state, and returns the steps that would mend a failure.
func (f *findings) nodesIn(state NodeState) (steps []string) {
	for _, nodes := range f.in.health().alike(state) {
		if f.in.tolerates(state) {
			f.warnf("%s", nodes)
			continue
		}
		f.failf("%s", nodes)
		for _, r := range nodes.reasons {
			if state == NodeOutOfService {
				r.next = backInService
			}
			if r.next != "" && !slices.Contains(steps, r.next) {
				steps = append(steps, r.next)
			}
		}
	}
	return steps
}

// tolerates reports whether the nodes in a state are within the recipe's
// bound. Without one, any may be out of service, and none may be sick.
func (in input) tolerates(state NodeState) bool {
	tolerated := state == NodeOutOfService
	for _, c := range slices.Concat(in.recipe.Constraints, in.recipe.Validation.Constraints()) {
		if c.Name != nodeBounds+string(state) {
			continue
		}
		if holds, _ := holdsCount(c, in.health().count[state]); !holds && c.Severity != severityWarning {
			return false
		}
		tolerated = true
	}
	return tolerated
}

func holdsCount(c recipe.Constraint, count int) (bool, error) {
	expr, err := constraint.Parse(c.Value)
	if err != nil {
		return false, err
	}
	return expr.HoldsNumber(float64(count))
}

// judgeNodeBound gives a bound on the nodes in one state a result of its own, as every constraint has.
func judgeNodeBound(in input, c recipe.Constraint, state NodeState) Result {
	f, count := in.findings(), in.health().count[state]
	holds, err := holdsCount(c, count)
	switch {
	case !in.health().known:
		f.errorf("the snapshot lacks %s: it does not tell its nodes' health", c.Name)
	case err != nil:
		f.errorf("cannot compare %d with %s: %v", count, c.Value, err)
	case !holds:
		f.failf("%s %s, and the recipe allows %s", subject(count, nil, "GPU node"), strings.ReplaceAll(string(state), "-", " "), c.Value)
	}
	r := f.result(c.Value, strconv.Itoa(count), cmp.Or(c.Remediation, "Mend the nodes that "+GPUNodes+" names."))
	r.Seen = strconv.Itoa(count)
	return r
}

// otherNodesDown warns of the nodes that are not judged here, since other checks excuse their pods.
func (f *findings) otherNodesDown() {
	count, names := 0, []string(nil)
	for _, n := range f.in.health().othersDown {
		count, names = count+n.Count, append(names, n.Names...)
	}
	if count > 0 {
		f.warnf("%s not ready, but without GPUs", subject(count, names, "node"))
	}
	if s := f.in.snapshot; s.Metadata.LeftOutDown > 0 {
		f.warnf("%s not ready, but outside the node selector", subject(s.Metadata.LeftOutDown, s.LeftOutDown(), "GPU node"))
	}
}

func listsHealthCheck(r *recipe.Recipe) bool {
	for _, phase := range r.Validation.Phases() {
		if slices.ContainsFunc(phase.Checks, func(name string) bool { return lookup(name).health }) {
			return true
		}
	}
	return false
}
