package check

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// measured changes a check's run, and sets constraints given as names and values.
func measured(check string, change func(*snapshot.AllReduce), constraints ...string) func(*recorded, *snapshot.Probes) {
	return func(c *recorded, p *snapshot.Probes) {
		if run := p.AllReduce[check]; change != nil {
			change(&run)
			p.AllReduce[check] = run
		}
		for i := 0; i < len(constraints); i += 2 {
			c.set(constraints[i], constraints[i+1])
		}
	}
}

func TestAllReduce(t *testing.T) {
	type run = *snapshot.AllReduce
	oneGPU := func(r run) { r.GPUsPerNode, r.Ranks, r.BusBandwidth, r.InstanceType = 1, 4, 40, "small" }
	imported := func(hosts, ranks int, models ...string) func(run) {
		return func(r run) {
			*r = snapshot.AllReduce{Imported: true, Hosts: hosts, Ranks: ranks, Models: models, Bytes: 8 << 30, BusBandwidth: 460}
		}
	}
	const tolerance = bwCheck + ".tolerance"
	judgeProbeCases(t, bwCheck, map[string]probeCase{
		"460 against 500":     {measured(bwCheck, nil, bwCheck, ">= 500"), Failed, "measured 460 GB/s, and the recipe needs >= 500"},
		"with a tolerance":    {measured(bwCheck, nil, bwCheck, ">= 500", tolerance, "10%"), Passed, "460"},
		"at its very edge":    {measured(bwCheck, nil, bwCheck, ">= 500", tolerance, "8 %"), Passed, "460"},
		"past it":             {measured(bwCheck, nil, bwCheck, ">= 500", tolerance, "7.9%"), Failed, "tolerance of 7.9%"},
		"a bare tolerance":    {measured(bwCheck, nil, tolerance, "0.1"), Error, "percentage"},
		"a boundless one":     {measured(bwCheck, nil, tolerance, "100%"), Error, "percentage"},
		"no floor":            {measured(bwCheck, nil, bwCheck, ""), Error, "no floor"},
		"another shape":       {measured(bwCheck, oneGPU), Error, "no floor for this shape"},
		"that shape's floor":  {measured(bwCheck, oneGPU, bwCheck+"/1-gpu", ">= 30"), Passed, "40 GB/s"},
		"its instance type's": {measured(bwCheck, oneGPU, bwCheck+"/1-gpu", ">= 30", bwCheck+"/small", ">= 45"), Failed, ">= 45"},
		"wrong values":        {measured(bwCheck, func(r run) { r.Wrong = true }), Failed, "wrong values"},
		"cut short":           {measured(bwCheck, func(r run) { r.CutShort, r.BusBandwidth = true, 2 }), Error, "cut short"},
		"infinite":            {measured(bwCheck, func(r run) { r.BusBandwidth = math.Inf(1) }), Error, "lacks"},
		"too few ranks":       {measured(bwCheck, func(r run) { r.Ranks = 8 }), Error, "8 ranks"},
		"imported":            {measured(bwCheck, imported(2, 16, "A100-SXM4-80GB")), Passed, "imported"},
		"without devices":     {measured(bwCheck, imported(0, 0)), Passed, "imported"},
		"from one node":       {measured(bwCheck, imported(1, 8, "A100-SXM4-80GB")), Error, "of 1 node"},
		"from other GPUs":     {measured(bwCheck, imported(2, 16, "NVIDIA GH200 120GB")), Error, "GH200"},
		"from another shape":  {measured(bwCheck, imported(2, 2, "A100-SXM4-80GB")), Error, "1-GPU nodes"},
	})
	for check, cases := range map[string]map[snapshot.Transports]Status{
		bwCheck + "-net":  {{}: Error, {Net: true, Socket: true}: Failed, {Net: true, MNNVL: true}: Failed, {NVLS: true}: Failed, {Net: true, NVLS: true}: Passed},
		bwCheck + "-nvls": {{}: Error, {NVLS: true, Net: true}: Failed, {MNNVL: true}: Failed},
	} {
		for transports, status := range cases {
			judgeProbeCases(t, check, map[string]probeCase{"transport": {measured(check, func(r run) { r.Transports = transports }), status, ""}})
		}
	}
}

func TestInferencePerf(t *testing.T) {
	with := func(constraints ...string) func(*recorded, *snapshot.Probes) {
		return measured("", nil, constraints...)
	}
	judgeProbeCases(t, "inference-perf", map[string]probeCase{
		"too few tokens":   {with(throughputFloor, ">= 6000.5"), Failed, "measured 6000 tokens/s"},
		"too late":         {with(ttftCeiling, "<= 140"), Failed, "measured 150 ms"},
		"within tolerance": {with(ttftCeiling, "<= 140", ttftCeiling+".tolerance", "10%"), Passed, "150 ms"},
		"no bounds":        {with(throughputFloor, "", ttftCeiling, ""), Error, "neither"},
		"another model":    {with(inferenceModel, "Qwen/Qwen3-8B"), Error, "bounds are for"},
		"a request failed": {func(_ *recorded, p *snapshot.Probes) { p.Inference.Failed = 1 }, Failed, "1 of 104"},
	})
}

func TestAGivenEndpointCountsAsImported(t *testing.T) {
	for _, given := range []bool{false, true} {
		c := loadRecorded(t)
		c.probed().Inference.Given = given
		assert.Equal(t, given, named(t, c.judge(Selection{}), "inference-perf").Imported)
	}
}
