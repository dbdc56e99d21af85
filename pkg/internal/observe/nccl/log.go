// Package nccl reads what nccl-tests' all_reduce_perf prints.
package nccl

import (
	"errors"
	"fmt"
	"maps"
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
	text := printed(string(data))
	r := reader{devices: map[int]device{}, models: map[string]bool{}}
	for line := range strings.Lines(text) {
		r.line(line)
	}
	if r.shapes == nil && reportStart.MatchString(text) {
		err = r.report([]byte(text))
	}
	if err != nil {
		return snapshot.AllReduce{}, err
	}
	return r.finish()
}

type reader struct {
	run        snapshot.AllReduce
	collective string // the first that is not an all-reduce
	// unnamedOther is set by a row that no all-reduce prints.
	unnamedOther bool
	// devices are the latest list's, by rank. listEnded is set once a table has followed it.
	devices   map[int]device
	listEnded bool
	models    map[string]bool
	// shapes has an entry for each list of devices, or lack of one, that a table followed.
	shapes []shape
	table  *tableReader
	// judged is the row that counts so far.
	judged row
	// begun is the largest size of any row, whole or broken off.
	begun int64
}

// A device's group is its communicator. There are several under NCCL_TESTS_SPLIT.
type device struct {
	host  string
	group int
}

// A shape is what a run ran on.
type shape struct{ hosts, ranks, groups int }

var (
	reportStart = regexp.MustCompile(`^\s*\{\s*("|$)`)
	// commentStart finds the comments that matter behind any prefix, which may have a # of its own.
	commentStart = regexp.MustCompile(`#\s*(Rank\s|size\s|Collective test starting|Out of bounds values|Avg bus bandwidth)`)
	rankLine     = regexp.MustCompile(`^\s*Rank\s+(\d+)\s+(?:Group\s+(-?\d+)\s)?.*\bon\s+(\S+)\s+device\s+\d+\s+\[[^\]]*\]\s+([^"]+)`)
)

func (r *reader) line(line string) {
	_, message, isDebug := strings.Cut(line, " NCCL INFO ")
	if isDebug {
		r.transport(message)
	}
	comment := commentStart.FindStringIndex(line)
	if comment != nil {
		r.comment(line[comment[0]+1:])
	} else if r.table != nil {
		r.tableLine(line)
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
	rank := rankLine.FindStringSubmatch(text)
	if rank != nil {
		number, _ := strconv.Atoi(rank[1])
		group, _ := strconv.Atoi(rank[2]) // early versions have none
		r.device(number, device{host: rank[3], group: group}, rank[4])
		return
	}
	label, value, _ := strings.Cut(text, ":")
	first, _, _ := strings.Cut(strings.TrimSpace(value), " ")
	switch strings.TrimSpace(label) {
	case "Collective test starting":
		r.program(first)
	case "Out of bounds values":
		r.run.Wrong = r.run.Wrong || first != "0"
	case "Avg bus bandwidth":
		r.run.Average, _ = figure(first)
		r.table = nil
	default:
		r.header(strings.Fields(text))
	}
}

func (r *reader) header(names []string) {
	next := newTableReader(names)
	if next == nil {
		return
	}
	r.run.CutShort = r.run.CutShort || r.table != nil
	r.table = next
	if !r.listEnded {
		r.shapes = append(r.shapes, r.shape())
	}
	r.listEnded = true
}

func (r *reader) program(name string) {
	name = path.Base(name)
	if !strings.HasPrefix(name, "all_reduce") && r.collective == "" {
		r.collective = name
	}
}

func (r *reader) device(rank int, d device, model string) {
	_, again := r.devices[rank]
	if r.listEnded || again && rank == 0 { // the run before may have ended without a table
		r.devices, r.listEnded = map[int]device{}, false
	}
	r.devices[rank] = d
	r.models[strings.TrimSpace(model)] = true
}

func (r *reader) shape() shape {
	hosts, groups := map[string]bool{}, map[int]bool{}
	for _, d := range r.devices {
		hosts[d.host], groups[d.group] = true, true
	}
	return shape{hosts: len(hosts), ranks: len(r.devices), groups: len(groups)}
}

func (r *reader) tableLine(line string) {
	begun, fields := r.table.read(line)
	r.begun = max(r.begun, begun)
	if fields == nil {
		return
	}
	measured, ok := r.table.row(fields)
	if ok {
		r.unnamedOther = r.unnamedOther || r.table.ofAnotherCollective(fields)
		r.add(measured)
	}
}

// usual reports whether a row is a sum of floats, as in aicr's own job and in training. For
// other types and operations NCCL has slower kernels, or cannot reduce in the switches.
func (m row) usual() bool {
	return slices.Contains([]string{"", "float", "half", "bfloat16"}, m.dataType) && slices.Contains([]string{"", "sum"}, m.operation)
}

func (m row) countsBefore(other row) bool {
	switch {
	case other.bytes == 0:
		return true
	case m.usual() != other.usual():
		return m.usual()
	case m.bytes != other.bytes:
		return m.bytes > other.bytes
	}
	return m.outOfPlace < other.outOfPlace
}

func (r *reader) add(measured row) {
	r.run.Wrong = r.run.Wrong || measured.wrong
	r.run.Unchecked = r.run.Unchecked || measured.unchecked
	r.run.Bytes = max(r.run.Bytes, measured.bytes)
	if measured.bytes > 0 && measured.countsBefore(r.judged) {
		r.judged = measured
	}
}

func (r *reader) finish() (snapshot.AllReduce, error) {
	switch {
	case r.collective != "":
		return snapshot.AllReduce{}, fmt.Errorf("it is a run of %.40q, not of all_reduce_perf", r.collective)
	case r.unnamedOther:
		return snapshot.AllReduce{}, errors.New("its rows are those of another collective, such as all_gather_perf")
	case r.judged.bytes == 0:
		return snapshot.AllReduce{}, ErrNoRows
	}
	run := r.run
	run.CutShort = run.CutShort || r.table != nil || r.begun > run.Bytes
	run.Bytes, run.BusBandwidth, run.InPlace = r.judged.bytes, r.judged.outOfPlace, r.judged.inPlace
	if !r.judged.usual() {
		run.DataType, run.Operation = r.judged.dataType, r.judged.operation
	}

	last := r.shape()
	run.Hosts, run.Ranks = last.hosts, last.ranks
	if last.groups > 1 {
		run.Groups = last.groups
	}
	run.UnlikeRuns = slices.ContainsFunc(r.shapes, func(s shape) bool { return s != last })
	run.Models = slices.Sorted(maps.Keys(r.models))
	return run, nil
}
