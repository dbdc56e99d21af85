package check

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func TestAnotherExperimentIsAnError(t *testing.T) {
	type run = *snapshot.AllReduce
	at := func(bytes int64, busbw float64) func(*recorded, *snapshot.Probes) {
		return measured(bwCheck, func(r run) { r.Bytes, r.BusBandwidth = bytes, busbw })
	}
	cases := map[string]probeCase{
		"small and slow":   {at(32<<20, 120), Error, "stops at 32 MiB"},
		"small and fast":   {at(512<<20, 460), Error, "stops at 512 MiB"},
		"middling, slow":   {at(2<<30, 120), Error, "larger sizes may reach that"},
		"middling, fast":   {at(1<<30, 460), Passed, "460"},
		"large and slow":   {at(4<<30, 120), Failed, "measured 120"},
		"split":            {measured(bwCheck, func(r run) { r.Groups = 2 }), Error, "2 groups"},
		"split and slow":   {measured(bwCheck, func(r run) { r.Groups, r.BusBandwidth = 8, 48 }), Error, "8 groups"},
		"split and wrong":  {measured(bwCheck, func(r run) { r.Groups, r.Wrong = 8, true }), Failed, "wrong values"},
		"a product":        {measured(bwCheck, func(r run) { r.DataType, r.Operation = "int8", "prod" }), Error, "int8"},
		"several runs":     {measured(bwCheck, func(r run) { r.UnlikeRuns = true }), Error, "several runs"},
		"uneven":           {measured(bwCheck, func(r run) { r.Imported, r.Ranks = true, 33 }), Error, "33 ranks"},
		"unnamed":          {measured(bwCheck, func(r run) { r.Models = []string{"NVIDIA Graphics Device"} }), Passed, "460"},
		"unnamed and some": {measured(bwCheck, func(r run) { r.Models = []string{"NVIDIA Graphics Device", "NVIDIA L4"} }), Error, "L4"},
		"no whole GPUs": {func(_ *recorded, p *snapshot.Probes) {
			p.Attempts[bwCheck] = snapshot.Attempt{Obstacle: snapshot.ObstacleNoNodes, Coverage: &snapshot.Coverage{Divided: 4}}
		}, NotRun, "4 with shared GPUs or MIG"},
		"from shared nodes": {func(c *recorded, p *snapshot.Probes) {
			p.AllReduce[bwCheck] = snapshot.AllReduce{Imported: true, Bytes: 8 << 30, BusBandwidth: 460}
			for i := range c.s.Nodes {
				c.s.Nodes[i].GPUs *= 4
			}
		}, Passed, "460"},
	}
	for name, tt := range cases {
		t.Run(name, func(t *testing.T) {
			c := loadRecorded(t)
			tt.change(c, c.probed())
			result := named(t, c.judge(Selection{}), bwCheck)
			assert.Equal(t, tt.status, result.Status, result.Reason)
			assert.Contains(t, result.Reason, tt.reason)
			assert.Equal(t, tt.status != Passed, result.Next != "", "the next step")
		})
	}
}

func TestNvidiaSMIOnPartOfANode(t *testing.T) {
	type group = *snapshot.SMIGroup
	node := func(change func(group)) func(*recorded, *snapshot.Probes) {
		return func(_ *recorded, p *snapshot.Probes) { change(&p.NvidiaSMI[0]) }
	}
	judgeProbeCases(t, smiCheck, map[string]probeCase{
		"a share":          {node(func(g group) { g.OneShare, g.GPUs = true, 1 }), Passed, "shared GPUs are not counted"},
		"a share's driver": {node(func(g group) { g.OneShare, g.GPUs, g.Driver = true, 1, "535.1" }), Failed, "driver 535.1"},
		"mixed":            {node(func(g group) { g.AskedGPUs, g.GPUs = 6, 6 }), Passed, "6 x"},
		"mixed, one gone":  {node(func(g group) { g.AskedGPUs, g.GPUs = 6, 5 }), Failed, "5 GPUs, and the pod was given 6"},
		"slices":           {node(func(g group) { g.AskedSlices, g.MIGSlices, g.GPUs = 14, 14, 2 }), Passed, "14 MIG slices"},
		"a slice gone":     {node(func(g group) { g.AskedSlices, g.MIGSlices, g.GPUs = 14, 13, 2 }), Failed, "13 MIG slices"},
	})
}

func TestTheFirstRevisionsKnowOfNoSharesOrGroups(t *testing.T) {
	c := loadRecorded(t)
	p := c.probed()
	p.NvidiaSMI[0].OneShare, p.NvidiaSMI[0].GPUs = true, 1
	measured(bwCheck, func(r *snapshot.AllReduce) { r.Groups, r.Bytes = 2, 8 })(c, p)
	report := RunAt(c.r, c.s, Selection{}, Revisions{Checks: map[string]int{smiCheck: 1, bwCheck: 1}})
	assert.Equal(t, Failed, named(t, report, smiCheck).Status)
	assert.Equal(t, Passed, named(t, report, bwCheck).Status)
}
