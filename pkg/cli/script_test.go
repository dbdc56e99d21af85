package cli_test

import (
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/cli"
	"github.com/aicr-toolkit/aicr/tools/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"aicr": func() { os.Exit(cli.Main()) }})
}

// TestScripts runs testdata/script. A script has $ROOT, the checkout; $SNAPSHOT,
// a recording of a healthy $RECIPE; $REGISTRY, an empty registry; and $REFERENCE,
// other projects' files, under the condition [reference].
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	reference := os.Getenv("AICR_REFERENCE_DATA")
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Cmds:                testenv.ScriptCommands(),
		Condition: func(name string) (bool, error) {
			if name != "reference" {
				return false, errors.New("unknown condition")
			}
			return reference != "", nil
		},
		Setup: func(env *testscript.Env) error {
			server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
			env.Defer(server.Close)
			env.Setenv("REGISTRY", server.Listener.Addr().String())
			env.Setenv("ROOT", root)
			env.Setenv("REFERENCE", reference)
			env.Setenv("RECIPE", "a100-oke-ubuntu-training-kubeflow")
			env.Setenv("SNAPSHOT", filepath.Join(root, "docs", "examples", "snapshot.yaml"))
			env.Setenv("HOME", env.WorkDir)
			return nil
		},
	})
}
