package workload

import (
	"cmp"
	"fmt"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
)

type leaderWorkerSet struct {
	Replicas count `yaml:"replicas"`
	Group    struct {
		Size   count     `yaml:"size"`
		Leader *template `yaml:"leaderTemplate"`
		Worker template  `yaml:"workerTemplate"`
	} `yaml:"leaderWorkerTemplate"`
}

func (s *leaderWorkerSet) templates() []*template {
	if s.Group.Leader == nil {
		return []*template{&s.Group.Worker}
	}
	return []*template{s.Group.Leader, &s.Group.Worker}
}

// plan makes a gang of each replica: a leader and size - 1 workers.
func (s *leaderWorkerSet) plan(g *gang) {
	const prefix = "leaderworkerset.sigs.k8s.io/"
	g.setScheduler("", defaultScheduler)
	g.root.copies = s.Replicas.or(1)
	add := func(t *template, each int64) {
		part := g.addPods(t, each, scheduling.Times(each, g.root.copies))
		part.set.labels[prefix+"name"] = g.record.Name
		g.root.parts = append(g.root.parts, part)
	}
	workers := s.Group.Size.or(1)
	if workers == 0 {
		g.note("gang-size", s.Group.Size.line, "size", "")
	}
	made := g.Metadata.Name
	if workers > 1 { // each group's workers are a StatefulSet that is named after their leader
		made = fmt.Sprintf("%s-%d", made, max(0, g.root.copies-1))
	}
	g.readStatefulName(made)
	if s.Group.Leader != nil {
		add(s.Group.Leader, 1)
		workers = max(0, workers-1)
	}
	add(&s.Group.Worker, workers)
	for _, key := range []string{prefix + "exclusive-topology", prefix + "subgroup-exclusive-topology", kaiSegment} {
		g.notModelled(key, g.annotation(key))
	}
	g.root.within = g.kaiPlacement(g.Metadata)
	g.setQueue()
	if g.record.Scheduler == volcano {
		g.queue = cmp.Or(g.Metadata.Annotations[volcanoQueue], g.queue)
	} else if g.record.Scheduler != kai && s.Group.Size.value > 1 {
		g.noteNoGang()
	}
}
