package workload

import (
	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// The kinds here are another kind, or one pod, in a wrapper.

type rayService struct {
	Cluster rayCluster `yaml:"rayClusterConfig"`
}

func (s *rayService) templates() []*template { return s.Cluster.templates() }

// plan is the cluster's, since KubeRay gives that the service's labels and annotations.
func (s *rayService) plan(g *gang) {
	s.Cluster.plan(g)
	g.validateRayService()
}

type jobTemplate struct {
	Metadata metadata   `yaml:"metadata"`
	Spec     replicated `yaml:"spec"`
}

type cronJob struct {
	Suspend bool        `yaml:"suspend"`
	Job     jobTemplate `yaml:"jobTemplate"`
}

func (c *cronJob) templates() []*template { return c.Job.Spec.templates() }

// plan is that of one run, were it due now.
func (c *cronJob) plan(g *gang) {
	const longestName = 52 // the controller adds the time to it
	if len(g.record.Name) > longestName {
		g.note("made-name", 0, "", g.record.Name+"-00000000")
	}
	if c.Suspend {
		g.note("suspended", 0, "", "")
	}
	own := g.Metadata.Labels
	g.Metadata.Labels, g.Metadata.Annotations = c.Job.Metadata.Labels, c.Job.Metadata.Annotations
	g.misplaced("belongs-on-job", kaiQueue, own[kaiQueue], g.label(kaiQueue))
	g.misplaced("belongs-on-job", kueueLabel, own[kueueLabel], g.Metadata.Labels[kueueLabel])
	c.Job.Spec.plan(g)
}

// barePod is decoded from the whole object, whose metadata is the pod's.
type barePod struct{ template template }

func (p *barePod) UnmarshalYAML(n *yaml.Node) error { return yamldoc.Decode("", n, &p.template) }

func (p *barePod) templates() []*template { return []*template{&p.template} }

func (p *barePod) plan(g *gang) {
	g.setScheduler("", defaultScheduler)
	g.root.parts = []unit{g.addPods(&p.template, 1, 1)}
	g.root.within = g.kaiPlacement(g.Metadata)
	g.setQueue()
}
