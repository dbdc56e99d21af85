package workload

import (
	"cmp"
	"regexp"
	"strings"
)

// The labels and annotations that schedulers read.
const (
	kaiQueue     = "kai.scheduler/queue"
	kaiMinMember = "kai.scheduler/batch-min-member"
	kaiTopology  = "kai.scheduler/topology"
	kaiRequired  = "kai.scheduler/topology-required-placement"
	kaiPreferred = "kai.scheduler/topology-preferred-placement"
	kaiSegment   = "kai.scheduler/segment-size"
	kaiGroup     = "pod-group-name"

	volcanoRayQueue  = "volcano.sh/queue-name"
	volcanoQueue     = "scheduling.volcano.sh/queue-name"
	volcanoMinMember = "scheduling.volcano.sh/group-min-member"
	volcanoGroup     = "scheduling.k8s.io/group-name"

	multusNetworks = "k8s.v1.cni.cncf.io/networks"
	gkeInterfaces  = "networking.gke.io/interfaces"
)

// setScheduler records who places the pods: the operator's choice if it makes
// one, else the templates', else the fallback.
func (g *gang) setScheduler(operators, fallback string) {
	g.record.Scheduler = operators
	if operators != "" {
		return
	}
	for _, t := range g.spec.templates() {
		name := cmp.Or(t.Spec.SchedulerName.value, fallback)
		g.record.Scheduler = cmp.Or(g.record.Scheduler, name)
		if name != g.record.Scheduler {
			g.note("mixed-schedulers", t.Spec.SchedulerName.line, "", name)
		}
	}
	g.record.Scheduler = cmp.Or(g.record.Scheduler, fallback)
}

// label returns a label of the workload or else of its pods, as KAI looks for it.
func (g *gang) label(key string) text {
	found := g.Metadata.Labels[key]
	for _, t := range g.spec.templates() {
		found = cmp.Or(found, t.Metadata.Labels[key])
	}
	return found
}

func (g *gang) podAnnotation(key string) text {
	var found text
	for _, t := range g.spec.templates() {
		found = cmp.Or(found, t.Metadata.Annotations[key])
	}
	return found
}

func (g *gang) annotation(key string) text {
	return cmp.Or(g.Metadata.Annotations[key], g.podAnnotation(key))
}

func (g *gang) isRay() bool { return strings.HasSuffix(g.api, ".ray.io") }

// objectName also takes a generateName, which may end in a hyphen.
var objectName = regexp.MustCompile(`^[a-z0-9][-a-z0-9.]*$`)

// readMetadata notes the labels and annotations that nothing will read where they stand.
func (g *gang) readMetadata() {
	if !objectName.MatchString(g.record.Name) {
		g.note("bad-name", 0, "", "")
	}
	g.readStrings(g.Metadata.Labels, g.Metadata.Annotations)
	for scheduler, asked := range map[string][]text{
		kai: {
			g.label(kaiQueue), g.annotation(kaiMinMember),
			cmp.Or(g.annotation(kaiTopology), g.annotation(kaiRequired), g.annotation(kaiPreferred)),
		},
		volcano: {g.label(volcanoRayQueue), g.annotation(volcanoQueue), g.annotation(volcanoMinMember)},
	} {
		for _, t := range asked {
			switch {
			case t.line == 0 || scheduler == g.record.Scheduler:
			case g.isRay():
				g.note("other-operator", t.line, scheduler, g.record.Scheduler)
			default:
				g.note("other-scheduler", t.line, scheduler, g.record.Scheduler)
			}
		}
	}
	for _, key := range []string{kaiQueue, volcanoRayQueue} {
		g.misplaced("belongs-in-label", key, g.annotation(key), g.label(key))
	}
	onOwner := []string{kaiMinMember, volcanoMinMember}
	onPod := []string{volcanoGroup, kaiGroup, "gpu-fraction", "gpu-memory", multusNetworks, gkeInterfaces}
	if g.isRay() {
		// On a Ray group's template, the topology annotations hold for that group.
		g.misplaced("belongs-on-owner", volcanoRayQueue, g.label(volcanoRayQueue), g.Metadata.Labels[volcanoRayQueue])
		g.misplaced("ray-queue-label", volcanoQueue, g.annotation(volcanoQueue), g.Metadata.Labels[volcanoRayQueue])
	} else {
		onOwner = append(onOwner, kaiTopology, kaiRequired, kaiPreferred)
		g.misplaced("pod-queue", volcanoRayQueue, g.label(volcanoRayQueue), g.annotation(volcanoQueue))
	}
	if _, ok := g.spec.(*replicated); ok {
		onPod = append(onPod, volcanoQueue)
	}
	for _, key := range onOwner {
		g.misplaced("belongs-on-owner", key, g.podAnnotation(key), g.Metadata.Annotations[key])
	}
	for _, key := range onPod {
		g.misplaced("belongs-on-pod", key, g.Metadata.Annotations[key], g.podAnnotation(key))
	}
}

// misplaced notes a key that is in the wrong place, unless the right one says the same.
func (g *gang) misplaced(note, key string, wrong, right text) {
	if wrong.line != 0 && wrong.value != right.value {
		g.note(note, wrong.line, key, "")
	}
}
