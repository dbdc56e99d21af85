package workload

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// listener is a program that must run for a workload to start. Its Deployment is
// known by the end of an image's path, or by its chart's name for it, which a mirror leaves alone.
type listener struct {
	title, deployment string
	// images are those ends, with a space between two.
	images string
}

var (
	rayOperator       = listener{"KubeRay's operator", scheduling.RayOperator, "kuberay/operator kuberay-operator"}
	jobSetController  = listener{"JobSet's controller", "jobset-controller-manager", "jobset"}
	kueueController   = listener{"Kueue's controller", "kueue-controller-manager", "kueue"}
	volcanoScheduler  = listener{"Volcano's scheduler", "volcano-scheduler", "vc-scheduler"}
	volcanoController = listener{"Volcano's controller", "volcano-controllers", "vc-controller-manager"}
	kaiScheduler      = listener{"KAI's scheduler", "kai-scheduler-default", "kai-scheduler/scheduler"}
	groveOperator     = listener{"Grove's operator", "grove-operator", "grove-operator"}
	trainerController = listener{"Kubeflow Trainer", "kubeflow-trainer-controller-manager", "trainer-controller-manager"}
	trainingOperator  = listener{"Kubeflow's training operator", "training-operator", "training-operator"}
	lwsController     = listener{"LeaderWorkerSet's controller", "lws-controller-manager", "lws"}

	kaiPrograms = []listener{
		kaiScheduler, {"KAI's binder", "binder", "kai-scheduler/binder"}, {"KAI's pod grouper", "pod-grouper", "kai-scheduler/podgrouper"},
	}
)

func (l listener) imageOf(w snapshot.Workload) string {
	i := slices.IndexFunc(w.Images, func(image string) bool {
		path := "/" + imageref.Parse(image).Path
		return slices.ContainsFunc(strings.Fields(l.images), func(end string) bool { return strings.HasSuffix(path, "/"+end) })
	})
	if i < 0 {
		return ""
	}
	return w.Images[i]
}

// deploymentsOf returns a listener's Deployments, those that are ready first.
func (v *survey) deploymentsOf(l listener) []snapshot.Workload {
	if found, ok := v.listeners[l.title]; ok {
		return found
	}
	var found []snapshot.Workload
	for _, w := range v.cluster.Workloads {
		if w.Kind == "Deployment" && (w.Name == l.deployment || w.Labels["app.kubernetes.io/name"] == l.deployment || l.imageOf(w) != "") {
			found = append(found, w)
		}
	}
	slices.SortStableFunc(found, func(a, b snapshot.Workload) int { return cmp.Compare(min(b.Ready, 1), min(a.Ready, 1)) })
	if v.listeners == nil {
		v.listeners = map[string][]snapshot.Workload{}
	}
	v.listeners[l.title] = found
	return found
}

// serving returns the Deployment of a listener that serves the workload.
func (g *gang) serving(l listener) (snapshot.Workload, bool) {
	found := g.deploymentsOf(l)
	if l == rayOperator {
		found = g.rayOperators()
	}
	if len(found) == 0 {
		return snapshot.Workload{}, false
	}
	return found[0], true
}

// readListeners notes an operator or a scheduler that will not act on the workload.
func (g *gang) readListeners() {
	if g.offline {
		return
	}
	needed := slices.Clone(g.operators)
	switch g.record.Scheduler {
	case kai:
		needed = append(needed, kaiPrograms...)
	case volcano:
		needed = append(needed, volcanoScheduler)
		if g.api == "" { // an operator makes its own PodGroups
			needed = append(needed, volcanoController)
		}
	}
	if g.kueue != nil {
		needed = append(needed, kueueController)
	}
	if list := snapshot.WorkloadList("Deployment"); len(needed) > 0 && g.cluster.State(list) != snapshot.Listed {
		g.note("manifest-unread", 0, list, "")
		return
	}
	for _, l := range needed {
		switch w, found := g.serving(l); {
		case !found && g.hasNote("api-not-served", "queue-no-api"):
		case !found:
			g.note("listener-absent", 0, l.title, "")
		case w.Ready == 0:
			g.note("listener-down", 0, l.title, w.Namespace+"/"+w.Name)
		case l == rayOperator && !g.watchedBy(w):
			g.note("listener-elsewhere", 0, l.title, g.Metadata.Namespace)
		case l == rayOperator && strings.Contains(scheduling.RayNamespaces(g.cluster, w), "$("):
			g.note("listener-unsure", 0, l.title, g.Metadata.Namespace)
		}
	}
	g.readFloors()
}

// readFloors notes what the workload uses that came with a later release than the one that runs.
func (g *gang) readFloors() {
	switch g.record.Scheduler {
	case kai:
		g.needsRelease(kaiScheduler, "0.15.0", g.Metadata.Annotations[kaiMinMember].line)
		if g.Kind.value == "PodCliqueSet" && g.root.placed() {
			g.needsRelease(kaiScheduler, "0.15.2", g.record.Line)
		}
	case volcano:
		g.needsRelease(volcanoController, "1.12.0", g.Metadata.Annotations[volcanoMinMember].line)
		if g.Kind.value == "RayJob" {
			g.needsRelease(rayOperator, "1.5.0", g.record.Line)
		}
	}
	if g.isRay() {
		spec := g.source.at("spec")
		mode := spec.at("submissionMode")
		g.needsRelease(rayOperator, "1.5.0", mode.when(mode.text() == "SidecarMode").line())
		g.needsRelease(rayOperator, "1.5.1", cmp.Or(spec.at("rayClusterSpec"), spec.at("rayClusterConfig"), spec).at("authOptions").line())
	}
}

// placed reports whether a topology holds any of u's pods.
func (u *unit) placed() bool {
	return len(u.within.levels) > 0 || slices.ContainsFunc(u.parts, func(part unit) bool { return part.placed() })
}

// needsRelease holds a listener to a floor, for what stands at a line. With line 0, nothing does.
func (g *gang) needsRelease(l listener, floor string, line int) {
	w, found := g.serving(l)
	if line == 0 || !found {
		return
	}
	stated := cmp.Or(versionOf(imageref.Parse(l.imageOf(w)).Tag), versionOf(w.Labels[snapshot.LabelVersion]))
	switch running, err := version.ParseGeneric(stated); {
	case err != nil:
		g.note("listener-version", line, l.title+" "+floor, "")
	case running.LessThan(version.MustParseGeneric(floor)):
		g.note("listener-old", line, l.title+" "+floor, stated)
	}
}

func (g *gang) hasNote(names ...string) bool {
	for n := range g.noted {
		if slices.Contains(names, n.Rule) {
			return true
		}
	}
	return false
}
