package workload

import (
	"cmp"
	"slices"
)

type volcanoJob struct {
	Scheduler    string          `yaml:"schedulerName"`
	MinAvailable count           `yaml:"minAvailable"`
	Queue        text            `yaml:"queue"`
	Priority     text            `yaml:"priorityClassName"`
	Network      networkTopology `yaml:"networkTopology"`
	Tasks        []volcanoTask   `yaml:"tasks"`
}

type volcanoTask struct {
	Name         text      `yaml:"name"`
	Replicas     count     `yaml:"replicas"`
	MinAvailable count     `yaml:"minAvailable"`
	Template     template  `yaml:"template"`
	DependsOn    *struct{} `yaml:"dependsOn"`
	Partitions   *struct{} `yaml:"partitionPolicy"`
}

// networkTopology is Volcano's. Its mode is hard by default.
type networkTopology struct {
	Mode text  `yaml:"mode"`
	Tier count `yaml:"highestTierAllowed"`
}

func (n networkTopology) read(g *gang) {
	if n.Mode.value != "soft" {
		g.notModelled("Volcano's networkTopology", text{line: cmp.Or(n.Mode.line, n.Tier.line)})
	}
}

func (j *volcanoJob) templates() []*template {
	var all []*template
	for i := range j.Tasks {
		all = append(all, &j.Tasks[i].Template)
	}
	return all
}

func (j *volcanoJob) plan(g *gang) {
	g.record.Kind = "Volcano Job"
	g.setScheduler("", cmp.Or(j.Scheduler, volcano))
	g.setQueue()
	g.priority = j.Priority
	if g.record.Scheduler == volcano {
		g.queue = j.Queue
	}
	if len(j.Tasks) == 0 {
		g.note("no-container", 0, "", "")
	}
	j.Network.read(g)
	for i, needed := range j.minimums(g) {
		task := &j.Tasks[i]
		if name := task.Name; name.value != "" && slices.ContainsFunc(j.Tasks[:i], func(t volcanoTask) bool { return t.Name.value == name.value }) {
			g.note("name-twice", name.line, "", name.value)
		}
		if task.DependsOn != nil || task.Partitions != nil {
			g.note("not-modelled", task.Name.line, "a task's dependsOn or partitionPolicy", "")
		}
		// The controller gives the job's class to the pods that have none.
		task.Template.Spec.PriorityClassName = cmp.Or(task.Template.Spec.PriorityClassName, j.Priority)
		part := g.addPods(&task.Template, needed, task.Replicas.value)
		part.set.labels["volcano.sh/job-name"], part.set.labels["volcano.sh/task-spec"] = g.record.Name, task.Name.value
		g.root.parts = append(g.root.parts, part)
	}
}

// minimums shares the job's minAvailable among its tasks: each one's own minimum first, and then their other pods.
func (j *volcanoJob) minimums(g *gang) []int64 {
	var floors, replicas int64
	needed := make([]int64, len(j.Tasks))
	for i, task := range j.Tasks {
		if task.MinAvailable.value > task.Replicas.value {
			g.note("gang-size", task.MinAvailable.line, "minAvailable", "")
		}
		needed[i] = min(task.MinAvailable.or(task.Replicas.value), task.Replicas.value)
		floors, replicas = floors+needed[i], replicas+task.Replicas.value
	}
	left := cmp.Or(j.MinAvailable.value, floors)
	if left > replicas {
		g.note("gang-size", j.MinAvailable.line, "minAvailable", "")
	}
	for i := range needed {
		needed[i] = min(needed[i], left)
		left -= needed[i]
	}
	for i, task := range j.Tasks {
		more := min(task.Replicas.value-needed[i], left)
		needed[i], left = needed[i]+more, left-more
	}
	return needed
}
