package validate

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/inference"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/probe"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Options say what [Run] judges, and how. Errors name a field by its flag of
// "aicr validate", which is given here where the two differ.
type Options struct {
	// Recipe (-r) may be nil. Then only the Workloads are judged or, if there are
	// none, the GPU nodes and whichever of the Catalog's components are installed.
	Recipe *recipe.Recipe
	// Catalog has the platforms, the NCCL jobs, and Ray's lowest version for a recipe that does
	// not state it. If it is nil, the embedded one does.
	Catalog *recipe.Catalog

	Cluster Cluster
	// NoCluster contacts no cluster, and so makes the run read-only.
	NoCluster bool
	// Snapshot (-s) is judged in place of a new one, and is not changed. The
	// cluster is then contacted only for probes, and for what it did not collect.
	Snapshot *snapshot.Snapshot
	// SnapshotDigest is that of Snapshot's file, as sha256:HEX, for the evidence to name.
	SnapshotDigest string

	// Selection (--phase, --skip-check, --read-only, --read-releases) picks the checks.
	Selection check.Selection
	// NodeSelector leaves out the GPU nodes that lack one of these labels.
	NodeSelector map[string]string
	// Mirrors (--mirror) are where images are expected from, beside their own
	// registries. If there are any, an image from elsewhere fails; else it warns.
	Mirrors []bom.Mirror
	// Wait is how long to observe again, until the read-only checks pass.
	Wait time.Duration
	// WaitOutWarnings has Wait go on while there is a warning too.
	WaitOutWarnings bool

	// Workloads are files of manifests. The report tells whether they will start.
	Workloads []string
	// WorkloadNamespace is that of the workloads that name none; "default" if empty.
	WorkloadNamespace string

	Probes ProbeOptions

	// Ready is for slow work that the caller has under way and that could make
	// the run pointless, such as opening a key. It is called once, on another
	// goroutine, and the cluster is read meanwhile. No probe starts until it has
	// returned, and its error ends the run. A run that starts no probe may
	// succeed first, so give it to [Attest] too.
	Ready func() error
	// Progress is told of waits and probes, one line at a time.
	Progress func(line string)
}

// Validate refuses options that contradict each other. It reads no file. [Run] calls it too.
func (o Options) Validate() error {
	switch {
	case o.surveys() && len(o.Selection.Phases)+len(o.Selection.Skip) > 0:
		return errors.New("--phase and --skip-check narrow a recipe's checks; name one with -r, or leave them out")
	case o.Selection.ReadReleases && o.Recipe == nil:
		return errors.New("--read-releases compares releases with a recipe; name one with -r")
	case o.NoCluster && o.Snapshot == nil && len(o.Workloads) == 0:
		return errors.New("--no-cluster needs something to judge; pass -s SNAPSHOT or --workload FILE")
	case o.SnapshotDigest != "" && (o.Snapshot == nil || !oci.IsDigest(o.SnapshotDigest)):
		return errors.New("a SnapshotDigest needs its Snapshot, and is sha256: and 64 hex digits")
	case o.Wait < 0:
		return errors.New("--wait takes a time to wait, such as 5m")
	case o.Wait > 0 && (o.Snapshot != nil || o.NoCluster):
		return errors.New("--wait observes the cluster again, and a snapshot does not change; leave out --wait, or -s and --no-cluster")
	}
	return cmp.Or(o.Selection.Validate(), o.checkSkippedRules(), o.Probes.validate())
}

func (o Options) surveys() bool { return o.Recipe == nil && len(o.Workloads) == 0 }

func (o Options) checkSkippedRules() error {
	rules := cmp.Or(o.Recipe, &recipe.Recipe{}).Rules
	for _, name := range o.Selection.Skip {
		if checkname.IsRule(name) && !slices.ContainsFunc(rules, func(r recipe.Rule) bool { return r.Name == name }) {
			return fmt.Errorf("--skip-check: the recipe has no rule %q; 'aicr recipe -r RECIPE' shows its rules", name)
		}
	}
	return nil
}

// ProbeOptions tune the checks that run pods or send requests. The zero value suits most clusters.
type ProbeOptions struct {
	// Timeout replaces each probe's own deadline.
	Timeout time.Duration
	// FailFast stops probing once a check has failed.
	FailFast bool
	// NoCleanup leaves the probes' namespace in place.
	NoCleanup bool
	// LogDir, if it is set, gets the logs of the probes' pods.
	LogDir string

	Tolerations []corev1.Toleration
	// MaxNodes is the most GPU nodes that a probe may use; all if zero.
	MaxNodes int
	// KAIQueue and VolcanoQueue take gangs, in place of the scheduler's default queue.
	KAIQueue, VolcanoQueue string

	// Images (--probe-image) replaces images by their role: shell, cuda or nccl.
	Images map[string]string
	// ImageRegistry is a mirror of the other images, as HOST[/PREFIX].
	ImageRegistry string
	// PullSecretFile (--pull-secret) is a Docker configuration to pull them with.
	// It is copied to the cluster.
	PullSecretFile string

	// NCCLLogs are logs of all_reduce_perf, which are judged in place of a run.
	NCCLLogs []CheckFile
	// NCCLTemplates are NCCL jobs, which run in place of the catalog's.
	NCCLTemplates []CheckFile

	// InferenceEndpoint is an OpenAI-compatible server to measure, and InferenceToken its key.
	InferenceEndpoint, InferenceToken string
	// InferenceConcurrency is how many requests are in flight; the recipe's number if zero.
	InferenceConcurrency int
}

// CheckFile is a file for one NCCL check. Check may be empty if the run has only one.
type CheckFile struct {
	Check, Path string
}

func (o ProbeOptions) validate() error {
	if o.Timeout < 0 || o.MaxNodes < 0 || o.InferenceConcurrency < 0 || o.InferenceConcurrency > inference.MaxConcurrency {
		return fmt.Errorf("--timeout and --max-nodes must be above 0, and --inference-concurrency from 1 to %d", inference.MaxConcurrency)
	}
	for role, image := range o.Images {
		if !slices.Contains(probe.ImageRoles(), role) {
			return fmt.Errorf("--probe-image: there is no role %q; use one of: %s", role, strings.Join(probe.ImageRoles(), ", "))
		}
		if !imageref.Parse(image).Valid() {
			return fmt.Errorf("--probe-image: %q is no image; write REGISTRY/PATH:TAG", image)
		}
	}
	if o.ImageRegistry != "" && !imageref.Parse(strings.TrimSuffix(o.ImageRegistry, "/")+"/image").Valid() {
		return fmt.Errorf("--image-registry: %q is no registry; write HOST[/PREFIX], without a scheme", o.ImageRegistry)
	}
	if o.InferenceEndpoint != "" && !isEndpoint(o.InferenceEndpoint) {
		return errors.New("--inference-endpoint takes a URL without a query, such as http://localhost:8000")
	}
	return nil
}

func isEndpoint(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && u.RawQuery == "" && (u.Scheme == "http" || u.Scheme == "https")
}
