package workload

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func rayCases() []noteCase {
	const shutdown, version = "  shutdownAfterJobFinishes: true", "  rayVersion:"
	tls := swap(version, "  tlsOptions: {enabled: true}\n"+version)
	return []noteCase{
		{"ray-refused", tuning, "ttlSeconds", swap(shutdown, "  ttlSecondsAfterFinished: 60"), nil},
		{"ray-gate", training, "tlsOptions", tls, nil},
		{"ray-gate-unseen", training, "tlsOptions", tls, nil},
		{"ray-name", training, "name: 1", swap("  name: rl\n", "  name: 1rl\n"), nil},
		{"ray-group-name", training, "groupName", swap("groupName: ", "groupName: a_"), nil},
		{"rayjob-submitter", tuning, "submitterPodTemplate", swap(shutdown, "  submitterPodTemplate: {spec: {containers: [{name: s, image: 's:1'}]}}"), nil},
	}
}

// verdict judges the last of some workloads, with the snapshot if there is one.
func verdict(t *testing.T, s *snapshot.Snapshot, paths ...string) check.Verdict {
	t.Helper()
	var set Set
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, set.Add(path, data))
	}
	return judge(&set, s)
}

func judge(set *Set, s *snapshot.Snapshot) check.Verdict {
	judged := &snapshot.Snapshot{Preflight: set.Observe(nil, s)}
	judged.Preflight.RayFloor = ">= 2.52.0"
	results := check.Run(&recipe.Recipe{}, judged, check.Selection{}).Checks
	return check.Revisions{List: 1}.Verdict(results[len(results)-3:])
}

// KubeRay 1.7.0 started none of these but good.yaml.
func TestWhatKubeRayRefusesFails(t *testing.T) {
	paths, err := filepath.Glob("testdata/kuberay-refuses/*.yaml")
	require.NoError(t, err)
	require.Len(t, paths, 11)
	for _, path := range paths {
		assert.Equal(t, filepath.Base(path) != "good.yaml", verdict(t, nil, path) == check.VerdictFailed, path)
	}
}
