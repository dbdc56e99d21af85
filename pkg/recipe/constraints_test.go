package recipe_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// written is a constraint at the top level or, if it has one, in a phase.
type written struct{ phase, name, value string }

func (w written) yaml() string {
	list := fmt.Sprintf("constraints: [{name: %q, value: %q}]", w.name, w.value)
	if w.phase == "" {
		return list
	}
	return fmt.Sprintf("validation: {%s: {%s}}", w.phase, list)
}

// resolved puts text on line 3 of a resolved recipe.
func resolved(apiVersion, text string) []byte {
	return []byte("apiVersion: " + apiVersion + "\nkind: RecipeResult\n" + text + "\n")
}

func unreadable() map[written]string {
	const nccl = "nccl-all-reduce-bw"
	return map[written]string{
		{"", "os.release.ID", "ubuntu"}:                             `did you mean "OS.release.ID"?`,
		{"deployment", "os.release.ID", "ubuntu"}:                   `did you mean "OS.release.ID"?`,
		{"", "OS.release.VERSON_ID", "24.04"}:                       `did you mean "OS.release.VERSION_ID"?`,
		{"readiness", "K8s.server.verison", ">= 1.32"}:              `did you mean "K8s.server.version"?`,
		{"", "GPU.nodes.sik", "<= 2"}:                               `did you mean "GPU.nodes.sick"?`,
		{"", "OS.kmd.nvidia", "true"}:                               `did you mean "OS.kmod.nvidia"?`,
		{"", "k8s.policy.driver.version", "580"}:                    `did you mean "K8s.policy.driver.version"?`,
		{"", "OS.sysctl./proc/sys/kernel/osrelase", ">= 6.8"}:       `did you mean "OS.sysctl./proc/sys/kernel/osrelease"?`,
		{"", "OS.sysctl.vm.swappiness", "0"}:                        `did you mean "OS.sysctl./proc/sys/vm/swappiness"?`,
		{"", "OS.sysctl.kernel.osrelease", ">= 6.8"}:                `did you mean "OS.sysctl./proc/sys/kernel/osrelease"?`,
		{"", "OS.kmod.", "true"}:                                    "unknown constraint",
		{"conformance", "colour", "blue"}:                           "use a fact of docs/snapshots.md",
		{"deployment", "Deployment.gpu-operater.version", ">= 25"}:  `did you mean "Deployment.gpu-operator.version"?`,
		{"performance", nccl + ".tolerence", "10%"}:                 `did you mean "nccl-all-reduce-bw.tolerance"?`,
		{"performance", "inference-modle", "a/b"}:                   `did you mean "inference-model"?`,
		{"performance", "inference-throughput/8-gpu", ">= 1"}:       `did you mean "inference-throughput"?`,
		{"performance", nccl + "/8gpus", ">= 1"}:                    `did you mean "nccl-all-reduce-bw/8-gpu"?`,
		{"performance", "nccl-allreduce-bw/p5.48xlarge", ">= 1"}:    `did you mean "nccl-all-reduce-bw/p5.48xlarge"?`,
		{"", "OS.release.ID ", "ubuntu"}:                            `stray space; write "OS.release.ID"`,
		{"", "OS.kmod. nvidia", "true"}:                             "stray space",
		{"", "OS.kmod.nvidia\u200b", "true"}:                        "U+200B",
		{"", nccl, ">= 300"}:                                        "move it to validation.performance.constraints",
		{"", "pod-autoscaling.metric", "m"}:                         "move it to validation.conformance.constraints",
		{"", "Deployment.gpu-operator.version", ">= 25"}:            "move it to validation.deployment.constraints",
		{"", "K8s.server.version", "“>= 1.32”"}:                     "smart quote (U+201C)",
		{"deployment", "OS.release.ID", "‘ubuntu’"}:                 "smart quote (U+2018)",
		{"", "OS.release.ID", "'ubuntu'"}:                           "would be compared too",
		{"", "OS.release.PRETTY_NAME", "Ubuntu\u00a024.04"}:         "looks like a space (U+00A0)",
		{"", "OS.release.ID", "!= c\u043es"}:                        "U+043E",
		{"", "K8s.node.kernel-version", "!= 6.8.0\u20131031"}:       "U+2013",
		{"", "K8s.node.kernel-version", ">= 6.8.0-1050 or later"}:   "is not a version; write one version after >=",
		{"", "K8s.server.version", "!= 1.33.x"}:                     `"1.33.x" is not a version`,
		{"deployment", "Deployment.gpu-operator.version", "^25.10"}: `"^25.10" is not a version`,
		{"performance", nccl + ".min-nodes", "two"}:                 "is no count",
		{"performance", nccl + ".min-nodes", ">= 2"}:                "is no count",
		{"performance", nccl + "-net.gpus-per-node", "08"}:          "is no count",
		{"performance", "inference-concurrency-per-gpu", "0"}:       "is no count",
		{"performance", nccl + ".tolerance", "0.1"}:                 "is no percentage",
		{"performance", "inference-ttft-p99.tolerance", "100%"}:     "is no percentage",
		{"performance", "inference-model", "== a/b"}:                "this is a setting",
		{"performance", nccl, ">= 1.2.3"}:                           "is not a number",
		{"performance", nccl + "/4-gpu", "fast"}:                    "is not a number",
		{"performance", "inference-throughput", "300"}:              `write ">= 300"`,
		{"", "GPU.nodes.sick", "2"}:                                 `write "<= 2"`,
		{"readiness", "GPU.nodes.out-of-service", "none"}:           `as in "<= 2"`,
	}
}

func TestAConstraintThatWouldBeMisreadIsRefusedWhereverItIsWritten(t *testing.T) {
	for w, want := range unreadable() {
		refused := func(err error, place string) {
			t.Helper()
			require.ErrorContains(t, err, want, w)
			assert.Contains(t, err.Error(), place, w)
		}
		c := open(t, leaf(w.yaml()))
		_, err := c.Recipe("leaf")
		refused(err, "c/overlays/leaf.yaml:7: ")
		assert.Equal(t, recipe.Findings(err), c.Lint(false), w)

		for _, apiVersion := range []string{"aicr-toolkit/v1", "aicr.run/v1"} {
			_, err = open(t).Load("f", resolved(apiVersion, w.yaml()))
			refused(err, "f:3: ")
		}
		if w.phase == "" {
			_, err = open(t, files{"mixins/m.yaml": mixin("m", w.yaml())}, leaf("mixins: [m]")).Recipe("leaf")
			refused(err, "c/mixins/m.yaml:5: ")
		}
	}
}

func TestAPublishedRecipeKeepsWhatIsNowRefused(t *testing.T) {
	for w := range unreadable() {
		r, err := recipe.ParsePublished("f", resolved("aicr-toolkit/v1", w.yaml()))
		require.NoError(t, err, w)
		assert.Equal(t, []recipe.Constraint{{Name: w.name, Value: w.value}}, append(r.Constraints, r.Validation.Constraints()...))
	}
}

func TestASettingStandsInThePhaseOfItsProbe(t *testing.T) {
	const setting = "deployment: {constraints: [{name: pod-autoscaling.metric, value: m}]}"
	const apart = "validation: {" + setting + ", conformance: {checks: [pod-autoscaling]}}"
	const want = ": pod-autoscaling.metric: pod-autoscaling does not read it in this phase; move it to validation.conformance.constraints"

	_, err := open(t, replacing("overlays/cloud.yaml", "platform-health", "pod-autoscaling"), leaf("validation: {"+setting+"}")).Recipe("leaf")
	require.EqualError(t, err, "c/overlays/leaf.yaml:7"+want)
	_, err = recipe.Parse("f", resolved("aicr-toolkit/v1", apart))
	require.EqualError(t, err, "f:3"+want)
	_, err = recipe.ParsePublished("f", resolved("aicr-toolkit/v1", apart))
	require.NoError(t, err)

	together := resolve(t, leaf("validation: {deployment: {checks: [pod-autoscaling], constraints: [{name: pod-autoscaling.metric, value: m}]}}"))
	assert.Contains(t, together.Validation.Deployment.Constraints, recipe.Constraint{Name: "pod-autoscaling.metric", Value: "m"})
}

func TestReadableConstraintsLoad(t *testing.T) {
	readable := []written{
		{"", "GPU.nodes.sick", "0"},
		{"readiness", "GPU.nodes.out-of-service", "<= 2"},
		{"", "K8s.server.version", ">= 1.34.3-gke.1318000 < 1.35.0 || >= 1.35.1-0"},
		{"", "K8s.node.kernel-version", ">= 5.14.0-427.el9.x86_64"},
		{"", "OS.release.PRETTY_NAME", "Ubuntu 24.04.2 LTS (Café)"},
		{"", "OS.release.VERSION_CODENAME", "noble"},
		{"", "OS.sysctl./proc/sys/kernel/ostype", "Linux"},
		{"", "OS.grub.iommu", "pt"},
		{"", "K8s.policy.driver.rdma.enabled", "true"},
		{"", "K8s.image.gpu-operator", ">= v25.10.0"},
		{"deployment", "Deployment.gpu-driver.version", ">= 580.95.05"},
		{"performance", "inference-routing-mode", "dynamo-router"},
		{"performance", "nccl-all-reduce-bw-net/p5.48xlarge", ">= 99.5"},
		{"performance", "nccl-all-reduce-bw/4-gpu", ">= 30"},
		{"performance", "nccl-all-reduce-bw.tolerance", "2.5 %"},
	}
	data, err := os.ReadFile("../snapshot/testdata/nvidia.yaml")
	require.NoError(t, err)
	imported, err := snapshot.Parse("nvidia.yaml", data)
	require.NoError(t, err)
	require.NotEmpty(t, imported.Measurements)
	for name, value := range imported.Measurements {
		readable = append(readable, written{name: name, value: value})
	}
	for _, w := range readable {
		_, err := open(t, leaf(w.yaml())).Recipe("leaf")
		assert.NoError(t, err, w)
	}
}
