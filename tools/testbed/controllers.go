package testbed

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// A controller is the real operator of some kinds of workload.
type controller struct {
	name, module, version string
	// main, crds and webhooks are paths in its module.
	main, crds, webhooks string
	// config is its configuration file, less the settings of its servers.
	config string
	flags  []string
}

const rayController = "kuberay"

// controllers are in the order of their start, since each watches only the kinds that are served by then.
func controllers() []controller {
	const ownCertificates = "internalCertManagement: {enable: false}\n"
	return []controller{
		{name: rayController, module: "github.com/ray-project/kuberay/ray-operator", version: "v1.7.0", main: ".", crds: "config/crd/bases"},
		{
			name: "jobset", module: "sigs.k8s.io/jobset", version: "v0.12.0",
			main: ".", crds: "config/components/crd/bases", webhooks: "config/components/webhook/manifests.yaml",
			config: "apiVersion: config.jobset.x-k8s.io/v1alpha1\n" + ownCertificates,
		},
		{
			name: "lws", module: "sigs.k8s.io/lws", version: "v0.10.0",
			main: "./cmd", crds: "config/crd/bases", webhooks: "config/webhook/manifests.yaml",
			config: "apiVersion: config.lws.x-k8s.io/v1alpha1\n" + ownCertificates,
		},
		{
			name: "trainer", module: "github.com/kubeflow/trainer/v2", version: "v2.2.0",
			main: "./cmd/trainer-controller-manager", crds: "manifests/base/crds", webhooks: "manifests/base/webhook/manifests.yaml",
			config: "apiVersion: config.trainer.kubeflow.org/v1alpha1\ncertManagement: {enable: false}\n",
		},
		{
			name: "kueue", module: "sigs.k8s.io/kueue", version: "v0.17.0",
			main: "./cmd/kueue", crds: "config/components/crd/bases", webhooks: "config/components/webhook/manifests.yaml",
			config: "apiVersion: config.kueue.x-k8s.io/v1beta2\n" + ownCertificates + `integrations:
  frameworks: [batch/job, ray.io/rayjob, ray.io/raycluster, ray.io/rayservice, jobset.x-k8s.io/jobset, trainer.kubeflow.org/trainjob,
    pod, deployment, statefulset, leaderworkerset.x-k8s.io/leaderworkerset]`,
			flags: []string{"--feature-gates=VisibilityOnDemand=false"}, // that server listens on every address
		},
	}
}

// controllerSources are not among those that Install builds, since only the preflight's trial runs them.
func controllerSources() []source {
	var all []source
	for _, c := range controllers() {
		all = append(all, source{name: c.name + "-" + c.version, programs: []string{c.name}, install: c.install})
	}
	return all
}

func (c controller) install(dir, _ string) error {
	moduleDir, err := download(c.module + "@" + c.version)
	if err != nil {
		return err
	}
	if c.name == "kueue" {
		if moduleDir, err = withLocalCertificate(moduleDir, filepath.Join(dir, "source")); err != nil {
			return err
		}
	}
	err = goTool(dir, moduleDir, "build", "-mod=readonly", "-gcflags=all=-N -l -dwarf=false", "-ldflags=-s -w", "-o", filepath.Join(dir, "bin", c.name), c.main)
	if err != nil {
		return err
	}
	return os.Symlink(moduleDir, filepath.Join(dir, "module"))
}

// withLocalCertificate copies Kueue, which has no setting for where its metrics' certificate is.
func withLocalCertificate(moduleDir, to string) (string, error) {
	if err := os.CopyFS(to, os.DirFS(moduleDir)); err != nil {
		return "", err
	}
	main := filepath.Join(to, "cmd", "kueue", "main.go")
	text, err := os.ReadFile(main)
	if err != nil {
		return "", err
	}
	return to, os.WriteFile(main, bytes.Replace(text, []byte(`"/etc/kueue/metrics/certs"`), []byte(`"."`), 1), 0o644)
}

// StartControllers adds the real JobSet, LeaderWorkerSet, Kubeflow Trainer and Kueue, with their
// CRDs and webhooks, and one KubeRay for each set of flags. They run until the cluster stops.
func (c *Cluster) StartControllers(rayFlags ...[]string) error {
	for _, one := range controllers() {
		program, err := Program(one.name)
		if err != nil {
			return err
		}
		module := filepath.Join(program, "..", "..", "module")
		if err := c.applyCRDs(filepath.Join(module, one.crds)); err != nil {
			return err
		}
		if one.name != rayController {
			if err := c.startWithWebhooks(one, filepath.Join(module, one.webhooks)); err != nil {
				return fmt.Errorf("starting %s: %w", one.name, err)
			}
			continue
		}
		for _, flags := range rayFlags {
			// By the API server's proxy it reaches Ray's pods on loopback, and looks up no Service's name.
			common := []string{"--metrics-addr=0", "--health-probe-bind-address=0", "--enable-leader-election=false", "--use-kubernetes-proxy"}
			if err := c.start(one.name, append(common, flags...)...); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Cluster) applyCRDs(dir string) error {
	files, err := filepath.Glob(filepath.Join(dir, "*_*.yaml"))
	if err != nil {
		return err
	}
	list := "--filename=" + strings.Join(files, ",")
	if _, err := c.Kubectl("apply", "--server-side", "--force-conflicts", list); err != nil {
		return err
	}
	return c.await(func() error { // kubectl does not wait for a CRD that has no conditions yet
		_, err := c.Kubectl("wait", "--for=condition=Established", list)
		return err
	})
}

func (c *Cluster) startWithWebhooks(one controller, webhooks string) error {
	ports, err := freePorts(2)
	if err != nil {
		return err
	}
	// Trainer has no setting for this folder, and takes it under TMPDIR.
	certificates := c.path(filepath.Join("k8s-webhook-server", "serving-certs"))
	if err := os.MkdirAll(filepath.Dir(certificates), 0o700); err != nil {
		return err
	}
	if err := os.Symlink(c.dir, certificates); err != nil && !os.IsExist(err) {
		return err
	}
	folder := ", certDir: " + certificates
	if one.name == "trainer" {
		folder = ""
	}
	config := fmt.Sprintf("%s\nkind: Configuration\nleaderElection: {leaderElect: false}\nmetrics: {bindAddress: '0'}\n"+
		"health: {healthProbeBindAddress: %q}\nwebhook: {host: 127.0.0.1, port: %s%s}\n", one.config, loopback(ports[1]), ports[0], folder)
	if err := c.write(map[string]string{one.name + ".yaml": config}); err != nil {
		return err
	}
	if err := c.start(one.name, append(one.flags, "--config="+one.name+".yaml")...); err != nil {
		return err
	}
	if err := c.await(answers(http.DefaultClient, "http://"+loopback(ports[1])+"/readyz", http.StatusOK)); err != nil {
		return err
	}
	if err := c.await(answers(c.http, "https://"+loopback(ports[0]), http.StatusNotFound)); err != nil {
		return err
	}
	return c.registerWebhooks(one.name, webhooks, "https://"+loopback(ports[0]))
}

// registerWebhooks points a controller's own configurations at a URL, since there is no Service network.
func (c *Cluster) registerWebhooks(name, file, url string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	authority, err := os.ReadFile(c.Config.CAFile)
	if err != nil {
		return err
	}
	var all []object
	for document := range strings.SplitSeq(strings.TrimPrefix(string(data), "---\n"), "\n---\n") {
		var configuration struct {
			APIVersion, Kind string
			Webhooks         []object
		}
		if err := yaml.Unmarshal([]byte(document), &configuration); err != nil {
			return err
		}
		for _, hook := range configuration.Webhooks {
			path, _, _ := unstructured.NestedString(hook, "clientConfig", "service", "path")
			hook["clientConfig"] = object{"url": url + path, "caBundle": authority}
		}
		all = append(all, object{"apiVersion": configuration.APIVersion, "kind": configuration.Kind, "metadata": object{"name": name}, "webhooks": configuration.Webhooks})
	}
	return c.applyObjects(all)
}
