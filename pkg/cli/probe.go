package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/probe"
	"github.com/aicr-toolkit/aicr/pkg/validate"
)

type probeFlags struct {
	options                      validate.ProbeOptions
	tolerations, logs, templates []string
}

func (a *app) addProbeCommands(root *cobra.Command) {
	root.AddCommand(a.rbacCommand(), a.cleanupCommand())
}

func (f *probeFlags) register(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.options
	flags.DurationVar(&o.Timeout, "timeout", 0, "give each probe this `DURATION` instead of its own deadline")
	flags.BoolVar(&o.FailFast, "fail-fast", false, "stop probing once a check has failed")
	flags.BoolVar(&o.NoCleanup, "no-cleanup", false, "leave the probes' namespace in place")
	flags.StringSliceVar(&f.tolerations, "toleration", nil, "let probes tolerate the taint `KEY[=VALUE][:EFFECT]`, or * for all (repeatable)")
	flags.IntVar(&o.MaxNodes, "max-nodes", 0, "let a probe use at most `N` GPU nodes")
	flags.StringVar(&o.KAIQueue, "kai-queue", "", "submit gangs to this KAI `QUEUE` (default default-queue)")
	flags.StringVar(&o.VolcanoQueue, "volcano-queue", "", "submit gangs to this Volcano `QUEUE` (default default)")
	flags.StringToStringVar(&o.Images, "probe-image", nil, "run another image, as `ROLE=IMAGE`; the roles are shell, cuda and nccl (repeatable)")
	flags.Lookup("probe-image").DefValue = ""
	flags.StringVar(&o.ImageRegistry, "image-registry", "", "pull the probes' images from the mirror `HOST[/PREFIX]`")
	flags.StringVar(&o.PullSecretFile, "pull-secret", "", "copy this Docker configuration `FILE` to the cluster, to pull them with")
	flags.StringVar(&o.LogDir, "log-dir", "", "keep the logs of the probes' pods in `DIR`")
	flags.StringArrayVar(&f.logs, "nccl-log", nil, "judge an all_reduce_perf log made elsewhere, as `[CHECK=]FILE` (repeatable)")
	flags.StringArrayVar(&f.templates, "nccl-template", nil, "run your own NCCL job, as `[CHECK=]FILE` (repeatable)")
	flags.StringVar(&o.InferenceEndpoint, "inference-endpoint", "", "measure the OpenAI-compatible server at `URL`; $AICR_INFERENCE_TOKEN is its key")
	flags.IntVar(&o.InferenceConcurrency, "inference-concurrency", 0, "keep `N` requests in flight (default the recipe's for each GPU of one node)")
	_ = cmd.MarkFlagDirname("log-dir")
}

// load parses the flags that are more than a plain value.
func (f *probeFlags) load() (validate.ProbeOptions, error) {
	o := f.options
	for _, text := range f.tolerations {
		toleration, err := probe.ParseToleration(text)
		if err != nil {
			return o, fmt.Errorf("--toleration: %w", err)
		}
		o.Tolerations = append(o.Tolerations, toleration)
	}
	o.NCCLLogs, o.NCCLTemplates = checkFiles(f.logs), checkFiles(f.templates)
	o.InferenceToken = os.Getenv("AICR_INFERENCE_TOKEN")
	return o, nil
}

// checkFiles reads values of the form [CHECK=]FILE. A file's name may have "=" in it too.
func checkFiles(values []string) []validate.CheckFile {
	var files []validate.CheckFile
	for _, value := range values {
		name, path, named := strings.Cut(value, "=")
		if !named || !strings.HasPrefix(name, probe.AllReduceCheck) {
			name, path = "", value
		}
		files = append(files, validate.CheckFile{Check: name, Path: path})
	}
	return files
}
