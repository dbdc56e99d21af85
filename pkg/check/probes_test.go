package check

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	smiCheck = "check-nvidia-smi"
	bwCheck  = "nccl-all-reduce-bw"
)

// probed gives the recipe every probe, and the snapshot what each would see on a healthy cluster.
func (c *recorded) probed() *snapshot.Probes {
	p := &snapshot.Probes{Attempts: map[string]snapshot.Attempt{}}
	phase := &recipe.Phase{}
	for _, listed := range Definitions() {
		if listed.Probe != nil {
			phase.Checks = append(phase.Checks, listed.Name)
			p.Attempts[listed.Name] = snapshot.Attempt{Coverage: &snapshot.Coverage{Used: 4}, Detail: "hushcorp", Images: []snapshot.Container{
				{Image: "registry.hushcorp.example/hushcorp:hushcorp", Digest: "hushcorp"},
			}}
		}
	}
	c.r.Validation, c.s.Probes = recipe.Validation{Performance: phase}, p
	c.r.Components = slices.DeleteFunc(c.r.Components, func(other recipe.Component) bool {
		return !slices.Contains([]string{gpuOperator, gpuClaimDriver, metricsAdapter, "kube-prometheus-stack", "kai-scheduler", "kubeflow-trainer"}, other.Name)
	})
	for name, value := range map[string]string{
		bwCheck: ">= 300", bwCheck + "-net": ">= 40", bwCheck + "-nvls": ">= 300", bwCheck + ".gpus-per-node": "8",
		throughputFloor: ">= 5000", ttftCeiling: "<= 200",
	} {
		c.set(name, value)
	}
	c.r.Components = append(c.r.Components, recipe.Component{Name: gatewayComponent, Health: &recipe.Health{CRDs: []string{"clusterpolicies.nvidia.com"}}})
	for _, rule := range gatewayRules(c.r) {
		c.s.Lists[rule.Type] = snapshot.List{State: snapshot.Listed, Kept: []string{"status"}, Objects: []snapshot.Object{{Name: rule.Name, Fields: rule.Fields}}}
	}
	c.s.APIs[resourceClaims] = []string{"v1"}

	p.NvidiaSMI = []snapshot.SMIGroup{{
		Count: 4, Nodes: []string{"hushcorp-gpu-0"}, LabelProduct: "NVIDIA-A100-SXM4-80GB", LabelCount: 8, LabelDriver: "580.126.20",
		Models: []string{"NVIDIA A100-SXM4-80GB"}, GPUs: 8, Driver: "580.126.20",
	}}
	p.DRA, p.Isolation = &snapshot.DRAClaim{Channel: true, Offered: 4, Allocated: 1}, &snapshot.Isolation{Holder: 1}
	p.Exporter = map[string]int{"DCGM_FI_DEV_GPU_UTIL": 8, "DCGM_FI_DEV_FB_USED": 8, "DCGM_FI_DEV_GPU_TEMP": 8, "DCGM_FI_DEV_POWER_USAGE": 8, "hushcorp": 1}
	p.Prometheus, p.CustomMetrics = map[string]int{"DCGM_FI_DEV_GPU_UTIL": 32}, new(3)
	p.PodScaling = &snapshot.PodScaling{MetricHasData: true, ScaledUp: true, ScaledDown: true, GPUPods: true}
	p.NodeScaling = &snapshot.NodeScaling{Autoscaler: "karpenter", NodeAdded: true, Vacated: true, NodeRemoved: true}
	p.Controllers, p.Route = map[string]snapshot.Reaction{"kubeflow-trainer": snapshot.ReactionRejected}, &snapshot.Route{Accepted: true, Answered: true}
	p.Placement = &snapshot.GangTrial{
		Cliques: []int{2, 2}, Fitting: snapshot.GangPods{Size: 2, Bound: 2, Running: 2, Cliques: 1}, Oversized: snapshot.GangPods{Size: 3, Refused: 3},
	}
	p.Gangs = map[string]snapshot.GangTrial{"kai-scheduler": *p.Placement}
	p.AllReduce = map[string]snapshot.AllReduce{}
	for name, transports := range map[string]snapshot.Transports{bwCheck: {}, bwCheck + "-net": {Net: true}, bwCheck + "-nvls": {MNNVL: true, NVLS: true}} {
		p.AllReduce[name] = snapshot.AllReduce{
			Template: "hushcorp", InstanceType: "hushcorp-large", Nodes: 4, GPUsPerNode: 8, Hosts: 4, Ranks: 32,
			Models: []string{"NVIDIA A100 hushcorp"}, Bytes: 1 << 33, BusBandwidth: 460, Transports: transports,
		}
	}
	p.Inference = &snapshot.InferenceLoad{Model: "hushcorp/model", Concurrency: 8, Requests: 104, TokensPerSecond: 6000, TTFTP99: 150}
	return p
}

func (c *recorded) set(name, value string) {
	phase := c.r.Validation.Performance
	phase.Constraints = slices.DeleteFunc(phase.Constraints, func(old recipe.Constraint) bool { return old.Name == name })
	if value != "" {
		phase.Constraints = append(phase.Constraints, recipe.Constraint{Name: name, Value: value})
	}
}

// probeCase is a case of one check: a change to the healthy record, and what must come of it.
type probeCase struct {
	change func(*recorded, *snapshot.Probes)
	status Status
	reason string
}

func judgeProbeCases(t *testing.T, check string, cases map[string]probeCase) {
	t.Helper()
	var all []damage
	for name, s := range cases {
		all = append(all, damage{check + "/" + name, func(c *recorded) { s.change(c, c.probed()) }, check, s.status, s.reason})
	}
	judgeEach(t, all)
}

func TestHealthyObservationsPassAndEmptyOnesDoNot(t *testing.T) {
	c := loadRecorded(t)
	attempts := c.probed().Attempts
	healthy := c.judge(Selection{})
	c.s.Probes = &snapshot.Probes{Attempts: attempts}
	empty := c.judge(Selection{})
	for name := range attempts {
		assert.Equal(t, Passed, named(t, healthy, name).Status, "%+v", named(t, healthy, name))
		assert.Contains(t, []Status{Failed, Error}, named(t, empty, name).Status, name)
	}
	assert.Equal(t, []Figure{{Name: bwCheck, Value: 460, Unit: "GB/s", Bound: ">= 300", Holds: true}}, named(t, healthy, bwCheck).Figures)
}

func TestAnObstacleNeverPasses(t *testing.T) {
	for obstacle, want := range map[snapshot.Obstacle]Status{
		snapshot.ObstacleForbidden: Error, snapshot.ObstacleAPI: Error, snapshot.ObstacleDeadline: Error, snapshot.ObstacleImage: Error,
		snapshot.ObstacleOutput: Error, snapshot.ObstacleNoRows: Error, snapshot.ObstacleUnreachable: Error, "hushcorp": Error,
		snapshot.ObstacleUnschedulable: Error, snapshot.ObstacleIgnored: Error, snapshot.ObstacleNoNodes: NotRun,
		snapshot.ObstacleNoEndpoint: NotRun, snapshot.ObstacleAbsent: Failed, snapshot.ObstaclePodFailed: Failed,
	} {
		c := loadRecorded(t)
		attempts := c.probed().Attempts
		for name := range attempts {
			attempts[name] = snapshot.Attempt{Obstacle: obstacle, Detail: "on ip-10-0-1-23.hushcorp.internal"}
		}
		report := c.judge(Selection{})
		assert.Equal(t, want, named(t, report, smiCheck).Status, obstacle)
		for name := range attempts {
			result := named(t, report, name)
			assert.Contains(t, []Status{Failed, Error, NotRun}, result.Status, name)
			assert.Contains(t, result.Reason, "ip-10-0-1-23", "the terminal shows the real cause")
			assert.NotEmpty(t, result.Next)
			assert.False(t, result.Omitted)
		}
	}
}

func TestAProbeDoesNotApplyWithoutItsComponent(t *testing.T) {
	c := loadRecorded(t)
	attempts := c.probed().Attempts
	c.r.Components = nil
	report := Run(c.r, c.s, Selection{})
	var still []string
	for name := range attempts {
		if named(t, report, name).Status != NotApplicable {
			still = append(still, name)
		}
	}
	require.ElementsMatch(t, []string{
		smiCheck, "secure-accelerator-access", "cluster-autoscaling", bwCheck, bwCheck + "-net", bwCheck + "-nvls", "inference-perf",
	}, still)
}

func TestNvidiaSMI(t *testing.T) {
	node := func(change func(*snapshot.SMIGroup)) func(*recorded, *snapshot.Probes) {
		return func(_ *recorded, p *snapshot.Probes) { change(&p.NvidiaSMI[0]) }
	}
	oneOfTwo := func(c snapshot.Coverage) func(*recorded, *snapshot.Probes) {
		return func(_ *recorded, p *snapshot.Probes) {
			p.NvidiaSMI[0].Count, p.Attempts[smiCheck] = 1, snapshot.Attempt{Coverage: &c}
		}
	}
	judgeProbeCases(t, smiCheck, map[string]probeCase{
		"a GPU is gone":  {node(func(g *snapshot.SMIGroup) { g.GPUs = 7 }), Failed, "shows 7 GPUs, and the label says 8"},
		"another driver": {node(func(g *snapshot.SMIGroup) { g.Driver = "580.126.2" }), Failed, "driver 580.126.2,"},
		"another model":  {node(func(g *snapshot.SMIGroup) { g.Models[0] = "NVIDIA A100-SXM4-40GB" }), Failed, "40GB"},
		"unknown models": {node(func(g *snapshot.SMIGroup) { g.Models[0], g.LabelProduct = "hushcorp one", "hushcorp-two" }), Failed, "hushcorp one"},
		"shared":         {node(func(g *snapshot.SMIGroup) { g.LabelProduct += "-SHARED" }), Passed, "8 x"},
		"MIG": {node(func(g *snapshot.SMIGroup) {
			g.LabelProduct, g.LabelCount, g.MIGSlices = g.LabelProduct+"-MIG-1g.10gb", 56, 56
		}), Passed, "8 x"},
		"a slice gone": {node(func(g *snapshot.SMIGroup) {
			g.LabelProduct, g.LabelCount, g.MIGSlices = g.LabelProduct+"-MIG-1g.10gb", 56, 55
		}), Failed, "55 MIG"},
		"no labels":    {node(func(g *snapshot.SMIGroup) { g.LabelDriver = "" }), Error, "nothing to compare"},
		"a pod failed": {node(func(g *snapshot.SMIGroup) { g.Obstacle, g.Detail = snapshot.ObstaclePodFailed, "hushcorp" }), Failed, "hushcorp-gpu-0"},
		"cordoned":     {oneOfTwo(snapshot.Coverage{Used: 1, Cordoned: 1}), Passed, "1 of 2 GPU nodes (1 cordoned) checked"},
		"busy":         {oneOfTwo(snapshot.Coverage{Used: 1, Busy: 1}), Passed, "1 of 2 GPU nodes (1 busy) checked"},
		"overclaimed":  {oneOfTwo(snapshot.Coverage{Used: 2}), Error, "lacks"},
	})
}

func TestConformanceProbes(t *testing.T) {
	type (
		r = *recorded
		p = *snapshot.Probes
	)
	onVersion := func(server string, apis ...string) func(r, p) {
		return func(c r, _ p) { c.s.Server.Version, c.s.APIs[resourceClaims] = server, apis }
	}
	for check, cases := range map[string]map[string]probeCase{
		"dra-support": {
			"too old":        {onVersion("v1.33.5-eks-3025e55"), NotApplicable, "standard from 1.34"},
			"only alpha":     {onVersion("v1.31.0", "v1alpha3"), NotApplicable, "does not serve DRA"},
			"beta":           {onVersion("v1.32.4", "v1beta1"), Passed, "allocated"},
			"switched off":   {onVersion("v1.34.3"), Failed, "not served"},
			"unknown":        {func(c r, s p) { onVersion("v1.33.5")(c, s); c.forbid(snapshot.ListAPIs) }, Error, "forbidden"},
			"no devices":     {func(_ r, s p) { s.DRA.Offered = 0 }, Failed, "no ResourceSlice"},
			"not allocated":  {func(_ r, s p) { s.DRA.Allocated = 0 }, Failed, "allocated 0"},
			"no driver":      {func(c r, _ p) { c.remove("kubelet-plugin") }, Failed, "is missing"},
			"a channel only": {func(c r, _ p) { c.r.Component(gpuClaimDriver).Values = nil }, Error, "another kind"},
		},
		"secure-accelerator-access": {
			"sees all":  {func(_ r, s p) { s.Isolation.Holder = 8 }, Failed, "one GPU sees 8"},
			"sees none": {func(_ r, s p) { s.Isolation.Holder = 0 }, Failed, "one GPU sees 0"},
			"a leak":    {func(_ r, s p) { s.Isolation.Bystander = 1 }, Failed, "no GPU sees 1"},
		},
		"accelerator-metrics": {
			"switched off": {func(c r, _ p) {
				c.r.Component(gpuOperator).Values = map[string]any{"dcgmExporter": map[string]any{"enabled": false}}
			}, NotApplicable, "switches off"},
			"no power": {func(_ r, s p) { delete(s.Exporter, "DCGM_FI_DEV_POWER_USAGE") }, Failed, "POWER_USAGE"},
			"MIG": {func(_ r, s p) {
				s.Exporter["DCGM_FI_DEV_GPU_UTIL"], s.Exporter["DCGM_FI_PROF_GR_ENGINE_ACTIVE"] = 0, 56
			}, Passed, "56"},
		},
		"ai-service-metrics": {
			"adapter down":  {func(_ r, s p) { s.CustomMetrics = nil }, Failed, "does not answer"},
			"no GPU metric": {func(_ r, s p) { s.CustomMetrics = new(0) }, Failed, "no GPU metric"},
		},
		"pod-autoscaling": {
			"not up":   {func(_ r, s p) { s.PodScaling.ScaledUp = false }, Failed, "not scaled up"},
			"not down": {func(_ r, s p) { s.PodScaling.ScaledDown = false }, Failed, "not down"},
			"no GPU":   {func(_ r, s p) { s.PodScaling.GPUPods = false }, Error, "held no GPU"},
		},
		"cluster-autoscaling": {
			"none":     {func(_ r, s p) { s.NodeScaling = &snapshot.NodeScaling{} }, NotApplicable, "neither"},
			"too slow": {func(_ r, s p) { s.NodeScaling.NodeAdded = false }, Failed, "added no node"},
			"kept":     {func(_ r, s p) { s.NodeScaling.NodeRemoved = false }, Failed, "did not remove it"},
			"only up":  {func(_ r, s p) { s.NodeScaling.NodeRemoved, s.NodeScaling.Vacated = false, false }, Error, "not tried"},
		},
		"robust-controller": {
			"webhook down": {func(_ r, s p) { s.Controllers["kubeflow-trainer"] = snapshot.ReactionWebhookDown }, Failed, "does not answer"},
			"no operator":  {func(c r, _ p) { c.remove("trainer-controller-manager") }, Failed, "is missing"},
		},
		"inference-gateway": {
			"not accepted":   {func(_ r, s p) { s.Route = &snapshot.Route{} }, Failed, "did not accept"},
			"not programmed": {func(c r, _ p) { clear(c.s.Lists[gatewayRules(c.r)[1].Type].Objects[0].Fields) }, Failed, "Programmed"},
		},
		"gang-scheduling": {
			"absent":    {func(c r, _ p) { c.remove("kai-scheduler-default") }, Failed, "is missing"},
			"forbidden": {func(c r, _ p) { c.forbid("deployments.apps") }, Error, "forbidden"},
			"ignored":   {func(_ r, s p) { s.Attempts["gang-scheduling"] = snapshot.Attempt{Obstacle: snapshot.ObstacleIgnored} }, Failed, "not scheduled"},
			"untried":   {func(c r, _ p) { c.r.Components = append(c.r.Components, recipe.Component{Name: "volcano"}) }, Error, "lacks"},
		},
		"topology-placement": {
			"spilled":     {func(_ r, s p) { s.Placement.Fitting.Cliques = 2 }, Failed, "lies in 2"},
			"partly":      {func(_ r, s p) { s.Placement.Oversized.Bound = 2 }, Failed, "bound 2 of 3"},
			"half runs":   {func(_ r, s p) { s.Placement.Fitting.Running = 1 }, Failed, "only 1 of 2"},
			"never tried": {func(_ r, s p) { s.Placement.Oversized.Refused = 0 }, Error, "never said"},
		},
	} {
		judgeProbeCases(t, check, cases)
	}
}

// The names are those of docs/AIConformance-1.37.yaml in cncf/k8s-ai-conformance.
func TestEachOfCNCFsRequirementsHasACheckOrIsSaidToHaveNone(t *testing.T) {
	checklist := strings.Fields(`driver_runtime_management gpu_sharing virtualized_accelerator ai_inference advanced_inference_ingress
		high_performance_networking disaggregated_inference gang_scheduling cluster_autoscaling pod_autoscaling accelerator_metrics
		ai_service_metrics secure_accelerator_access workload_sandboxing robust_controller`)
	page, err := os.ReadFile("../../docs/probes.md")
	require.NoError(t, err)
	_, unchecked, _ := strings.Cut(string(page), "These have no check")
	unchecked, _, _ = strings.Cut(unchecked, "\n\n")
	covered := regexp.MustCompile(`[a-z]+(_[a-z]+)+`).FindAllString(unchecked, -1)
	for _, d := range Definitions() {
		if d.Requirement != "" {
			covered = append(covered, d.Requirement)
		}
	}
	assert.ElementsMatch(t, checklist, covered)
}

func TestAnAutoscalerThatMayNotActIsNotJudged(t *testing.T) {
	for reason, seen := range map[string]snapshot.NodeScaling{
		"can grow":        {Autoscaler: "karpenter", Declined: true},
		"another GPU pod": {Autoscaler: "karpenter", NodeAdded: true, Vacated: true, NodeTaken: true},
	} {
		c := loadRecorded(t)
		c.probed().NodeScaling = &seen
		result := named(t, c.judge(Selection{}), "cluster-autoscaling")
		assert.Equal(t, NotRun, result.Status)
		assert.Contains(t, result.Reason, reason)
	}
}
