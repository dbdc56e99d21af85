package nccl

import (
	"encoding/json"
	"fmt"
)

const maxRanks = 1 << 20

// report is the part of a -J file that we read. The file also holds the run's whole environment.
type report struct {
	Args   []string
	Config struct {
		Threads int `json:"nthreads"`
		GPUs    int `json:"ngpus"`
		Devices []struct {
			Rank, Group int
			Hostname    string
			Model       string `json:"device_info"`
		}
	}
	Results []struct {
		Size        int64
		Type, Redop string
		OutOfPlace  *half `json:"out_of_place"`
		InPlace     *half `json:"in_place"`
	}
	OutOfBounds *struct{ Count int }        `json:"out_of_bounds"`
	Average     struct{ Bandwidth float64 } `json:"average_bus_bandwidth"`
}

type half struct {
	BusBandwidth float64  `json:"bus_bw"`
	Wrong        *float64 `json:"nwrong"`
}

func (h *half) wrong() bool { return h.Wrong != nil && *h.Wrong > 0 }

func (r *reader) report(data []byte) error {
	var file report
	if err := json.Unmarshal(data, &file); err != nil {
		return fmt.Errorf("it is not the JSON that all_reduce_perf -J writes: %w", err)
	}
	if len(file.Args) > 0 {
		r.program(file.Args[0])
	}
	// The list has only the first device of each process.
	perProcess := max(1, file.Config.Threads) * max(1, file.Config.GPUs)
	if max(file.Config.Threads, file.Config.GPUs, perProcess*len(file.Config.Devices)) > maxRanks {
		return fmt.Errorf("it claims more than %d ranks", maxRanks)
	}
	for _, d := range file.Config.Devices {
		for i := range perProcess {
			r.device(d.Rank+i, device{host: d.Hostname, group: d.Group}, d.Model)
		}
	}
	for _, result := range file.Results {
		r.begun = max(r.begun, result.Size)
		out, in := result.OutOfPlace, result.InPlace
		if out != nil && in != nil && min(out.BusBandwidth, in.BusBandwidth) >= 0 {
			r.add(row{
				bytes: result.Size, dataType: result.Type, operation: result.Redop,
				outOfPlace: out.BusBandwidth, inPlace: in.BusBandwidth,
				unchecked: out.Wrong == nil, wrong: out.wrong() || in.wrong(),
			})
		}
	}
	r.run.Average, r.run.CutShort = file.Average.Bandwidth, file.OutOfBounds == nil
	r.run.Wrong = r.run.Wrong || file.OutOfBounds != nil && file.OutOfBounds.Count > 0
	return nil
}
