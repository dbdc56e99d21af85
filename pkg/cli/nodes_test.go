package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/cli"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func TestThreeBadNodesAmong500AreNamedOnOneScreen(t *testing.T) {
	data, err := os.ReadFile(exampleSnapshot)
	require.NoError(t, err)
	s, err := snapshot.Parse(exampleSnapshot, data)
	require.NoError(t, err)

	gpus := &s.Nodes[0]
	like := gpus.Members[0]
	gpus.Count, gpus.Members = 500, make([]snapshot.Node, 500)
	for i := range gpus.Members {
		gpus.Members[i] = snapshot.Node{Name: fmt.Sprintf("gpu-%03d", i), Allocatable: like.Allocatable}
	}
	for i, w := range s.Workloads {
		switch {
		case w.Kind == "DaemonSet" && w.Desired > 0:
			s.Workloads[i].Desired, s.Workloads[i].Ready = w.Desired+496, w.Ready+496
		case w.Missing > 0:
			s.Workloads[i].Missing = 500
		}
	}
	gpus.Members[17].Capacity = snapshot.Resources{"nvidia.com/gpu": 16}
	gpus.Members[250].Conditions = []snapshot.Condition{{Type: "SysLogsXIDError", Status: "True"}}
	gpus.Members[499].Labels = map[string]string{"nvidia.com/mig.config.state": "failed"}
	data, err = s.Marshal()
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "snapshot.yaml")
	require.NoError(t, os.WriteFile(path, data, 0o600))

	var stdout bytes.Buffer
	cmd := cli.Command()
	cmd.SetOut(&stdout)
	cmd.SetArgs([]string{"validate", "-r", exampleRecipe, "-s", path, "--no-cluster"})
	require.Error(t, cmd.ExecuteContext(t.Context()))
	lines := strings.Split(stdout.String(), "\n")
	screen := strings.Join(lines[len(lines)-24:], "\n")
	for _, node := range []string{"gpu-017 is sick", "gpu-250 is sick", "gpu-499 is sick"} {
		assert.Contains(t, screen, node)
	}
	assert.Equal(t, 3, strings.Count(stdout.String(), "GPU node gpu-"), stdout.String())
}
