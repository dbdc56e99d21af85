package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/buildinfo"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/ctrf"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/report"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/validate"
)

type validateFlags struct {
	// options has what the flags state outright. load adds what they only name.
	options validate.Options
	catalog catalogFlags
	cluster clusterFlags
	attest  attestFlags
	probes  probeFlags

	recipe, snapshot         string
	format, output           string
	clusterName, pushgateway string
	began                    time.Time
	failOnError              bool
	strict                   bool
}

func (a *app) validateCommand() *cobra.Command {
	var f validateFlags
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "Check a cluster against a recipe, and make evidence of it",
		Long: `Check a cluster against a recipe, and make evidence of it.

With no recipe it only reads: it finds the components that it knows, and judges
their health and the GPU nodes'.

It exits 0 if all that was asked for passed, 1 if something failed (or, with
--strict, warned), 2 on bad usage or input, and 4 if a check could not tell or
the evidence was not signed or pushed.`,
		Example: `  aicr validate
  aicr validate -r a100-oke-ubuntu-training-kubeflow --read-only
  aicr validate -r my-overlay.yaml -s snapshot.yaml --no-cluster --format json
  aicr validate -r a100-oke-training --emit-attestation ./out \
    --push ghcr.io/example/aicr-evidence --key cosign.key
  aicr validate --no-cluster --workload rayjob.yaml`,
		Args: cobra.MaximumNArgs(1), // the folder of "--emit-attestation DIR"
		RunE: func(cmd *cobra.Command, args []string) error { return a.validate(cmd.Context(), &f, args) },
	}
	flags, o := cmd.Flags(), &f.options
	flags.SortFlags = false
	f.catalog.recipeFlag(cmd, &f.recipe)
	flags.StringVarP(&f.snapshot, "snapshot", "s", "", "judge this snapshot `FILE` instead of taking one")
	flags.StringSliceVar(&o.Selection.Phases, "phase", nil, "run only this `PHASE`: deployment, conformance, performance or all (repeatable)")
	flags.StringSliceVar(&o.Selection.Skip, "skip-check", nil, "leave out this `CHECK` (repeatable)")
	flags.BoolVar(&o.Selection.ReadOnly, "read-only", false, "only read the cluster: run no probe, and ask for no dry run")
	flags.BoolVar(&o.Selection.ReadReleases, "read-releases", false, "read Helm's records, which are Secrets, and judge installed-config")
	flags.BoolVar(&o.NoCluster, "no-cluster", false, "contact no cluster")
	flags.StringToStringVar(&o.NodeSelector, "node-selector", nil, "judge only the GPU nodes with this label, as `KEY=VALUE` (repeatable)")
	flags.Lookup("node-selector").DefValue = ""
	flags.DurationVar(&o.Wait, "wait", 0, "observe again for up to this `DURATION`, until the read-only checks pass")
	flags.BoolVar(&f.failOnError, "fail-on-error", true, "exit 1 if a check fails")
	flags.BoolVar(&f.strict, "strict", false, "exit 1 on a warning too")
	mirrorFlag(cmd, &o.Mirrors, "expect the images under FROM to come from TO, given as `FROM=TO` (repeatable)")
	formatFlag(cmd, &f.format, "text", "json", "ctrf", "junit", "prometheus")
	outputFlag(cmd, &f.output)
	flags.StringVar(&f.pushgateway, "pushgateway", "", "also send the metrics to the Prometheus Pushgateway at this `URL`")
	flags.StringVar(&f.clusterName, "cluster-name", "", "the cluster's `NAME` in evidence and metrics")
	flags.StringArrayVar(&o.Workloads, "workload", nil, "tell whether the workloads in this `FILE` will start (repeatable)")
	flags.StringVar(&o.WorkloadNamespace, "workload-namespace", "default", "the `NAMESPACE` of the workloads that name none")
	_ = cmd.MarkFlagFilename("workload", "yaml", "yml", "json")
	f.cluster.register(cmd)
	f.catalog.register(cmd)
	f.attest.register(cmd)
	f.probes.register(cmd)
	completeWords(cmd, "phase", append(checkname.Phases(), "all"))
	completeWords(cmd, "skip-check", checkname.Listable())
	return cmd
}

func (a *app) validate(ctx context.Context, f *validateFlags, args []string) error {
	f.began = time.Now()
	options, attester, err := a.prepare(ctx, f, args)
	if err != nil {
		return err
	}
	options.Ready, options.Progress = attester.ready, a.Note
	result, runErr := runHoldingSignals(ctx, options)
	if result == nil {
		return unfinishedExit(runErr)
	}
	// The report waits for the key too, so that a wrong password prints no verdict.
	writeReport := sync.OnceValue(func() error { return a.writeReport(f, result) })
	attestErr := attester.attest(ctx, result, func() { _ = writeReport() }) // its error is taken below
	if err := attester.ready(); err != nil {
		return err
	}
	err = errors.Join(runErr, writeReport(), attestErr)
	err = errors.Join(err, a.sendMetrics(ctx, f, result, err != nil))
	switch {
	case result.Report.Verdict == check.VerdictFailed && f.failOnError:
		return exit(exitFailed, err)
	case f.strict && f.failOnError && result.Report.Warned():
		return exit(exitFailed, errors.Join(err, errors.New("--strict allows no warning")))
	case err != nil || result.Report.Undecided():
		return exit(exitNoVerdict, err)
	}
	return nil
}

// prepare refuses bad flags, and asks what must be asked. Decrypting a key is
// the longest step of most runs, so it starts first, unless a person may be
// asked for something: they should hear of a bad recipe before that.
func (a *app) prepare(ctx context.Context, f *validateFlags, args []string) (validate.Options, *attester, error) {
	start := sync.OnceValues(func() (*attester, error) { return a.startAttester(ctx, f, args) })
	if !a.Console().Interactive() {
		_, _ = start() // its error comes after the recipe's
	}
	options, err := f.load()
	if err != nil {
		return options, nil, err
	}
	attester, err := start()
	return options, attester, err
}

// load turns the flags into options, and reads the recipe and the snapshot.
func (f *validateFlags) load() (validate.Options, error) {
	o := f.options
	o.Cluster, o.WaitOutWarnings = f.cluster.Cluster, f.strict
	o.Selection.Skip, o.Selection.Phases = normalised(o.Selection.Skip), normalised(o.Selection.Phases)
	if slices.Contains(o.Selection.Phases, "all") {
		o.Selection.Phases = nil
	}
	err := cmp.Or(evidence.CheckClusterName(f.clusterName), f.checkPushgateway(),
		checkOutput(f.output, slices.Concat([]string{f.recipe, f.snapshot}, o.Workloads, f.probes.logs)...))
	if err == nil && f.recipe != "" {
		o.Recipe, err = f.catalog.recipe(f.recipe)
	}
	if err == nil {
		err = f.attest.refuseSecrets(o.Recipe)
	}
	if err == nil {
		o.Catalog, err = f.catalog.open()
	}
	if err == nil && f.snapshot != "" {
		o.Snapshot, o.SnapshotDigest, err = readSnapshotDigest(f.snapshot)
	}
	if err == nil {
		o.Probes, err = f.probes.load()
	}
	if err != nil {
		return o, err
	}
	return o, o.Validate()
}

// runHoldingSignals lets a run that may write to the cluster clean up. Ctrl-C
// also ends the tee that reads our progress, and a terminal that closes hangs
// up twice. Neither may end the process before that.
func runHoldingSignals(ctx context.Context, o validate.Options) (*validate.Result, error) {
	if !o.Selection.ReadOnly && !o.NoCluster {
		held := make(chan os.Signal, 1)
		signal.Notify(held, syscall.SIGPIPE, syscall.SIGHUP)
		defer signal.Stop(held)
	}
	return validate.Run(ctx, o)
}

func unfinishedExit(err error) error {
	if errors.Is(err, validate.ErrUnfinished) {
		return exit(exitNoVerdict, err)
	}
	return err
}

func normalised(words []string) []string {
	var out []string
	for _, word := range words {
		out = append(out, strings.ToLower(strings.TrimSpace(word)))
	}
	slices.Sort(out)
	return slices.Compact(out)
}

func (a *app) writeReport(f *validateFlags, run *validate.Result) error {
	result, s := run.Report, run.Snapshot
	if len(s.Lists) == 0 {
		s = nil
	}
	var data []byte
	var err error
	switch f.format {
	case "json":
		data, err = report.JSON(result, s)
	case "ctrf":
		data, err = ctrf.Marshal(result.Checks, time.Now(), buildinfo.Version())
	case "junit":
		data, err = report.JUnit(result)
	case "prometheus":
		return nil // metrics come last, since they tell of the push too
	default:
		colour := f.output == "" && os.Getenv("NO_COLOR") == "" && a.OutIsTerminal()
		data = []byte(report.Text(result, s, colour))
	}
	if err != nil {
		return err
	}
	return a.outputReport(f, result, data)
}

func (a *app) outputReport(f *validateFlags, result check.Report, data []byte) error {
	if f.output != "" {
		a.Notef("Verdict: %s (%s)", result.Verdict, report.Totals(result.Checks))
	}
	return a.output(f.output, data)
}
