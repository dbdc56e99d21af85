package chartlint_test

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/internal/gate/gittree"
	"github.com/aicr-toolkit/aicr/pkg/internal/maintain/chartlint"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/tools/testenv"
)

func ours(t *testing.T) *recipe.Catalog {
	t.Helper()
	catalog, err := recipe.Embedded()
	require.NoError(t, err)
	return catalog
}

// firstRelease is the catalog that had the faults.
func firstRelease(t *testing.T) *recipe.Catalog {
	t.Helper()
	repo, err := gittree.Open(t.Context(), ".")
	if err != nil {
		t.Skipf("it needs the history: %v", err)
	}
	commit, err := repo.Commit(t.Context(), "f4fc548")
	require.NoError(t, err)
	trees, err := repo.Read(t.Context(), gittree.Selection{Commit: commit, Paths: []string{"recipes"}})
	require.NoError(t, err)
	files, err := fs.Sub(trees[0], "recipes")
	require.NoError(t, err)
	catalog, err := recipe.Open("f4fc548", files)
	require.NoError(t, err)
	return catalog
}

func leavesOf(t *testing.T, catalog *recipe.Catalog) []*recipe.Recipe {
	t.Helper()
	var leaves []*recipe.Recipe
	for _, leaf := range catalog.Leaves() {
		r, err := catalog.Recipe(leaf.Name)
		require.NoError(t, err)
		require.NoError(t, bom.Attach(r, catalog))
		leaves = append(leaves, r)
	}
	require.NotEmpty(t, leaves)
	return leaves
}

// leavesByFault counts the leaves that the lint faults, by component and rule.
func leavesByFault(t *testing.T, catalog *recipe.Catalog, charts string) map[string]int {
	t.Helper()
	o := chartlint.Options{ChartsDir: charts}
	o.CacheDir = t.TempDir()
	report, err := chartlint.Run(t.Context(), catalog, leavesOf(t, catalog), o)
	require.NoError(t, err)
	if charts != "" {
		assert.Contains(t, report.Partly, "gpu-operator v26.3.2")
	}
	leaves, counts := map[string][]string{}, map[string]int{}
	for _, f := range report.Findings {
		key := f.Component + " " + f.Rule
		leaves[key] = slices.Compact(slices.Sorted(slices.Values(append(leaves[key], f.Leaves...))))
		counts[key] = len(leaves[key])
	}
	return counts
}

func TestOurManifestsAreCleanAndTheFirstReleasesAreNot(t *testing.T) {
	assert.Empty(t, leavesByFault(t, ours(t), ""))
	assert.Equal(t, map[string]int{
		"agentgateway no-crd": 25, "agentgateway-crds no-crd": 25, "agentgateway public-service": 25,
	}, leavesByFault(t, firstRelease(t), ""))
}

func TestOurCatalogFitsTheRealChartsAndTheFirstReleaseDoesNot(t *testing.T) {
	charts := testenv.ReferenceData(t, "charts")
	assert.Empty(t, leavesByFault(t, ours(t), charts))
	assert.Equal(t, map[string]int{
		"agentgateway no-crd": 25, "agentgateway-crds no-crd": 25, "agentgateway public-service": 25,
		"nvidia-dra-driver-gpu kubernetes-floor": 36, "volcano no-quota": 1,
	}, leavesByFault(t, firstRelease(t), charts))
}

func value(r *recipe.Recipe, component, path string) any {
	if c := r.Component(component); c != nil {
		return c.Value(path)
	}
	return nil
}

func mentions(value any, text string) bool { return strings.Contains(fmt.Sprint(value), text) }

func operatorRuns(r *recipe.Recipe, operand string) bool {
	return value(r, "gpu-operator", operand+".enabled") != false
}

func hasImage(c *recipe.Component, text string) bool {
	return c != nil && slices.ContainsFunc(c.Images, func(image recipe.Image) bool {
		return image.Use != "disabled" && strings.Contains(image.Ref, text)
	})
}

// faults are those that no rendering shows, since they lie in what a program does with its values.
var faults = []struct {
	name   string
	before int // the leaves of the first release that had it
	has    func(r *recipe.Recipe) bool
}{
	{"NFD's topology updater lacks its CRD", 36, func(r *recipe.Recipe) bool {
		return value(r, "nfd", "topologyUpdater.enable") == true && value(r, "nfd", "topologyUpdater.createCRDs") != true
	}},
	{"NFD's topology updater avoids tainted GPU nodes", 36, func(r *recipe.Recipe) bool {
		return value(r, "nfd", "topologyUpdater.enable") == true && !mentions(value(r, "nfd", "topologyUpdater.tolerations"), "nvidia.com/gpu")
	}},
	{"NVSentinel's labeler waits for a driver's pod that never comes", 26, func(r *recipe.Recipe) bool {
		return !operatorRuns(r, "driver") && value(r, "nvsentinel", "labeler.assumeDriverInstalled") != true
	}},
	{"the toolkit breaks containerd's config", 20, func(r *recipe.Recipe) bool {
		return slices.Contains([]string{"aks", "gke"}, r.Criteria.Service) && operatorRuns(r, "toolkit") &&
			!mentions(value(r, "gpu-operator", "toolkit.env"), "name:RUNTIME_CONFIG_SOURCE value:file")
	}},
	{"no profile serves the pool that the service makes", 31, func(r *recipe.Recipe) bool {
		return slices.Contains([]string{"aks", "gke", "oke"}, r.Criteria.Service) && r.Metadata.SelectedProfile == nil
	}},
	{"the gateway takes routes from any namespace", 25, func(r *recipe.Recipe) bool {
		return r.Component("agentgateway") != nil && mentions(r.Component("agentgateway").Manifests, "from: All")
	}},
	{"Grove does not use KAI", 8, func(r *recipe.Recipe) bool {
		return r.Component("grove") != nil && value(r, "grove", "config.scheduler.defaultProfileName") != "kai-scheduler"
	}},
	{"Grove refuses Dynamo's topology constraints", 8, func(r *recipe.Recipe) bool {
		return r.Component("dynamo-platform") != nil && r.Component("grove").Version != "v0.1.0-alpha.8"
	}},
	{"the device plugin hands out EFA's devices", 26, func(r *recipe.Recipe) bool {
		return r.Component("aws-efa") != nil && !mentions(value(r, "gpu-operator", "devicePlugin.env"), "name:MOFED_ENABLED value:false")
	}},
}

func TestNoLeafHasAFaultOfTheFirstRelease(t *testing.T) {
	faulty := func(leaves []*recipe.Recipe, has func(*recipe.Recipe) bool) (names []string) {
		for _, r := range leaves {
			if has(r) {
				names = append(names, r.Metadata.Name)
			}
		}
		return names
	}
	now := leavesOf(t, ours(t))
	for _, fault := range faults {
		assert.Empty(t, faulty(now, fault.has), fault.name)
	}
	then := leavesOf(t, firstRelease(t))
	for _, fault := range faults {
		assert.Len(t, faulty(then, fault.has), fault.before, fault.name)
	}
}

func TestTheLockHasWhatEachLeafRuns(t *testing.T) {
	for _, r := range leavesOf(t, ours(t)) {
		name, operator := r.Metadata.Name, r.Component("gpu-operator")
		for _, c := range r.Components {
			assert.NotEqual(t, "unknown", c.ImagesFrom, "%s of %s", c.Name, name)
		}
		assert.Equal(t, operatorRuns(r, "driver") && operator.Value("gdrcopy.enabled") == true, hasImage(operator, "/gdrdrv:"), name)
		if gateway := r.Component("agentgateway"); gateway != nil {
			assert.True(t, hasImage(gateway, "/agentgateway:"), name)
		}
		// Its workloads have only a subchart's label, so the image must tell the version.
		if dynamo := r.Component("dynamo-platform"); dynamo != nil {
			assert.True(t, hasImage(dynamo, "/kubernetes-operator:"+dynamo.Version), name)
		}
	}
}

func TestEachPoolGetsOneDriverAndOneDevicePlugin(t *testing.T) {
	type stack struct {
		driver, toolkit, plugin bool // the operator's
		driverRoot              string
		runtimeClass            any
	}
	const container, cos = "/run/nvidia/driver", "/home/kubernetes/bin/nvidia"
	want := map[string]stack{
		"aks gpuStack=cloud":        {false, false, true, "/", "nvidia-container-runtime"},
		"aks gpuStack=operator":     {true, true, true, container, nil},
		"gke gpuStack=cloud":        {false, true, false, cos, nil},
		"gke gpuStack=operator":     {false, true, true, cos, nil},
		"oke gpuStack=image-driver": {false, false, true, "/", nil},
		"oke gpuStack=cloud":        {false, false, false, "/", nil},
		"oke gpuStack=operator":     {true, true, true, container, nil},
		"eks ":                      {true, true, true, container, nil},
		"generic ":                  {true, true, true, container, nil},
		"kind ":                     {false, false, true, "/", nil},
	}
	seen := map[string]stack{}
	for _, r := range leavesOf(t, ours(t)) {
		pool := r.Criteria.Service + " " + r.Metadata.SelectedProfile.String()
		seen[pool] = stack{
			operatorRuns(r, "driver"), operatorRuns(r, "toolkit"), operatorRuns(r, "devicePlugin"),
			fmt.Sprint(value(r, "nvidia-dra-driver-gpu", "nvidiaDriverRoot")), value(r, "gpu-operator", "operator.runtimeClass"),
		}
		assert.Equal(t, want[pool], seen[pool], r.Metadata.Name)
		assert.Equal(t, want[pool].runtimeClass, value(r, "nvsentinel", "metadata-collector.runtimeClassName"), r.Metadata.Name)
	}
	assert.Equal(t, want, seen)
}
