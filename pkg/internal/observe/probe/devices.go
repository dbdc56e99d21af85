package probe

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	resourceClaims = "resourceclaims.resource.k8s.io"
	// gpuClass names both the DRA driver's DeviceClass for GPUs and the driver itself.
	gpuClass    = "gpu.nvidia.com"
	countScript = `echo "GPU device files: $(ls /dev | grep -c '^nvidia[0-9][0-9]*$')"`
)

var countLine = regexp.MustCompile(`(?m)^GPU device files: (\d{1,4})\s*$`)

// claimKind is the newest form of ResourceClaim that the cluster serves, if the recipe has a driver for it.
func (t *trial) claimKind() (kind, bool) {
	for _, version := range []string{"v1", "v1beta2", "v1beta1"} {
		if slices.Contains(t.Live.APIs[resourceClaims], version) {
			return kind{"resource.k8s.io/" + version, "ResourceClaim", "resourceclaims"}, t.Recipe.Component(probing.DRADriver) != nil
		}
	}
	return kind{}, false
}

// claimGPU gives a pod a claim of its own name for one GPU.
func (t *trial) claimGPU(ctx context.Context, k kind, pod *corev1.Pod) error {
	request := object{"name": "gpu", "exactly": object{"deviceClassName": gpuClass}}
	if k.apiVersion == "resource.k8s.io/v1beta1" {
		request = object{"name": "gpu", "deviceClassName": gpuClass}
	}
	useClaim(pod, corev1.PodResourceClaim{Name: "gpu", ResourceClaimName: &pod.Name})
	return t.create(ctx, k, k.object(pod.Name, object{"devices": object{"requests": []object{request}}}))
}

func useClaim(pod *corev1.Pod, claim corev1.PodResourceClaim) {
	pod.Spec.ResourceClaims = append(pod.Spec.ResourceClaims, claim)
	resources := &pod.Spec.Containers[0].Resources
	resources.Claims = append(resources.Claims, corev1.ResourceClaim{Name: claim.Name})
}

func (t *trial) dra(ctx context.Context) error {
	k, offered := t.claimKind()
	if !offered {
		return nil
	}
	seen, driver := snapshot.DRAClaim{Channel: !probing.OffersGPUs(t.Recipe)}, gpuClass
	if seen.Channel {
		driver = "compute-domain.nvidia.com"
	}
	var list struct {
		Items []struct{ Spec struct{ Devices []struct{} } }
	}
	err := t.api.get(ctx, "/apis/"+k.apiVersion+"/resourceslices?fieldSelector=spec.driver%3D"+driver, &list)
	for _, slice := range list.Items {
		seen.Offered += len(slice.Spec.Devices)
	}
	if seen.Offered > 0 {
		err = t.tryClaim(ctx, k, &seen)
	}
	if err == nil {
		t.record(func(all *snapshot.Probes) { all.DRA = &seen })
	}
	return err
}

func (t *trial) tryClaim(ctx context.Context, k kind, seen *snapshot.DRAClaim) error {
	nodes, err := t.few(idle)
	if err != nil {
		return err
	}
	t.notef("claiming a device through %s", k.apiVersion)
	// A claim is given back when its pod ends, so the pod that counts shares it with one that stays.
	keeper, counter := t.idlePod("claim"), t.shellPod("count", countScript)
	keeper.Spec.Affinity = onNodes(nodes...)
	if seen.Channel {
		t.claimChannel(keeper)
		err = t.createComputeDomain(ctx)
	} else {
		err = t.claimGPU(ctx, k, keeper)
	}
	if err != nil {
		return err
	}
	running, err := t.await(ctx, ready, keeper)
	if err != nil {
		return err
	}
	seen.Allocated, err = t.allocated(ctx, k, running[0])
	if err != nil || seen.Channel {
		return err
	}
	useClaim(counter, keeper.Spec.ResourceClaims[0])
	return t.countDevices(ctx, map[*corev1.Pod]*int{counter: &seen.Visible})
}

// allocated counts the devices of a pod's claim, which is its namesake unless a template made it.
func (t *trial) allocated(ctx context.Context, k kind, pod *corev1.Pod) (int, error) {
	name := &pod.Name
	for _, made := range pod.Status.ResourceClaimStatuses {
		name = cmp.Or(made.ResourceClaimName, name)
	}
	var claim struct {
		Status struct {
			Allocation struct{ Devices struct{ Results []struct{} } }
		}
	}
	err := t.api.get(ctx, t.path(k)+"/"+*name, &claim)
	return len(claim.Status.Allocation.Devices.Results), err
}

func computeDomainKind() kind {
	return kind{"resource.nvidia.com/v1beta1", "ComputeDomain", "computedomains"}
}

// createComputeDomain has the DRA driver make the claim template that claimChannel names.
func (t *trial) createComputeDomain(ctx context.Context) error {
	return t.create(ctx, computeDomainKind(), computeDomainKind().object(t.check,
		object{"numNodes": 0, "channel": object{"resourceClaimTemplate": object{"name": t.check}}}))
}

func (t *trial) claimChannel(pod *corev1.Pod) {
	useClaim(pod, corev1.PodResourceClaim{Name: "channel", ResourceClaimTemplateName: &t.check})
}

// isolation goes through the device plugin where there is one, as dra-support covers claims.
func (t *trial) isolation(ctx context.Context) error {
	k, claimable := t.claimKind()
	want := allocatable
	if claimable && probing.OffersGPUs(t.Recipe) {
		want = idle
	}
	nodes, err := t.few(want)
	if err != nil {
		return err
	}
	n := nodes[max(0, slices.IndexFunc(nodes, func(n node) bool { return len(gpus(n.Allocatable)) > 0 }))]
	t.notef("starting a pod with a GPU and one without")
	holder, bystander := t.shellPod("holder", countScript), t.shellPod("bystander", countScript)
	holder.Spec.Affinity, bystander.Spec.Affinity = onNodes(n), onNodes(n)
	seen := snapshot.Isolation{ByClaim: true}
	for name := range gpus(n.Allocatable) {
		holder.Spec.Containers[0].Resources.Limits, seen.ByClaim = corev1.ResourceList{name: quantity(1)}, false
	}
	if seen.ByClaim {
		err = t.claimGPU(ctx, k, holder)
	}
	if err == nil {
		err = t.countDevices(ctx, map[*corev1.Pod]*int{holder: &seen.Holder, bystander: &seen.Bystander})
	}
	if err == nil {
		t.record(func(all *snapshot.Probes) { all.Isolation = &seen })
	}
	return err
}

// countDevices runs pods of countScript, and stores what each one counted.
func (t *trial) countDevices(ctx context.Context, counts map[*corev1.Pod]*int) error {
	var pods []*corev1.Pod
	for pod := range counts {
		pods = append(pods, pod)
	}
	finished, err := t.await(ctx, ended, pods...)
	if err != nil {
		return err
	}
	for i, pod := range finished {
		log, err := t.output(ctx, pod)
		if err != nil {
			return err
		}
		line := countLine.FindSubmatch(log)
		if line == nil {
			return blocked(snapshot.ObstacleOutput, "%s printed no count; %s", describe(pod), t.keep(pod, log))
		}
		*counts[pods[i]], _ = strconv.Atoi(string(line[1]))
	}
	return nil
}
