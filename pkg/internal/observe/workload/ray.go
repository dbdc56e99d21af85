package workload

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraint"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

type rayCluster struct {
	Source tree `yaml:",inline"`

	RayVersion  text `yaml:"rayVersion"`
	Suspend     bool `yaml:"suspend"`
	Autoscaling bool `yaml:"enableInTreeAutoscaling"`
	Autoscaler  struct {
		Resources *requirements `yaml:"resources"`
	} `yaml:"autoscalerOptions"`
	Auth struct {
		Mode text `yaml:"mode"`
	} `yaml:"authOptions"`
	Head struct {
		Template template `yaml:"template"`
	} `yaml:"headGroupSpec"`
	Workers []rayGroup `yaml:"workerGroupSpecs"`
}

type rayGroup struct {
	Name        string   `yaml:"groupName"`
	Replicas    count    `yaml:"replicas"`
	MinReplicas count    `yaml:"minReplicas"`
	MaxReplicas count    `yaml:"maxReplicas"`
	Hosts       count    `yaml:"numOfHosts"`
	Suspend     bool     `yaml:"suspend"`
	Template    template `yaml:"template"`
}

func (c *rayCluster) templates() []*template {
	all := []*template{&c.Head.Template}
	for i := range c.Workers {
		all = append(all, &c.Workers[i].Template)
	}
	return all
}

// sizes returns a group's pods: those that count towards the gang's members,
// those that count towards its resources, and all that are made. KubeRay does
// not clamp the second, and KAI has a rule of its own.
func (w *rayGroup) sizes(autoscaling bool, scheduler string) (members, paid, wanted int64) {
	if w.Suspend {
		return 0, 0, 0
	}
	floor := w.MinReplicas.value
	wanted = max(floor, min(w.Replicas.value, w.MaxReplicas.or(math.MaxInt32)))
	switch {
	case scheduler == kai:
		members = cmp.Or(floor, wanted)
		paid = members
	case autoscaling:
		members, paid = floor, floor
	default:
		members, paid = wanted, w.Replicas.value
	}
	hosts := w.Hosts.or(1)
	return scheduling.Times(members, hosts), scheduling.Times(paid, hosts), scheduling.Times(wanted, hosts)
}

func (c *rayCluster) plan(g *gang) {
	known := g.setRayScheduler()
	if c.Suspend {
		g.note("suspended", 0, "", "")
	}
	g.record.Members, g.record.Resources = 1, c.Head.Template.Spec.containerRequests()
	head := g.addRayPods(&c.Head.Template, "head", "headgroup", 1, 1)
	if c.Autoscaling {
		head.sidecars = append(head.sidecars, c.autoscaler())
		if g.Kind.value == "RayCluster" && !c.Head.Template.Spec.Source.at("serviceAccountName").given() {
			g.madeAccount = g.Metadata.Name
		}
	}
	for i := range c.Workers {
		w := &c.Workers[i]
		if w.MinReplicas.value > w.MaxReplicas.or(scheduling.Endless) {
			g.note("ray-replicas", w.MinReplicas.line, "", "")
		}
		members, paid, wanted := w.sizes(c.Autoscaling, g.record.Scheduler)
		g.record.Members = scheduling.Plus(g.record.Members, members)
		scheduling.Add(g.record.Resources, w.Template.Spec.containerRequests(), paid)
		g.addRayPods(&w.Template, "worker", w.Name, members, wanted).inits = waitForHead(&w.Template)
	}
	if known && g.record.Scheduler == defaultScheduler && g.record.Members > 1 {
		g.note("no-gang", 0, g.Kind.value, "")
	}
	g.root.within = g.kaiPlacement(g.Metadata)
	c.readVersions(g)
	c.readAuth(g)
	c.validate(g)
}

func (g *gang) addRayPods(t *template, role, group string, needed, wanted int64) *podSet {
	part := g.addPods(t, needed, wanted)
	set := part.set
	set.labels["ray.io/node-type"], set.labels["ray.io/group"], set.labels["ray.io/is-ray-node"] = role, group, "yes"
	if g.Kind.value == "RayCluster" {
		set.labels["ray.io/cluster"] = g.record.Name
	}
	var within placement
	if notes := t.Metadata.Annotations; notes[kaiRequired].line != 0 || notes[kaiPreferred].line != 0 {
		within = g.kaiPlacement(t.Metadata)
	}
	g.root.parts = append(g.root.parts, unit{copies: 1, parts: []unit{part}, within: within})
	return set
}

// setRayScheduler asks the cluster's operator, then the recipe's, and last the workload's queue label.
// It reports whether an operator's setting was found.
func (g *gang) setRayScheduler() bool {
	name, known := g.rayOperatorScheduler()
	switch {
	case known:
	case g.label(volcanoRayQueue).line != 0:
		name = volcano
	case g.label(kaiQueue).line != 0 || g.annotation(kaiTopology).line != 0:
		name = kai
	}
	g.setScheduler(name, defaultScheduler)
	g.priority = g.Metadata.Labels["ray.io/priority-class-name"]
	g.queue = g.label(kaiQueue)
	if g.record.Scheduler == volcano {
		g.queue = g.Metadata.Labels[volcanoRayQueue]
	}
	return known
}

var (
	versionCore = regexp.MustCompile(`^v?(\d\d?\.\d\d?\d?(?:\.\d\d?\d?)?)(?:$|[-.+a-z])`)
	rayImage    = regexp.MustCompile(`(^|/)(rayproject|anyscale)/ray(-ml|-llm)?$`)
)

func versionOf(s string) string {
	if m := versionCore.FindStringSubmatch(s); m != nil {
		return m[1]
	}
	return ""
}

// readVersions records rayVersion, which only declares, and the tags of Ray's own images, which decide.
func (c *rayCluster) readVersions(g *gang) {
	record := func(version string, line int) {
		versions := &g.record.RayVersions
		if version == "" || slices.ContainsFunc(*versions, func(n snapshot.Note) bool { return n.Value == version }) {
			return
		}
		*versions = append(*versions, snapshot.Note{Line: line, Value: version})
		if len(*versions) > 1 {
			g.note("ray-versions", line, version, "")
		}
	}
	g.readString(c.RayVersion)
	record(versionOf(c.RayVersion.value), c.RayVersion.line)
	for _, t := range c.templates() {
		for _, container := range t.Spec.Containers {
			if ref := imageref.Parse(container.Image.value); rayImage.MatchString(ref.Path) {
				record(versionOf(ref.Tag), container.Image.line)
			}
		}
	}
	if len(g.record.RayVersions) == 0 {
		g.note("ray-no-version", c.RayVersion.line, "", "")
	}
}

func (c *rayCluster) readAuth(g *gang) {
	mode := c.Auth.Mode
	if mode.value != "token" {
		if byHand, _ := c.Head.Template.Spec.env("RAY_AUTH_MODE"); !strings.EqualFold(byHand.value, "token") {
			g.note("ray-no-token", mode.line, "", "")
		}
		return
	}
	// This floor is KubeRay's own, whatever the recipe's is.
	floor, _ := constraint.Parse(">= 2.52.0")
	if holds, _ := floor.Holds(versionOf(c.RayVersion.value)); !holds {
		g.note("ray-old-token", mode.line, "", "")
	}
}

type rayJob struct {
	Cluster         *rayCluster       `yaml:"rayClusterSpec"`
	ClusterSelector map[string]string `yaml:"clusterSelector"`
	Mode            text              `yaml:"submissionMode"`
	Submitter       *template         `yaml:"submitterPodTemplate"`
	Suspend         bool              `yaml:"suspend"`
}

func (j *rayJob) templates() []*template {
	if j.Cluster == nil {
		return nil
	}
	return j.Cluster.templates()
}

func (j *rayJob) plan(g *gang) {
	if j.Suspend {
		g.note("suspended", 0, "", "")
	}
	mode := cmp.Or(j.Mode.value, "K8sJobMode")
	if j.Cluster == nil {
		j.planWithoutCluster(g)
	} else {
		j.Cluster.plan(g)
		j.addSubmitter(g, mode)
	}
	j.validate(g, mode)
	if !slices.Contains([]string{"K8sJobMode", "HTTPMode", "SidecarMode", "InteractiveMode"}, mode) {
		g.note("rayjob-bad-mode", j.Mode.line, "", mode)
	} else if mode == "K8sJobMode" && g.record.Scheduler == kai {
		g.note("rayjob-mode", j.Mode.line, "", "")
	}
}

func (j *rayJob) planWithoutCluster(g *gang) {
	g.setRayScheduler()
	g.unplaceable = true
	if g.record.Scheduler == volcano || len(j.ClusterSelector) == 0 {
		g.note("rayjob-no-spec", 0, "", "")
	} else {
		g.note("not-modelled", 0, "clusterSelector", "")
	}
}

// addSubmitter adds what submits the job. It counts towards the gang's resources but is no member.
func (j *rayJob) addSubmitter(g *gang, mode string) {
	requests := amountsOf(submitter().Resources.Requests)
	switch {
	case mode == "SidecarMode":
		g.sets[0].sidecars = append(g.sets[0].sidecars, submitter())
	case mode != "K8sJobMode":
		return
	case j.Submitter != nil:
		requests = j.Submitter.Spec.containerRequests()
		part := g.addPods(j.Submitter, 1, 1)
		part.set.helper = true
		g.root.parts = append(g.root.parts, part)
	default:
		set := &podSet{template: &template{}, line: g.record.Line, requests: requests, wanted: 1, placing: placing{helper: true}}
		set.sidecars = append(set.sidecars, submitter())
		g.sets, g.root.parts = append(g.sets, set), append(g.root.parts, unit{copies: 1, set: set})
	}
	scheduling.Add(g.record.Resources, requests, 1)
}
