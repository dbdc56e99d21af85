package workload

import (
	"strconv"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
)

// replicated is a Job, a StatefulSet or a Deployment.
type replicated struct {
	Replicas            count    `yaml:"replicas"`
	Parallelism         count    `yaml:"parallelism"`
	Completions         count    `yaml:"completions"`
	CompletionMode      string   `yaml:"completionMode"`
	Suspend             bool     `yaml:"suspend"`
	PodManagementPolicy string   `yaml:"podManagementPolicy"`
	Template            template `yaml:"template"`
}

func (r *replicated) templates() []*template { return []*template{&r.Template} }

// atOnce is the pods that a Job makes at a time.
func (r *replicated) atOnce() int64 {
	return min(r.Parallelism.or(1), r.Completions.or(scheduling.Endless))
}

func (r *replicated) plan(g *gang) {
	g.setScheduler("", defaultScheduler)
	wanted := r.Replicas.or(g.update.replicas())
	batch := g.Kind.value == "Job" || g.Kind.value == "CronJob"
	if batch {
		wanted = min(r.atOnce(), max(0, r.Completions.or(scheduling.Endless)-g.update.before.Status.Succeeded))
	}
	if r.Suspend {
		g.note("suspended", 0, "", "")
	}
	needed := r.gangSize(g, wanted)
	g.root.within = g.kaiPlacement(g.Metadata)
	if needed == 0 {
		// A Job's pods end and make room for the rest, unless they are ranks that wait for each other.
		g.record.TakeTurns = batch && wanted > 1 && r.CompletionMode != "Indexed" && g.root.within.depth == 0
		// No scheduler holds these pods together, so the question is whether all of them start.
		needed = wanted
		if wanted > 1 {
			g.note("no-gang", 0, g.Kind.value, "")
		}
	}
	part := g.addPods(&r.Template, needed, wanted)
	if g.Kind.value == "Job" {
		part.set.labels["job-name"], part.set.labels["batch.kubernetes.io/job-name"] = g.record.Name, g.record.Name
	}
	g.root.parts = []unit{part}
	if required := g.Metadata.Annotations[kaiRequired]; g.Kind.value == "Deployment" && required.line != 0 {
		g.note("deployment-as-gang", required.line, kaiRequired, "")
	}
	g.setQueue()
}

// setQueue finds the queue where the scheduler looks for it when it groups the pods itself.
func (g *gang) setQueue() {
	g.queue = g.label(kaiQueue)
	if g.record.Scheduler == volcano {
		g.queue = g.podAnnotation(volcanoQueue)
	}
}

// gangSize returns the minimum that an annotation sets for the workload's scheduler, or 0.
func (r *replicated) gangSize(g *gang, wanted int64) int64 {
	key := map[string]string{kai: kaiMinMember, volcano: volcanoMinMember}[g.record.Scheduler]
	stated := g.Metadata.Annotations[key]
	switch {
	case key == "" || stated.line == 0:
	case key == kaiMinMember && g.Kind.value == "Deployment":
		g.note("deployment-as-gang", stated.line, key, "")
	case key == kaiMinMember && g.Kind.value != "Job":
		g.note("not-a-job", stated.line, key, "")
	case g.Kind.value == "StatefulSet" && g.statedSize(stated, key, wanted) > 1 && r.PodManagementPolicy != "Parallel":
		g.note("ordered-gang", stated.line, "", "")
	default:
		return g.statedSize(stated, key, wanted)
	}
	return 0
}

// statedSize reads a gang's size from an annotation. It is 0 where that is absent or out of range.
func (g *gang) statedSize(stated text, key string, most int64) int64 {
	size, err := strconv.ParseInt(stated.value, 10, 32)
	if stated.line != 0 && (err != nil || size < 1 || size > most) {
		g.note("gang-size", stated.line, key, "")
		return 0
	}
	return size
}

// noteNoGang warns of several pods that no scheduler holds together.
func (g *gang) noteNoGang() {
	if g.root.size(g.root.copies) > 1 {
		g.note("no-gang", 0, g.Kind.value, "")
	}
}

// notModelled notes a setting, if it is there, whose effect on placement we do not work out.
func (g *gang) notModelled(what string, setting text) {
	if setting.line != 0 {
		g.note("not-modelled", setting.line, what, "")
	}
}
