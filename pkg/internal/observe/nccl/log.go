// Package nccl reads what nccl-tests' all_reduce_perf prints.
package nccl

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// MaxSize is the size of the largest log that is read.
const MaxSize = 64 << 20

// ErrNoRows is the error for a log without a table, which must not be read as 0 GB/s.
var ErrNoRows = errors.New("no result rows")

// Parse reads a run's text, or the file that its -J flag wrote. Where the
// largest size was measured several times, the slowest counts.
func Parse(data []byte) (snapshot.AllReduce, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return snapshot.AllReduce{}, err
	}
	r := reader{hosts: map[int]string{}, models: map[string]bool{}}
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		if err := r.report(data); err != nil {
			return snapshot.AllReduce{}, err
		}
	} else {
		for line := range strings.Lines(string(data)) {
			r.line(line)
		}
	}
	return r.finish()
}

type reader struct {
	run        snapshot.AllReduce
	collective string // the first that is not an all-reduce
	// unnamedOther is set by a row that no all-reduce prints.
	unnamedOther bool
	hosts        map[int]string
	models       map[string]bool
	// busbw holds the two columns of that name. The count of wrong values follows each.
	busbw []int
	// begun is the largest size of any row, whole or broken off.
	begun int64
}

// A row is the measurement of one size, out of place and in place.
type row struct {
	bytes            int64
	busbw            [2]float64
	unchecked, wrong bool
}

var (
	// The tags of mpirun --tag-output and of srun --label.
	launcherTag = regexp.MustCompile(`^(\[[^\]]*\]<std(out|err)>:|\s*\d+: )`)
	rankLine    = regexp.MustCompile(`^#\s+Rank\s+(\d+)\s.*\bon\s+(\S+)\s+device\s+\d+\s+\[[^\]]*\]\s+(.+)`)
)

func (r *reader) line(line string) {
	line = strings.TrimSpace(line[len(launcherTag.FindString(line)):])
	if _, message, ok := strings.Cut(line, " NCCL INFO "); ok {
		r.transport(message)
	}
	if comment, ok := strings.CutPrefix(line, "#"); !ok {
		r.tableRow(strings.Fields(line))
	} else if rank := rankLine.FindStringSubmatch(line); rank != nil {
		number, _ := strconv.Atoi(rank[1])
		r.device(number, rank[2], rank[3])
	} else {
		r.comment(comment)
	}
}

// transport goes by the lines of connected channels. "Using network" names a
// plugin that was loaded, whether or not any data went through it.
func (r *reader) transport(message string) {
	t := &r.run.Transports
	switch {
	case strings.Contains(message, " via NET/Socket"):
		t.Socket = true
	case strings.Contains(message, " via NET/"):
		t.Net = true
	case strings.Contains(message, " via P2P/MNNVL"):
		t.MNNVL = true
	case strings.HasPrefix(message, "NVLS comm "):
		t.NVLS = true
	}
}

func (r *reader) comment(text string) {
	label, value, _ := strings.Cut(text, ":")
	first, _, _ := strings.Cut(strings.TrimSpace(value), " ")
	switch strings.TrimSpace(label) {
	case "Collective test starting":
		r.program(first)
	case "Out of bounds values":
		r.run.Wrong = r.run.Wrong || first != "0"
	case "Avg bus bandwidth":
		r.run.Average, _ = figure(first)
		r.busbw = nil
	default:
		r.header(strings.Fields(text))
	}
}

func (r *reader) header(names []string) {
	var columns []int
	for i, name := range names {
		if name == "busbw" {
			columns = append(columns, i)
		}
	}
	if len(columns) == 2 && names[0] == "size" {
		r.run.CutShort = r.run.CutShort || r.busbw != nil
		r.busbw = columns
	}
}

func (r *reader) program(name string) {
	name = path.Base(name)
	if !strings.HasPrefix(name, "all_reduce") && r.collective == "" {
		r.collective = name
	}
}

func (r *reader) device(rank int, host, model string) {
	r.hosts[rank], r.models[strings.TrimSpace(model)] = host, true
}

func (r *reader) tableRow(fields []string) {
	if r.busbw == nil || len(fields) < 2 {
		return
	}
	size, err := strconv.ParseInt(fields[0], 10, 64)
	count, noCount := strconv.ParseUint(fields[1], 10, 64)
	if err != nil || noCount != nil {
		return
	}
	r.begun = max(r.begun, size)
	if len(fields) <= r.busbw[1]+1 {
		return
	}
	measured := row{bytes: size}
	for half, column := range r.busbw {
		busbw, ok := figure(fields[column])
		wrong, checked := figure(fields[column+1])
		if !ok || !checked && fields[column+1] != "N/A" {
			return
		}
		// Before 2022 this column held the largest rounding error, which is far below 1.
		measured.wrong = measured.wrong || wrong >= 1
		measured.busbw[half], measured.unchecked = busbw, measured.unchecked || !checked
	}
	// Before 2025 a log does not name its collective. Others print the same table, but
	// reduce nothing, or count only one rank's share of the size.
	const widestType = 8
	r.unnamedOther = r.unnamedOther || slices.Contains(fields, "none") || float64(size) > widestType*float64(count)
	r.add(measured)
}

func figure(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || value < 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, false
	}
	return value, true
}

func (r *reader) add(measured row) {
	run := &r.run
	run.Wrong, run.Unchecked = run.Wrong || measured.wrong, run.Unchecked || measured.unchecked
	if measured.bytes > run.Bytes || measured.bytes == run.Bytes && measured.busbw[0] < run.BusBandwidth {
		run.Bytes, run.BusBandwidth, run.InPlace = measured.bytes, measured.busbw[0], measured.busbw[1]
	}
}

func (r *reader) finish() (snapshot.AllReduce, error) {
	switch {
	case r.collective != "":
		return snapshot.AllReduce{}, fmt.Errorf("it is a run of %.40q, not of all_reduce_perf", r.collective)
	case r.unnamedOther:
		return snapshot.AllReduce{}, errors.New("its rows are those of another collective, such as all_gather_perf")
	case r.run.Bytes == 0:
		return snapshot.AllReduce{}, ErrNoRows
	}
	r.run.CutShort = r.run.CutShort || r.busbw != nil || r.begun > r.run.Bytes
	r.run.Ranks, r.run.Hosts = len(r.hosts), len(slices.Compact(slices.Sorted(maps.Values(r.hosts))))
	r.run.Models = slices.Sorted(maps.Keys(r.models))
	return r.run, nil
}
