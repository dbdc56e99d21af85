package check

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func TestCriteriaMatch(t *testing.T) {
	product := func(name string) func(*recorded) {
		return func(c *recorded) {
			odd := c.oddNode()
			odd.Labels = maps.Clone(odd.Labels)
			odd.Labels[snapshot.LabelProduct] = name
		}
	}
	judgeEach(t, []damage{
		{"another GPU on one node", product("NVIDIA-H100-80GB-HBM3"), CriteriaMatch, Failed,
			"accelerator is h100, not a100, on 1 of 4 GPU nodes (hushcorp-gpu-3)"},
		{"an unknown GPU", product("hushcorp-9000"), CriteriaMatch, Failed, "accelerator is unknown"},
		{"another service", func(c *recorded) { c.s.Nodes[0].Service = "eks" }, CriteriaMatch, Failed, "service is eks, not oke"},
		{"an unknown service", func(c *recorded) { c.s.Nodes[0].Service = "" }, CriteriaMatch, Failed, "service is unknown"},
		{"status and label disagree", func(c *recorded) { c.s.Nodes[0].OSID = "rhel" }, CriteriaMatch, Failed, "os is rhel"},
		{"no GPU node", func(c *recorded) { c.s.Nodes = c.s.Nodes[1:] }, GPUNodes, Failed, "has no GPU node"},
		{"nodes forbidden", func(c *recorded) { c.s.Nodes = nil; c.forbid("nodes") }, CriteriaMatch, Error, "forbidden"},
		{"nothing asked", func(c *recorded) { c.r.Criteria = recipe.Criteria{Intent: "training"} }, CriteriaMatch, NotApplicable, "names no"},
	})
}

func TestConstraints(t *testing.T) {
	const server, kubelet, kernel = "K8s.server.version", "K8s.node.kubelet-version", "OS.sysctl./proc/sys/kernel/osrelease"
	serverIs := func(version, floor string) func(*recorded) {
		return func(c *recorded) { c.s.Server.Version = version; c.require(server, floor) }
	}
	asks := func(name, value string) func(*recorded) { return func(c *recorded) { c.require(name, value) } }
	judgeEach(t, []damage{
		{"a vendor suffix", serverIs("v1.20.7-eks-d88609", ">= 1.20.7"), server, Passed, "v1.20.7-eks-d88609"},
		{"an older GKE build", serverIs("v1.34.3-gke.1000000", ">= 1.34.3-gke.1318000"), server, Failed, "gke.1000000"},
		{"a newer GKE build", serverIs("v1.34.3-gke.1400000", ">= 1.34.3-gke.1318000"), server, Passed, ""},
		{"no version", serverIs("hushcorp", ">= 1.30"), server, Error, "cannot compare"},
		{"one old kubelet", func(c *recorded) {
			c.s.Nodes[0].Kubelet = "v1.34.3"
			c.oddNode().Kubelet = "v1.34.1"
			c.require(kubelet, ">= 1.34.2")
		}, kubelet, Failed, "found v1.34.1 on 1 of 4 GPU nodes (hushcorp-gpu-3)"},
		{"old CPU nodes", func(c *recorded) { c.s.Nodes[1].Kernel = "4.19.0" }, kernel, Passed, "on 4 GPU nodes"},
		{"a private kernel", func(c *recorded) { c.s.Nodes[0].Kernel = "6.8.0-1-hushcorp" }, kernel, Passed, ""},
		{"a node that does not tell", func(c *recorded) { c.oddNode().Kernel = "" }, kernel, Error, "the snapshot lacks"},
		{"a fact that no snapshot has", asks("OS.grub.iommu", "pt"), "OS.grub.iommu", Error, "the snapshot lacks OS.grub.iommu"},
		{"the driver", asks("GPU.smi.driver", ">= 590"), "GPU.smi.driver", Failed, "580.126.20"},
		{"the ClusterPolicy", asks("K8s.policy.driver.enabled", "false"), "K8s.policy.driver.enabled", Passed, "false"},
	})
}

func TestAWarningDoesNotFailTheRun(t *testing.T) {
	c := loadRecorded(t)
	c.r.Constraints = []recipe.Constraint{{Name: "K8s.server.version", Value: ">= 9", Severity: "warning", Remediation: "Upgrade."}}
	c.r.Validation = recipe.Validation{Deployment: &recipe.Phase{Checks: []string{"operator-health"}}}
	report := c.judge(Selection{})
	result := named(t, report, "K8s.server.version")
	assert.Equal(t, []any{Failed, "Upgrade.", VerdictPassed}, []any{result.Status, result.Next, report.Verdict})
}

func TestANodeSelectorPicksOnePool(t *testing.T) {
	c := loadRecorded(t)
	c.oddNode().OSID = "rhel"
	require.Equal(t, VerdictFailed, c.judge(Selection{ReadOnly: true}).Verdict)
	require.NoError(t, c.s.Narrow(map[string]string{"kubernetes.io/hostname": "hushcorp-gpu-0"}))
	assert.Equal(t, Passed, named(t, c.judge(Selection{ReadOnly: true}), CriteriaMatch).Status)
	assert.Equal(t, 3, c.s.Metadata.LeftOut)
}
