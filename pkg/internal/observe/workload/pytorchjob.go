package workload

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// pyTorchJob is the job of Kubeflow's first Training Operator.
type pyTorchJob struct {
	Roles map[string]*struct {
		Replicas count    `yaml:"replicas"`
		Template template `yaml:"template"`
	} `yaml:"pytorchReplicaSpecs"`
	Elastic *struct {
		MinReplicas count `yaml:"minReplicas"`
	} `yaml:"elasticPolicy"`
	Run struct {
		Suspend    bool `yaml:"suspend"`
		Scheduling struct {
			MinAvailable count `yaml:"minAvailable"`
			Queue        text  `yaml:"queue"`
			Priority     text  `yaml:"priorityClass"`
		} `yaml:"schedulingPolicy"`
	} `yaml:"runPolicy"`
}

// roles puts Master before Worker.
func (j *pyTorchJob) roles() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(j.Roles)), func(name string) bool { return j.Roles[name] == nil })
}

func (j *pyTorchJob) templates() []*template {
	var all []*template
	for _, name := range j.roles() {
		all = append(all, &j.Roles[name].Template)
	}
	return all
}

func (j *pyTorchJob) plan(g *gang) {
	g.setScheduler("", defaultScheduler)
	if j.Run.Suspend {
		g.note("suspended", 0, "", "")
	}
	j.readRefusals(g)
	left := j.minimum(g)
	for _, name := range j.roles() {
		replicas := j.Roles[name].Replicas.or(1)
		part := g.addPods(&j.Roles[name].Template, min(left, replicas), replicas)
		left -= part.copies
		maps.Copy(part.set.labels, map[string]string{
			"training.kubeflow.org/job-name": g.record.Name, "training.kubeflow.org/replica-type": strings.ToLower(name),
		})
		g.root.parts = append(g.root.parts, part)
		g.notModelled(kaiSegment, part.set.Metadata.Annotations[kaiSegment])
	}
	g.root.within = g.kaiPlacement(g.Metadata)
	g.setQueue()
	policy := j.Run.Scheduling
	g.priority = policy.Priority
	switch {
	case g.record.Scheduler == volcano:
		g.queue = cmp.Or(policy.Queue, g.queue)
	case g.record.Scheduler == kai:
	case policy.Queue.line != 0:
		// The operator's --gang-scheduler-name may yet hand the pods to Volcano.
		g.note("queue-elsewhere", policy.Queue.line, "schedulingPolicy.queue without schedulerName: volcano", "")
	default:
		g.noteNoGang()
	}
}

// minimum is the pods that the job can begin with.
func (j *pyTorchJob) minimum(g *gang) int64 {
	var total int64
	for _, name := range j.roles() {
		total += j.Roles[name].Replicas.or(1)
	}
	stated := j.Run.Scheduling.MinAvailable
	switch {
	case stated.line != 0 && g.record.Scheduler != defaultScheduler:
		return min(total, g.minimum(stated, total, total))
	case j.Elastic != nil && g.record.Scheduler != volcano:
		return j.Elastic.MinReplicas.or(total)
	}
	return total
}

// readRefusals notes what the operator's webhook refuses.
func (j *pyTorchJob) readRefusals(g *gang) {
	if len(j.roles()) == 0 {
		g.note("no-container", 0, "", "")
	}
	if name := g.Metadata.Name; name != "" && len(validation.IsDNS1035Label(name)) > 0 {
		g.note("made-name", 0, "", name)
	}
	if j.Elastic != nil && j.Roles["Worker"] == nil {
		g.note("pytorch-roles", 0, "", "")
	}
	for _, name := range j.roles() {
		role := j.Roles[name]
		if (name != "Master" || role.Replicas.value != 1) && (name != "Worker" || role.Replicas.or(1) < 1) {
			g.note("pytorch-roles", role.Replicas.line, "", "")
		}
		containers := role.Template.Spec.Containers
		if len(containers) > 0 && !slices.ContainsFunc(containers, func(c container) bool { return c.Name.value == "pytorch" }) {
			g.note("pytorch-container", containers[0].Name.line, "", "")
		}
	}
}
