package installed_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/installed"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// cluster is the recording of a healthy one, to be changed.
type cluster struct{ *snapshot.Snapshot }

func recorded(t *testing.T) (cluster, *installed.Finder) {
	data, err := os.ReadFile("../../../../docs/examples/snapshot.yaml")
	require.NoError(t, err)
	s, err := snapshot.Parse("snapshot.yaml", data)
	require.NoError(t, err)
	s.Recognise(nil)
	catalog, err := recipe.Embedded()
	require.NoError(t, err)
	finder, err := installed.NewFinder(catalog)
	require.NoError(t, err)
	return cluster{s}, finder
}

func (c cluster) workload(name string) *snapshot.Workload {
	return &c.Workloads[slices.IndexFunc(c.Workloads, func(w snapshot.Workload) bool { return w.Name == name })]
}

func (c cluster) remove(names ...string) {
	c.Workloads = slices.DeleteFunc(c.Workloads, func(w snapshot.Workload) bool {
		return slices.Contains(names, w.Name) || slices.Contains(names, w.Namespace+"/")
	})
}

func (c cluster) each(namespace string, change func(*snapshot.Workload)) {
	for i := range c.Workloads {
		if c.Workloads[i].Namespace == namespace {
			change(&c.Workloads[i])
		}
	}
}

func (c cluster) run(name, image string) {
	w := c.workload(name)
	w.Images, w.Pods = []string{image}, nil
}

func (c cluster) add(kind, namespace, name, image string, pods int, labels map[string]string) {
	c.Namespaces[namespace] = "Active"
	c.Workloads = append(c.Workloads, snapshot.Workload{Kind: kind, Namespace: namespace, Name: name, Labels: labels, Images: []string{image}, Desired: pods, Ready: pods})
}

func (c cluster) policy() *snapshot.Object { return &c.Lists["clusterpolicies.nvidia.com"].Objects[0] }

func (c cluster) withoutStack() { c.remove("gpu-operator/", "nvidia-dra-driver/") }

func forbidPolicy(c cluster) {
	c.Lists["clusterpolicies.nvidia.com"] = snapshot.List{State: snapshot.Forbidden}
}

func oldCertManager(c cluster) {
	c.each("cert-manager", func(w *snapshot.Workload) { w.Labels["helm.sh/chart"] = "cert-manager-v1.1.0" })
}

func TestWhatIsInstalledIsJudged(t *testing.T) {
	const operator, plugin = "gpu-operator", "nvidia-device-plugin-daemonset"
	for _, c := range []struct {
		name   string
		change func(cluster)
		result string
		status check.Status // empty for no such result
		says   string
	}{
		{"as it is", func(cluster) {}, operator, check.Passed, "v26.3.2 in gpu-operator"},
		{"elsewhere, under other names", func(c cluster) {
			c.each(operator, func(w *snapshot.Workload) { w.Namespace, w.Name = "gpus", "mine-"+w.Name })
			c.policy().Name = "mine"
		}, operator, check.Passed, "in gpus"},
		{"no device plugin", func(c cluster) { c.remove(plugin) }, operator, check.Failed, plugin + " is missing"},
		{"no device plugin, at another version", func(c cluster) {
			c.each(operator, func(w *snapshot.Workload) { w.Labels["helm.sh/chart"] = "gpu-operator-v24.9.0" })
			c.remove(plugin)
		}, operator, check.Failed, plugin + " is missing"},
		{"a device plugin that is switched off", func(c cluster) {
			c.remove(plugin)
			c.policy().Fields["spec.devicePlugin.enabled"] = "false"
		}, operator, check.Passed, ""},
		{"a policy that may not be read", forbidPolicy, operator, check.Error, "clusterpolicies.nvidia.com"},
		{"only the operands", func(c cluster) { c.remove(operator) }, operator, check.Failed, "gpu-operator/gpu-operator is missing"},
		{"another image", func(c cluster) { c.run(plugin, "busybox") }, operator, check.Failed, "none of the component's own images"},
		{"an image that the policy names", func(c cluster) {
			c.run(plugin, "example.com/my-plugin:1")
			c.policy().Fields["spec.devicePlugin.image"] = "my-plugin"
		}, operator, check.Passed, ""},
		{"a policy that is not ready", func(c cluster) { c.policy().Fields["status.state"] = "notReady" }, operator, check.Failed, "notReady"},
		{"a part is missing", func(c cluster) { c.remove("cert-manager-webhook") }, "cert-manager", check.Failed, "webhook is missing"},
		{"a part is missing at another version", func(c cluster) {
			oldCertManager(c)
			c.remove("cert-manager-webhook")
		}, "cert-manager", check.Passed, "may be right at v1.1.0"},
		{"a part is down at another version", func(c cluster) {
			oldCertManager(c)
			c.workload("cert-manager-webhook").Ready = 0
		}, "cert-manager", check.Failed, "0 of 1"},
		{"another's operator with the same label", func(c cluster) {
			c.add("Deployment", "db", "db", "example.com/db/operator:1", 1, map[string]string{"control-plane": "controller-manager"})
		}, "nodewright-operator-2", "", ""},
		{"a second install", func(c cluster) {
			for _, namespace := range []string{"a", "b"} {
				c.add("Deployment", namespace, "ray", "quay.io/kuberay/operator:v1.2.0", 1, map[string]string{"app.kubernetes.io/name": "kuberay-operator"})
			}
		}, "kuberay-operator-2", check.Passed, "v1.2.0 in b"},
		{"the operator's plugin is no second one", func(cluster) {}, "nvidia-device-plugin", "", ""},
		{"a device plugin alone", func(c cluster) {
			c.withoutStack()
			c.add("DaemonSet", "kube-system", "plugin", "nvcr.io/nvidia/k8s-device-plugin:v0.17.1", 4, nil)
		}, check.GPUStack, check.Passed, "nvidia-device-plugin"},
		{"a cloud's plugin with no node", func(c cluster) {
			c.add("DaemonSet", "kube-system", "small-cos", "gke.gcr.io/nvidia-gpu-device-plugin:v1", 0, map[string]string{"k8s-app": "nvidia-gpu-device-plugin"})
		}, "cloud-device-plugin", "", ""},
		{"GPUs from nowhere", cluster.withoutStack, check.GPUStack, check.Error, "no GPU stack"},
		{"no GPU stack", func(c cluster) {
			c.withoutStack()
			c.Nodes[0].GPUs = 0
		}, check.GPUStack, check.Failed, "no GPU stack"},
		{"AMD's operator and plugin", func(c cluster) {
			c.add("Deployment", "amd", "amd", "rocm/gpu-operator:v1", 1, map[string]string{"app.kubernetes.io/component": "gpu-operator"})
			c.add("DaemonSet", "amd", "plugin", "rocm/k8s-device-plugin:v1", 1, nil)
		}, check.GPUStack, check.Passed, "gpu-operator, nvidia-dra"},
		{"feature discovery is no device plugin", func(c cluster) {
			c.withoutStack()
			c.add("DaemonSet", "kube-system", "a-gpu-feature-discovery", "nvcr.io/nvidia/k8s-device-plugin:v0.17.1", 4, map[string]string{"app.kubernetes.io/name": "nvidia-device-plugin"})
		}, check.GPUStack, check.Error, "no GPU stack"},
		{"no plugin but the nodes' own", func(c cluster) {
			c.remove(plugin, "nvidia-dra-driver/")
			c.policy().Fields["spec.devicePlugin.enabled"] = "false"
		}, check.GPUStack, check.Passed, "bring their own"},
		{"a sibling's image", func(c cluster) { c.run(plugin, "nvcr.io/nvidia/k8s/dcgm-exporter:4") }, operator, check.Failed, "in the place of its own"},
		{"an operator from before conditions", func(c cluster) {
			c.each(operator, func(w *snapshot.Workload) { w.Labels["helm.sh/chart"] = "gpu-operator-v23.6.1" })
			delete(c.policy().Fields, "status.conditions.Ready.reason")
		}, operator, check.Passed, "v23.6.1"},
		{"a forbidden list", func(c cluster) {
			c.Lists["daemonsets.apps"] = snapshot.List{State: snapshot.Forbidden}
		}, check.GPUStack, check.Error, "forbidden"},
		{"a sick node", func(c cluster) { c.Nodes[0].GPUs = 7 }, check.GPUNodes, check.Failed, "7 of 8"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, finder := recorded(t)
			c.change(s)
			report := finder.Judge(s.Snapshot)
			var got check.Result
			if i := slices.IndexFunc(report.Checks, func(r check.Result) bool { return r.Name == c.result }); i >= 0 {
				got = report.Checks[i]
			}
			assert.Equal(t, c.status, got.Status, got.Reason)
			assert.Contains(t, got.Reason+strings.Join(got.Warnings, ""), c.says)
			assert.Equal(t, c.status == check.Passed || c.status == "", report.Verdict == check.VerdictPassed, report)
		})
	}
}

func TestAClusterPassesItsOwnRecipeUntilItDrifts(t *testing.T) {
	for name, drift := range map[string]func(cluster){
		"none":            func(cluster) {},
		"a tag":           func(c cluster) { c.run("gpu-operator", "nvcr.io/nvidia/gpu-operator:v25.3.0") },
		"a digest":        func(c cluster) { c.run("gpu-operator", "nvcr.io/nvidia/gpu-operator@sha256:"+strings.Repeat("b", 64)) },
		"another operand": func(c cluster) { c.policy().Fields["spec.gds.enabled"] = "true" },
		"a chart":         oldCertManager,
		"a namespace":     func(c cluster) { c.each("kubeflow", func(w *snapshot.Workload) { w.Namespace = "default" }) },
		"a part":          func(c cluster) { c.remove("nfd-node-feature-discovery-gc") },
		"a switch":        func(c cluster) { c.policy().Fields["spec.driver.enabled"] = "true" },
		"the driver":      func(c cluster) { c.Nodes[0].Labels[snapshot.LabelDriver] = "570.1.2" },
		"Kubernetes":      func(c cluster) { c.Server.Version = "v1.35.0" },
		"the system":      func(c cluster) { c.Nodes[0].OSVersion = "22.04" },
		"the accelerator": func(c cluster) { c.Nodes[0].Labels[snapshot.LabelProduct] = "NVIDIA-H100" },
	} {
		t.Run(name, func(t *testing.T) {
			s, finder := recorded(t)
			r, err := finder.Pin(s.Snapshot, "")
			require.NoError(t, err)
			assert.Equal(t, 2, r.LeftOut)
			drift(s)
			want := check.VerdictFailed
			if name == "none" {
				want = check.VerdictPassed
			}
			report := check.Run(r.Recipe, s.Snapshot, check.Selection{})
			assert.Equal(t, want, report.Verdict, report)
		})
	}
}

func TestAFaultIsNotPinnedAsWanted(t *testing.T) {
	s, finder := recorded(t)
	s.remove("nvidia-device-plugin-daemonset")
	r, err := finder.Pin(s.Snapshot, "")
	require.NoError(t, err)
	assert.Equal(t, check.VerdictFailed, check.Run(r.Recipe, s.Snapshot, check.Selection{}).Verdict)
}

func TestSwitchesThatWereNotReadAreNotPinned(t *testing.T) {
	s, finder := recorded(t)
	forbidPolicy(s)
	_, err := finder.Pin(s.Snapshot, "")
	assert.ErrorIs(t, err, installed.ErrUnread)
}

func TestUnlikePoolsArePinnedEach(t *testing.T) {
	s, finder := recorded(t)
	other := snapshot.NodeGroup{Count: 1, NodeFacts: s.Nodes[0].NodeFacts, Members: []snapshot.Node{{Name: "small"}},
		Labels: map[string]string{snapshot.LabelDriver: "570.1.2", snapshot.LabelProduct: "NVIDIA-L4"}}
	other.Accelerator = "l4"
	s.Nodes = append(s.Nodes, other)
	r, err := finder.Pin(s.Snapshot, "")
	require.NoError(t, err)
	assert.Empty(t, r.Criteria.Accelerator)
	assert.Contains(t, r.Constraints, recipe.Constraint{Name: "GPU.hardware.model", Value: "a100 || l4"})
	for _, result := range check.Run(r.Recipe, s.Snapshot, check.Selection{Phases: []string{"readiness"}}).Checks {
		assert.True(t, result.Status == check.Passed || result.Omitted, result)
	}
}
