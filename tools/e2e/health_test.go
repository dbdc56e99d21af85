//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/tools/testbed"
)

// finds waits, while controllers act, for a report with that exit code whose findings have the text.
func (s *scene) finds(code int, text string, flags ...string) (findings string) {
	s.t.Helper()
	term := newTerminal(s.t).on(s.c)
	require.EventuallyWithT(s.t, func(t *assert.CollectT) {
		run := term.aicr(append([]string{"validate", "-r", mainRecipe, "--read-only"}, flags...)...)
		_, findings, _ = strings.Cut(run.stdout, "FINDINGS")
		findings = strings.Join(strings.Fields(findings), " ")
		assert.Equal(t, code, run.code, findings+run.stderr)
		if code == 1 {
			findings, _, _ = strings.Cut(findings, " warning ")
		}
		assert.Contains(t, findings, text)
	}, 20*time.Second, 300*time.Millisecond)
	return findings
}

func TestEachFaultFailsByName(t *testing.T) {
	for i, fault := range faults() {
		t.Run(fault.name, func(t *testing.T) {
			s := newScene(t, uint64(i))
			name := fault.do(s)
			findings := s.finds(1, name)
			if strings.HasPrefix(name, testbed.Private) {
				assert.Equal(t, 1, strings.Count(findings, name), "one cause, one finding: %s", findings)
			}
		})
	}
}

func TestEachHarmlessChangePasses(t *testing.T) {
	for i, harmless := range harmlessChanges() {
		t.Run(harmless.name, func(t *testing.T) {
			s := newScene(t, uint64(i))
			name := harmless.do(s)
			time.Sleep(time.Second) // a pass from before the controllers act would prove nothing
			s.finds(0, name)
		})
	}
}

func TestHarmlessChangesAddUpToAPassAndHideNoFault(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s, harmless, broken := newScene(t, 100+seed), harmlessChanges(), faults()
			for range 2 {
				change := take(s, &harmless)
				t.Log(change.name)
				s.finds(0, change.do(s))
			}
			fault := take(s, &broken)
			t.Log(fault.name)
			s.finds(1, fault.do(s))
		})
	}
}

func TestStrictFailsOnAWarning(t *testing.T) {
	s := newScene(t, 0)
	s.kubectl("patch", "-n", "cert-manager", "deployment/cert-manager-webhook", "--type=json", "-p", `[{"op":"remove","path":"/spec/template/spec/containers/1"}]`)
	require.NoError(t, s.c.Settle())
	term, mirror := newTerminal(t).on(s.c), "--mirror=nvcr.io="+testbed.Mirror

	s.finds(0, "comes from "+testbed.Mirror)
	term.aicr(readOnly("--strict")...).exits(1)
	s.finds(0, "", "--strict", mirror)
	s.finds(1, "under no --mirror", "--mirror=nvcr.io=other.example")

	node := s.cordon()
	s.finds(0, node+" is out of service: cordoned", mirror)
	term.aicr(readOnly("--strict", mirror)...).exits(1)
}

func TestANodeOutsideTheSelectorOnlyWarns(t *testing.T) {
	s := newScene(t, 0)
	down := s.stopNode("")
	s.finds(1, down)
	s.finds(0, down+" is not ready, but outside the node selector", "--node-selector", "kubernetes.io/hostname="+s.nodes[0])
}

func TestNoNodeInServiceFails(t *testing.T) {
	s := newScene(t, 0)
	for range 4 {
		s.cordon()
	}
	s.finds(1, "no GPU node is in service")
}

func TestEvidenceOfASickNodeHasItsReasonAndNotItsName(t *testing.T) {
	s := newScene(t, 0)
	node := s.condition("GpuMemWatch", "True")
	term := newTerminal(t).on(s.c).withKeys()
	run := term.aicr(readOnly("--emit-attestation", "--key", "cosign.key")...).exits(1)
	assert.Contains(t, run.judged()[check.GPUNodes].Reason, node)

	verified := term.aicr("evidence", "verify", "out", "--key", "cosign.pub", "--optional", "probes", "--allow-simulated").exits(1)
	assert.NotContains(t, verified.stdout, "tampered")
	shown := term.aicr("evidence", "show", "out").exits(0).stdout
	assert.Contains(t, shown, "1 GPU node is sick: has the fault condition GpuMemWatch")
	assert.NotContains(t, shown, testbed.Private)
}

func TestAPoolScaledToZeroIsOneFailure(t *testing.T) {
	c := own(t, filled(mainRecipe, testbed.Layout{GPUNodes: 1}))
	kubectl(t, c, "delete", "node", testbed.GPUNode(0))
	kubectl(t, c, "delete", "pods", "-A", "--force", "--field-selector=spec.nodeName="+testbed.GPUNode(0))
	require.NoError(t, c.Settle())
	for name, result := range newTerminal(t).on(c).aicr(readOnly()...).exits(1).judged() {
		assert.Equal(t, name == check.GPUNodes, result.Status == check.Failed || result.Status == check.Error, "%s: %s", name, result.Reason)
	}
}
