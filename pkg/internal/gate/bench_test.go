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

			var gate, recipe timings
			for b.Loop() {
				gate.run(r, aicr, "evidence", "gate", "--base", "main", "--head", "change")
				recipe.run(r, aicr, "recipe", "--service", "oke", "--accelerator", "gb200", "--intent", "training")
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(leaves), "leaves")
			b.ReportMetric(median(gate.wall), "ms")
			b.ReportMetric(median(gate.wall)/median(recipe.wall), "gate/recipe")
			b.ReportMetric(median(gate.cpu)/median(recipe.cpu), "cpu-gate/recipe")
			b.ReportMetric(median(gate.cpu)/float64(leaves), "cpu-ms/leaf")
		})
	}
}

// timings are in milliseconds. CPU time, which includes git's, also holds on a busy machine.
type timings struct{ wall, cpu []float64 }

func (t *timings) run(r repo, program string, args ...string) {
	cmd := exec.Command(program, args...)
	cmd.Dir = r.dir
	start := time.Now()
	require.NoError(r, cmd.Run())
	t.wall = append(t.wall, time.Since(start).Seconds()*1000)
	t.cpu = append(t.cpu, (cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()).Seconds()*1000)
}

func median(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }
