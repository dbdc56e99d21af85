package check

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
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
		{"old pods of a paused rollout", func(c *recorded) {
			c.retagPods("cainjector", "v1.20.2", "v1.19.0")
			c.workload("cainjector").Outdated, c.workload("cainjector").Paused = 1, true
		}, check, Failed, "cainjector:v1.19.0"},
		{"a sibling's image", func(c *recorded) { c.retag("kai-scheduler-default", "/scheduler:", "/binder:") }, check, Failed, "in the place of its own"},
		{"an operand with the operator's image", func(c *recorded) {
			c.retag("nvidia-device-plugin-daemonset", "k8s-device-plugin:v0.19.2", "gpu-operator:v26.3.2")
		}, check, Failed, "in the place of its own"},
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
		{"an operand of another tag", func(c *recorded) { c.retag("device-plugin-daemonset", "v0.19.2", "v0.9.0") }, check, Failed, "k8s-device-plugin:v0.9.0, not v0.19.2"},
		{"a subchart of another tag", func(c *recorded) { c.retag("node-exporter", ":v1.", ":v0.") }, check, Failed, "node-exporter:v0."},
		{"old pods in a rollout", func(c *recorded) {
			c.retagPods("cainjector", "v1.20.2", "v1.19.0")
			c.workload("cainjector").Outdated = 1
		}, check, Passed, ""},
		{"Flux's build metadata", label("cert-manager-v1.20.2_0123456789ab"), check, Passed, ""},
		{"a later patch that starts alike", label("cert-manager-v1.20.21"), check, Failed, "v1.20.21"},
		{"busybox in its place", func(c *recorded) { c.workload("cainjector").Images = []string{"busybox"} }, check, Failed, "busybox, and none of the component's own"},
		{"busybox in its pods", func(c *recorded) {
			c.workload("cainjector").Pods[0].Containers = []snapshot.Container{{Image: "busybox"}}
		}, check, Failed, "a pod of Deployment cert-manager/cert-manager-cainjector runs"},
		{"busybox after the operator's own init container", func(c *recorded) {
			w := c.workload("device-plugin-daemonset")
			w.Images, w.InitImages = []string{"busybox", "nvcr.io/nvidia/gpu-operator:v26.3.2"}, 1
		}, check, Failed, "busybox, and none"},
		{"busybox beside another of its images", func(c *recorded) {
			w := c.workload("cainjector")
			w.Images, w.Pods = []string{c.workload("cert-manager-webhook").Images[0], "busybox"}, nil
		}, check, Failed, "cert-manager-cainjector runs nowhere"},
		{"a repository that the values set", func(c *recorded) {
			c.r.Component("cert-manager").Values = map[string]any{"cainjector": map[string]any{"image": map[string]any{"repository": "example.com/injector"}}}
			c.retag("cainjector", "quay.io/jetstack/cert-manager-cainjector", "example.com/injector")
		}, check, Passed, ""},
		{"not installed", func(c *recorded) { c.remove("prometheus-adapter") }, check, Failed, "prometheus-adapter: none of its workloads"},
		{"pods forbidden", func(c *recorded) { c.forbid(snapshot.ListPods) }, check, Error, "forbidden"},
	})
}

func TestASidecarIsAWarning(t *testing.T) {
	c := loadRecorded(t)
	w := c.workload("cainjector")
	w.Pods[0].Containers = append(w.Pods[0].Containers, snapshot.Container{Image: "hushcorp.example/mesh:1"})

	result := named(t, c.judge(Selection{ReadOnly: true}), "component-versions")
	assert.Equal(t, Passed, result.Status)
	assert.Contains(t, strings.Join(result.Warnings, "\n"), "also runs hushcorp.example/mesh:1")
}

func TestTrimmingTheImagesChangesNoResult(t *testing.T) {
	c := loadRecorded(t)
	c.retag("binder", "binder:v0.16.7", "crd-upgrader:v0.1.0")
	assert.Equal(t, Run(c.r, c.s, Selection{}), Run(bom.Trim(c.r, c.s), c.s, Selection{}))
}

func TestTheLoadedDriverIsThePinnedOne(t *testing.T) {
	const check = "component-versions"
	loaded := func(version string, values map[string]any) func(*recorded) {
		return func(c *recorded) {
			operator := c.r.Component(gpuOperator)
			operator.Values = map[string]any{"driver": values}
			operator.Images = append(operator.Images, recipe.Image{Ref: "nvcr.io/nvidia/driver:580.126.20-ubuntu24.04", Use: "operand"})
			odd := c.oddNode()
			odd.Labels = maps.Clone(odd.Labels)
			odd.Labels[snapshot.LabelDriver] = version
		}
	}
	judgeEach(t, []damage{
		{"the lock's", loaded("580.126.20", nil), check, Passed, ""},
		{"another", loaded("535.274.02", nil), check, Failed, "535.274.02 on 1 of 4 GPU nodes (hushcorp-gpu-3), and the recipe pins 580.126.20"},
		{"the host's, which nothing pins", loaded("535.274.02", map[string]any{"enabled": false}), check, Passed, ""},
		{"of the pinned branch", loaded("580.95.05", map[string]any{"version": "580", "usePrecompiled": true}), check, Passed, ""},
		{"not the values'", loaded("580.126.20", map[string]any{"version": "595.58.03"}), check, Failed, "pins 595.58.03"},
	})
}

func TestWhereImagesComeFrom(t *testing.T) {
	const operator, pinned = "nvcr.io/nvidia/gpu-operator", "sha256:1111111111111111111111111111111111111111111111111111111111111111"
	ours := []snapshot.Mirror{{From: "nvcr.io", To: "registry.hushcorp.example"}, {From: "quay.io", To: "hushcorp.example/quay"}}
	for name, tt := range map[string]struct {
		from    string
		mirrors []snapshot.Mirror
		digest  string // that the lock has
		status  Status
		says    string
	}{
		"a stranger":                {"docker.io/hushcorp/gpu-operator", nil, "", Passed, "comes from docker.io/hushcorp/gpu-operator"},
		"a stranger, with mirrors":  {"docker.io/hushcorp/gpu-operator", ours, "", Failed, "under no --mirror"},
		"a stranger's other build":  {"docker.io/hushcorp/gpu-operator", nil, pinned, Failed, "and the lock has " + pinned},
		"another registry's mirror": {"hushcorp.example/quay/nvidia/gpu-operator", ours, "", Failed, "under no --mirror"},
		"a mirror":                  {"registry.hushcorp.example/nvidia/gpu-operator", ours, "", Passed, ""},
		"a mirror without paths":    {"registry.hushcorp.example/gpu-operator", ours, "", Passed, ""},
		"a mirror that renames":     {"hushcorp.example/hushcorp-gpus", append(ours, snapshot.Mirror{From: operator, To: "hushcorp.example/hushcorp-gpus"}), "", Passed, ""},
		"its own registry":          {operator, ours, "", Passed, ""},
		"its own, by one platform":  {operator, nil, pinned, Passed, "report another digest"},
	} {
		t.Run(name, func(t *testing.T) {
			c := loadRecorded(t)
			c.retag("dcgm-exporter", imageref.Parse(c.workload("dcgm-exporter").Images[0]).Repository(), "nvcr.io/nvidia/k8s/dcgm-exporter")
			c.retag("gpu-operator", operator, tt.from)
			c.s.Metadata.Mirrors = tt.mirrors
			images := c.r.Component(gpuOperator).Images
			images[slices.IndexFunc(images, func(i recipe.Image) bool { return strings.HasPrefix(i.Ref, operator+":") })].Digest = tt.digest

			result := named(t, c.judge(Selection{ReadOnly: true}), "component-versions")
			assert.Equal(t, tt.status, result.Status, result.Reason)
			said := strings.Join(append(result.Warnings, result.Reason), "\n")
			assert.Contains(t, said, tt.says)
			if tt.says == "" {
				assert.NotContains(t, said, "gpu-operator: ")
			}
		})
	}
}
