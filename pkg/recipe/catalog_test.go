package recipe_test

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/tools/testenv"
)

func checkReferenceQueries(t *testing.T, c *recipe.Catalog) {
	t.Helper()
	const start = "cert-manager nfd nodewright-operator "
	const middle = "prometheus-operator-crds kube-prometheus-stack gpu-operator k8s-ephemeral-storage-metrics kai-scheduler "
	const end = "nvidia-dra-driver-gpu nvsentinel prometheus-adapter"
	for query, want := range map[recipe.Criteria][2]string{
		{Service: "oke", Accelerator: "a100", OS: "ubuntu", Intent: "training", Platform: "kubeflow"}: {
			"a100-any oke oke-training a100-oke-training a100-oke-ubuntu-training a100-oke-ubuntu-training-kubeflow", start + middle + "kubeflow-trainer " + end,
		},
		{Service: "oke", Accelerator: "gb200", Intent: "training"}: {
			"gb200-any oke oke-training gb200-oke-training", start + middle + end,
		},
		{Service: "gke", Accelerator: "b200", OS: "cos", Intent: "training"}: {
			"b200-any gke-cos gke-cos-training b200-gke-cos-training", start + "nodewright-customizations " + middle + end,
		},
	} {
		r, err := c.Resolve(query)
		require.NoError(t, err)
		assert.Equal(t, "base monitoring-hpa "+want[0], strings.Join(r.Metadata.AppliedOverlays, " "))
		assert.Equal(t, want[1], strings.Join(r.DeploymentOrder, " "))
		for _, component := range r.Components {
			assert.NotNil(t, component.Health, component.Name)
		}
	}
}

func TestReferenceQueries(t *testing.T) { checkReferenceQueries(t, embedded(t)) }

func TestReferenceQueriesOnNVIDIAsCatalog(t *testing.T) {
	c, err := recipe.Open("theirs", os.DirFS(testenv.ReferenceData(t, "nvidia-aicr", "recipes")))
	require.NoError(t, err)
	checkReferenceQueries(t, c)
}

func TestOurCatalogLacksOnlyTheKnownPerformancePhases(t *testing.T) {
	for _, f := range embedded(t).Lint(false) {
		name := path.Base(f.File)
		known := strings.HasPrefix(name, "a100-") || strings.HasPrefix(name, "gb200-oke-") || strings.Contains(name, "-generic-")
		assert.True(t, known && f.Rule == "no-performance", "%+v", f)
	}
}

func TestEveryLeafOfOurCatalog(t *testing.T) {
	c := embedded(t)
	require.NotEmpty(t, c.Leaves())
	for _, l := range c.Leaves() {
		r, err := c.Recipe(l.Name)
		require.NoError(t, err)
		overlay, _, _ := strings.Cut(l.Name, "-gpustack-")
		assert.Equal(t, "overlays/"+overlay+".yaml", l.File)
		assert.Subset(t, r.Validation.Deployment.Checks, []string{"component-versions", "operator-config", "expected-resources"}, l.Name)
		for _, component := range r.Components {
			assert.NotNil(t, component.Health, component.Name)
			assert.False(t, component.HealthBorrowed, component.Name)
			assert.True(t, component.Namespace != "" || component.Type == "Kustomize", component.Name)
		}
	}
}

// Each long-running workload of a real chart has one rule, whatever the release is called.
func TestHealthRulesFitTheRealCharts(t *testing.T) {
	charts, err := filepath.Glob(testenv.ReferenceData(t, "charts", "*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, charts)
	for _, chart := range charts {
		data, err := os.ReadFile(chart)
		require.NoError(t, err)
		docs, err := yamldoc.ParseAll(chart, data)
		require.NoError(t, err)
		health := recipe.BorrowedHealth(strings.TrimSuffix(filepath.Base(chart), ".yaml"))
		require.NotNil(t, health, chart)
		for _, doc := range docs {
			kind := yamldoc.Text(doc, "kind")
			if kind != "Deployment" && kind != "DaemonSet" && kind != "StatefulSet" {
				continue
			}
			matching := slices.DeleteFunc(slices.Clone(health.Workloads), func(rule recipe.WorkloadRule) bool {
				for key, value := range rule.Labels {
					if key == "app.kubernetes.io/instance" || key == "release" || yamldoc.Text(doc, "metadata", "labels", key) != value {
						return true
					}
				}
				return rule.Kind != kind
			})
			assert.Len(t, matching, 1, "%s %s", chart, yamldoc.Text(doc, "metadata", "name"))
		}
	}
}
