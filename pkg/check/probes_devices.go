package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraint"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	gpuClaimDriver = probing.DRADriver
	resourceClaims = "resourceclaims.resource.k8s.io"
)

func deviceChecks() []definition {
	return []definition{
		definition{
			name: "check-nvidia-smi", phase: checkname.Deployment, needsGPUNode: true, requirement: "driver_runtime_management",
			passes: "On every usable node at once, a pod with all the GPUs sees the model, count (of slices, under MIG) " +
				"and driver that the node's labels give. Missing labels are an `error`. Shared GPUs are not counted: see " +
				"[shared GPUs and MIG](probes.md#shared-gpus-and-mig).",
			probe: &Probe{Name: "nvidia-smi", Deadline: 10 * time.Minute, Rights: gpuPodRights},
		}.judgedBy(smiJudge(withAllGPUs), smiJudge(asRecorded)),
		definition{
			name: "dra-support", phase: checkname.Conformance, needsGPUNode: true,
			passes: "The driver is healthy, a claim is allocated and its pod runs, through `v1`, `v1beta2` or `v1beta1`. " +
				"The claim is for one GPU, which the pod must see; or for a ComputeDomain's channel if the recipe sets " +
				"`resources.gpus.enabled: false`, as the catalog does.",
			inapplicable: "no DRA driver; or Kubernetes before 1.34 without the API",
			needs:        func(*recipe.Recipe) snapshot.Needs { return snapshot.Needs{APIs: []string{resourceClaims}} },
			probe:        &Probe{Name: "dra", Deadline: 5 * time.Minute, Rights: draRights},
		}.judgedBy(probeJudge{
			about: []string{gpuClaimDriver}, schedulerTested: true, inapplicable: (*probed).withoutDRA, judge: (*probed).dra,
			wants: "a claim for one of the DRA driver's devices is allocated, and its pod runs",
			next:  "See 'kubectl get resourceslices,deviceclasses' and the log of the DRA driver's kubelet plugin.",
		}.inBothEditions()...),
		definition{
			name: "secure-accelerator-access", phase: checkname.Conformance, needsGPUNode: true, requirement: "secure_accelerator_access",
			passes: "On one node, a pod that asks for one GPU has one `/dev/nvidiaN`, and a pod that asks for none has " +
				"none. It does not try `NVIDIA_VISIBLE_DEVICES` or a privileged pod.",
			probe: &Probe{Name: "isolation", Deadline: 5 * time.Minute, Rights: isolationRights},
		}.judgedBy(probeJudge{
			judge: (*probed).isolation,
			wants: "a pod sees the one GPU that it asked for, and a pod that asked for none sees none",
			next:  "Check how the container runtime and the NVIDIA Container Toolkit hand out devices.",
		}),
	}
}

func isolationRights(r *recipe.Recipe) []Right {
	if probing.OffersGPUs(r) {
		return append(gpuPodRights(r), allow(resourceClaims, "create"))
	}
	return gpuPodRights(r)
}

func draRights(r *recipe.Recipe) []Right {
	rights := append(isolationRights(r), allow(resourceClaims, "get"), allow("resourceslices.resource.k8s.io", "list"))
	if !probing.OffersGPUs(r) {
		rights = append(rights, allow(computeDomainAPI, "create"))
	}
	return with(r, gpuClaimDriver, rights...)
}

func smiJudge(read func(snapshot.SMIGroup) snapshot.SMIGroup) probeJudge {
	return probeJudge{
		judge: func(p *probed) string { return p.nvidiaSMI(read) },
		wants: "nvidia-smi shows the GPU model, count and driver of the node's labels",
		next:  "See the driver and gpu-feature-discovery pods on the nodes named.",
	}
}

// withAllGPUs is how the first revision reads a record: as if each pod had asked for all of its node's GPUs.
func withAllGPUs(g snapshot.SMIGroup) snapshot.SMIGroup {
	g.OneShare, g.AskedGPUs, g.AskedSlices = false, 0, 0
	return g
}

func asRecorded(g snapshot.SMIGroup) snapshot.SMIGroup { return g }

func (p *probed) nvidiaSMI(read func(snapshot.SMIGroup) snapshot.SMIGroup) string {
	var kinds []string
	checked := 0
	for _, g := range p.seen.NvidiaSMI {
		g = read(g)
		checked += g.Count
		where := " on " + plural(g.Count, "node")
		if len(g.Nodes) > 0 {
			where += " (" + strings.Join(g.Nodes, ", ") + ")"
		}
		if g.Obstacle != "" {
			p.stopped(g.Obstacle, where, g.Detail)
			continue
		}
		p.matchesLabels(g, where)
		kinds = append(kinds, describeSMI(g))
	}
	p.recorded(checked > 0 && p.attempt.Coverage != nil && p.attempt.Coverage.Used == checked)
	return detailed(covered(p.attempt.Coverage)+" checked", strings.Join(slices.Compact(slices.Sorted(slices.Values(kinds))), "; "))
}

func describeSMI(g snapshot.SMIGroup) string {
	what := fmt.Sprintf("%s, driver %s", strings.Join(g.Models, " and "), g.Driver)
	switch {
	case g.OneShare:
		return "one share of " + what + " (shared GPUs are not counted)"
	case g.AskedSlices > 0:
		return fmt.Sprintf("%s of %s (one profile is counted)", plural(g.MIGSlices, "MIG slice"), what)
	case g.AskedGPUs > 0:
		return fmt.Sprintf("%d x %s (GPUs in MIG mode are not counted)", g.GPUs, what)
	}
	return fmt.Sprintf("%d x %s", g.GPUs, what)
}

// What GPU feature discovery adds to a product's name.
var productSuffix = regexp.MustCompile(`(-MIG-.*|-SHARED)$`)

func (p *probed) matchesLabels(g snapshot.SMIGroup, where string) {
	if g.LabelProduct == "" || g.LabelCount == 0 || g.LabelDriver == "" {
		p.errorf("the labels of GPU feature discovery are missing%s, so there is nothing to compare with", where)
		p.advice = "Enable gfd in the GPU operator."
		return
	}
	product := productSuffix.ReplaceAllString(g.LabelProduct, "")
	if len(g.Models) != 1 || !strings.EqualFold(strings.Join(strings.Fields(g.Models[0]), "-"), product) {
		p.failf("nvidia-smi shows %s, and the label says %s,%s", strings.Join(g.Models, " and "), g.LabelProduct, where)
	}
	p.matchesCount(g, where)
	if g.Driver != g.LabelDriver {
		p.failf("nvidia-smi shows driver %s, and the label says %s,%s", g.Driver, g.LabelDriver, where)
	}
}

func (p *probed) matchesCount(g snapshot.SMIGroup, where string) {
	count, thing, want, source := g.GPUs, "GPU", g.LabelCount, "the label says"
	switch {
	case g.OneShare:
		p.recorded(g.GPUs > 0)
		return
	case g.AskedSlices > 0:
		count, thing, want, source = g.MIGSlices, "MIG slice", g.AskedSlices, "the pod was given"
	case g.AskedGPUs > 0:
		want, source = g.AskedGPUs, "the pod was given"
	case strings.Contains(g.LabelProduct, "-MIG-"):
		count, thing = g.MIGSlices, "MIG slice"
	}
	if count != want {
		p.failf("nvidia-smi shows %s, and %s %d,%s", plural(count, thing), source, want, where)
	}
}

func (p *probed) servesDRA() bool {
	return slices.ContainsFunc(p.snapshot.APIs[resourceClaims], func(version string) bool { return !strings.Contains(version, "alpha") })
}

func (p *probed) withoutDRA() string {
	// Until 1.34 a platform may leave the API off.
	optional, _ := constraint.Parse("< 1.34")
	if old, _ := optional.HoldsV1(p.snapshot.Server.Version); old && p.snapshot.State(snapshot.ListAPIs) == snapshot.Listed && !p.servesDRA() {
		return "Kubernetes " + p.snapshot.Server.Version + " does not serve DRA, which is standard from 1.34"
	}
	return ""
}

func (p *probed) dra() string {
	claim := p.seen.DRA
	switch {
	case !p.served(p.snapshot, gpuClaimDriver, resourceClaims) || !p.recorded(claim != nil):
		return ""
	case claim.Offered == 0:
		p.failf("no ResourceSlice offers a device of the driver")
		return ""
	case claim.Channel != switchedOff(p.recipe.Component(gpuClaimDriver).Values, "resources.gpus.enabled"):
		p.errorf("the claim was for another kind of device than the recipe's")
	case claim.Allocated != 1:
		p.failf("a claim for one device was allocated %d", claim.Allocated)
	case claim.Channel:
		return "a ComputeDomain's channel was allocated and its pod ran; the recipe offers no GPUs through DRA"
	case claim.Visible != 1:
		p.failf("a pod with a claim for one GPU sees %s", plural(claim.Visible, "GPU"))
	}
	return fmt.Sprintf("a claim got %d of %s, and its pod sees %d", claim.Allocated, plural(claim.Offered, "GPU"), claim.Visible)
}

func (p *probed) isolation() string {
	if !p.recorded(p.seen.Isolation != nil) {
		return ""
	}
	pods := p.seen.Isolation
	if pods.Holder != 1 {
		p.failf("a pod that asked for one GPU sees %d", pods.Holder)
	}
	if pods.Bystander != 0 {
		p.failf("a pod that asked for no GPU sees %d", pods.Bystander)
	}
	way := "the device plugin"
	if pods.ByClaim {
		way = "a claim"
	}
	return fmt.Sprintf("a pod with one GPU from %s sees %d, and another on its node sees %d", way, pods.Holder, pods.Bystander)
}
