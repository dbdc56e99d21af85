package workload

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
)

const jobSetExclusive = "alpha.jobset.sigs.k8s.io/exclusive-topology"

type jobSet struct {
	Jobs    []replicatedJob `yaml:"replicatedJobs"`
	Suspend bool            `yaml:"suspend"`
	Startup struct {
		Order text `yaml:"startupPolicyOrder"`
	} `yaml:"startupPolicy"`
}

type replicatedJob struct {
	Name      text         `yaml:"name"`
	Replicas  count        `yaml:"replicas"`
	DependsOn []dependency `yaml:"dependsOn"`
	Template  jobTemplate  `yaml:"template"`
}

type dependency struct {
	Name   text   `yaml:"name"`
	Status string `yaml:"status"`
}

func (s *jobSet) templates() []*template {
	var all []*template
	for i := range s.Jobs {
		all = append(all, &s.Jobs[i].Template.Spec.Template)
	}
	return all
}

func (s *jobSet) plan(g *gang) { s.planJobs(g, false) }

// planJobs adds the Jobs that run side by side. If grouped, the owner makes one PodGroup of them all.
func (s *jobSet) planJobs(g *gang, grouped bool) {
	g.setScheduler("", defaultScheduler)
	if s.Suspend {
		g.note("suspended", 0, "", "")
	}
	if len(s.Jobs) == 0 {
		g.note("no-container", 0, "", "")
	}
	for i := range s.Jobs {
		s.readNames(g, i)
		s.addJob(g, &s.Jobs[i])
	}
	g.notModelled(jobSetExclusive, g.Metadata.Annotations[jobSetExclusive])
	g.root.within = g.kaiPlacement(g.Metadata)
	g.setQueue()
	s.readStages(g, grouped)
	if !grouped && g.record.Scheduler != kai {
		g.noteNoGang()
	}
}

func (s *jobSet) addJob(g *gang, j *replicatedJob) {
	each, notes := j.Template.Spec.atOnce(), j.Template.Metadata.Annotations
	needed := each
	if g.record.Scheduler == kai {
		needed = cmp.Or(g.statedSize(notes[kaiMinMember], kaiMinMember, each), each)
	}
	members := g.addPods(&j.Template.Spec.Template, needed, scheduling.Times(j.Replicas.or(1), each))
	maps.Copy(members.set.labels, map[string]string{
		"jobset.sigs.k8s.io/jobset-name": g.record.Name, "jobset.sigs.k8s.io/replicatedjob-name": j.Name.value,
	})
	g.notModelled(jobSetExclusive, notes[jobSetExclusive])
	part := unit{copies: j.Replicas.or(1), parts: []unit{members}, within: g.kaiPlacement(j.Template.Metadata)}
	if !s.endsFirst(j) {
		g.root.parts = append(g.root.parts, part)
		return
	}
	members.set.helper, members.set.endsFirst = members.set.requests[gpu] == 0, true
	g.stages = append(g.stages, part)
}

// endsFirst reports whether another Job is made only once this one is complete.
func (s *jobSet) endsFirst(j *replicatedJob) bool {
	return slices.ContainsFunc(s.Jobs, func(other replicatedJob) bool {
		return slices.ContainsFunc(other.DependsOn, func(d dependency) bool {
			return d.Name.value == j.Name.value && d.Status == "Complete"
		})
	})
}

// readNames holds a Job to what JobSet's webhook asks of the names that it makes and refers to.
func (s *jobSet) readNames(g *gang, i int) {
	j := &s.Jobs[i]
	earlier := func(name text) bool {
		return slices.ContainsFunc(s.Jobs[:i], func(other replicatedJob) bool { return other.Name.value == name.value })
	}
	if earlier(j.Name) {
		g.note("name-twice", j.Name.line, "", j.Name.value)
	}
	for _, d := range j.DependsOn {
		if !earlier(d.Name) {
			g.note("depends-on", d.Name.line, "", d.Name.value)
		}
	}
	longest := fmt.Sprintf("%s-%s-%d", g.record.Name, j.Name.value, max(0, j.Replicas.or(1)-1))
	if job := &j.Template.Spec; job.Completions.value > 0 && job.CompletionMode != "NonIndexed" {
		longest += fmt.Sprintf("-%d-xxxxx", job.Completions.value-1)
	}
	if len(validation.IsDNS1035Label(longest)) > 0 {
		g.note("made-name", j.Name.line, "", longest)
	}
}

// readStages notes a gang that waits for pods which are made only after it has started.
func (s *jobSet) readStages(g *gang, grouped bool) {
	var first int64
	var waits text
	for _, j := range s.Jobs {
		if len(j.DependsOn) == 0 {
			first++
		} else {
			waits = cmp.Or(waits, j.DependsOn[0].Name)
		}
	}
	inOrder := s.Startup.Order.value == "InOrder" && len(s.Jobs) > 1
	if inOrder {
		first, waits = 1, s.Startup.Order
	}
	if grouped && waits.line != 0 {
		g.note("gang-in-stages", waits.line, "drop the runtime's podGroupPolicy", "")
	}
	if g.record.Scheduler != kai {
		return
	}
	// On a JobSet, KAI's annotation counts replicatedJobs and not pods.
	awaited := g.statedSize(g.Metadata.Annotations[kaiMinMember], kaiMinMember, scheduling.Endless)
	if awaited == 0 && !inOrder {
		awaited = scheduling.Endless
	}
	if waits.line != 0 && awaited > first {
		g.note("gang-in-stages", waits.line, "annotate the workload with "+kaiMinMember+": "+strconv.Quote(strconv.FormatInt(first, 10)), "")
	}
}
