package snapshot

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/fabric"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
)

// probeWords are the texts that probes record and that say nothing of a cluster's owner.
const probeWords = `forbidden api-error deadline image-pull unreadable-output no-result-rows too-few-nodes
	no-endpoint unreachable absent unschedulable not-scheduled pod-failed
	rejected admitted webhook-down reconciled none karpenter cluster-autoscaler custom`

// reductionWords are the data types and operations of nccl-tests.
const reductionWords = `int8 uint8 int32 uint32 int64 uint64 half float double bfloat16 f8e4m3 f8e5m2 sum prod max min avg mulsum`

// probeRepositories hold the images that probes run unless they are told otherwise.
const probeRepositories = `docker.io/library/busybox nvcr.io/nvidia/cuda public.ecr.aws/hpc-cloud/nccl-tests
	us-docker.pkg.dev/gce-ai-infra/gpudirect-tcpxo/nccl-plugin-gpudirecttcpx-dev
	us-docker.pkg.dev/gce-ai-infra/gpudirect-tcpxo/tcpgpudmarxd-dev
	us-docker.pkg.dev/gce-ai-infra/gpudirect-gib/nccl-plugin-gib us-docker.pkg.dev/gce-ai-infra/gpudirect-gib/nccl-plugin-gib-diagnostic`

// publish passes every text, a map's keys included, through the masker.
func (p *Probes) publish(m *masker) *Probes {
	if p == nil {
		return nil
	}
	m.learn(strings.Fields(probeWords)...)
	m.learn(fabric.Templates()...)
	out := &Probes{
		CustomMetrics: p.CustomMetrics,
		Attempts:      publishEach(m, p.Attempts, func(a Attempt) Attempt { return a.publish(m) }),
		Exporter:      publishEach(m, p.Exporter, func(n int) int { return n }),
		Prometheus:    publishEach(m, p.Prometheus, func(n int) int { return n }),
		Controllers:   publishEach(m, p.Controllers, func(r Reaction) Reaction { return Reaction(m.name(string(r))) }),
		Gangs:         publishEach(m, p.Gangs, GangTrial.publish),
		AllReduce:     publishEach(m, p.AllReduce, func(a AllReduce) AllReduce { return a.publish(m) }),
	}
	for _, g := range p.NvidiaSMI {
		out.NvidiaSMI = append(out.NvidiaSMI, g.publish(m))
	}
	if c := p.DRA; c != nil {
		out.DRA = &DRAClaim{Channel: c.Channel, Offered: c.Offered, Allocated: c.Allocated, Visible: c.Visible}
	}
	if i := p.Isolation; i != nil {
		out.Isolation = &Isolation{ByClaim: i.ByClaim, Holder: i.Holder, Bystander: i.Bystander}
	}
	if s := p.PodScaling; s != nil {
		out.PodScaling = &PodScaling{MetricHasData: s.MetricHasData, ScaledUp: s.ScaledUp, ScaledDown: s.ScaledDown, GPUPods: s.GPUPods}
	}
	if s := p.NodeScaling; s != nil {
		out.NodeScaling = &NodeScaling{
			Autoscaler: m.name(s.Autoscaler), Declined: s.Declined, NodeAdded: s.NodeAdded,
			Vacated: s.Vacated, NodeTaken: s.NodeTaken, NodeRemoved: s.NodeRemoved,
		}
	}
	if r := p.Route; r != nil {
		out.Route = &Route{Accepted: r.Accepted, Answered: r.Answered}
	}
	if p.Placement != nil {
		out.Placement = new(p.Placement.publish())
	}
	if l := p.Inference; l != nil {
		out.Inference = &InferenceLoad{
			Given: l.Given, Model: m.name(l.Model), Concurrency: l.Concurrency, Requests: l.Requests, Failed: l.Failed,
			Tokens: l.Tokens, Estimated: l.Estimated, TokensPerSecond: l.TokensPerSecond, TTFTP99: l.TTFTP99,
		}
	}
	return out
}

func (t GangTrial) publish() GangTrial {
	return GangTrial{Cliques: t.Cliques, Fitting: t.Fitting.publish(), Oversized: t.Oversized.publish()}
}

func (p GangPods) publish() GangPods {
	return GangPods{Size: p.Size, Bound: p.Bound, Running: p.Running, Refused: p.Refused, Cliques: p.Cliques}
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
	out := Attempt{Obstacle: Obstacle(m.name(string(a.Obstacle))), Custom: a.Custom}
	if c := a.Coverage; c != nil {
		out.Coverage = &Coverage{
			Used: c.Used, NotReady: c.NotReady, Cordoned: c.Cordoned, Tainted: c.Tainted,
			NoGPU: c.NoGPU, Busy: c.Busy, Divided: c.Divided, Unlike: c.Unlike, Unselected: c.Unselected,
		}
	}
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
		OneShare: g.OneShare, AskedGPUs: g.AskedGPUs, AskedSlices: g.AskedSlices,
		Models: mapItems(g.Models, m.model), Driver: m.value(g.Driver), GPUs: g.GPUs, MIGSlices: g.MIGSlices,
	}
}

func (a AllReduce) publish(m *masker) AllReduce {
	t := a.Transports
	return AllReduce{
		Imported: a.Imported, Digest: m.digest(a.Digest), Template: m.name(a.Template),
		Nodes: a.Nodes, GPUsPerNode: a.GPUsPerNode, InstanceType: m.name(a.InstanceType),
		Hosts: a.Hosts, Ranks: a.Ranks, Models: mapItems(a.Models, m.rankModel),
		Groups: a.Groups, UnlikeRuns: a.UnlikeRuns, DataType: m.reduction(a.DataType), Operation: m.reduction(a.Operation),
		Bytes: a.Bytes, BusBandwidth: a.BusBandwidth, InPlace: a.InPlace, Average: a.Average,
		CutShort: a.CutShort, Unchecked: a.Unchecked, Wrong: a.Wrong,
		Transports: Transports{Net: t.Net, Socket: t.Socket, MNNVL: t.MNNVL, NVLS: t.NVLS},
	}
}

func (m *masker) reduction(word string) string {
	if slices.Contains(strings.Fields(reductionWords), word) {
		return word
	}
	return m.name(word)
}

// rankModel keeps a driver's stand-in for a name, which the NCCL checks tell from other hardware.
func (m *masker) rankModel(s string) string {
	if IsUnnamedGPU(s) {
		return s
	}
	return m.model(s)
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
