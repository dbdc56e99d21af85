//go:build e2e

package e2e

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/tools/testbed"
)

// The first release's recipes had faults that the test bed of its day did not show.
func TestTheFirstReleasesCatalogFailsWhereTodaysPasses(t *testing.T) {
	released := t.TempDir()
	inCheckout(t, nil, "sh", "-c", `git archive f4fc548:recipes | tar -xC "$1"`, "sh", released)
	catalog, err := recipe.Open("the first release", os.DirFS(released))
	require.NoError(t, err)

	for _, test := range []struct {
		leaf   string
		today  func(*testing.T) *testbed.Cluster
		faults []string
	}{
		{mainRecipe, sharedCluster, []string{"topology-updater has 0 of 6 pods ready (CrashLoopBackOff", "metadata-collector wants 0 pods"}},
		{"h100-gke-cos-training-ray", func(t *testing.T) *testbed.Cluster {
			return own(t, filled("h100-gke-cos-training-ray", testbed.Layout{}))
		}, []string{"volcano-scheduler has 0 of 1 pod ready", "metadata-collector wants 0 pods"}},
	} {
		t.Run(test.leaf, func(t *testing.T) {
			r, err := catalog.Recipe(test.leaf)
			require.NoError(t, err)
			old := own(t, func() (*testbed.Cluster, error) { return testbed.StartFilled(r, testbed.Layout{}) })
			validate := []string{"validate", "-r", test.leaf, "--read-only"}
			report := newTerminal(t).on(old).aicr(append(validate, "--catalog", released)...).exits(1)
			for _, fault := range test.faults {
				report.says(fault)
			}

			results := newTerminal(t).on(test.today(t)).aicr(append(validate, "--format", "json")...).exits(0).judged()
			assert.Equal(t, check.Passed, results["expected-resources"].Status)
		})
	}
}
