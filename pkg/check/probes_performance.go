package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraint"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	throughputFloor = "inference-throughput"
	ttftCeiling     = "inference-ttft-p99"
	inferenceModel  = "inference-model"
)

func performanceProbes() []probeCheck {
	all := []probeCheck{{
		name: "inference-perf", revision: 1, reads: []string{throughputFloor, ttftCeiling}, judge: (*probed).inference,
		wants: "the recipe's bounds on tokens per second and time to first token",
		next:  "See the server's log. The API server's proxy may be the bottleneck: measure directly with --inference-endpoint.",
	}}
	for _, name := range []string{"nccl-all-reduce-bw", "nccl-all-reduce-bw-net", "nccl-all-reduce-bw-nvls"} {
		all = append(all, probeCheck{
			name: name, revision: 1, reads: []string{name}, judge: (*probed).allReduce,
			needs: func(r *recipe.Recipe) snapshot.Needs { return snapshot.Needs{Words: shapesOf(r, name)} },
			wants: "the recipe's floor on bus bandwidth",
			next:  "Read the log for the transport that NCCL chose, and check the nodes' fabric.",
		})
	}
	return all
}

// shapesOf returns the node shapes that have a floor of their own.
func shapesOf(r *recipe.Recipe, check string) (shapes []string) {
	for _, phase := range checkname.Phases() {
		for _, c := range cmp.Or(r.Validation.Phase(phase), &recipe.Phase{}).Constraints {
			if shape, ok := strings.CutPrefix(c.Name, check+"/"); ok {
				shapes = append(shapes, shape)
			}
		}
	}
	return shapes
}

func (p *probed) setting(name string) string {
	c, _ := threshold(p.recipe, name)
	return strings.TrimSpace(c.Value)
}

// within compares a figure with a bound, which the setting NAME.tolerance may widen. It returns the bound in words.
func (p *probed) within(bound recipe.Constraint, name string, figure float64, unit string) string {
	wanted, slack := bound.Value+" "+unit, 0.0
	if !p.recorded(figure >= 0 && figure < math.MaxFloat32) { // a stored record can hold NaN or infinity
		return wanted
	}
	if text := p.setting(name + ".tolerance"); text != "" {
		digits, isPercent := strings.CutSuffix(text, "%")
		percent, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
		if valid := isPercent && err == nil && percent >= 0 && percent < 100; !valid {
			p.doubtf("%s.tolerance is %q, and must be a percentage such as 10%%", name, text)
			return wanted
		}
		wanted, slack = wanted+", with a tolerance of "+text, percent/100
	}
	expr, err := constraint.Parse(bound.Value)
	holds := false
	for _, x := range []float64{figure, figure / (1 - slack), figure / (1 + slack)} {
		if err == nil && !holds {
			holds, err = expr.HoldsNumber(math.Round(x*1e6) / 1e6) // so that 450 is within 10% of 500
		}
	}
	p.figures = append(p.figures, Figure{Name: name, Value: figure, Unit: unit, Bound: bound.Value, Holds: holds})
	switch shortfall := fmt.Sprintf("measured %s %s, and the recipe needs %s", number(figure), unit, wanted); {
	case err != nil:
		p.doubtf("cannot compare with %s: %v", bound.Name, err)
	case !holds && bound.Severity == severityWarning:
		p.warnf("%s", shortfall)
	case !holds:
		p.failf("%s", shortfall)
		p.next = cmp.Or(bound.Remediation, p.next)
	}
	return wanted
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func (p *probed) allReduce() string {
	run, measured := p.seen.AllReduce[p.name]
	if !p.recorded(measured && run.Bytes > 0) {
		return ""
	}
	if run.Wrong {
		p.failf("the all-reduce gave wrong values")
	} else if run.Unchecked {
		p.warnf("the run did not check its results")
	}
	// A figure from the wrong run says nothing against the hardware.
	if p.representative(run); len(p.doubts) == 0 {
		p.transport(run.Transports)
		p.floor(run)
	}
	where := "on " + covered(p.attempt.Coverage)
	if run.Imported {
		where = "in an imported log"
	}
	return fmt.Sprintf("%s GB/s (in place %s) at %d bytes, %s", number(run.BusBandwidth), number(run.InPlace), run.Bytes, where)
}

// representative records a doubt about a run that is not the one the floor is for.
func (p *probed) representative(run snapshot.AllReduce) {
	doubt := func(format string, args ...any) {
		p.doubtf(format, args...)
		p.advice = "Run all_reduce_perf to its end, on the recipe's hardware, with a rank for every GPU."
	}
	if run.CutShort {
		doubt("the log is cut short, so its last row may not be the largest size")
	}
	want := p.recipe.Criteria.Accelerator
	for _, model := range run.Models {
		if want != "" && want != "any" && snapshot.Accelerator(model) != want {
			doubt("the log is of %s, and the recipe is for %s", model, want)
		}
	}
	least, err := strconv.Atoi(p.setting(p.name + ".min-nodes"))
	if err != nil {
		least = 2
	}
	switch {
	case run.Ranks == 0:
		p.warnf("the log lists no devices, so it does not show what it ran on")
	case run.Hosts < least:
		doubt("the log is of %s, and the floor is for %d or more", plural(run.Hosts, "node"), least)
	case !run.Imported && (run.Hosts != run.Nodes || run.Ranks != run.Nodes*run.GPUsPerNode):
		doubt("the log has %s on %s, and the job had %d x %d GPUs", plural(run.Ranks, "rank"), plural(run.Hosts, "node"), run.Nodes, run.GPUsPerNode)
	}
}

func (p *probed) transport(t snapshot.Transports) {
	net, nvls := strings.HasSuffix(p.name, "-net"), strings.HasSuffix(p.name, "-nvls")
	switch {
	case !net && !nvls:
	case t == snapshot.Transports{}:
		p.doubtf("the log does not show which transport was used")
		p.advice = "Run it with NCCL_DEBUG=INFO."
	case net && t.Socket:
		p.failf("NCCL fell back to plain sockets")
	case net && (t.MNNVL || !t.Net):
		p.failf("NCCL did not go over the network alone")
	case nvls && (t.Net || t.Socket):
		p.failf("NCCL went over the network, not over NVLink alone")
	case nvls && !t.NVLS:
		p.failf("NCCL did not set up NVLS")
	}
}

// floor judges the bandwidth by the floor of the nodes' instance type, or of
// their number of GPUs, or else by the plain one if it was set on that number.
func (p *probed) floor(run snapshot.AllReduce) {
	gpus := strconv.Itoa(p.gpusPerNode(run))
	names := []string{p.name + "/" + run.InstanceType, p.name + "/" + gpus + "-gpu"}
	if setOn := p.setting(p.name + ".gpus-per-node"); setOn == "" || setOn == gpus {
		names = append(names, p.name)
	}
	for _, name := range names {
		if bound, ok := threshold(p.recipe, name); ok {
			p.wants = p.within(bound, p.name, run.BusBandwidth, "GB/s")
			return
		}
	}
	p.doubtf("the recipe has no floor for this shape (%s-GPU nodes)", gpus)
	p.advice = fmt.Sprintf("Add the constraint %s to the recipe's performance phase.", names[1])
}

// gpusPerNode falls back on the cluster's nodes for a log that lists no devices. It is 0 if they differ.
func (p *probed) gpusPerNode(run snapshot.AllReduce) int {
	switch groups := p.snapshot.GPUNodes(); {
	case !run.Imported:
		return run.GPUsPerNode
	case run.Hosts > 0:
		return run.Ranks / run.Hosts
	case len(groups) == 0 || slices.ContainsFunc(groups, func(g snapshot.NodeGroup) bool { return g.GPUs != groups[0].GPUs }):
		return 0
	default:
		return groups[0].GPUs
	}
}

func (p *probed) inference() string {
	load := p.seen.Inference
	if !p.recorded(load != nil && load.Requests > 0) {
		return ""
	}
	if load.Failed > 0 {
		p.failf("%s", detailed(fmt.Sprintf("%d of %d requests failed", load.Failed, load.Requests), p.attempt.Detail))
		return ""
	}
	if model := p.setting(inferenceModel); model != "" && model != load.Model {
		p.doubtf("the model was %s, and the recipe's bounds are for %s", load.Model, model)
	}
	var wanted []string
	if bound, ok := threshold(p.recipe, throughputFloor); ok {
		wanted = append(wanted, p.within(bound, throughputFloor, load.TokensPerSecond, "tokens/s"))
	}
	if bound, ok := threshold(p.recipe, ttftCeiling); ok {
		wanted = append(wanted, p.within(bound, ttftCeiling, load.TTFTP99, "ms"))
	}
	if p.wants = cmp.Or(strings.Join(wanted, "; "), p.wants); len(wanted) == 0 {
		p.doubtf("the recipe has neither %s nor %s to compare with", throughputFloor, ttftCeiling)
		p.advice = "Add one to the recipe's performance phase."
	}
	if p.givenEndpoint = load.Given; load.Given {
		p.warnf("the endpoint was named by the user, and nothing shows that it runs on this cluster")
	}
	if load.Estimated {
		p.warnf("the server reported no usage, so each chunk was counted as one token")
	}
	return fmt.Sprintf("%s tokens/s, and 99%% of first tokens within %s ms, over %d requests, %d at a time",
		number(load.TokensPerSecond), number(load.TTFTP99), load.Requests, load.Concurrency)
}
