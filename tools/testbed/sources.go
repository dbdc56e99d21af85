package testbed

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// An origin is a folder of a Go module that holds a component's chart or kustomization.
type origin struct {
	module, folder string
	// subcharts are what packaging would download.
	subcharts []origin
	// release is the values that the project fills in when it packages the chart.
	release string
}

// origins are at the catalog's pins, as a test holds them; but KAI's is of the programs that the test bed runs.
func origins() map[string]origin {
	return map[string]origin{
		"cert-manager":             {module: "github.com/cert-manager/cert-manager@v1.20.2", folder: "deploy/charts/cert-manager"},
		"gateway-api-crds":         {module: "sigs.k8s.io/gateway-api@v1.4.1", folder: "config"},
		"inference-extension-crds": {module: "sigs.k8s.io/gateway-api-inference-extension@v1.1.0", folder: "config"},
		"nfd":                      {module: "sigs.k8s.io/node-feature-discovery@v0.18.3", folder: "deployment/helm/node-feature-discovery"},
		"nvidia-dra-driver-gpu":    {module: "sigs.k8s.io/dra-driver-nvidia-gpu@v0.4.1", folder: "deployments/helm/dra-driver-nvidia-gpu"},
		"kai-scheduler": {
			module: kaiModule + "@" + kaiVersion, folder: "deployments/kai-scheduler",
			release: "global: {registry: ghcr.io/kai-scheduler/kai-scheduler}",
		},
		"kubeflow-trainer": {
			module: "github.com/kubeflow/trainer/v2@v2.2.0", folder: "charts/kubeflow-trainer",
			subcharts: []origin{
				{module: "sigs.k8s.io/jobset@v0.11.0", folder: "charts/jobset", release: "image: {repository: registry.k8s.io/jobset/jobset, tag: v0.11.0}"},
				{module: "sigs.k8s.io/lws@v0.8.0", folder: "charts/lws"},
			},
		},
	}
}

// downloadOrigins fills the module cache, so that no test has to.
func downloadOrigins() error {
	for _, o := range origins() {
		for _, part := range append(o.subcharts, o) {
			if _, err := download(part.module); err != nil {
				return err
			}
		}
	}
	return nil
}

// WriteSource puts a component's chart in dir, for Helm to package, or else a git
// repository with its kustomization. It is the project's own where a Go module
// carries that. Any other chart is a stand-in that makes what Fill would.
func WriteSource(dir string, component recipe.Component, layout Layout) error {
	o, found := origins()[component.Name]
	switch {
	case !found:
		return writeStandIn(dir, component, layout)
	case component.Type != "Kustomize":
		return o.writeChart(dir)
	}
	if err := o.copyTo(filepath.Join(dir, o.folder)); err != nil {
		return err
	}
	cmd := exec.Command("sh", "-ec", `git init -q; git add -A; git -c user.name=test -c user.email=test@example.com commit -qm release; git tag "$1"`, "sh", component.Tag)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
	_, err := Output(cmd)
	return err
}

func (o origin) copyTo(dir string) error {
	moduleDir, err := download(o.module)
	if err != nil {
		return err
	}
	return os.CopyFS(dir, os.DirFS(filepath.Join(moduleDir, o.folder)))
}

func (o origin) writeChart(dir string) error {
	if err := o.copyTo(dir); err != nil {
		return err
	}
	// cert-manager's has that name until it is released.
	if err := os.Rename(filepath.Join(dir, "Chart.template.yaml"), filepath.Join(dir, "Chart.yaml")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, sub := range o.subcharts {
		if err := sub.writeChart(filepath.Join(dir, "charts", filepath.Base(sub.folder))); err != nil {
			return err
		}
	}
	if o.release == "" {
		return nil
	}
	file := filepath.Join(dir, "values.yaml")
	data, err := os.ReadFile(file)
	var values, release object
	if err := errors.Join(err, yaml.Unmarshal(data, &values), yaml.Unmarshal([]byte(o.release), &release)); err != nil {
		return err
	}
	return writeJSON(file, merged(values, release))
}

func writeStandIn(dir string, component recipe.Component, layout Layout) error {
	in, err := readInstallation(component, "")
	if err != nil {
		return err
	}
	objects, err := in.chart(layout.Charts)
	if err != nil {
		return err
	}
	files := map[string]object{
		"Chart.yaml":  {"apiVersion": "v2", "name": component.Chart, "version": "0.0.0"},
		"values.yaml": merged(in.Defaults, nil),
	}
	for _, crd := range in.definitions() {
		files["crds/"+nameOf(crd)+".yaml"] = crd
	}
	for i, o := range objects {
		if o["kind"] == "ClusterPolicy" {
			o["spec"] = helmValues // so that aicr judges what reached Helm
		}
		files[fmt.Sprintf("templates/%d.yaml", i)] = o
	}
	for name, content := range files {
		if err := writeJSON(filepath.Join(dir, name), content); err != nil {
			return err
		}
	}
	return nil
}

const helmValues = "{{ toJson .Values }}"

func writeJSON(file string, content object) error {
	data, err := json.MarshalIndent(content, "", " ")
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o755)); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(strings.Replace(string(data), `"`+helmValues+`"`, helmValues, 1)), 0o644)
}
