package probe

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	// GKE's device plugin mounts the driver here. CUDA's images looked there only until 12.8.0.
	driverPaths = `export PATH="$PATH:/usr/local/nvidia/bin" LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}/usr/local/nvidia/lib64"; `
	// Only the second listing has MIG slices.
	smiScript  = driverPaths + "nvidia-smi --query-gpu=name,driver_version --format=csv,noheader && nvidia-smi -L"
	namedNodes = 3
)

// nvidiaSMI gives one pod on each idle node as many of that node's GPUs as it can have, so that it can count them.
func (t *trial) nvidiaSMI(ctx context.Context) error {
	nodes, coverage, err := t.nodes(allocatable)
	if err != nil {
		return err
	}
	nodes = t.cover(nodes, coverage)
	t.notef("starting a pod on each idle GPU node (%d)", len(nodes))
	pods := make([]*corev1.Pod, len(nodes))
	for i, n := range nodes {
		pods[i] = t.smiPod(strconv.Itoa(i), n)
	}
	// One node's trouble must not hide what the others show.
	pods, err = t.await(ctx, func(p *corev1.Pod) bool { return ended(p) || t.trouble(p) != nil }, pods...)
	if err != nil {
		return err
	}
	perNode := make([]snapshot.SMIGroup, len(nodes))
	var group errgroup.Group
	group.SetLimit(requests)
	for i := range nodes {
		group.Go(func() error { perNode[i] = t.readSMI(ctx, nodes[i], pods[i]); return nil })
	}
	err = group.Wait()
	t.record(func(seen *snapshot.Probes) { seen.NvidiaSMI = groupSMI(perNode) })
	return err
}

// smiPod asks for one resource only. Each has a plugin of its own that sets
// NVIDIA_VISIBLE_DEVICES, and of several values the kubelet keeps one.
func (t *trial) smiPod(name string, n node) *corev1.Pod {
	resource := n.offered()[0]
	amount := n.Allocatable[resource]
	if n.shared() {
		amount = 1
	}
	pod := t.scriptPod(name, t.image(cudaImage, "nvcr.io/nvidia/cuda:12.9.0-base-ubuntu24.04"), smiScript)
	pod.Spec.Affinity = onNodes(n)
	c := &pod.Spec.Containers[0]
	c.Resources.Limits = corev1.ResourceList{corev1.ResourceName(resource): quantity(amount)}
	// nvidia-smi comes from the node's driver, so the image's CUDA version must not keep it from starting.
	c.Env = []corev1.EnvVar{{Name: "NVIDIA_DISABLE_REQUIRE", Value: "true"}}
	return pod
}

// noteRequest records what smiPod asks for, if that is not all of the node's GPUs.
func noteRequest(g *snapshot.SMIGroup, n node) {
	resource := n.offered()[0]
	switch {
	case n.shared():
		g.OneShare = true
	case isSlice(resource):
		g.AskedSlices = int(n.Allocatable[resource])
	case n.mixedMIG():
		g.AskedGPUs = int(n.Allocatable[resource])
	}
}

func (t *trial) readSMI(ctx context.Context, n node, pod *corev1.Pod) snapshot.SMIGroup {
	var log []byte
	err := t.trouble(pod)
	if err == nil {
		log, err = t.output(ctx, pod)
	}
	g, ok := parseSMI(string(log))
	if err == nil && !ok {
		err = blocked(snapshot.ObstacleOutput, "%s listed no GPU; %s", describe(pod), t.keep(pod, log))
	}
	if err != nil {
		g = snapshot.SMIGroup{Obstacle: obstacleOf(err), Detail: err.Error()}
	}
	g.Count, g.Nodes = 1, []string{n.Name}
	g.LabelProduct, g.LabelDriver = n.label(snapshot.LabelProduct), n.label(snapshot.LabelDriver)
	g.LabelCount, _ = strconv.Atoi(n.label(snapshot.LabelGPUCount))
	noteRequest(&g, n)
	return g
}

var smiRow = regexp.MustCompile(`^([^,:]{1,96}), (\d+(?:\.\d+)+)$`)

// parseSMI reads what smiScript prints. All the GPUs of a node have one driver.
func parseSMI(log string) (g snapshot.SMIGroup, ok bool) {
	for line := range strings.Lines(log) {
		line = strings.TrimSpace(line)
		if row := smiRow.FindStringSubmatch(line); row != nil {
			g.GPUs, g.Models, g.Driver = g.GPUs+1, append(g.Models, row[1]), row[2]
		} else if strings.HasPrefix(line, "MIG ") {
			g.MIGSlices++
		}
	}
	g.Models = slices.Compact(slices.Sorted(slices.Values(g.Models)))
	return g, g.GPUs > 0
}

// groupSMI puts alike nodes together, in an order that does not depend on their names.
func groupSMI(perNode []snapshot.SMIGroup) []snapshot.SMIGroup {
	byKey := map[string]snapshot.SMIGroup{}
	for _, s := range perNode {
		shared := s
		shared.Nodes, shared.Detail = nil, ""
		key := fmt.Sprintf("%+v", shared)
		g := byKey[key]
		s.Count, s.Detail = g.Count+1, cmp.Or(g.Detail, s.Detail)
		s.Nodes = append(g.Nodes, s.Nodes...)[:min(s.Count, namedNodes)]
		byKey[key] = s
	}
	var groups []snapshot.SMIGroup
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, byKey[key])
	}
	return groups
}
