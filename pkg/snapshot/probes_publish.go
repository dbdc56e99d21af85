package snapshot

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
)

// probeWords are the texts that probes record and that say nothing of a cluster's owner.
const probeWords = `forbidden api-error deadline image-pull unreadable-output no-result-rows too-few-nodes
	no-endpoint unreachable absent unschedulable not-scheduled pod-failed
	rejected admitted webhook-down reconciled none karpenter cluster-autoscaler custom plain efa tcpxo nvls`

// probeRepositories hold the images that probes run unless they are told otherwise.
const probeRepositories = `docker.io/library/busybox nvcr.io/nvidia/cuda public.ecr.aws/hpc-cloud/nccl-tests
	us-docker.pkg.dev/gce-ai-infra/gpudirect-tcpxo/nccl-plugin-gpudirecttcpx-dev
	us-docker.pkg.dev/gce-ai-infra/gpudirect-tcpxo/tcpgpudmarxd-dev`

// publish copies the parts that hold only numbers and flags, and passes every
// text, a map's keys included, through the masker.
func (p *Probes) publish(m *masker) *Probes {
	if p == nil {
		return nil
	}
	m.learn(strings.Fields(probeWords)...)
	out := &Probes{
		DRA: p.DRA, Isolation: p.Isolation, CustomMetrics: p.CustomMetrics, PodScaling: p.PodScaling,
		Route: p.Route, Placement: p.Placement,
		Attempts:    publishEach(m, p.Attempts, func(a Attempt) Attempt { return a.publish(m) }),
		Exporter:    publishEach(m, p.Exporter, func(n int) int { return n }),
		Prometheus:  publishEach(m, p.Prometheus, func(n int) int { return n }),
		Controllers: publishEach(m, p.Controllers, func(r Reaction) Reaction { return Reaction(m.name(string(r))) }),
		Gangs:       publishEach(m, p.Gangs, func(g GangTrial) GangTrial { return g }),
		AllReduce:   publishEach(m, p.AllReduce, func(a AllReduce) AllReduce { return a.publish(m) }),
	}
	for _, g := range p.NvidiaSMI {
		out.NvidiaSMI = append(out.NvidiaSMI, g.publish(m))
	}
	if p.NodeScaling != nil {
		out.NodeScaling = new(*p.NodeScaling)
		out.NodeScaling.Autoscaler = m.name(p.NodeScaling.Autoscaler)
	}
	if p.Inference != nil {
		out.Inference = new(*p.Inference)
		out.Inference.Model = m.name(p.Inference.Model)
	}
	return out
}

func publishEach[V any](m *masker, in map[string]V, publish func(V) V) map[string]V {
	if len(in) == 0 {
		return nil
	}
	out := map[string]V{}
	for _, key := range slices.Sorted(maps.Keys(in)) {
		masked := m.name(key)
		out[masked] = publish(in[key])
	}
	return out
}

func (a Attempt) publish(m *masker) Attempt {
	out := Attempt{Obstacle: Obstacle(m.name(string(a.Obstacle))), Coverage: a.Coverage}
	for _, c := range a.Images {
		image := imageref.Parse(c.Image).Repository()
		if m.off || !slices.Contains(strings.Fields(probeRepositories), image) {
			image = m.image(c.Image)
		}
		out.Images = append(out.Images, Container{Image: image, Digest: m.digest(c.Digest)})
	}
	return out
}

func (g SMIGroup) publish(m *masker) SMIGroup {
	return SMIGroup{
		Count: g.Count, Obstacle: Obstacle(m.name(string(g.Obstacle))),
		LabelProduct: m.model(g.LabelProduct), LabelCount: g.LabelCount, LabelDriver: m.value(g.LabelDriver),
		Models: mapItems(g.Models, m.model), Driver: m.value(g.Driver), GPUs: g.GPUs, MIGSlices: g.MIGSlices,
	}
}

func (a AllReduce) publish(m *masker) AllReduce {
	a.Digest, a.Template, a.InstanceType = m.digest(a.Digest), m.name(a.Template), m.name(a.InstanceType)
	a.Models = mapItems(a.Models, m.model)
	return a
}

// model is product, but words that differ stay different, since checks compare two names.
func (m *masker) model(s string) string {
	return anyWord.ReplaceAllStringFunc(s, func(word string) string {
		if m.product(word) == word {
			return word
		}
		return fmt.Sprintf("x%d", m.ordinal(strings.ToLower(word)))
	})
}
