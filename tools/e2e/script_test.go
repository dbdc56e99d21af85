//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/tools/testbed"
)

// everyStep is a leaf with each kind of step that install.sh has: charts from a
// repository and from a registry, manifests before and after them, and kustomizations.
const everyStep = `apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata: {name: every-step}
spec:
  base: h100-gke-cos-training-kubeflow
  criteria: {service: gke, accelerator: h100, os: cos, intent: training, platform: kubeflow}
  mixins: [platform-inference]
`

// mirror serves every component's source on loopback, in the way that its own is
// served. It writes mirrored.yaml, which points there, and returns a terminal that may pull.
func mirror(t *testing.T, term terminal, r recipe.Recipe, layout testbed.Layout) terminal {
	registry := own(t, testbed.StartSecureRegistry)
	repository := httptest.NewServer(http.FileServer(http.Dir(term.path("served"))))
	t.Cleanup(repository.Close)
	term = term.with("DOCKER_CONFIG="+registry.DockerConfig, "SSL_CERT_FILE="+registry.CAFile)

	r.Components = slices.Clone(r.Components)
	for i, c := range r.Components {
		if c.Source == "" {
			continue
		}
		dir, source := term.path("sources/"+c.Name), repository.URL
		require.NoError(t, testbed.WriteSource(dir, c, layout))
		if c.Type == "Kustomize" {
			source = "file://" + dir
		} else {
			pack := []string{"package", dir, "--version", c.Version, "--destination", "served"}
			if strings.HasPrefix(c.Version, "v") { // these charts get their images' tag from the release too
				pack = append(pack, "--app-version", c.Version)
			}
			term.run("helm", pack...).exits(0)
		}
		if strings.HasPrefix(c.Source, "oci://") {
			source = "oci://" + registry.Host + "/charts"
			term.run("helm", "push", "served/"+c.Chart+"-"+c.Version+".tgz", source).exits(0)
		}
		r.Components[i].Source = source
	}
	term.run("helm", "repo", "index", "served").exits(0)
	mirrored, err := r.Marshal()
	require.NoError(t, err)
	term.write("mirrored.yaml", string(mirrored))
	return term
}

func TestHelmRunsTheInstallScript(t *testing.T) {
	catalog, err := recipe.Embedded()
	require.NoError(t, err)
	r, err := catalog.Load("leaf.yaml", []byte(everyStep))
	require.NoError(t, err)
	var layout testbed.Layout
	if data := os.Getenv("AICR_REFERENCE_DATA"); data != "" {
		layout.Charts = filepath.Join(data, "charts")
	}
	term := mirror(t, newTerminal(t), *r, layout)
	term.write("leaf.yaml", everyStep)
	term.aicr("recipe", "-r", "mirrored.yaml", "--values-dir", "install", "-o", "resolved.yaml").exits(0)
	require.NotRegexp(t, `(https|oci)://[a-z]`, term.read("install/install.sh"), "every source must be on loopback")

	// Nothing runs behind the charts' webhooks, and their hooks' Jobs only seem to.
	c := own(t, func() (*testbed.Cluster, error) {
		return testbed.StartService(r.Criteria.Service, "--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook")
	})
	stop, err := c.Execute(func(pod *corev1.Pod, _ corev1.Container) *testbed.Outcome {
		if pod.Labels["job-name"] == "" {
			return nil
		}
		return &testbed.Outcome{}
	})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, stop()) })

	tools := filepath.Dir(programPath(t, "helm")) + ":" + filepath.Dir(programPath(t, "kubectl"))
	term = term.on(c).with("PATH=" + tools + ":" + os.Getenv("PATH"))
	validate := []string{"validate", "-r", "leaf.yaml", "--read-only", "--format", "json"}
	for _, run := range []string{"first", "second"} {
		script := term.command(term.path("install/install.sh"))
		require.NoError(t, c.Operate(r, layout, func() error {
			_, err := testbed.Output(script)
			return err
		}), "the %s run", run)
		results := term.aicr(validate...).exits(0).judged()
		for _, name := range []string{"expected-resources", "component-versions", "operator-config", "platform-health"} {
			assert.Equal(t, check.Passed, results[name].Status, "%s: %s", name, results[name].Reason)
		}
	}

	term.run("helm", "uninstall", "cert-manager", "--namespace", "cert-manager", "--wait").exits(0)
	assert.Contains(t, term.aicr(validate...).exits(1).judged()["expected-resources"].Reason, "cert-manager")
}
