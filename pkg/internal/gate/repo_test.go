package gate_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/gate"
	"github.com/aicr-toolkit/aicr/pkg/internal/gate/gittree"
	"github.com/aicr-toolkit/aicr/recipes"
)

// repo is a real git repository whose branch main has our catalog.
type repo struct {
	testing.TB
	dir string
}

func newRepo(t testing.TB) repo {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	r := repo{t, t.TempDir()}
	require.NoError(t, os.CopyFS(r.path("recipes"), recipes.FS()))
	r.git("init", "--quiet", "--initial-branch=main")
	r.commit()
	return r
}

func (r repo) path(name string) string { return filepath.Join(r.dir, name) }

func (r repo) git(args ...string) {
	r.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"}, args...)...)
	cmd.Dir, cmd.Env = r.dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	out, err := cmd.CombinedOutput()
	require.NoError(r, err, "%s", out)
}

func (r repo) commit() {
	r.git("add", "--all")
	r.git("commit", "--quiet", "--message=change")
}

func (r repo) read(name string) string {
	data, err := os.ReadFile(r.path(name))
	require.NoError(r, err)
	return string(data)
}

func (r repo) write(name, text string) {
	require.NoError(r, os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
	require.NoError(r, os.WriteFile(r.path(name), []byte(text), 0o644))
}

func (r repo) replace(name, old, text string) {
	r.Helper()
	require.Contains(r, r.read(name), old)
	r.write(name, strings.Replace(r.read(name), old, text, 1))
}

// gate compares head, or the work tree, with main.
func (r repo) gate(head string) *gate.Report {
	r.Helper()
	opened, err := gittree.Open(r.Context(), r.dir)
	require.NoError(r, err)
	report, err := gate.Run(r.Context(), opened, gate.Options{Base: "main", Head: head, Catalog: "recipes", Evidence: "evidence"})
	require.NoError(r, err)
	return report
}

func affected(report *gate.Report) []string {
	var names []string
	for _, a := range report.Affected {
		names = append(names, a.Recipe)
	}
	return names
}

// sizedLeaf is one of any number of leaves that differ in their node count and a value.
func sizedLeaf(n, value string) string {
	return "metadata: {name: sized-" + n + "}\nspec:\n  base: h100-eks-training\n" +
		"  criteria: {service: eks, accelerator: h100, intent: training, nodes: " + n + "}\n" +
		"  componentRefs: [{name: gpu-operator, overrides: {size: " + value + "}}]\n"
}
