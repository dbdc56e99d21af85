// Bench times aicr beside the tools that it replaces, on the test bed, and
// prints each figure against its limit. It exits 1 if one is missed.
//
// Its arguments choose rows: job, verify, history, recipe, snapshot, wait, scale and size.
package main

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"
)

// A row is a piece of work, which gives one or more figures.
type row struct {
	name string
	run  func(*bench) ([]figure, error)
}

// The rows that need the small cluster come first, since it then grows.
func rows() []row {
	return []row{
		{"size", (*bench).size}, {"recipe", (*bench).recipe}, {"job", (*bench).job},
		{"verify", (*bench).verify}, {"history", (*bench).history}, {"scale", (*bench).scale}, {"snapshot", (*bench).snapshot},
		{"wait", (*bench).wait},
	}
}

func main() {
	runs := flag.Int("runs", 7, "the number of timed runs of each side, after one to warm up")
	keep := flag.String("keep", "", "a folder to leave the binary, snapshots and evidence in, for profiling")
	measureOnly := flag.Bool(measureFlag, false, "run the arguments as a command, and print what it used")
	flag.Parse()
	var err error
	if *measureOnly {
		err = measureCommand(flag.Args())
	} else {
		err = run(flag.Args(), max(*runs, 1), *keep)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(chosen []string, runs int, keep string) error {
	for _, name := range chosen {
		if !slices.ContainsFunc(rows(), func(r row) bool { return r.name == name }) {
			return fmt.Errorf("no row %q; choose from size, recipe, job, verify, history, scale, snapshot and wait", name)
		}
	}
	b := &bench{runs: runs, dir: keep}
	defer b.close()
	if err := b.open(); err != nil {
		return err
	}
	var figures []figure
	for _, r := range rows() {
		if len(chosen) > 0 && !slices.Contains(chosen, r.name) {
			continue
		}
		fmt.Fprintln(os.Stderr, "measuring", r.name)
		more, err := r.run(b)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		figures = append(figures, more...)
	}
	fmt.Printf("Medians of %d runs on %s/%s with %d cores.\n\n", runs, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	return report(figures)
}

func report(figures []figure) error {
	table, missed := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0), 0
	fmt.Fprintln(table, "WORK\tAICR\tBESIDE\tRATIO\tLIMIT\t")
	for _, f := range figures {
		verdict := "ok"
		if !f.within {
			verdict = "MISS"
			missed++
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", f.work, f.ours, f.theirs, f.ratio, f.limit, verdict)
	}
	if err := table.Flush(); err != nil || missed == 0 {
		return err
	}
	return fmt.Errorf("%d of %d limits missed", missed, len(figures))
}
