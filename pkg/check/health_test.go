package check

import (
	"testing"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func TestComponentHealth(t *testing.T) {
	const resources, platform = "expected-resources", "platform-health"
	none := func(names ...string) func(*recorded) {
		return func(c *recorded) {
			for _, name := range names {
				c.workload(name).Desired, c.workload(name).Ready = 0, 0
			}
		}
	}
	expects := func(kind, name string) func(*recorded) {
		return func(c *recorded) {
			c.r.Component("cert-manager").ExpectedResources = []recipe.ExpectedResource{{Kind: kind, Name: name}}
			c.s.Lists["services/cert-manager"] = snapshot.List{State: snapshot.Listed, Objects: []snapshot.Object{
				{Name: "issuer", Namespace: "cert-manager"}, {Name: "hushcorp", Namespace: "cert-manager"},
			}}
		}
	}
	judgeEach(t, []damage{
		{"absent", func(c *recorded) { c.remove("kai-operator") }, resources, Failed, "Deployment kai-scheduler/kai-operator is missing"},
		{"absent, for the platform", func(c *recorded) { c.remove("kai-operator") }, platform, Failed, "kai-operator is missing"},
		{"forbidden", func(c *recorded) { c.remove("kai-operator"); c.forbid("deployments.apps") }, resources, Error, "deployments.apps was forbidden"},
		{"a failure beside an error", func(c *recorded) { c.remove("kai-operator"); c.forbid("daemonsets.apps") }, resources, Failed, "kai-operator"},
		{"not collected", func(c *recorded) { delete(c.s.Lists, "clusterpolicies.nvidia.com") }, resources, Error, "did not collect"},
		{"a DaemonSet that matches no node", none("kubelet-plugin"), resources, Failed, "kubelet-plugin wants 0 pods: it matches no node"},
		{"the MPS daemon and one of each pair at 0", none("mps-control-daemon", "dcgm-3.x", "monitor-kata"), resources, Passed, ""},
		{"both of a pair at 0", none("dcgm-3.x", "dcgm-4.x"), resources, Failed, "matches no node"},
		{"scaled to 0", none("binder"), resources, Failed, "binder is scaled to 0"},
		{"crashing", func(c *recorded) {
			c.workload("binder").Ready, c.workload("binder").Pods[0].Problem = 0, "CrashLoopBackOff"
		}, resources, Failed, "binder has 0 of 1 pod ready (CrashLoopBackOff)"},
		{"a pod changed after its workload was listed", func(c *recorded) {
			c.workload("binder").Pods[0].Phase = "Pending"
		}, resources, Passed, ""},
		{"only old pods are ready", func(c *recorded) { c.workload("binder").Outdated = 1 }, resources, Passed, ""},
		{"a stale status", func(c *recorded) { c.workload("binder").Unobserved = true }, resources, Failed, "has not acted yet"},
		{"another release name", func(c *recorded) { c.workload("binder").Name = "hushcorp-binder" }, resources, Passed, ""},
		{"another tenant is broken", func(c *recorded) {
			c.s.Workloads = append(c.s.Workloads, snapshot.Workload{Kind: "Deployment", Namespace: "monitoring", Name: "hushcorp", Desired: 1})
		}, platform, Passed, ""},
		{"no namespace", func(c *recorded) { delete(c.s.Namespaces, "kubeflow") }, platform, Failed, "namespace kubeflow is missing"},
		{"a dying namespace", func(c *recorded) { c.s.Namespaces["kubeflow"] = "Terminating" }, platform, Failed, "is Terminating"},
		{"no CRD", func(c *recorded) { delete(c.s.APIs, "queues.scheduling.run.ai") }, resources, Failed, "queues.scheduling.run.ai is not served"},
		{"no rules", func(c *recorded) { c.r.Component("nfd").Health = nil }, resources, Error, "nfd: nothing says what it runs"},
		{"an expected Service", expects("Service", "issuer"), resources, Passed, ""},
		{"a missing Service", expects("Service", "other"), resources, Failed, "Service cert-manager/other is missing"},
		{"a missing Deployment", expects("Deployment", "other"), resources, Failed, "Deployment cert-manager/other is missing"},
		{"a Secret that was not listed", expects("Secret", "tls"), resources, Error, "did not collect secrets/cert-manager"},
		{"an unknown kind", expects("Widget", "w"), resources, Error, "cannot name a Widget"},
	})
}

func TestGPUOperator(t *testing.T) {
	const health, version, operands = "operator-health", "gpu-operator-version", "gpu-operator-health"
	judgeEach(t, []damage{
		{"absent", func(c *recorded) { c.remove("gpu-operator") }, health, Failed, "gpu-operator/gpu-operator is missing"},
		{"not ready", func(c *recorded) { c.workload("gpu-operator").Ready = 0 }, health, Failed, "0 of 1 pod ready"},
		{"not in the recipe", func(c *recorded) { c.r.Components = c.r.Components[:1] }, health, NotApplicable, "does not install"},
		{"no version without it", func(c *recorded) { c.remove("gpu-operator") }, version, Failed, "is missing"},
		{"no constraint", func(c *recorded) {
			c.r.Validation.Deployment = &recipe.Phase{Checks: []string{version}}
		}, version, Error, "has no constraint Deployment.gpu-operator.version"},
		{"an old label", func(c *recorded) { c.workload("gpu-operator").Labels[snapshot.LabelVersion] = "v23.9.0" }, version, Failed, "v23.9.0"},
		{"an old image from a mirror", func(c *recorded) {
			c.workload("gpu-operator").Images = []string{"hushcorp.example/gpu-operator:v23.9.0-hushcorp"}
		}, version, Failed, "v23.9.0"},
		{"nothing tells the version", func(c *recorded) {
			delete(c.workload("gpu-operator").Labels, snapshot.LabelVersion)
			c.workload("gpu-operator").Images = []string{"nvcr.io/nvidia/gpu-operator:latest"}
		}, version, Error, "neither a version label"},
		{"ready, with no GPU nodes", func(c *recorded) {
			c.policy()["status.conditions.Ready.reason"] = "NoGPUNodes"
		}, operands, Failed, "reason NoGPUNodes, not Reconciled"},
		{"a policy that is not ready", func(c *recorded) { c.policy()["status.state"] = "notReady" }, operands, Failed, "status.state notReady"},
		{"no policy API", func(c *recorded) {
			c.s.Lists["clusterpolicies.nvidia.com"] = snapshot.List{State: snapshot.NotServed}
		}, operands, Failed, "is not served"},
		{"a node that lost its GPUs", func(c *recorded) { c.oddNode().GPUs = 0 }, operands, Failed, "hushcorp-gpu-3 is sick: 0 of 8 GPUs allocatable"},
		{"a node that is down", func(c *recorded) { c.oddNode().NotReady = true }, operands, Failed, "hushcorp-gpu-3 is sick: not ready"},
		{"a node that was not validated", func(c *recorded) {
			c.workload("operator-validator").Desired, c.workload("operator-validator").Ready = 3, 3
		}, operands, Failed, "only 3 of 4 GPU nodes"},
		{"a node without the device plugin", func(c *recorded) {
			c.workload("device-plugin-daemonset").Desired, c.workload("device-plugin-daemonset").Ready = 3, 3
		}, operands, Failed, "device-plugin-daemonset runs on only 3 of 4 GPU nodes"},
	})
}
