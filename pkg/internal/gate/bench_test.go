package gate_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkGate times the built program on a change that affects every leaf,
// beside one "aicr recipe". With leaves added, the time per leaf must not grow.
func BenchmarkGate(b *testing.B) {
	aicr := filepath.Join(b.TempDir(), "aicr")
	out, err := exec.Command("go", "build", "-o", aicr, "../../../cmd/aicr").CombinedOutput()
	require.NoError(b, err, "%s", out)

	for _, added := range []int{0, 250, 500, 1000} {
		b.Run("added="+strconv.Itoa(added), func(b *testing.B) {
			r := newRepo(b)
			for i := range added {
				n := strconv.Itoa(i + 1)
				r.write("recipes/overlays/sized-"+n+".yaml", sizedLeaf(n, n))
			}
			r.write("README.md", "")
			r.commit()
			r.git("checkout", "--quiet", "-b", "change")
			r.write("recipes/components/gpu-operator/values.yaml", r.read("recipes/components/gpu-operator/values.yaml")+"changed: true\n")
			r.commit()
			leaves := len(r.gate("change").Affected)

			timed := func(args ...string) float64 {
				cmd := exec.Command(aicr, args...)
				cmd.Dir = r.dir
				start := time.Now()
				require.NoError(b, cmd.Run())
				return time.Since(start).Seconds() * 1000
			}
			var gates, recipes []float64
			for b.Loop() {
				gates = append(gates, timed("evidence", "gate", "--base", "main", "--head", "change"))
				recipes = append(recipes, timed("recipe", "--service", "oke", "--accelerator", "gb200", "--intent", "training"))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(leaves), "leaves")
			b.ReportMetric(median(gates), "gate-ms")
			b.ReportMetric(median(gates)/float64(leaves), "gate-ms/leaf")
			b.ReportMetric(median(recipes), "recipe-ms")
			b.ReportMetric(median(gates)/median(recipes), "gate/recipe")
		})
	}
}

func median(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }
