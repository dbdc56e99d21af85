package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/buildinfo"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/cluster"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/ctrf"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/report"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

type validateFlags struct {
	catalog   catalogFlags
	cluster   clusterFlags
	attest    attestFlags
	probes    probeFlags
	workloads workloadFlags

	recipe, snapshot string
	format, output   string
	selection        check.Selection
	nodeSelector     map[string]string
	wait             time.Duration
	noCluster        bool
	failOnError      bool
}

// validation is one run of validate, as far as it has come.
type validation struct {
	recipe       *recipe.Recipe // empty if --workload came without -r
	selection    check.Selection
	nodeSelector map[string]string
	// snapshot is what is judged. It has no lists if no cluster was looked at.
	snapshot *snapshot.Snapshot
	// sourceDigest is that of the file that -s named, as sha256:HEX.
	sourceDigest string
	// client and live are nil unless the cluster was read. Live is the snapshot itself unless -s named one.
	client *cluster.Client
	live   *snapshot.Snapshot
	// outsideValues names the components whose values come from outside the catalog.
	outsideValues []string
}

func (a *app) validateCommand() *cobra.Command {
	var f validateFlags
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "Check a cluster against a recipe, and make evidence of it",
		Long: `Check a cluster against a recipe, and make evidence of it.

It exits 0 if all that was asked for passed, 1 if something failed, 2 on bad
usage or input, and 4 if a check could not tell or the evidence was not
signed or pushed.`,
		Example: `  aicr validate -r a100-oke-ubuntu-training-kubeflow --read-only
  aicr validate -r my-overlay.yaml -s snapshot.yaml --no-cluster --format json
  aicr validate -r a100-oke-training --emit-attestation ./out \
    --push ghcr.io/example/aicr-evidence --key cosign.key
  aicr validate --no-cluster --workload rayjob.yaml`,
		Args: cobra.MaximumNArgs(1), // the folder of "--emit-attestation DIR"
		RunE: func(cmd *cobra.Command, args []string) error { return a.validate(cmd.Context(), &f, args) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.catalog.recipeFlag(cmd, &f.recipe)
	flags.StringVarP(&f.snapshot, "snapshot", "s", "", "judge this snapshot `FILE` instead of taking one")
	flags.StringSliceVar(&f.selection.Phases, "phase", nil, "run only this `PHASE`: deployment, conformance, performance or all (repeatable)")
	flags.StringSliceVar(&f.selection.Skip, "skip-check", nil, "leave out this `CHECK` (repeatable)")
	flags.BoolVar(&f.selection.ReadOnly, "read-only", false, "write nothing to the cluster, and so run no probe")
	flags.BoolVar(&f.noCluster, "no-cluster", false, "contact no cluster")
	flags.StringToStringVar(&f.nodeSelector, "node-selector", nil, "judge only the GPU nodes with this label, as `KEY=VALUE` (repeatable)")
	flags.Lookup("node-selector").DefValue = ""
	flags.DurationVar(&f.wait, "wait", 0, "observe again for up to this `DURATION`, until the read-only checks pass")
	flags.BoolVar(&f.failOnError, "fail-on-error", true, "exit 1 if a check fails")
	formatFlag(cmd, &f.format, "text", "json", "ctrf", "junit")
	outputFlag(cmd, &f.output)
	f.workloads.register(cmd)
	f.cluster.register(cmd)
	f.catalog.register(cmd)
	f.attest.register(cmd)
	f.probes.register(cmd)
	completeWords(cmd, "phase", append(checkname.Phases(), "all"))
	completeWords(cmd, "skip-check", checkname.Names())
	return cmd
}

func (a *app) validate(ctx context.Context, f *validateFlags, args []string) error {
	v, attester, err := a.prepare(ctx, f, args)
	if err != nil {
		return err
	}
	if err := a.observe(ctx, f, v); err != nil {
		return err
	}
	f.workloads.record(v)
	probeErr := f.probes.run(ctx, a, v)

	result := check.Run(v.recipe, v.snapshot, v.selection)
	if f.recipe == "" {
		result.Recipe = check.RecipeID{}
		result.Checks = slices.DeleteFunc(result.Checks, func(r check.Result) bool { return r.Phase != checkname.Workload })
	}
	err = errors.Join(probeErr, a.writeReport(f, v, result))
	if attester != nil && ctx.Err() != nil {
		err = errors.Join(err, errors.New("interrupted, so no evidence was made"))
	} else if attester != nil {
		err = errors.Join(err, attester.attest(ctx, v))
	}
	switch {
	case result.Verdict == check.VerdictFailed && f.failOnError:
		return exit(exitFailed, err)
	case err != nil || result.Undecided():
		return exit(exitNoVerdict, err)
	}
	return nil
}

// prepare refuses all bad input before any cluster work. Decrypting a key is
// slow on purpose, so the other inputs are read meanwhile, unless a person may
// be asked for something: they should hear of a bad recipe first.
func (a *app) prepare(ctx context.Context, f *validateFlags, args []string) (*validation, *attester, error) {
	var v *validation
	load := sync.OnceValue(func() (err error) { v, err = f.load(); return err })
	if !a.Console().Interactive() {
		go func() { _ = load() }() // its error is taken below
	} else if err := load(); err != nil {
		return nil, nil, err
	}
	attester, err := f.attest.prepare(ctx, a, args)
	if err = cmp.Or(load(), err); err == nil && attester != nil && (f.recipe == "" || f.noCluster && f.snapshot == "") {
		err = errors.New("evidence is about a recipe on a cluster; pass -r, and -s if there is no cluster")
	}
	return v, attester, err
}

// load reads the recipe, the snapshot and the other files.
func (f *validateFlags) load() (*validation, error) {
	if err := f.refuseConflicts(); err != nil {
		return nil, err
	}
	v := &validation{recipe: &recipe.Recipe{}, selection: f.selection, nodeSelector: f.nodeSelector}
	v.selection.ReadOnly = f.selection.ReadOnly || f.noCluster
	v.selection.Skip, v.selection.Phases = normalised(f.selection.Skip), normalised(f.selection.Phases)
	if slices.Contains(v.selection.Phases, "all") {
		v.selection.Phases = nil
	}
	err := errors.Join(v.selection.Validate(), checkOutput(f.output, slices.Concat([]string{f.recipe, f.snapshot}, f.workloads.paths, f.probes.logs)...))
	if err == nil && f.recipe != "" {
		if v.recipe, err = f.catalog.recipe(f.recipe); err == nil {
			v.outsideValues = f.catalog.outsideValues(v.recipe)
		}
	}
	if err == nil && f.snapshot != "" {
		v.snapshot, v.sourceDigest, err = readSnapshotDigest(f.snapshot)
	}
	if err == nil {
		err = errors.Join(f.workloads.prepare(v, &f.catalog), f.probes.prepare(v, &f.catalog))
	}
	return v, err
}

func (f *validateFlags) refuseConflicts() error {
	switch {
	case f.recipe == "" && !f.workloads.given():
		return errors.New("name a recipe with -r; 'aicr recipe list' shows them")
	case f.noCluster && f.snapshot == "" && !f.workloads.given():
		return errors.New("--no-cluster needs something to judge; pass -s SNAPSHOT or --workload FILE")
	case f.wait < 0:
		return errors.New("--wait takes a time to wait, such as 5m")
	case f.wait > 0 && (f.snapshot != "" || f.noCluster):
		return errors.New("--wait observes the cluster again, and a snapshot does not change; leave out --wait, or -s and --no-cluster")
	}
	return nil
}

func normalised(words []string) []string {
	var out []string
	for _, word := range words {
		out = append(out, strings.ToLower(strings.TrimSpace(word)))
	}
	slices.Sort(out)
	return slices.Compact(out)
}

func (a *app) writeReport(f *validateFlags, v *validation, result check.Report) error {
	s := v.snapshot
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
	default:
		colour := f.output == "" && os.Getenv("NO_COLOR") == "" && a.OutIsTerminal()
		data = []byte(report.Text(result, s, colour))
	}
	if err != nil {
		return err
	}
	if f.output != "" {
		a.Notef("Verdict: %s (%s)", result.Verdict, report.Tally(result.Checks))
	}
	return a.output(f.output, data)
}
