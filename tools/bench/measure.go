package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/aicr-toolkit/aicr/tools/testbed"
)

const measureFlag = "measure"

// usage is what one run took: wall time, and peak resident bytes.
type usage struct {
	wall time.Duration
	peak int64
}

// A task does one run of some work.
type task func() (usage, error)

// measureCommand is a process of its own between the benchmark and a command,
// because Linux counts a parent's peak memory as its child's. The first
// argument is the file for the command's output.
func measureCommand(args []string) error {
	stdout, err := os.Create(args[0])
	if err != nil {
		return err
	}
	defer stdout.Close()
	cmd := exec.Command(args[1], args[2:]...)
	cmd.Stdout, cmd.Stderr = stdout, os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return err
	}
	wall, peak := time.Since(start), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	_, err = fmt.Println(int64(wall), peak)
	return err
}

// command runs a line of words, which may end in "> FILE". Any exit code but 0
// ends the benchmark: a failure is often quick.
func (b *bench) command(line string) (usage, error) {
	var u usage
	line, output, _ := strings.Cut(line, " > ")
	args := strings.Fields(line)
	var err error
	if args[0] == "aicr" {
		args[0] = b.path("aicr")
	} else {
		args[0], err = testbed.Program(args[0])
	}
	if err != nil {
		return u, err
	}
	self, err := os.Executable()
	if err != nil {
		return u, err
	}
	cmd := exec.Command(self, slices.Concat([]string{"-" + measureFlag, cmp.Or(output, "stdout.txt")}, args)...)
	cmd.Dir, cmd.Env = b.dir, b.env
	out, err := testbed.Output(cmd)
	if err != nil {
		return u, err
	}
	_, err = fmt.Sscan(out, &u.wall, &u.peak)
	return u, err
}

// commands runs lines in turn, and adds up their times.
func (b *bench) commands(lines ...string) (usage, error) {
	var total usage
	for _, line := range lines {
		u, err := b.command(line)
		if err != nil {
			return total, err
		}
		total = usage{total.wall + u.wall, max(total.peak, u.peak)}
	}
	return total, nil
}

func (b *bench) task(lines ...string) task {
	return func() (usage, error) { return b.commands(lines...) }
}

// compare returns each task's median time and highest peak. The tasks take
// turns, so that a change in the machine's load falls on all of them.
func (b *bench) compare(tasks ...task) ([]usage, error) {
	times, results := make([][]time.Duration, len(tasks)), make([]usage, len(tasks))
	for range 1 + b.runs {
		for i, do := range tasks {
			u, err := do()
			if err != nil {
				return nil, err
			}
			times[i], results[i].peak = append(times[i], u.wall), max(results[i].peak, u.peak)
		}
	}
	for i := range tasks {
		results[i].wall = median(times[i][1:])
	}
	return results, nil
}

func median(times []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// A figure is one line of the report.
type figure struct {
	work, ours, theirs, ratio, limit string
	within                           bool
}

func ratio(work string, ours, theirs usage, limit float64) figure {
	r := float64(ours.wall) / float64(theirs.wall)
	milliseconds := func(u usage) string { return fmt.Sprintf("%.0f ms", u.wall.Seconds()*1000) }
	return figure{work, milliseconds(ours), milliseconds(theirs), fmt.Sprintf("%.2f", r), fmt.Sprint(limit), r <= limit}
}

type unit struct {
	name  string
	bytes float64
}

var (
	kB  = unit{"kB", 1e3}
	mB  = unit{"MB", 1e6}
	miB = unit{"MiB", 1 << 20}
)

func (u unit) format(bytes int64) string {
	return fmt.Sprintf("%.1f %s", float64(bytes)/u.bytes, u.name)
}

func amount(work string, bytes int64, limit float64, u unit) figure {
	return figure{work: work, ours: u.format(bytes), limit: fmt.Sprintf("%g %s", limit, u.name), within: float64(bytes)/u.bytes <= limit}
}

// unlimited is an amount that is only reported.
func unlimited(work string, bytes int64, u unit) figure {
	return figure{work: work, ours: u.format(bytes), limit: "none", within: true}
}
