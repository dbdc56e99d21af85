package cli_test

import (
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/cli"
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
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "replace": replace, "narrow": narrow},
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

// exits CODE COMMAND... runs a command and requires that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// replace FILE OLD NEW replaces the first OLD, which must be there. Both may hold \n.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text, old := ts.ReadFile(args[0]), strings.ReplaceAll(args[1], `\n`, "\n")
	if !strings.Contains(text, old) {
		ts.Fatalf("%s does not contain %q", args[0], old)
	}
	text = strings.Replace(text, old, strings.ReplaceAll(args[2], `\n`, "\n"), 1)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
}

// narrow FILE requires every line to fit 80 columns, but for one long word.
func narrow(ts *testscript.TestScript, _ bool, args []string) {
	for line := range strings.SplitSeq(ts.ReadFile(args[0]), "\n") {
		if words := strings.Fields(line); utf8.RuneCountInString(line) > 80 && len(words) > 2 {
			ts.Fatalf("wider than 80 columns: %q", line)
		}
	}
}
