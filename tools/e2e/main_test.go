//go:build e2e || e2epods

// Package e2e runs the built programs against the test bed's real servers.
package e2e

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/tools/testbed"
)

const (
	// mainRecipe is what the shared cluster runs.
	mainRecipe  = "a100-oke-ubuntu-training-kubeflow"
	keyPassword = "correct horse"
)

var (
	binDir   string
	stoppers []func()
	stopLock sync.Mutex
)

func TestMain(m *testing.M) {
	// Under nohup, aicr would inherit that and outlive the tests' hang-ups. A signal that is caught is not inherited.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	var err error
	if binDir, err = os.MkdirTemp("", "aicr-e2e-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(binDir)
	m.Run()
	for _, stop := range stoppers {
		stop()
	}
}

type server interface{ Stop() }

// shared starts a server when a test first asks for it, and keeps it for the rest.
func shared[S server](start func() (S, error)) func(*testing.T) S {
	once := sync.OnceValues(func() (S, error) {
		s, err := start()
		if err == nil {
			stopLock.Lock()
			defer stopLock.Unlock()
			stoppers = append(stoppers, s.Stop)
		}
		return s, err
	})
	return func(t *testing.T) S {
		t.Helper()
		s, err := once()
		require.NoError(t, err)
		return s
	}
}

// own starts a server for one test.
func own[S server](t *testing.T, start func() (S, error)) S {
	t.Helper()
	s, err := start()
	require.NoError(t, err)
	t.Cleanup(s.Stop)
	return s
}

// filled returns a way to start a cluster that is healthy for a recipe of the
// embedded catalog. Give it to shared or own.
func filled(name string, layout testbed.Layout) func() (*testbed.Cluster, error) {
	return func() (*testbed.Cluster, error) {
		catalog, err := recipe.Embedded()
		if err != nil {
			return nil, err
		}
		r, err := catalog.Recipe(name)
		if err != nil {
			return nil, err
		}
		return testbed.StartFilled(r, layout)
	}
}

// A test that changes the shared cluster takes it from clusterToBreak, and
// does not run in parallel.
var (
	sharedCluster  = shared(filled(mainRecipe, testbed.Layout{}))
	sharedRegistry = shared(testbed.StartRegistry)
	sharedSigstore = shared(testbed.StartSigstore)
)

// clusterToBreak returns the shared cluster, and restores it when the test ends.
func clusterToBreak(t *testing.T) *testbed.Cluster {
	t.Helper()
	c := sharedCluster(t)
	t.Cleanup(func() { require.NoError(t, c.Restore()) })
	return c
}

func kubectl(t *testing.T, c *testbed.Cluster, args ...string) string {
	t.Helper()
	out, err := c.Kubectl(args...)
	require.NoError(t, err)
	return out
}

// newRepository returns a repository of the shared registry that nothing else uses.
func newRepository(t *testing.T) string {
	t.Helper()
	return sharedRegistry(t).Host + "/e2e/" + strings.ToLower(rand.Text())
}

var builds = map[string]func() error{
	"aicr":     sync.OnceValue(func() error { return testbed.Build(binDir, "aicr") }),
	"aicr-bom": sync.OnceValue(func() error { return testbed.Build(binDir, "aicr-bom") }),
	"aicr-kms": sync.OnceValue(func() error { return testbed.Build(binDir, "aicr-kms") }),
}

// programPath finds one of our programs, one of the test bed's programs, or an
// absolute path.
func programPath(t *testing.T, name string) string {
	t.Helper()
	if filepath.IsAbs(name) {
		return name
	}
	if build, ours := builds[name]; ours {
		require.NoError(t, build())
		return filepath.Join(binDir, name)
	}
	path, err := testbed.Program(name)
	require.NoError(t, err)
	return path
}

// A terminal runs programs in an empty folder, as a user with an empty home
// would: no kubeconfig, credentials or CI tokens come in from outside.
type terminal struct {
	t   *testing.T
	dir string
	env []string
}

func newTerminal(t *testing.T, env ...string) terminal {
	return terminal{t, t.TempDir(), append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(),
		"COSIGN_PASSWORD=" + keyPassword, "SYFT_CHECK_FOR_APP_UPDATE=false",
	}, env...)}
}

// with returns a terminal in the same folder that has more variables.
func (term terminal) with(env ...string) terminal {
	term.env = slices.Concat(term.env, env)
	return term
}

// on returns a terminal in the same folder that administers c.
func (term terminal) on(c *testbed.Cluster) terminal { return term.with("KUBECONFIG=" + c.Kubeconfig) }

// withKeys writes cosign.key and cosign.pub.
func (term terminal) withKeys() terminal {
	term.t.Helper()
	term.run("cosign", "generate-key-pair").exits(0)
	return term
}

func (term terminal) path(name string) string { return filepath.Join(term.dir, name) }

func (term terminal) read(name string) string {
	term.t.Helper()
	data, err := os.ReadFile(term.path(name))
	require.NoError(term.t, err)
	return string(data)
}

func (term terminal) write(name, text string) {
	term.t.Helper()
	require.NoError(term.t, os.MkdirAll(filepath.Dir(term.path(name)), 0o755))
	require.NoError(term.t, os.WriteFile(term.path(name), []byte(text), 0o644))
}

// command is for a test that signals a program or feeds its input.
func (term terminal) command(program string, args ...string) *exec.Cmd {
	term.t.Helper()
	cmd := exec.CommandContext(term.t.Context(), programPath(term.t, program), args...)
	cmd.Dir, cmd.Env = term.dir, term.env
	return cmd
}

func (term terminal) run(program string, args ...string) result {
	term.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := term.command(program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(term.t, err)
	}
	return result{term.t, cmd.String(), stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (term terminal) aicr(args ...string) result {
	term.t.Helper()
	return term.run("aicr", args...)
}

type result struct {
	t                    *testing.T
	line, stdout, stderr string
	code                 int
}

// exits ends the test unless the program exited with that code.
func (r result) exits(code int) result {
	r.t.Helper()
	require.Equal(r.t, code, r.code, "exit code of %s\n%s%s", r.line, r.stdout, r.stderr)
	return r
}
