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
	Suspend             bool     `yaml:"suspend"`
	PodManagementPolicy string   `yaml:"podManagementPolicy"`
	Template            template `yaml:"template"`
}

func (r *replicated) templates() []*template { return []*template{&r.Template} }

func (r *replicated) plan(g *gang) {
	g.setScheduler("", defaultScheduler)
	wanted := r.Replicas.or(1)
	if g.Kind.value == "Job" {
		wanted = min(r.Parallelism.or(1), r.Completions.or(scheduling.Endless))
	}
	if r.Suspend {
		g.note("suspended", 0, "", "")
	}
	needed := r.gangSize(g, wanted)
	if needed == 0 {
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
	g.root.within = g.kaiPlacement(g.Metadata)
	if required := g.Metadata.Annotations[kaiRequired]; g.Kind.value == "Deployment" && required.line != 0 {
		g.note("deployment-as-gang", required.line, kaiRequired, "")
	}
	g.queue = g.label(kaiQueue)
	if g.record.Scheduler == volcano {
		g.queue = g.podAnnotation(volcanoQueue)
	}
}

// gangSize returns the minimum that an annotation sets for the workload's scheduler, or 0.
func (r *replicated) gangSize(g *gang, wanted int64) int64 {
	key := map[string]string{kai: kaiMinMember, volcano: volcanoMinMember}[g.record.Scheduler]
	stated := g.Metadata.Annotations[key]
	size, err := strconv.ParseInt(stated.value, 10, 32)
	switch {
	case key == "" || stated.line == 0:
	case key == kaiMinMember && g.Kind.value == "Deployment":
		g.note("deployment-as-gang", stated.line, key, "")
	case key == kaiMinMember && g.Kind.value != "Job":
		g.note("not-a-job", stated.line, key, "")
	case err != nil || size < 1 || size > wanted:
		g.note("gang-size", stated.line, key, "")
	case g.Kind.value == "StatefulSet" && size > 1 && r.PodManagementPolicy != "Parallel":
		g.note("ordered-gang", stated.line, "", "")
	default:
		return size
	}
	return 0
}
