//go:build e2e

package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Simulated nodes run no container, so this runs the CronJob's arguments here,
// as its account, with folders for its mounts.
func TestNightlyAuditExample(t *testing.T) {
	c := sharedCluster(t)
	term := newTerminal(t).withKeys()
	kubectl(t, c, "create", "namespace", "aicr")
	kubectl(t, c, "label", "namespace", "aicr", "pod-security.kubernetes.io/warn=restricted")
	term.aicr("rbac", "-r", mainRecipe, "--read-only", "--service-account", "aicr/audit", "-o", "rbac.yaml").exits(0)
	kubectl(t, c, "apply", "-f", term.path("rbac.yaml"))
	t.Cleanup(func() {
		kubectl(t, c, "delete", "-f", term.path("rbac.yaml"))
		kubectl(t, c, "delete", "namespace", "aicr")
	})
	kubectl(t, c, "apply", "--warnings-as-errors", "-f", "../../docs/examples/nightly-audit.yaml")

	field := func(path string) string {
		return kubectl(t, c, "get", "-n", "aicr", "cronjob/nightly-audit", "-o", "jsonpath={.spec.jobTemplate.spec.template.spec."+path+"}")
	}
	kubeconfig, err := c.KubeconfigFor("aicr", field("serviceAccountName"))
	require.NoError(t, err)
	here := strings.NewReplacer("/work/", "", "/signing/", "", "registry.example.com/audits/evidence", newRepository(t))
	var args []string
	require.NoError(t, json.Unmarshal([]byte(here.Replace(field("containers[0].args"))), &args))

	term.with("KUBECONFIG=" + kubeconfig).aicr(args...).exits(0)
	term.aicr("evidence", "verify", "out/pointer.yaml", "--key", "cosign.pub", "--optional", "probes", "--allow-simulated").exits(0)
}
