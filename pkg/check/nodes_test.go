package check

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// A nodeEdit changes a healthy node of eight GPUs, as the API server would list it.
type nodeEdit func(*snapshot.NodeSighting)

func labelled(pairs string) nodeEdit {
	return func(n *snapshot.NodeSighting) {
		for pair := range strings.FieldsSeq(pairs) {
			key, value, _ := strings.Cut(pair, "=")
			n.Labels[key] = value
		}
	}
}

// offering sets the allocatable resources, and the capacity of those that have more.
func offering(allocatable, capacity snapshot.Resources) nodeEdit {
	return func(n *snapshot.NodeSighting) {
		n.Allocatable, n.Capacity, n.Facts.GPUs = allocatable, capacity, 0
		for _, amount := range allocatable {
			n.Facts.GPUs += int(amount)
		}
	}
}

func gpus(allocatable, capacity int64) nodeEdit {
	if capacity == allocatable {
		return offering(snapshot.Resources{"nvidia.com/gpu": allocatable}, nil)
	}
	return offering(snapshot.Resources{"nvidia.com/gpu": allocatable}, snapshot.Resources{"nvidia.com/gpu": capacity})
}

func condition(kind, status, reason string) nodeEdit {
	return func(n *snapshot.NodeSighting) {
		if c := (snapshot.Condition{Type: kind, Status: status, Reason: reason}); c.Notable() {
			n.Conditions = append(n.Conditions, c)
		}
	}
}

func tainted(key string) nodeEdit {
	return func(n *snapshot.NodeSighting) { n.Taints = []snapshot.Taint{{Key: key, Effect: "NoSchedule"}} }
}

// unlabelled is a node that neither NFD nor the operator has been at.
func unlabelled(n *snapshot.NodeSighting) {
	maps.DeleteFunc(n.Labels, func(key, _ string) bool { return strings.Contains(key, "nvidia") || strings.HasPrefix(key, "feature.") })
}

func cordoned(n *snapshot.NodeSighting) { n.Facts.Cordoned = true }
func down(n *snapshot.NodeSighting)     { n.Facts.NotReady = true }

func all(edits ...nodeEdit) nodeEdit {
	return func(n *snapshot.NodeSighting) {
		for _, edit := range edits {
			edit(n)
		}
	}
}

// withNodes gives the cluster that many GPU nodes, of which the first few are edited.
func (c *recorded) withNodes(count int, edits ...nodeEdit) {
	like, nodes := c.s.Nodes[0], make([]snapshot.NodeSighting, count)
	for i := range nodes {
		n := &nodes[i]
		n.Name, n.Labels, n.Facts, n.ProviderID = fmt.Sprintf("hushcorp-gpu-%d", i), maps.Clone(like.Labels), like.NodeFacts, "ocid1.instance"
		all(gpus(8, 8), labelled(snapshot.LabelInstanceType+"=BM.GPU.A100-v2.8 oke.oraclecloud.com/pool.name=a"))(n)
		if i < len(edits) {
			edits[i](n)
		}
	}
	c.s.Nodes, c.s.Metadata.Revision = append(snapshot.GroupNodes(nodes), c.s.Nodes[1:]...), snapshot.Revision
}

const (
	sevenOfSeven = "nvidia.com/gpu.count=7"
	fourShares   = "nvidia.com/gpu.replicas=4 nvidia.com/gpu.product=NVIDIA-A100-SXM4-80GB-SHARED"
	singleMIG    = "nvidia.com/gpu.count=56 nvidia.com/gpu.product=NVIDIA-A100-SXM4-80GB-MIG-1g.10gb nvidia.com/mig.config=all-1g.10gb"
	mixedMIG     = "nvidia.com/mig.strategy=mixed nvidia.com/mig-3g.40gb.count=4 nvidia.com/mig.config.state=success"
	upgrade      = "nvidia.com/gpu-driver-upgrade-state="
	slice        = "nvidia.com/mig-3g.40gb"
)

type nodeCase struct {
	edit   nodeEdit
	state  NodeState
	reason string
}

func nodeCases() map[string]nodeCase {
	type amounts = snapshot.Resources
	return map[string]nodeCase{
		"one unhealthy GPU":                         {gpus(7, 8), NodeSick, "7 of 8 GPUs allocatable"},
		"capacity that fell too":                    {gpus(7, 7), NodeSick, "7 of 8 GPUs allocatable"},
		"none":                                      {gpus(0, 0), NodeSick, "0 of 8"},
		"none, and no count":                        {all(gpus(0, 0), labelled("nvidia.com/gpu.count=")), NodeSick, "no GPU is allocatable"},
		"fewer than its peers":                      {all(gpus(7, 7), labelled(sevenOfSeven)), NodeSick, "has 7 GPUs, and peers of its instance type have 8"},
		"fewer than its cloud says":                 {all(gpus(4, 4), labelled("nvidia.com/gpu.count=4 node.kubernetes.io/instance-type=p4d.24xlarge karpenter.k8s.aws/instance-gpu-count=8")), NodeSick, "4 of 8"},
		"a smaller instance type":                   {all(gpus(4, 4), labelled("nvidia.com/gpu.count=4 node.kubernetes.io/instance-type=VM.GPU.4")), NodeHealthy, ""},
		"seven on a board, with no peer":            {all(gpus(7, 7), labelled(sevenOfSeven+" node.kubernetes.io/instance-type=other")), NodeSick, "7 of 8"},
		"no sign of a GPU, on a type that has them": {all(gpus(0, 0), unlabelled), NodeSick, "no GPU is allocatable"},
		"not ready":                                 {down, NodeSick, "not ready"},
		"cordoned":                                  {cordoned, NodeOutOfService, "cordoned"},
		"off for repair":                            {all(cordoned, down, gpus(0, 8)), NodeOutOfService, "not ready"},
		"cordoned for a dead GPU":                   {all(cordoned, gpus(7, 8)), NodeSick, "7 of 8"},
		"opted out":                                 {all(labelled("nvidia.com/gpu.deploy.operands=false"), gpus(0, 0)), NodeOutOfService, "opted out"},
		"for virtual machines":                      {all(labelled("nvidia.com/gpu.workload.config=vm-passthrough nvidia.com/gpu.deploy.device-plugin="), gpus(0, 0)), NodeOutOfService, "virtual"},
		"an ignored workload config":                {labelled("nvidia.com/gpu.workload.config=vm-vgpu"), NodeHealthy, ""},
		"joining, with no label yet":                {all(tainted("karpenter.sh/unregistered"), gpus(0, 0), unlabelled), NodeOutOfService, "joining"},
		"being removed":                             {all(tainted("karpenter.sh/disrupted"), down), NodeOutOfService, "being removed"},
		"a team's taint":                            {tainted("hushcorp.example/team"), NodeHealthy, ""},

		"time-slicing":              {all(gpus(32, 32), labelled(fourShares)), NodeHealthy, ""},
		"time-slicing, one dead":    {all(gpus(28, 32), labelled(fourShares)), NodeSick, "28 of 32"},
		"time-slicing, one gone":    {all(gpus(28, 28), labelled(fourShares)), NodeSick, "28 of 32"},
		"time-slicing, one unknown": {all(gpus(28, 28), labelled(fourShares+" "+sevenOfSeven)), NodeSick, "has 7 GPUs"},
		"shares just renamed":       {all(offering(amounts{"nvidia.com/gpu.shared": 32}, amounts{"nvidia.com/gpu": 8}), labelled("nvidia.com/gpu.replicas=4")), NodeHealthy, ""},
		"single MIG":                {all(gpus(56, 56), labelled(singleMIG)), NodeHealthy, ""},
		"single MIG, one dead":      {all(gpus(49, 56), labelled(singleMIG)), NodeSick, "49 of 56"},
		"mixed MIG":                 {all(offering(amounts{"nvidia.com/gpu": 6, slice: 4}, nil), labelled(mixedMIG)), NodeHealthy, ""},
		"mixed MIG, a dead slice":   {all(offering(amounts{"nvidia.com/gpu": 6, slice: 3}, amounts{slice: 4}), labelled(mixedMIG)), NodeSick, "9 of 10"},
		"mixed MIG, dead GPUs":      {all(offering(amounts{slice: 4}, amounts{"nvidia.com/gpu": 6}), labelled(mixedMIG)), NodeSick, "4 of 10"},
		"just changed to all MIG":   {all(offering(amounts{slice: 4}, amounts{"nvidia.com/gpu": 8}), labelled(mixedMIG+" nvidia.com/gpu.replicas=0")), NodeHealthy, ""},
		"a MIG change":              {all(gpus(0, 8), labelled("nvidia.com/mig.config.state=pending")), NodeOutOfService, "MIG change"},
		"a failed MIG change":       {labelled("nvidia.com/mig.config.state=failed"), NodeSick, "MIG change failed"},

		"an upgrade that waits": {labelled(upgrade + "upgrade-required"), NodeHealthy, ""},
		"an upgrade at work":    {all(cordoned, gpus(0, 8), labelled(upgrade+"pod-restart-required")), NodeOutOfService, "driver upgrade"},
		"a failed upgrade":      {all(cordoned, labelled(upgrade+"upgrade-failed")), NodeSick, "driver upgrade failed"},

		"NVSentinel's fault":        {condition("GpuMemWatch", "True", "GpuMemWatchIsNotHealthy"), NodeSick, "GpuMemWatch"},
		"its cleared fault":         {condition("SysLogsXIDError", "False", "SysLogsXIDErrorIsHealthy"), NodeHealthy, ""},
		"a site's own check":        {condition("HushcorpLink", "True", "HushcorpLinkIsNotHealthy"), NodeSick, "HushcorpLink"},
		"its quarantine":            {all(cordoned, labelled("dgxc.nvidia.com/nvsentinel-state=draining")), NodeSick, "quarantined"},
		"its planned work":          {all(cordoned, labelled("dgxc.nvidia.com/nvsentinel-state=draining"), condition("CSPMaintenance", "True", "CSPMaintenanceIsNotHealthy")), NodeOutOfService, "cordoned"},
		"a kernel deadlock":         {condition("KernelDeadlock", "True", "DockerHung"), NodeSick, "KernelDeadlock"},
		"EKS's agent, content":      {condition("AcceleratedHardwareReady", "True", "NvidiaGPUIsReady"), NodeHealthy, ""},
		"EKS's agent":               {condition("AcceleratedHardwareReady", "False", "NvidiaXID79Error"), NodeSick, "AcceleratedHardwareReady"},
		"AKS's agent":               {condition("GPUMissing", "True", ""), NodeSick, "GPUMissing"},
		"GKE's agent":               {condition("XidCriticalError", "True", `{"79":true}`), NodeSick, "XidCriticalError"},
		"GKE's note of a sysctl":    {condition("SysctlChanged", "True", "NodeSysctlChange"), NodeHealthy, ""},
		"OKE's agent":               {condition("GpuRowRemap", "True", "GpuRowRemapHasIssues"), NodeSick, "GpuRowRemap"},
		"OKE's note of a setting":   {condition("OcaVersion", "True", "OcaVersionHasIssues"), NodeHealthy, ""},
		"an agent that cannot tell": {condition("GpuEcc", "Unknown", ""), NodeHealthy, ""},
		"HyperPod's label":          {labelled("sagemaker.amazonaws.com/node-health-status=UnschedulablePendingReplacement"), NodeSick, "labelled faulty"},
	}
}

func TestMixedMIGIsHeldToPeersWithTheSameConfiguration(t *testing.T) {
	cut := func(config string, slices int64) nodeEdit {
		return all(offering(snapshot.Resources{slice: slices}, nil),
			labelled(fmt.Sprintf("%s %s.count=%d nvidia.com/mig.config=%s", mixedMIG, slice, slices, config)))
	}
	c := loadRecorded(t)
	c.withNodes(4, cut("all", 14), cut("all", 16), cut("half", 8))
	nodes := c.judge(Selection{ReadOnly: true}).Nodes
	assert.Equal(t, []NodeState{NodeSick, NodeHealthy}, []NodeState{nodes[0].State, nodes[1].State})
	assert.Equal(t, "hushcorp-gpu-0", nodes[0].Name)
}

func TestTheStateOfOneNode(t *testing.T) {
	for name, tt := range nodeCases() {
		t.Run(name, func(t *testing.T) {
			c := loadRecorded(t)
			c.withNodes(4, tt.edit)
			report := c.judge(Selection{ReadOnly: true})
			result, node := named(t, report, GPUNodes), report.Nodes[0]

			require.Len(t, report.Nodes, 4)
			assert.Equal(t, []any{"hushcorp-gpu-0", tt.state}, []any{node.Name, node.State}, node.Reasons)
			assert.Contains(t, strings.Join(node.Reasons, ", "), tt.reason)
			assert.Equal(t, NodeHealthy, report.Nodes[1].State, report.Nodes[1])
			assert.Equal(t, tt.state == NodeSick, report.Verdict == VerdictFailed)
			assert.Equal(t, tt.state == NodeSick, strings.Contains(result.Reason, node.Name), result.Reason)
			assert.Equal(t, tt.state == NodeSick, result.Next != "")
			assert.Equal(t, tt.state == NodeOutOfService, strings.Contains(fmt.Sprint(result.Warnings), node.Name))
		})
	}
}

func TestHowManyNodesMayBeInEachState(t *testing.T) {
	sick := gpus(1, 8)
	cluster := func(bound, value string, edits ...nodeEdit) func(*recorded) {
		return func(c *recorded) {
			c.withNodes(4, edits...)
			if bound != "" {
				c.require("GPU.nodes."+bound, value)
			}
		}
	}
	judgeEach(t, []damage{
		{"all are sick alike", cluster("", "", sick, sick, sick, sick), GPUNodes, Failed, "4 GPU nodes (hushcorp-gpu-0, hushcorp-gpu-1, hushcorp-gpu-2, hushcorp-gpu-3) are sick: 1 of 8"},
		{"all are cordoned", cluster("", "", cordoned, cordoned, cordoned, cordoned), GPUNodes, Failed, "no GPU node is in service"},
		{"sick, within the bound", cluster("sick", "<= 1", sick), GPUNodes, Passed, "3 of 4 GPU nodes healthy"},
		{"and the operator's check allows it too", cluster("sick", "<= 1", sick), "gpu-operator-health", Passed, ""},
		{"and so does the bound's own result", cluster("sick", "<= 1", sick), "GPU.nodes.sick", Passed, "1"},
		{"sick, past the bound", cluster("sick", "<= 1", sick, sick), GPUNodes, Failed, "hushcorp-gpu-1"},
		{"the bound's own result", cluster("sick", "<= 1", sick, sick), "GPU.nodes.sick", Failed, "2 GPU nodes are sick"},
		{"no bound allows all", cluster("sick", "<= 9", sick, sick, sick, sick), GPUNodes, Failed, "no GPU node is in service"},
		{"out of service, within the bound", cluster("out-of-service", "<= 1", cordoned), GPUNodes, Passed, ""},
		{"out of service, past the bound", cluster("out-of-service", "0", cordoned), GPUNodes, Failed, "hushcorp-gpu-0 is out of service"},
		{"the nodes were forbidden", func(c *recorded) { c.s.Nodes = nil; c.forbid("nodes") }, GPUNodes, Error, "forbidden"},
	})
}

func TestGPUsThatOnlyAClaimHandsOut(t *testing.T) {
	byClaim := func(state snapshot.State, nodes ...string) func(*recorded) {
		return func(c *recorded) {
			c.withNodes(2, gpus(0, 0), gpus(0, 0))
			c.r.Component(gpuOperator).Values = map[string]any{"devicePlugin": map[string]any{"enabled": false}}
			c.r.Component(gpuClaimDriver).Values = nil
			list := snapshot.List{State: state, Kept: snapshot.ClaimedGPUs().Local}
			for _, node := range nodes {
				list.Objects = append(list.Objects, snapshot.Object{Fields: map[string]string{"spec.driver": "gpu.nvidia.com", "spec.nodeName": node}})
			}
			c.s.Lists[snapshot.ClaimedGPUs().Key()] = list
		}
	}
	judgeEach(t, []damage{
		{"on both", byClaim(snapshot.Listed, "hushcorp-gpu-0", "hushcorp-gpu-1"), GPUNodes, Passed, "2 of 2"},
		{"on one", byClaim(snapshot.Listed, "hushcorp-gpu-0"), GPUNodes, Failed, "hushcorp-gpu-1 is sick"},
		{"unseen", byClaim(snapshot.Forbidden), GPUNodes, Error, "resourceslices"},
	})
}

func TestAPoolScaledToZeroIsOneResult(t *testing.T) {
	c := loadRecorded(t)
	c.s.Nodes = c.s.Nodes[1:]
	c.policy()["status.conditions.Ready.reason"] = "NoGPUNodes"
	c.s.Workloads = slices.DeleteFunc(c.s.Workloads, func(w snapshot.Workload) bool { return w.Kind == "DaemonSet" && w.Namespace == gpuOperator })
	c.workload("kubelet-plugin").Desired, c.workload("kubelet-plugin").Ready = 0, 0

	report := c.judge(Selection{ReadOnly: true})
	for _, r := range report.Checks {
		assert.Equal(t, r.Name == GPUNodes, r.Status == Failed || r.Status == Error, "%s: %s", r.Name, r.Reason)
	}
	assert.Equal(t, VerdictFailed, report.Verdict)
}

func TestNoPassWithoutALookAtHealth(t *testing.T) {
	c := loadRecorded(t)
	c.r.Validation = recipe.Validation{Deployment: &recipe.Phase{Checks: []string{"component-versions"}}}
	report := c.judge(Selection{})
	assert.Equal(t, VerdictIncomplete, report.Verdict)
	assert.Contains(t, fmt.Sprint(named(t, report, GPUNodes).Warnings), "no health check")

	c.r.Validation.Deployment.Checks = append(c.r.Validation.Deployment.Checks, "expected-resources")
	assert.Equal(t, VerdictPassed, c.judge(Selection{}).Verdict)
}

func TestTheRealOperatorsSnapshots(t *testing.T) {
	judge := func(name string) Report {
		catalog, err := recipe.Embedded()
		require.NoError(t, err)
		r, err := catalog.Recipe("h100-eks-ubuntu-training-ray")
		require.NoError(t, err)
		require.NoError(t, bom.Attach(r, catalog))
		data, err := os.ReadFile("testdata/real-operators-" + name + ".yaml")
		require.NoError(t, err)
		s, err := snapshot.Parse(name, data)
		require.NoError(t, err)
		assert.False(t, s.Lacks(Needs(r)), "it is judged on what it has")
		return (&recorded{t, r, s}).judge(Selection{ReadOnly: true})
	}
	// That cluster had the first release's values, with which the device plugin also hands out EFA's devices.
	healthy := judge("healthy")
	for _, r := range healthy.Checks {
		assert.True(t, r.Status == Passed || r.Probe || r.Name == "operator-config", "%s: %s", r.Name, r.Reason)
	}
	assert.Regexp(t, `^gpu-operator: devicePlugin.env.0.name is unset in the ClusterPolicy, and MOFED_ENABLED in the recipe; values not compared`,
		named(t, healthy, "operator-config").Reason)
	failed := judge("failed-upgrade")
	assert.Equal(t, "GPU node acme-prod-gpu-1 is sick: its driver upgrade failed (upgrade-failed), cordoned", named(t, failed, GPUNodes).Reason)
	assert.Contains(t, named(t, failed, "component-versions").Reason, "driver:595.58.03-ubuntu24.04, not 580.126.20")
}
