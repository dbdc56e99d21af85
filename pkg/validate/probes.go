package validate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/probe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const maxPullSecret = 1 << 20

// probePlan is the probes of a run, with their files read.
type probePlan struct {
	options  probe.Options
	imported snapshot.Probes
}

func (v *validation) planProbes() error {
	o := v.given.Probes
	v.probes.options = probe.Options{
		Recipe: v.recipe, Checks: check.Probes(v.recipe, v.given.Selection),
		Timeout: o.Timeout, Keep: o.NoCleanup, LogDir: o.LogDir,
		Tolerations: o.Tolerations, MaxNodes: o.MaxNodes, KAIQueue: o.KAIQueue, VolcanoQueue: o.VolcanoQueue,
		Images: o.Images, Registry: o.ImageRegistry, Concurrency: o.InferenceConcurrency,
		Notef: v.notef, Done: v.probeDone,
	}
	// A log and an endpoint need no cluster, so they count in a read-only run too.
	asked := check.Probes(v.recipe, check.Selection{Phases: v.given.Selection.Phases, Skip: v.given.Selection.Skip})
	err := cmp.Or(v.probes.readPullSecret(o.PullSecretFile), v.probes.addEndpoint(o, asked), v.probes.importLogs(o.NCCLLogs, asked))
	if err != nil {
		return err
	}
	err = v.loadTemplates()
	if err != nil || o.LogDir == "" {
		return err
	}
	if err := os.MkdirAll(o.LogDir, 0o700); err != nil {
		return fmt.Errorf("--log-dir: %w", err)
	}
	return nil
}

func (p *probePlan) readPullSecret(path string) error {
	if path == "" {
		return nil
	}
	data, err := yamldoc.ReadFile(path, maxPullSecret)
	if err != nil {
		return fmt.Errorf("--pull-secret: %w", err)
	}
	var config struct{ Auths map[string]json.RawMessage }
	if json.Unmarshal(data, &config) != nil || len(config.Auths) == 0 {
		return fmt.Errorf(`--pull-secret: %s is not plain JSON with "auths", as 'docker login' writes it`, path)
	}
	p.options.PullSecret = data
	return nil
}

func (p *probePlan) addEndpoint(o ProbeOptions, asked []string) error {
	if o.InferenceEndpoint != "" {
		if !slices.Contains(asked, probe.InferenceCheck) {
			return fmt.Errorf("--inference-endpoint is for %s, which this run does not have; pick a recipe and phase with it", probe.InferenceCheck)
		}
		endpoint := strings.TrimRight(o.InferenceEndpoint, "/")
		endpoint = strings.TrimSuffix(endpoint, "/chat/completions")
		p.options.Endpoint = strings.TrimSuffix(endpoint, "/v1")
		p.options.Token = o.InferenceToken
		if !slices.Contains(p.options.Checks, probe.InferenceCheck) {
			p.options.Checks = append(p.options.Checks, probe.InferenceCheck)
		}
	}
	_, err := probe.StreamsPerGPU(p.options.Recipe)
	return err
}

func (p *probePlan) importLogs(logs []CheckFile, asked []string) error {
	paths, err := pathsByCheck("--nccl-log", logs, allReduceChecks(asked))
	if err != nil {
		return err
	}
	for name, path := range paths {
		if err := probe.Import(&p.imported, name, path); err != nil {
			return fmt.Errorf("--nccl-log: %w", err)
		}
	}
	p.options.Checks = slices.DeleteFunc(p.options.Checks, func(name string) bool { return paths[name] != "" })
	return nil
}

func (v *validation) loadTemplates() error {
	checks := allReduceChecks(v.probes.options.Checks)
	paths, err := pathsByCheck("--nccl-template", v.given.Probes.NCCLTemplates, checks)
	if err != nil || len(checks) == 0 {
		return err
	}
	catalog, err := v.catalog()
	if err != nil {
		return err
	}
	templates := map[string]*probe.Template{}
	for _, name := range checks {
		templates[name], err = probe.LoadTemplate(catalog.FS(), v.recipe, name, paths[name])
		if err != nil {
			return err
		}
	}
	v.probes.options.Templates = templates
	return nil
}

func allReduceChecks(checks []string) []string {
	return slices.DeleteFunc(slices.Clone(checks), func(name string) bool { return !strings.HasPrefix(name, probe.AllReduceCheck) })
}

// pathsByCheck gives each file to one of the checks.
func pathsByCheck(flag string, files []CheckFile, checks []string) (map[string]string, error) {
	paths := map[string]string{}
	for _, file := range files {
		if file.Check == "" && len(checks) == 1 {
			file.Check = checks[0]
		}
		switch {
		case len(checks) == 0:
			return nil, fmt.Errorf("%s is for an NCCL check, and this run has none; pick a recipe and phase with one", flag)
		case !slices.Contains(checks, file.Check):
			return nil, fmt.Errorf("%s: write CHECK=FILE, where CHECK is %s", flag, strings.Join(checks, " or "))
		case paths[file.Check] != "" || file.Path == "":
			return nil, fmt.Errorf("%s: name exactly one file for %s", flag, file.Check)
		}
		paths[file.Check] = file.Path
	}
	return paths, nil
}

// runProbes adds the probes' observations to the snapshot.
func (v *validation) runProbes(ctx context.Context) error {
	o := v.probes.options
	if len(o.Checks)+len(v.given.Probes.NCCLLogs) == 0 {
		return nil
	}
	// What an earlier run saw is not mixed with this one's.
	v.snapshot.Probes = &v.probes.imported
	o.Live = cmp.Or(v.live, v.snapshot)
	if v.client != nil {
		o.Config = v.client.Config
	}
	if v.given.Probes.FailFast && v.judge().Verdict == check.VerdictFailed {
		v.note("A check has failed, so --fail-fast starts no probe.")
		return nil
	}
	if err := probe.Run(ctx, o, v.snapshot.Probes); err != nil {
		return unfinishedError{err}
	}
	return nil
}

func (v *validation) probeDone(name string, took time.Duration) (stop bool) {
	report := v.judge()
	i := slices.IndexFunc(report.Checks, func(r check.Result) bool { return r.Name == name })
	v.notef("%s: %s after %s", name, report.Checks[i].Status, took.Round(100*time.Millisecond))
	return v.given.Probes.FailFast && report.Verdict == check.VerdictFailed
}
