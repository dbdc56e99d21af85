package cli_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/cli"
)

const (
	exampleRecipe   = "a100-oke-ubuntu-training-kubeflow"
	exampleSnapshot = "../../docs/examples/snapshot.yaml"
)

func TestAnotherProgramCanEmbedTheCommand(t *testing.T) {
	var stdout, stderr bytes.Buffer
	host := &cobra.Command{Use: "host", SilenceErrors: true, SilenceUsage: true}
	host.AddCommand(cli.Command())
	host.SetIn(strings.NewReader(""))
	host.SetOut(&stdout)
	host.SetErr(&stderr)
	run := func(args ...string) error {
		stdout.Reset()
		stderr.Reset()
		host.SetArgs(append([]string{"aicr"}, args...))
		return host.ExecuteContext(t.Context())
	}

	require.Error(t, run())
	assert.Empty(t, stdout.String())
	assert.Contains(t, stderr.String(), "Usage:")

	err := run("validate", "-r", "b200-gke-cos-training", "-s", exampleSnapshot, "--no-cluster", "--emit-attestation="+t.TempDir())
	coded, ok := errors.AsType[interface {
		error
		ExitCode() int
	}](err)
	require.True(t, ok, err)
	assert.Equal(t, 1, coded.ExitCode())
	assert.Contains(t, stdout.String(), "Verdict: failed")
	assert.Contains(t, stderr.String(), "summary-bundle")
	assert.NotContains(t, stdout.String(), "summary-bundle")

	require.NoError(t, run("evidence", "digest", "-r", exampleRecipe))
	assert.Regexp(t, `^[0-9a-f]{64}\n$`, stdout.String())
}
