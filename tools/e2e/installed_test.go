//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/tools/testbed"
)

// genericWith is the generic recipe, cut down to some of its components.
func genericWith(components ...string) (*recipe.Recipe, error) {
	catalog, err := recipe.Embedded()
	if err != nil {
		return nil, err
	}
	r, err := catalog.Recipe("h100-generic-training")
	if err != nil {
		return nil, err
	}
	r.Components = slices.DeleteFunc(r.Components, func(c recipe.Component) bool { return !slices.Contains(components, c.Name) })
	return r, nil
}

// bareMetal has only the GPU operator and NFD, in a namespace that no recipe has.
func bareMetal() (*testbed.Cluster, error) {
	r, err := genericWith("gpu-operator", "nfd")
	if err != nil {
		return nil, err
	}
	for i := range r.Components {
		r.Components[i].Namespace, r.Components[i].Manifests = "gpus", nil
	}
	return testbed.StartFilled(r, testbed.Layout{})
}

// asReader gives a terminal whose account has only what 'aicr rbac --read-only' prints.
func asReader(t *testing.T, c *testbed.Cluster, account string, flags ...string) terminal {
	term := newTerminal(t).withKeys()
	require.NoError(t, c.Apply(term.aicr(append([]string{"rbac", "--read-only", "--service-account", "default/" + account}, flags...)...).exits(0).stdout))
	kubeconfig, err := c.KubeconfigFor("default", account)
	require.NoError(t, err)
	return term.with("KUBECONFIG=" + kubeconfig)
}

func TestAClusterOutsideTheCatalog(t *testing.T) {
	c := own(t, bareMetal)
	term := asReader(t, c, "first-minute")
	pinAndVerify := func(file string) {
		term.aicr("validate").exits(0).says("generic, 4 of 6 nodes with h100 GPUs").says("v26.3.2 in gpus").says("aicr recipe init")
		term.aicr("recipe", "init", "-o", file).exits(0)
		term.aicr("validate", "-r", file, "--push", newRepository(t), "--key", "cosign.key").exits(0).says("Verdict: passed")
		term.aicr("evidence", "verify", "out/pointer.yaml", "-r", file, "--key", "cosign.pub", "--allow-simulated").exits(0)
		term.publishedNothingPrivate()
	}
	setImage := func(image string) {
		kubectl(t, c, "set", "image", "-n", "gpus", "deployment/gpu-operator", "main=nvcr.io/nvidia/gpu-operator"+image)
		require.NoError(t, c.Settle())
	}
	pinAndVerify("helm.yaml")

	// OLM's Deployment has only its own labels, and the operator's bundle names images by digest.
	kubectl(t, c, "patch", "-n", "gpus", "deployment/gpu-operator", "--type=json", "-p",
		`[{"op":"replace","path":"/metadata/labels","value":{"olm.owner":"gpu-operator-certified.v26.3.2"}},
		{"op":"remove","path":"/spec/template/metadata/labels/helm.sh~1chart"}]`)
	setImage("@sha256:" + strings.Repeat("a", 64))
	pinAndVerify("olm.yaml")

	setImage(":v25.3.0")
	for _, file := range []string{"helm.yaml", "olm.yaml"} {
		term.aicr("validate", "-r", file).exits(1).says("gpu-operator:v25.3.0, not")
	}
	kubectl(t, c, "delete", "-n", "gpus", "daemonset/nvidia-device-plugin-daemonset")
	term.aicr("validate").exits(1).says("gpus/nvidia-device-plugin-daemonset is missing")
}

func TestNodesThatBringTheirOwnDriverNeedNoDriverPod(t *testing.T) {
	c := own(t, bareMetal)
	term := newTerminal(t).on(c)
	kubectl(t, c, "label", "nodes", "-l", "nvidia.com/gpu.present", "--overwrite", "nvidia.com/gpu.deploy.driver=pre-installed")
	kubectl(t, c, "wait", "-n", "gpus", "daemonset/nvidia-driver-daemonset", "--for=jsonpath={.status.desiredNumberScheduled}=0")
	term.aicr("validate").exits(0)

	kubectl(t, c, "label", "node", testbed.GPUNode(0), "nvidia.com/gpu.deploy.driver-")
	term.aicr("validate").exits(1).says("nvidia-driver-daemonset wants 0 pods")
}

func TestTheExampleRulesPassFailByNameAndAreReplayed(t *testing.T) {
	s := newScene(t, 0)
	root, err := testbed.ModuleRoot()
	require.NoError(t, err)
	site := []string{"--data", filepath.Join(root, "docs", "examples", "site")}
	term := asReader(t, s.c, "rules", site...)
	attest := func(code int) map[string]check.Result {
		results := term.aicr(readOnly(append(site, "--emit-attestation", "--key", "cosign.key")...)...).exits(code).judged()
		term.publishedNothingPrivate()
		assert.NotContains(t, term.verifyEvidence("out", "--key", "cosign.pub").exits(code).stdout, "tampered")
		return results
	}

	results := attest(0)
	for _, name := range []string{"mig-off", "whole-memory", "no-gpu-by-environment", "one-upgrade-at-a-time"} {
		assert.Equal(t, check.Passed, results["example.com/"+name].Status, name)
	}
	assert.Equal(t, "holds of 4 gpu-nodes", results["example.com/mig-off"].Reason)
	assert.Equal(t, check.Failed, results["example.com/gpu-nodes-tainted"].Status, "which only warns")

	const memory = `{"status":{"capacity":{"memory":%q}}}`
	shop := []string{"set", "env", "-n", testbed.Private + "-shop", "deployment/" + testbed.Private + "-checkout"}
	s.kubectl(append(shop, "NVIDIA_VISIBLE_DEVICES=all")...)
	s.later(append(shop, "NVIDIA_VISIBLE_DEVICES-")...)
	const policy = `{"spec":{"driver":{"upgradePolicy":%s}}}`
	s.kubectl("patch", "clusterpolicy/cluster-policy", "--type=merge", "-p", fmt.Sprintf(policy, `{"maxParallelUpgrades":0}`))
	s.later("patch", "clusterpolicy/cluster-policy", "--type=merge", "-p", fmt.Sprintf(policy, "null"))
	named := map[string]string{
		"mig-off":               s.label("nvidia.com/mig.config", "all-1g.10gb"),
		"whole-memory":          s.patchNode(fmt.Sprintf(memory, "1800Gi"), fmt.Sprintf(memory, "2Ti")),
		"no-gpu-by-environment": testbed.Private + "-checkout",
		"one-upgrade-at-a-time": "cluster-policy",
	}
	results = attest(1)
	for name, object := range named {
		assert.Equal(t, check.Failed, results["example.com/"+name].Status, name)
		assert.Contains(t, results["example.com/"+name].Reason, object)
	}
	term.aicr("evidence", "show", "out").exits(0).says(`1 of 4 gpu-nodes, with {"mig":"all-1g.10gb"}`)
}

func TestARuleThatSeesNothingIsNoPass(t *testing.T) {
	term := newTerminal(t).on(sharedCluster(t))
	term.write("r.yaml", `
apiVersion: aicr-toolkit/v1
kind: RecipeResult
metadata: {name: r}
componentRefs: []
rules:
  - {name: a.b/none, for: {type: deployments.apps, labels: {no: such}}, expression: "true"}
  - {name: a.b/none-allowed, for: {type: deployments.apps, name: none}, expression: "false", allowNone: true}
  - {name: a.b/misspelt, for: {type: deploymnts.apps}, expression: "true"}
  - {name: a.b/unread, for: {type: nodes}, variables: {v: object.metadata.labels.none}, expression: "true"}
`)
	results := term.aicr("validate", "-r", "r.yaml", "--format", "json").exits(1).judged()
	for name, want := range map[string]check.Status{"none": check.Failed, "none-allowed": check.Passed, "misspelt": check.Failed, "unread": check.Error} {
		assert.Equal(t, want, results["a.b/"+name].Status, name)
	}
}
