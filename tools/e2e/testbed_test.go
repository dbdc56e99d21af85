//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-toolkit/aicr/tools/testbed"
)

func TestBedRestoresWhatATestBroke(t *testing.T) {
	c := clusterToBreak(t)
	kubectl(t, c, "delete", "deployment", "-n", "cert-manager", "cert-manager")
	kubectl(t, c, "patch", "clusterpolicy", "cluster-policy", "--type=merge", "-p", `{"status":{"state":"notReady"}}`)
	require.NoError(t, c.Restore())

	assert.Equal(t, "1", kubectl(t, c, "get", "deployment", "-n", "cert-manager", "cert-manager", "-o", "jsonpath={.status.readyReplicas}"))
	assert.Equal(t, "ready", kubectl(t, c, "get", "clusterpolicy", "cluster-policy", "-o", "jsonpath={.status.state}"))
}

func TestBedPlaysContainers(t *testing.T) {
	c := sharedCluster(t)
	stop, err := c.Execute(func(_ *corev1.Pod, container corev1.Container) *testbed.Outcome {
		if container.Name != "played" {
			return nil
		}
		return &testbed.Outcome{Log: "out of memory", ExitCode: 3}
	})
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, stop())
		kubectl(t, c, "delete", "pods", "played", "stuck")
	})
	kubectl(t, c, "run", "played", "--image=example.com/job:1", "--restart=Never")
	kubectl(t, c, "run", "stuck", "--image=example.com/unpullable:1")

	kubectl(t, c, "wait", "pod/played", "--for=jsonpath={.status.phase}=Failed")
	assert.Equal(t, "out of memory", kubectl(t, c, "logs", "played"))
	assert.Regexp(t, `^3 example.com/job@sha256:\w{64}$`, kubectl(t, c, "get", "pod/played", "-o",
		"jsonpath={.status.containerStatuses[0].state.terminated.exitCode} {.status.containerStatuses[0].imageID}"))
	kubectl(t, c, "wait", "pod/stuck", "--for=jsonpath={.status.containerStatuses[0].state.waiting.reason}=ImagePullBackOff")
}

func TestBedServersEndWithAKilledTest(t *testing.T) {
	if os.Getenv("AICR_TEST_VICTIM") != "" {
		fmt.Println(own(t, testbed.StartRegistry).Host)
		time.Sleep(time.Minute)
		return
	}
	self, err := os.Executable()
	require.NoError(t, err)
	term := newTerminal(t, os.Environ()...)
	victim := term.with("AICR_TEST_VICTIM=1", "TMPDIR="+term.dir).command(self, "-test.run=^"+t.Name()+"$")
	stdout, err := victim.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, victim.Start())
	host, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	listening := func() bool {
		connection, err := net.Dial("tcp", strings.TrimSpace(host))
		return err == nil && connection.Close() == nil
	}
	require.True(t, listening())

	require.NoError(t, victim.Process.Kill())
	require.Error(t, victim.Wait())
	assert.Eventually(t, func() bool { return !listening() }, 30*time.Second, 50*time.Millisecond)
}
