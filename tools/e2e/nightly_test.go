//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/tools/testbed"
)

// An audit is the Helm chart, in a namespace that enforces the restricted level.
type audit struct {
	terminal
	c *testbed.Cluster
}

func newAudit(t *testing.T) audit {
	c := sharedCluster(t)
	kubectl(t, c, "create", "namespace", "aicr")
	kubectl(t, c, "label", "namespace", "aicr", "pod-security.kubernetes.io/enforce=restricted")
	term := newTerminal(t).on(c).withKeys()
	t.Cleanup(func() { // the test's context has ended, so Helm cannot be run
		kubectl(t, c, "delete", "clusterroles,clusterrolebindings", "-l", "app.kubernetes.io/name=aicr")
		kubectl(t, c, "delete", "namespace", "aicr")
	})
	return audit{term, c}
}

func (a audit) install(values ...string) result {
	return a.run("helm", append([]string{"upgrade", "--install", "--reset-values", "aicr", inChart(a.t, ""), "-n", "aicr"}, values...)...)
}

// night stands in for a kubelet, since simulated nodes run no container. The API
// server admits the pod; then its arguments run here, as its account, with folders for its volumes.
func (a audit) night() result {
	t := a.t
	var job batchv1.CronJob
	require.NoError(t, json.Unmarshal([]byte(kubectl(t, a.c, "get", "-n", "aicr", "cronjob/aicr", "-o", "json")), &job))
	pod := job.Spec.JobTemplate.Spec.Template.Spec
	spec, err := json.Marshal(pod)
	require.NoError(t, err)
	a.write("pod.json", `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "night"}, "spec": `+string(spec)+"}")
	a.run("kubectl", "create", "-n", "aicr", "--dry-run=server", "-f", "pod.json").exits(0)

	var config struct{ Data map[string]string }
	require.NoError(t, json.Unmarshal([]byte(kubectl(t, a.c, "get", "-n", "aicr", "configmap/aicr", "-o", "json")), &config))
	for name, text := range config.Data {
		a.write("config/"+name, text)
	}
	args := slices.Clone(pod.Containers[0].Args)
	for _, volume := range pod.Volumes {
		if volume.Projected != nil {
			token := volume.Projected.Sources[0].ServiceAccountToken
			a.write(token.Path, kubectl(t, a.c, "create", "token", "-n", "aicr", pod.ServiceAccountName, "--audience", token.Audience))
			args = append(args, "--identity-token", token.Path)
		}
	}
	here := strings.NewReplacer("=/config/", "=config/", "=/signing/", "=")
	for i := range args {
		args[i] = here.Replace(args[i])
	}
	kubeconfig, err := a.c.KubeconfigFor("aicr", pod.ServiceAccountName)
	require.NoError(t, err)
	return a.with("KUBECONFIG=" + kubeconfig).aicr(args...)
}

func TestTheChart(t *testing.T) {
	a := newAudit(t)
	a.run("helm", "lint", "--strict", inChart(t, "")).exits(0)
	a.install().exits(0)
	a.night().exits(0).says("Verdict: passed")
	for _, right := range []string{"list secrets", "list configmaps", "get pods/log", "create pods", "list serviceaccounts"} {
		a.run("kubectl", append([]string{"auth", "can-i", "-A", "--as=system:serviceaccount:aicr:aicr"}, strings.Fields(right)...)...).exits(1)
	}

	a.run("kubectl", "auth", "can-i", "--as=system:serviceaccount:aicr:aicr", "list", "resourceslices").exits(0)

	a.aicr("recipe", "init", "-o", "recipe.yaml").exits(0)
	a.aicr("rbac", "-r", "recipe.yaml", "--read-only", "-o", "roles.yaml").exits(0)
	a.install("--set-file=recipeFile=recipe.yaml,roles=roles.yaml", "--set=evidence.keySecret=signing,evidence.repository="+newRepository(t)).exits(0)
	a.night().exits(0)
	a.verifyEvidence("out/pointer.yaml", "--key", "cosign.pub", "-r", "recipe.yaml").exits(0)

	a.aicr("rbac", "-o", "writing.yaml").exits(0)
	for values, says := range map[string]string{
		"--set=evidence.repository=a.example/b":          "evidence is about a recipe",
		"--set=recipe=a,evidence.repository=a.example/b": "needs one signer",
		"--set=evidence.signAsCluster=true":              "set evidence.repository",
		"--set=metrics.pushgateway=http://a":             "set clusterName",
		"--set=waitSeconds=null":                         "waitSeconds",
		"--set=clustername=a":                            "clustername",
		"--set-file=roles=writing.yaml":                  "only lists and watches",
	} {
		a.install(values).exits(1).says(says)
	}

	rendered := a.run("helm", "template", "aicr", inChart(t, ""), "-s", "templates/prometheusrule.yaml",
		"--set=clusterName=east,metrics.prometheusRule=true,metrics.pushgateway=http://a").exits(0).says(`cluster_name="east"`)
	_, rules, _ := strings.Cut(rendered.stdout, "spec:\n")
	a.write("rules.yaml", rules)
	a.run("promtool", "check", "rules", "rules.yaml").exits(0).says("6 rules")
}

func TestAClusterSignsForItself(t *testing.T) {
	const identity = "https://kubernetes.io/namespaces/aicr/serviceaccounts/aicr"
	a := newAudit(t)
	s, issuer := own(t, a.c.StartSigstore), a.c.Config.Host
	a.install("--set=clusterName=east,evidence.signAsCluster=true,recipe="+mainRecipe+",evidence.repository="+newRepository(t),
		"--set-file=evidence.signingConfig="+s.SigningConfig+",evidence.trustedRoot="+s.TrustedRoot).exits(0)
	a.night().exits(0)

	byPolicy := func(issuers, more string) result {
		a.write("policy.yaml", fmt.Sprintf("identities: [{issuerRegexp: '%s', identity: '%s', %s}]", issuers, identity, more))
		return a.verifyEvidence("out/pointer.yaml", "--policy", "policy.yaml", "--trusted-root", s.TrustedRoot)
	}
	byPolicy(`https://127\.0\.0\.1:\d+`, "").exits(0).says("Name east")
	byPolicy(`https://127\.0\.0\.1`, "").exits(3)
	byPolicy(regexp.QuoteMeta(issuer), "only: {clusters: [west]}").exits(3).says("not for east")
	a.run("cosign", "verify-attestation", "--trusted-root", s.TrustedRoot, "--certificate-identity", identity, "--certificate-oidc-issuer", issuer,
		"--insecure-ignore-sct", "--use-signed-timestamps", "--type", evidence.PredicateType, a.pushed("out/pointer.yaml")).exits(0)

	a.write("usual-token", kubectl(t, a.c, "create", "token", "-n", "aicr", "aicr"))
	a.aicr(keylessFlags(s, "evidence", "sign", "out/pointer.yaml", "--sign-as-cluster", "--identity-token=usual-token")...).exits(2).says("so it was not sent")
}

// A second architecture would double the compiling that a cold run does.
func TestTheImage(t *testing.T) {
	term, repository, platform := newTerminal(t), newRepository(t), "linux/"+runtime.GOARCH
	pushed := inCheckout(t, []string{"DOCKER_CONFIG=" + term.dir}, "go", "run", "./tools/dist", "-image", "-version=v1.2.3", "-platforms="+platform, "-o", term.dir, "-push", repository)
	assert.Equal(t, repository+":v1.2.3@"+strings.TrimSpace(term.run("oras", "resolve", "--oci-layout", "image:v1.2.3").exits(0).stdout), pushed)
	term.run("oras", "manifest", "fetch-config", "--plain-http", "--platform", platform, repository+":v1.2.3").exits(0).says(`"User":"65532:65532"`)

	var manifest struct{ Layers []struct{ Digest string } }
	require.NoError(t, json.Unmarshal([]byte(term.run("oras", "manifest", "fetch", "--plain-http", "--platform", platform, repository+":v1.2.3").exits(0).stdout), &manifest))
	term.run("oras", "blob", "fetch", "--plain-http", "-o", "layer.tgz", repository+"@"+manifest.Layers[0].Digest).exits(0)
	term.run("/bin/sh", "-c", "tar -xvvzf layer.tgz").exits(0).says("drwxrwxrwt")
	assert.Greater(t, strings.Count(term.read("etc/ssl/certs/ca-certificates.crt"), "BEGIN CERTIFICATE"), 50)
	runsTheMainJob(t, term.path("aicr"), "v1.2.3")
}
