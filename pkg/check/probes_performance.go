package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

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

func performanceChecks() []definition {
	return []definition{
		allReduceCheck("nccl-all-reduce-bw", gpuPodRights, "The bus bandwidth of `all_reduce_perf` meets the recipe's floor: see [NCCL](probes.md#nccl)."),
		allReduceCheck("nccl-all-reduce-bw-net", gpuPodRights, "The same, over a network other than sockets."),
		allReduceCheck("nccl-all-reduce-bw-nvls", nvlsRights, "The same, over NVLink with NVLS."),
		definition{
			name: "inference-perf", phase: checkname.Performance,
			passes: "No request fails, and throughput and time to first token meet the recipe's bounds: see " +
				"[inference](probes.md#inference).",
			probe: &Probe{Name: "inference", Deadline: 30 * time.Minute, Rights: inferenceRights},
			settings: []Setting{
				{Name: throughputFloor + ".tolerance", Form: "percentage"},
				{Name: ttftCeiling + ".tolerance", Form: "percentage"},
				{Name: inferenceModel, Form: "text", OfProbe: true},
				{Name: "inference-concurrency-per-gpu", Form: "count", OfProbe: true},
			},
		}.judgedBy(probeJudge{
			bounds: []string{throughputFloor, ttftCeiling}, judge: (*probed).inference,
			wants: "the recipe's bounds on tokens per second and time to first token",
			next:  "See the server's log. The API server's proxy may be the bottleneck: measure directly with --inference-endpoint.",
		}),
	}
}

func allReduceCheck(name string, rights func(*recipe.Recipe) []Right, passes string) definition {
	first := probeJudge{
		bounds: []string{name}, judge: (*probed).allReduceV1,
		wants: "the recipe's floor on bus bandwidth",
		next:  "Read the log for the transport that NCCL chose, and check the nodes' fabric.",
	}
	second := first
	second.judge = (*probed).allReduce
	return definition{
		name: name, phase: checkname.Performance, needsGPUNode: true, passes: passes,
		needs: func(r *recipe.Recipe) snapshot.Needs { return snapshot.Needs{Words: shapesOf(r, name)} },
		probe: &Probe{Name: "all-reduce", Deadline: 30 * time.Minute, Rights: rights},
		settings: []Setting{
			{Name: name + ".tolerance", Form: "percentage"},
			{Name: name + ".gpus-per-node", Form: "count"},
			{Name: name + ".min-nodes", Form: "count", OfProbe: true},
			{Name: name + ".template", Form: "text", OfProbe: true},
		},
	}.judgedBy(first, second)
}

func nvlsRights(r *recipe.Recipe) []Right {
	return append(gpuPodRights(r), allow(computeDomainAPI, "create"))
}

// inferenceRights cannot name the frontend's Service, which is called after the user's deployment.
func inferenceRights(r *recipe.Recipe) []Right {
	return with(r, dynamo, allow("services", "list"), allow("services/proxy", "get create"))
}

// shapesOf returns the node shapes that have a floor of their own.
func shapesOf(r *recipe.Recipe, check string) (shapes []string) {
	for _, c := range r.Validation.Constraints() {
		if shape, ok := strings.CutPrefix(c.Name, check+"/"); ok {
			shapes = append(shapes, shape)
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
			p.errorf("%s.tolerance is %q, and must be a percentage such as 10%%", name, text)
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
		p.errorf("cannot compare with %s: %v", bound.Name, err)
	case !holds && bound.Severity == severityWarning:
		p.warnf("%s", shortfall)
	case !holds:
		p.failf("%s", shortfall)
		p.next = cmp.Or(bound.Remediation, p.next)
	}
	return wanted
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func (p *probed) allReduceV1() string {
	return p.allReduceBy(func(run snapshot.AllReduce) {
		p.representative(run)
		if len(p.errs) == 0 {
			p.transport(run.Transports)
			p.floor(run, p.gpusPerNode(run))
		}
	})
}

// allReduceBy has what the revisions share. A figure from the wrong run says nothing against the hardware,
// so measure must look at it only if the run is the floor's.
func (p *probed) allReduceBy(measure func(snapshot.AllReduce)) string {
	run, measured := p.seen.AllReduce[p.name]
	if !p.recorded(measured && run.Bytes > 0) {
		return ""
	}
	if run.Wrong {
		p.failf("the all-reduce gave wrong values")
	} else if run.Unchecked {
		p.warnf("the run did not check its results")
	}
	measure(run)
	where := "on " + covered(p.attempt.Coverage)
	if run.Imported {
		where = "in an imported log"
	}
	return fmt.Sprintf("%s GB/s (in place %s) at %d bytes, %s", number(run.BusBandwidth), number(run.InPlace), run.Bytes, where)
}

// representative records an error for a run that is not the one the floor is for.
func (p *probed) representative(run snapshot.AllReduce) {
	cannotTell := func(format string, args ...any) {
		p.errorf(format, args...)
		p.advice = "Run all_reduce_perf to its end, on the recipe's hardware, with a rank for every GPU."
	}
	if run.CutShort {
		cannotTell("the log is cut short, so its last row may not be the largest size")
	}
	want := p.recipe.Criteria.Accelerator
	for _, model := range run.Models {
		if want != "" && want != "any" && p.snapshot.Accelerator(model) != want {
			cannotTell("the log is of %s, and the recipe is for %s", model, want)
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
		cannotTell("the log is of %s, and the floor is for %d or more", plural(run.Hosts, "node"), least)
	case !run.Imported && (run.Hosts != run.Nodes || run.Ranks != run.Nodes*run.GPUsPerNode):
		cannotTell("the log has %s on %s, and the job had %d x %d GPUs", plural(run.Ranks, "rank"), plural(run.Hosts, "node"), run.Nodes, run.GPUsPerNode)
	}
}

func (p *probed) transport(t snapshot.Transports) {
	net, nvls := strings.HasSuffix(p.name, "-net"), strings.HasSuffix(p.name, "-nvls")
	switch {
	case !net && !nvls:
	case t == snapshot.Transports{}:
		p.errorf("the log does not show which transport was used")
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
func (p *probed) floor(run snapshot.AllReduce, perNode int) {
	gpus := strconv.Itoa(perNode)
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
	p.errorf("the recipe has no floor for this shape (%s-GPU nodes)", gpus)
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
		p.errorf("the model was %s, and the recipe's bounds are for %s", load.Model, model)
	}
	var wanted []string
	if bound, ok := threshold(p.recipe, throughputFloor); ok {
		wanted = append(wanted, p.within(bound, throughputFloor, load.TokensPerSecond, "tokens/s"))
	}
	if bound, ok := threshold(p.recipe, ttftCeiling); ok {
		wanted = append(wanted, p.within(bound, ttftCeiling, load.TTFTP99, "ms"))
	}
	p.wants = cmp.Or(strings.Join(wanted, "; "), p.wants)
	if len(wanted) == 0 {
		p.errorf("the recipe has neither %s nor %s to compare with", throughputFloor, ttftCeiling)
		p.advice = "Add one to the recipe's performance phase."
	}
	p.givenEndpoint = load.Given
	if load.Given {
		p.warnf("the endpoint was named by the user, and nothing shows that it runs on this cluster")
	}
	if load.Estimated {
		p.warnf("the server reported no usage, so each chunk was counted as one token")
	}
	return fmt.Sprintf("%s tokens/s, and 99%% of first tokens within %s ms, over %d requests, %d at a time",
		number(load.TokensPerSecond), number(load.TTFTP99), load.Requests, load.Concurrency)
}
