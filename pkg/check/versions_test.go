package check

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// retag changes a workload's images, in its template and in its pods.
func (c *recorded) retag(name, old, with string) {
	w := c.workload(name)
	for i := range w.Images {
		w.Images[i] = strings.ReplaceAll(w.Images[i], old, with)
	}
	c.retagPods(name, old, with)
}

func (c *recorded) retagPods(name, old, with string) {
	for _, pods := range c.workload(name).Pods {
		for i := range pods.Containers {
			pods.Containers[i].Image = strings.ReplaceAll(pods.Containers[i].Image, old, with)
		}
	}
}

func TestComponentVersions(t *testing.T) {
	const check = "component-versions"
	label := func(value string) func(*recorded) {
		return func(c *recorded) { c.workload("cainjector").Labels["helm.sh/chart"] = value }
	}
	judgeEach(t, []damage{
		{"healthy", func(*recorded) {}, check, Passed, "cannot tell without a workload: prometheus-operator-crds"},
		{"another chart version", label("cert-manager-v1.19.0"), check, Failed, "cainjector is of chart version v1.19.0, not v1.20.2"},
		{"a release candidate", label("cert-manager-v1.20.2-rc.1"), check, Failed, "v1.20.2-rc.1"},
		{"a label without the v", label("cert-manager-1.20.2"), check, Passed, ""},
		{"build metadata", func(c *recorded) {
			c.r.Component("prometheus-adapter").Version = "5.3.0+vendor"
			c.workload("prometheus-adapter").Labels["helm.sh/chart"] = "prometheus-adapter-5.3.0_vendor"
		}, check, Passed, ""},
		{"an image set by hand", func(c *recorded) { c.retag("cainjector", "v1.20.2", "v1.19.0") }, check, Failed, "cainjector:v1.19.0, not v1.20.2"},
		{"old pods", func(c *recorded) { c.retagPods("cainjector", "v1.20.2", "v1.19.0") }, check, Failed, "cainjector:v1.19.0"},
		{"a private build", func(c *recorded) { c.retag("cainjector", "v1.20.2", "v1.20.2-hushcorp") }, check, Failed, "cert-manager"},
		{"a tag that the values set", func(c *recorded) {
			c.r.Component("cert-manager").Values = map[string]any{"cainjector": map[string]any{"image": map[string]any{"tag": "patched"}}}
			c.retag("cainjector", "v1.20.2", "patched")
		}, check, Passed, ""},
		{"no label, another tag", func(c *recorded) { c.retag("binder", "v0.16.7", "v0.14.1") }, check, Failed, "binder:v0.14.1, not v0.16.7"},
		{"no label, a mirror", func(c *recorded) { c.retag("binder", "ghcr.io", "hushcorp.example/ghcr") }, check, Passed, ""},
		{"no label, another tag from a mirror", func(c *recorded) {
			c.retag("binder", "ghcr.io", "hushcorp.example/ghcr")
			c.retag("binder", "v0.16.7", "v0.14.1")
		}, check, Failed, "v0.14.1"},
		{"a mirror that keeps only the name", func(c *recorded) {
			c.retag("binder", "ghcr.io/kai-scheduler/kai-scheduler", "hushcorp.example")
		}, check, Passed, ""},
		{"another tag from a mirror that keeps only the name", func(c *recorded) {
			c.retag("cainjector", "quay.io/jetstack/cert-manager-cainjector:v1.20.2", "hushcorp.example/cert-manager-cainjector:v1.14.0")
		}, check, Failed, "cainjector:v1.14.0, not v1.20.2"},
		{"the tag of a namesake", func(c *recorded) {
			kai := c.r.Component("kai-scheduler")
			kai.Images = append(kai.Images, recipe.Image{Ref: "example.com/other/binder:v0.14.1", Use: "pod"})
			c.retag("binder", "v0.16.7", "v0.14.1")
		}, check, Failed, "binder:v0.14.1, not v0.16.7"},
		{"no label, no lock", func(c *recorded) {
			kai := c.r.Component("kai-scheduler")
			kai.Images, kai.ImagesFrom = nil, "unknown"
		}, check, Error, "kai-scheduler: cannot tell its version"},
		{"not installed", func(c *recorded) { c.remove("prometheus-adapter") }, check, Failed, "prometheus-adapter: none of its workloads"},
		{"pods forbidden", func(c *recorded) { c.forbid(snapshot.ListPods) }, check, Error, "forbidden"},
	})
}

func TestOtherDriftIsAWarning(t *testing.T) {
	c := loadRecorded(t)
	c.retag("nvidia-mig-manager", "v0.14.2", "v0.13.0")
	w := c.workload("cainjector")
	w.Pods[0].Containers = append(w.Pods[0].Containers, snapshot.Container{Image: "hushcorp.example/mesh:1"})

	result := named(t, c.judge(Selection{ReadOnly: true}), "component-versions")
	assert.Equal(t, Passed, result.Status)
	assert.Contains(t, strings.Join(result.Warnings, "\n"), "k8s-mig-manager:v0.13.0, not v0.14.2")
	assert.Contains(t, strings.Join(result.Warnings, "\n"), "also runs hushcorp.example/mesh:1")
}

func TestTrimmingTheImagesChangesNoResult(t *testing.T) {
	c := loadRecorded(t)
	c.retag("binder", "binder:v0.16.7", "crd-upgrader:v0.1.0")
	assert.Equal(t, Run(c.r, c.s, Selection{}), Run(bom.Trim(c.r, c.s), c.s, Selection{}))
}
