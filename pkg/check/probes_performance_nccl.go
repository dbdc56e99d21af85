package check

import (
	"slices"
	"strconv"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Bus bandwidth grows with the size until the links are full.
const (
	// fullSize is where aicr's own job ends on a GPU of 16 GB. On larger ones it goes on to 8 or 16 GiB.
	fullSize = 4 << 30
	// leastSize is the smallest that may meet a floor. Below fullSize a miss shows nothing.
	leastSize = 1 << 30

	useLargerSizes = "Run all_reduce_perf up to 8 GiB: -b 8M -e 8G -f 2."
)

func (p *probed) allReduce() string {
	return p.allReduceBy(func(run snapshot.AllReduce) {
		if slices.ContainsFunc(run.Models, snapshot.IsUnnamedGPU) {
			p.warnf("the driver has no name for the log's GPUs, so it does not show what it ran on")
			run.Models = slices.DeleteFunc(slices.Clone(run.Models), snapshot.IsUnnamedGPU)
		}
		p.representative(run)
		p.sameExperiment(run)
		if len(p.errs) == 0 {
			p.transport(run.Transports)
			p.floorAtSize(run)
		}
	})
}

// sameExperiment records an error for a run that measured something other than the floor is for.
func (p *probed) sameExperiment(run snapshot.AllReduce) {
	if run.Bytes < leastSize && !run.CutShort {
		p.errorf("the run stops at %s, and the floor is for larger sizes", binarySize(run.Bytes))
		p.advice = useLargerSizes
	}
	if run.DataType != "" || run.Operation != "" {
		p.errorf("the run is of %s with the operation %s, and the floor is for a sum of floats", run.DataType, run.Operation)
		p.advice = "Run all_reduce_perf without -d and -o."
	}
	if run.Groups > 1 {
		p.errorf("the ranks were split into %d groups, and the floor is for one all-reduce over them all", run.Groups)
		p.advice = "Run all_reduce_perf without NCCL_TESTS_SPLIT and NCCL_TESTS_SPLIT_MASK."
	}
	if run.Hosts > 0 && run.Ranks%run.Hosts != 0 {
		p.errorf("the log has %s on %s, and the floor is for as many on each", plural(run.Ranks, "rank"), plural(run.Hosts, "node"))
		p.advice = "Run all_reduce_perf with a rank for every GPU."
	}
	if run.UnlikeRuns {
		p.errorf("the log holds several runs, on different numbers of nodes, ranks or groups")
		p.advice = "Pass the log of one run."
	}
}

func (p *probed) floorAtSize(run snapshot.AllReduce) {
	before := len(p.failures)
	p.floor(run, p.wholeGPUsPerNode(run))
	if run.Bytes >= fullSize {
		return
	}
	if len(p.failures) == before {
		p.warnf("the run stops at %s, and aicr's own job goes on to 8 GiB or more", binarySize(run.Bytes))
		return
	}
	p.errorf("%s, but the run stops at %s, and larger sizes may reach that", p.failures[before], binarySize(run.Bytes))
	p.failures, p.advice = p.failures[:before], useLargerSizes
}

// wholeGPUsPerNode is gpusPerNode, but does not take a node's shares for GPUs.
func (p *probed) wholeGPUsPerNode(run snapshot.AllReduce) int {
	if !run.Imported || run.Hosts > 0 {
		return p.gpusPerNode(run)
	}
	common := 0
	for i, g := range p.snapshot.GPUNodes() {
		gpus := g.GPUs
		labelled, _ := strconv.Atoi(g.Labels[snapshot.LabelGPUCount]) // anything else says nothing
		if labelled > 0 {
			gpus = min(gpus, labelled)
		}
		if i > 0 && gpus != common {
			return 0
		}
		common = gpus
	}
	return common
}

func binarySize(bytes int64) string {
	unit := "bytes"
	for _, larger := range []string{"KiB", "MiB", "GiB"} {
		if bytes%1024 == 0 {
			bytes, unit = bytes/1024, larger
		}
	}
	return strconv.FormatInt(bytes, 10) + " " + unit
}
