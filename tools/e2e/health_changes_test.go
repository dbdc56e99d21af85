//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/tools/testbed"
)

// A scene changes the shared cluster, and puts it back when its test ends.
type scene struct {
	t    *testing.T
	c    *testbed.Cluster
	rand *rand.Rand
	// nodes and deployments are those that no change has taken yet.
	nodes       []string
	deployments []target
}

type target struct{ namespace, name string }

func newScene(t *testing.T, seed uint64) *scene {
	s := &scene{t: t, c: clusterToBreak(t), rand: rand.New(rand.NewPCG(seed, 0)), deployments: []target{
		{"cert-manager", "cert-manager-cainjector"}, {"gpu-operator", "gpu-operator"}, {"kai-scheduler", "binder"},
		{"monitoring", "kube-prometheus-stack-operator"}, {"nvidia-dra-driver", "dra-driver-nvidia-gpu-controller"},
	}}
	for i := range 4 {
		s.nodes = append(s.nodes, testbed.GPUNode(i))
	}
	return s
}

func take[T any](s *scene, from *[]T) T {
	all := *from
	s.rand.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	*from = all[1:]
	return all[0]
}

func (s *scene) kubectl(args ...string) string { return kubectl(s.t, s.c, args...) }

func (s *scene) later(args ...string) { s.t.Cleanup(func() { s.kubectl(args...) }) }

// patchNode takes a GPU node, and returns its name. Both patches are strategic merges.
func (s *scene) patchNode(patch, undo string) string {
	node := take(s, &s.nodes)
	args := []string{"patch", "node", node}
	if strings.Contains(patch, `"status"`) {
		args = append(args, "--subresource=status")
	}
	s.kubectl(append(args, "-p", patch)...)
	s.later(append(args, "-p", undo)...)
	return node
}

func (s *scene) label(key, value string) string {
	const labels = `{"metadata":{"labels":{%q:%s}}}`
	return s.patchNode(fmt.Sprintf(labels, key, `"`+value+`"`), fmt.Sprintf(labels, key, "null"))
}

func (s *scene) condition(kind, status string) string {
	return s.patchNode(fmt.Sprintf(`{"status":{"conditions":[{"type":%q,"status":%q}]}}`, kind, status),
		fmt.Sprintf(`{"status":{"conditions":[{"type":%q,"$patch":"delete"}]}}`, kind))
}

// offer sets what a node says of its GPUs.
func (s *scene) offer(allocatable, capacity, labelled, shares int) string {
	const patch = `{"metadata":{"labels":{"nvidia.com/gpu.count":"%d","nvidia.com/gpu.replicas":"%d"}},
		"status":{"allocatable":{"nvidia.com/gpu":"%d"},"capacity":{"nvidia.com/gpu":"%d"}}}`
	return s.patchNode(fmt.Sprintf(patch, labelled, shares, allocatable, capacity), fmt.Sprintf(patch, 8, 1, 8, 8))
}

func (s *scene) cordon() string {
	return s.patchNode(`{"spec":{"unschedulable":true}}`, `{"spec":{"unschedulable":null}}`)
}

// stopNode does what the node controller does when a kubelet falls silent.
func (s *scene) stopNode(more string) string {
	const patch = `{"status":{"conditions":[{"type":"Ready","status":%q}]}}`
	node := s.patchNode(fmt.Sprintf(patch, "Unknown"), fmt.Sprintf(patch, "True"))
	if more == "cordon" {
		s.kubectl("cordon", node)
		s.later("uncordon", node)
	}
	s.later("delete", "pods", "-A", "--field-selector=spec.nodeName="+node)
	return node
}

// addNode adds a node that takes no pod.
func (s *scene) addNode(name, labels, ready string) string {
	name = testbed.Private + "-" + name
	require.NoError(s.t, s.c.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {%s}, annotations: {kwok.x-k8s.io/node: fake}},
		spec: {unschedulable: true}, status: {allocatable: {cpu: 8, memory: 8Gi, pods: 110}, conditions: [{type: Ready, status: "%s"}]}}`, name, labels, ready)))
	s.t.Cleanup(func() {
		s.kubectl("delete", "node", name)
		s.kubectl("delete", "pods", "-A", "--force", "--field-selector=spec.nodeName="+name)
	})
	return name
}

// onDeployment takes a Deployment, runs kubectl on it, and returns its name.
func (s *scene) onDeployment(verb string, args ...string) string {
	d := take(s, &s.deployments)
	s.kubectl(append(strings.Fields(verb), append([]string{"-n", d.namespace, "deployment/" + d.name}, args...)...)...)
	return d.namespace + "/" + d.name
}

// crash makes the pod of one DaemonSet crash on one node.
func (s *scene) crash() string {
	node := take(s, &s.nodes)
	pod := strings.TrimSpace(s.kubectl("get", "pods", "-n", "gpu-operator", "-l", "app=nvidia-dcgm-exporter", "--field-selector=spec.nodeName="+node, "-o", "name"))
	s.kubectl("patch", "-n", "gpu-operator", pod, "--subresource=status", "--type=json", "-p", `[
		{"op":"replace","path":"/status/conditions","value":[{"type":"Ready","status":"False"}]},
		{"op":"replace","path":"/status/containerStatuses/0/ready","value":false},
		{"op":"replace","path":"/status/containerStatuses/0/state","value":{"waiting":{"reason":"CrashLoopBackOff"}}}]`)
	s.later("delete", "-n", "gpu-operator", pod)
	return node
}

// A change returns what a report must name for it, or "".
type change struct {
	name string
	do   func(*scene) string
}

func faults() []change {
	return []change{
		{"a GPU is marked unhealthy", func(s *scene) string { return s.offer(1+s.rand.IntN(7), 8, 8, 1) }},
		{"a GPU fell off the bus", func(s *scene) string { return s.offer(7, 7, 7, 1) }},
		{"a shared GPU is dead", func(s *scene) string { return s.offer(28, 32, 8, 4) }},
		{"an agent reports a fault", func(s *scene) string {
			return s.condition(take(s, &[]string{"GpuMemWatch", "SysLogsXIDError", "KernelDeadlock", "GPUMissing"}), "True")
		}},
		{"a driver upgrade failed", func(s *scene) string { return s.label("nvidia.com/gpu-driver-upgrade-state", "upgrade-failed") }},
		{"a MIG change failed", func(s *scene) string { return s.label("nvidia.com/mig.config.state", "failed") }},
		{"a GPU node is down", func(s *scene) string { return s.stopNode("") }},
		{"a pod crashes", (*scene).crash},
		{"a Deployment is deleted", func(s *scene) string { return s.onDeployment("delete") }},
		{"a Deployment is scaled to zero", func(s *scene) string { return s.onDeployment("scale", "--replicas=0") }},
		{"a Deployment runs busybox", func(s *scene) string { return s.onDeployment("set image", "*=busybox:1.37") }},
		{"the device plugin is old", func(s *scene) string {
			s.kubectl("set", "image", "-n", "gpu-operator", "ds/nvidia-device-plugin-daemonset", "*=nvcr.io/nvidia/k8s-device-plugin:v0.9.0")
			return "k8s-device-plugin:v0.9.0"
		}},
		{"a DaemonSet is on one node", func(s *scene) string {
			const selector = `{"spec":{"template":{"spec":{"nodeSelector":{"kubernetes.io/hostname":%s}}}}}`
			patch := []string{"patch", "-n", "gpu-operator", "ds/nvidia-device-plugin-daemonset", "-p"}
			s.kubectl(append(patch, fmt.Sprintf(selector, `"`+take(s, &s.nodes)+`"`))...)
			s.later(append(patch, fmt.Sprintf(selector, "null"))...)
			return "nvidia-device-plugin-daemonset runs on only 1 of"
		}},
	}
}

func harmlessChanges() []change {
	unnamed := func(string) string { return "" }
	return []change{
		{"a GPU node is cordoned", (*scene).cordon},
		{"a GPU node is off for repair", func(s *scene) string { return s.stopNode("cordon") }},
		{"a GPU node opts out", func(s *scene) string { return s.label("nvidia.com/gpu.deploy.operands", "false") }},
		{"a CPU node is off for repair", func(s *scene) string { return s.addNode("spare", "", "Unknown") }},
		{"a node has AMD's GPUs", func(s *scene) string {
			return unnamed(s.addNode("amd", "karpenter.k8s.aws/instance-gpu-name: radeon-pro-v520, karpenter.k8s.aws/instance-gpu-manufacturer: amd", "True"))
		}},
		{"a node shares its GPUs", func(s *scene) string { return unnamed(s.offer(32, 32, 8, 4)) }},
		{"an agent clears a fault", func(s *scene) string { return unnamed(s.condition("GpuMemWatch", "False")) }},
		{"a Deployment grows", func(s *scene) string {
			s.onDeployment("scale", "--replicas=3")
			return ""
		}},
		{"a Deployment is in mid-rollout", func(s *scene) string {
			d := take(s, &s.deployments)
			const spec = `{"spec":{"minReadySeconds":%d,"template":{"metadata":{"annotations":{"round":%s}}}}}`
			patch := []string{"patch", "-n", d.namespace, "deployment/" + d.name, "-p"}
			s.kubectl(append(patch, fmt.Sprintf(spec, 500, `"2"`))...)
			s.later(append(patch, fmt.Sprintf(spec, 0, "null"))...)
			return d.name + " is rolling out"
		}},
		{"Flux adds a digest to a chart's version", func(s *scene) string {
			s.kubectl("label", "-n", "nvidia-dra-driver", "deployments,daemonsets", "--all", "--overwrite", "helm.sh/chart=dra-driver-nvidia-gpu-0.4.1_0f3a9c1d2e4b")
			return ""
		}},
		{"a tenant's pod cannot start", func(s *scene) string {
			s.kubectl("run", "-n", "monitoring", "tenant", "--image=example.com/unpullable:1")
			s.later("delete", "-n", "monitoring", "pod/tenant")
			return ""
		}},
	}
}
