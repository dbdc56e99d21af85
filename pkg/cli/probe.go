package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/inference"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/probe"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

type probeFlags struct {
	options                      probe.Options
	tolerations, logs, templates []string
	pullSecret                   string
	failFast                     bool

	imported snapshot.Probes
}

func (a *app) addProbeCommands(root *cobra.Command) {
	root.AddCommand(a.rbacCommand(), a.cleanupCommand())
}

func (f *probeFlags) register(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.options
	flags.DurationVar(&o.Timeout, "timeout", 0, "give each probe this `DURATION` instead of its own deadline")
	flags.BoolVar(&f.failFast, "fail-fast", false, "stop probing once a check has failed")
	flags.BoolVar(&o.Keep, "no-cleanup", false, "leave the probes' namespace in place")
	flags.StringSliceVar(&f.tolerations, "toleration", nil, "let probes tolerate the taint `KEY[=VALUE][:EFFECT]`, or * for all (repeatable)")
	flags.IntVar(&o.MaxNodes, "max-nodes", 0, "let a probe use at most `N` GPU nodes")
	flags.StringVar(&o.KAIQueue, "kai-queue", "", "submit gangs to this KAI `QUEUE` (default default-queue)")
	flags.StringVar(&o.VolcanoQueue, "volcano-queue", "", "submit gangs to this Volcano `QUEUE` (default default)")
	flags.StringToStringVar(&o.Images, "probe-image", nil, "run another image, as `ROLE=IMAGE`; the roles are shell, cuda and nccl (repeatable)")
	flags.Lookup("probe-image").DefValue = ""
	flags.StringVar(&o.Registry, "image-registry", "", "pull the probes' images from the mirror `HOST[/PREFIX]`")
	flags.StringVar(&f.pullSecret, "pull-secret", "", "copy this Docker configuration `FILE` to the cluster, to pull them with")
	flags.StringVar(&o.LogDir, "log-dir", "", "keep the logs of the probes' pods in `DIR`")
	flags.StringArrayVar(&f.logs, "nccl-log", nil, "judge an all_reduce_perf log made elsewhere, as `[CHECK=]FILE` (repeatable)")
	flags.StringArrayVar(&f.templates, "nccl-template", nil, "run your own NCCL job, as `[CHECK=]FILE` (repeatable)")
	flags.StringVar(&o.Endpoint, "inference-endpoint", "", "measure the OpenAI-compatible server at `URL`; $AICR_INFERENCE_TOKEN is its key")
	flags.IntVar(&o.Concurrency, "inference-concurrency", 0, "keep `N` requests in flight (default the recipe's for each GPU of one node)")
	_ = cmd.MarkFlagDirname("log-dir")
}

// prepare refuses bad flags and files before any cluster work.
func (f *probeFlags) prepare(v *validation, catalog *catalogFlags) error {
	o := &f.options
	if o.Timeout < 0 || o.MaxNodes < 0 || o.Concurrency < 0 || o.Concurrency > inference.MaxConcurrency {
		return fmt.Errorf("--timeout and --max-nodes must be above 0, and --inference-concurrency from 1 to %d", inference.MaxConcurrency)
	}
	for _, text := range f.tolerations {
		toleration, err := probe.ParseToleration(text)
		if err != nil {
			return fmt.Errorf("--toleration: %w", err)
		}
		o.Tolerations = append(o.Tolerations, toleration)
	}
	// A log and an endpoint need no cluster, so they count in a read-only run too.
	asked := check.Probes(v.recipe, check.Selection{Phases: v.selection.Phases, Skip: v.selection.Skip})
	o.Recipe, o.Checks = v.recipe, check.Probes(v.recipe, v.selection)
	if err := cmp.Or(f.prepareImages(), f.prepareInference(asked), f.importLogs(asked)); err != nil {
		return err
	}
	if err := f.loadTemplates(catalog); err != nil || o.LogDir == "" {
		return err
	}
	if err := os.MkdirAll(o.LogDir, 0o700); err != nil {
		return fmt.Errorf("--log-dir: %w", err)
	}
	return nil
}

func (f *probeFlags) prepareImages() (err error) {
	o := &f.options
	for role, image := range o.Images {
		if !slices.Contains(probe.ImageRoles(), role) {
			return fmt.Errorf("--probe-image: there is no role %q; use one of: %s", role, strings.Join(probe.ImageRoles(), ", "))
		}
		if !imageref.Parse(image).Valid() {
			return fmt.Errorf("--probe-image: %q is no image; write REGISTRY/PATH:TAG", image)
		}
	}
	if o.Registry != "" && !imageref.Parse(strings.TrimSuffix(o.Registry, "/")+"/image").Valid() {
		return fmt.Errorf("--image-registry: %q is no registry; write HOST[/PREFIX], without a scheme", o.Registry)
	}
	if f.pullSecret == "" {
		return nil
	}
	if o.PullSecret, err = yamldoc.ReadFile(f.pullSecret, 1<<20); err != nil {
		return fmt.Errorf("--pull-secret: %w", err)
	}
	var config struct{ Auths map[string]json.RawMessage }
	if json.Unmarshal(o.PullSecret, &config) != nil || len(config.Auths) == 0 {
		return fmt.Errorf(`--pull-secret: %s is not plain JSON with "auths", as 'docker login' writes it`, f.pullSecret)
	}
	return nil
}

func (f *probeFlags) prepareInference(asked []string) error {
	o := &f.options
	if o.Endpoint != "" {
		if u, err := url.Parse(o.Endpoint); err != nil || u.Host == "" || u.RawQuery != "" || u.Scheme != "http" && u.Scheme != "https" {
			return errors.New("--inference-endpoint takes a URL without a query, such as http://localhost:8000")
		}
		if !slices.Contains(asked, probe.InferenceCheck) {
			return fmt.Errorf("--inference-endpoint is for %s, which this run does not have; pick a recipe and phase with it", probe.InferenceCheck)
		}
		o.Endpoint, o.Token = strings.TrimRight(o.Endpoint, "/"), os.Getenv("AICR_INFERENCE_TOKEN")
		o.Endpoint = strings.TrimSuffix(strings.TrimSuffix(o.Endpoint, "/chat/completions"), "/v1")
		if !slices.Contains(o.Checks, probe.InferenceCheck) {
			o.Checks = append(o.Checks, probe.InferenceCheck)
		}
	}
	_, err := probe.StreamsPerGPU(o.Recipe)
	return err
}

func allReduceChecks(checks []string) []string {
	return slices.DeleteFunc(slices.Clone(checks), func(name string) bool { return !strings.HasPrefix(name, probe.AllReduceCheck) })
}

// filesByCheck reads a flag's values of the form [CHECK=]FILE.
func filesByCheck(flag string, values, checks []string) (map[string]string, error) {
	files := map[string]string{}
	for _, value := range values {
		name, file, named := strings.Cut(value, "=")
		if named = named && strings.HasPrefix(name, probe.AllReduceCheck); !named && len(checks) == 1 {
			name, file = checks[0], value
		}
		switch {
		case len(checks) == 0:
			return nil, fmt.Errorf("%s is for an NCCL check, and this run has none; pick a recipe and phase with one", flag)
		case !slices.Contains(checks, name):
			return nil, fmt.Errorf("%s: write CHECK=FILE, where CHECK is %s", flag, strings.Join(checks, " or "))
		case files[name] != "" || file == "":
			return nil, fmt.Errorf("%s: name exactly one file for %s", flag, name)
		}
		files[name] = file
	}
	return files, nil
}

func (f *probeFlags) importLogs(asked []string) error {
	files, err := filesByCheck("--nccl-log", f.logs, allReduceChecks(asked))
	for name, file := range files {
		if err := probe.Import(&f.imported, name, file); err != nil {
			return fmt.Errorf("--nccl-log: %w", err)
		}
	}
	f.options.Checks = slices.DeleteFunc(f.options.Checks, func(name string) bool { return files[name] != "" })
	return err
}

func (f *probeFlags) loadTemplates(flags *catalogFlags) error {
	o := &f.options
	checks := allReduceChecks(o.Checks)
	files, err := filesByCheck("--nccl-template", f.templates, checks)
	if err != nil || len(checks) == 0 {
		return err
	}
	catalog, err := flags.open()
	if err != nil {
		return err
	}
	o.Templates = map[string]*probe.Template{}
	for _, name := range checks {
		if o.Templates[name], err = probe.LoadTemplate(catalog.FS(), o.Recipe, name, files[name]); err != nil {
			return err
		}
	}
	return nil
}

// run adds the probes' observations to the snapshot. The report is written whatever it returns.
func (f *probeFlags) run(ctx context.Context, a *app, v *validation) error {
	o := f.options
	if len(o.Checks)+len(f.logs) == 0 {
		return nil
	}
	// What an earlier run saw is not mixed with this one's.
	v.snapshot.Probes = &f.imported
	if o.Live = cmp.Or(v.live, v.snapshot); v.client != nil {
		o.Config = v.client.Config
	}
	judge := func() check.Report { return check.Run(v.recipe, v.snapshot, v.selection) }
	if f.failFast && judge().Verdict == check.VerdictFailed {
		a.Notef("A check has failed, so --fail-fast starts no probe.")
		return nil
	}
	o.Notef = a.Notef
	o.Done = func(name string, took time.Duration) bool {
		report := judge()
		i := slices.IndexFunc(report.Checks, func(r check.Result) bool { return r.Name == name })
		a.Notef("%s: %s after %s", name, report.Checks[i].Status, took.Round(100*time.Millisecond))
		return f.failFast && report.Verdict == check.VerdictFailed
	}
	// Ctrl-C also ends the tee that reads our progress, and a terminal that closes
	// hangs up twice. Neither may end the process before it has cleaned up.
	held := make(chan os.Signal, 1)
	signal.Notify(held, syscall.SIGPIPE, syscall.SIGHUP)
	defer signal.Stop(held)
	return probe.Run(ctx, o, v.snapshot.Probes)
}
