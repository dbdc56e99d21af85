package workload

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
)

// trainJob is Kubeflow Trainer's job. Its pods are those of the JobSet that Trainer makes of a runtime.
type trainJob struct {
	Runtime struct {
		Name text   `yaml:"name"`
		Kind string `yaml:"kind"`
	} `yaml:"runtimeRef"`
	Trainer struct {
		Image     text                     `yaml:"image"`
		Nodes     count                    `yaml:"numNodes"`
		Resources withSource[requirements] `yaml:"resourcesPerNode"`
		Env       []any                    `yaml:"env"`
	} `yaml:"trainer"`
	Initializer map[string]struct{} `yaml:"initializer"`
	Patches     []struct {
		Manager text     `yaml:"manager"`
		Spec    document `yaml:"trainingRuntimeSpec"`
	} `yaml:"runtimePatches"`
	Suspend bool `yaml:"suspend"`
	// Trainer had these before 2.2.
	TemplateOverrides []struct{} `yaml:"podTemplateOverrides"`
	SpecOverrides     []struct{} `yaml:"podSpecOverrides"`

	// made is empty until plan has found the runtime.
	made jobSet
}

type trainingRuntime struct {
	ML *struct {
		Nodes count     `yaml:"numNodes"`
		Torch *struct{} `yaml:"torch"`
		MPI   *struct {
			LauncherIsNode bool `yaml:"runLauncherAsNode"`
		} `yaml:"mpi"`
	} `yaml:"mlPolicy"`
	Group struct {
		Coscheduling *struct{} `yaml:"coscheduling"`
		Volcano      *struct {
			Network networkTopology `yaml:"networkTopology"`
		} `yaml:"volcano"`
	} `yaml:"podGroupPolicy"`
	Template struct {
		Metadata metadata `yaml:"metadata"`
		Spec     jobSet   `yaml:"spec"`
	} `yaml:"template"`
}

const (
	// trainerNode is the name of the container that trains and, under MPI, of its Job.
	trainerNode = "node"
	// maxRuntimeJobs keeps a runtime, which may be the cluster's, from getting round maxTemplates.
	maxRuntimeJobs = 10
)

func (j *trainJob) templates() []*template { return j.made.templates() }

func (j *trainJob) plan(g *gang) {
	r := j.resolve(g)
	if r == nil {
		g.record.Scheduler, g.unplaceable, j.made = defaultScheduler, true, jobSet{}
		return
	}
	if len(j.TemplateOverrides)+len(j.SpecOverrides) > 0 {
		g.note("not-modelled", 0, "the pod overrides of Trainer before 2.2", "")
	}
	j.made, j.made.Suspend = r.Template.Spec, j.Suspend
	j.setCounts(r)
	reserved := g.source.at("spec", "trainer", "env").with("name", "PET_NNODES", "PET_NPROC_PER_NODE", "PET_NODE_RANK", "PET_MASTER_ADDR", "PET_MASTER_PORT")
	if reserved.given() && r.ML != nil && r.ML.Torch != nil {
		g.note("trainer-env", reserved.line(), "", reserved.at("name").text())
	}
	for name := range j.Initializer {
		job := name + "-initializer"
		if !slices.ContainsFunc(j.made.Jobs, func(other replicatedJob) bool { return other.Name.value == job }) {
			g.note("runtime-lacks", j.Runtime.Name.line, "", job)
		}
	}
	// KAI reads the JobSet's metadata, and the TrainJob's where that lacks a key.
	own := r.Template.Metadata
	g.Metadata.Labels, g.Metadata.Annotations = overlaid(g.Metadata.Labels, own.Labels), overlaid(g.Metadata.Annotations, own.Annotations)
	j.made.planJobs(g, r.Group.Volcano != nil || r.Group.Coscheduling != nil)
	if r.Group.Volcano != nil {
		g.queue = own.Annotations[volcanoQueue]
		r.Group.Volcano.Network.read(g)
		if g.record.Scheduler != volcano {
			g.note("other-scheduler", j.Runtime.Name.line, volcano, g.record.Scheduler)
		}
	}
}

func overlaid[M ~map[K]V, K comparable, V any](under, over M) M {
	all := M{}
	maps.Copy(all, under)
	maps.Copy(all, over)
	return all
}

// resolve returns the runtime with the job's patches and settings, or notes why it cannot.
func (j *trainJob) resolve(g *gang) *trainingRuntime {
	ref := j.Runtime.Name
	plural, kind, namespace := clusterRuntimes, "ClusterTrainingRuntime", ""
	if j.Runtime.Kind == "TrainingRuntime" {
		plural, kind, namespace = runtimes, j.Runtime.Kind, g.Metadata.Namespace
	}
	o, found := g.inventories[plural].find(namespace, ref.value)
	switch {
	case found:
	case g.offline:
		g.note("runtime-unseen", ref.line, kind, ref.value)
		return nil
	case g.read(plural, scheduling.Manifest, ref.line).complete():
		g.note("runtime-missing", ref.line, kind, ref.value)
		return nil
	default:
		return nil
	}

	whole, r := document{}, &trainingRuntime{}
	sound := decodeSpec(o, 0, &whole)
	for _, patch := range j.Patches {
		if unknown := whole.merge(patch.Spec); sound && unknown != "" {
			g.note("runtime-lacks", patch.Manager.line, "", unknown)
		}
	}
	sound = sound && whole.decode(max(1, ref.line), r) && len(r.Template.Spec.Jobs) > 0 && len(r.Template.Spec.Jobs) <= maxRuntimeJobs
	if !sound || !j.setTrainer(whole, r) {
		g.note("runtime-unreadable", ref.line, "", ref.value)
		return nil
	}
	return r
}

func (j *replicatedJob) trains() bool {
	return j.Template.Metadata.Labels["trainer.kubeflow.org/trainjob-ancestor-step"].value == "trainer"
}

// setTrainer gives the containers that train the job's image, resources and variables.
func (j *trainJob) setTrainer(whole document, r *trainingRuntime) bool {
	t := &j.Trainer
	launcherIsNode := r.ML != nil && r.ML.MPI != nil && r.ML.MPI.LauncherIsNode
	ownResources := t.Resources.value.Limits != nil || t.Resources.value.Requests != nil
	for i := range r.Template.Spec.Jobs {
		job := &r.Template.Spec.Jobs[i]
		if !job.trains() && (!launcherIsNode || job.Name.value != trainerNode) {
			continue
		}
		pod := whole.at("template", "spec").item("replicatedJobs", "name", job.Name.value).at("template", "spec", "template")
		node := pod.at("spec").item("containers", "name", trainerNode)
		if node == nil {
			continue
		}
		ownImage := t.Image.line != 0 && job.trains()
		if ownImage {
			node["image"] = t.Image.value
		}
		if ownResources {
			node["resources"] = t.Resources.source
		}
		node.merge(document{"env": t.Env})
		made := &job.Template.Spec.Template
		if *made = (template{}); !pod.decode(max(1, j.Runtime.Name.line), made) {
			return false
		}
		// What the job set is at the job's own lines.
		c := &made.Spec.Containers[slices.IndexFunc(made.Spec.Containers, func(c container) bool { return c.Name.value == trainerNode })]
		if ownImage {
			c.Image = t.Image
		}
		if ownResources {
			c.Resources = t.Resources.value
		}
	}
	return true
}

// setCounts makes each Job as large as Trainer does. Under MPI, numNodes is for the workers and not for the launcher.
func (j *trainJob) setCounts(r *trainingRuntime) {
	nodes := j.Trainer.Nodes
	for i := range j.made.Jobs {
		job := &j.made.Jobs[i]
		n := job.Template.Spec.Parallelism.or(1)
		if job.trains() {
			job.Replicas = count{}
			if r.ML != nil {
				n = r.ML.Nodes.or(1)
			}
		}
		switch mpi := r.ML != nil && r.ML.MPI != nil; {
		case nodes.line == 0:
		case !mpi && job.trains():
			n = nodes.value
		case mpi && job.Name.value == trainerNode:
			n = nodes.value
			if r.ML.MPI.LauncherIsNode {
				n = max(n-1, 1)
			}
		}
		size := count{value: n, line: cmp.Or(nodes.line, job.Name.line, 1)}
		job.Template.Spec.Parallelism, job.Template.Spec.Completions = size, size
	}
}
