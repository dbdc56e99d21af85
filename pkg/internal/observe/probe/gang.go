package probe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	kai       = "kai-scheduler"
	volcano   = "volcano"
	gangLabel = "aicr-toolkit/gang"
	// holdTime is how long a refused gang must stay unbound: a few rounds of either scheduler.
	holdTime = 3 * time.Second
)

// A scheduler's component and its schedulerName have the same name.
type scheduler struct {
	name, apiVersion, groupAnnotation string
}

func schedulersOf(r *recipe.Recipe) []scheduler {
	return slices.DeleteFunc([]scheduler{
		{kai, "scheduling.run.ai/v2alpha2", "pod-group-name"},
		{volcano, "scheduling.volcano.sh/v1beta1", "scheduling.k8s.io/group-name"},
	}, func(s scheduler) bool { return r.Component(s.name) == nil })
}

func (s scheduler) groupKind() kind { return kind{s.apiVersion, "PodGroup", "podgroups"} }

// A gang is a PodGroup with its pods. They ask for no GPU, so a gang never takes one from a user's job.
type gang struct {
	scheduler
	group string
	spec  object
	pods  []*corev1.Pod
}

func (t *trial) newGang(s scheduler, name string, size int, nodes []node) gang {
	queue := cmp.Or(t.VolcanoQueue, "default")
	if s.name == kai {
		queue = cmp.Or(t.KAIQueue, "default-queue")
	}
	g := gang{scheduler: s, group: t.check + "-" + s.name + "-" + name, spec: object{"minMember": size, "queue": queue}}
	for i := range size {
		pod := t.idlePod(fmt.Sprintf("%s-%s-%d", s.name, name, i))
		pod.Labels[gangLabel], pod.Annotations = g.group, map[string]string{s.groupAnnotation: g.group}
		if s.name == kai {
			pod.Labels["kai.scheduler/queue"], pod.Annotations["kai.scheduler/skip-podgrouper"] = queue, "true"
		}
		pod.Spec.SchedulerName, pod.Spec.Affinity = s.name, onNodes(nodes...)
		g.pods = append(g.pods, pod)
	}
	return g
}

// gangs tries each gang scheduler of the recipe. One pod of the oversized gang
// fits no node, so a scheduler that binds pods one by one binds the others.
func (t *trial) gangs(ctx context.Context) error {
	for _, s := range schedulersOf(t.Recipe) {
		nodes, err := t.few(schedulable)
		if err != nil {
			return err
		}
		t.notef("giving %s a gang that fits and one that cannot", s.name)
		oversized := t.newGang(s, "oversized", 3, nodes)
		oversized.pods[2].Spec.NodeSelector = map[string]string{gangLabel: "no-such-node"}
		seen, err := t.tryGangs(ctx, t.newGang(s, "fitting", 3, nodes), oversized, nodes)
		if err != nil {
			return err
		}
		t.record(func(all *snapshot.Probes) { put(&all.Gangs, s.name, seen) })
	}
	return nil
}

// placement offers gangs of one pod a node the two largest cliques. The
// oversized gang would fit if it were let spill from one into the other.
func (t *trial) placement(ctx context.Context) error {
	if t.Recipe.Component(kai) == nil {
		return nil
	}
	topology, err := t.cliqueTopology(ctx)
	if err != nil {
		return err
	}
	nodes, sizes, err := t.cliques()
	if err != nil {
		return err
	}
	t.notef("giving %s a gang that fills a clique and one that is larger", kai)
	inOneClique := func(name string, size int) gang {
		g := t.newGang(schedulersOf(t.Recipe)[0], name, size, nodes)
		g.spec["topologyConstraint"] = object{"topology": topology, "requiredTopologyLevel": snapshot.LabelClique}
		for _, pod := range g.pods {
			pod.Spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
				TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{gangLabel: g.group}},
			}}}
		}
		return g
	}
	seen, err := t.tryGangs(ctx, inOneClique("fitting", sizes[0]), inOneClique("oversized", sizes[0]+1), nodes)
	seen.Cliques = sizes
	if err == nil {
		t.record(func(all *snapshot.Probes) { all.Placement = &seen })
	}
	return err
}

// cliques returns the usable nodes of the two largest cliques, and how many each has.
func (t *trial) cliques() (nodes []node, sizes []int, err error) {
	all, _, err := t.nodes(schedulable)
	if err != nil {
		return nil, nil, err
	}
	all = slices.DeleteFunc(all, func(n node) bool { return n.label(snapshot.LabelClique) == "" })
	if len(all) == 0 {
		return nil, nil, blocked(snapshot.ObstacleAbsent, "no usable GPU node has the label %s", snapshot.LabelClique)
	}
	sets, room := alike(all, func(n node) string { return n.label(snapshot.LabelClique) }), t.maxNodes(len(all))
	sets = sets[:min(2, len(sets), room)]
	for i, set := range sets {
		// The first clique leaves room for one node of the second.
		size := min(len(set), room-len(nodes)-(len(sets)-1-i))
		nodes, sizes = append(nodes, set[:size]...), append(sizes, size)
	}
	return nodes, sizes, nil
}

func (t *trial) cliqueTopology(ctx context.Context) (string, error) {
	type level struct{ NodeLabel string }
	var list struct {
		Items []struct {
			Metadata struct{ Name string }
			Spec     struct{ Levels []level }
		}
	}
	if err := t.api.get(ctx, "/apis/kai.scheduler/v1alpha1/topologies", &list); err != nil {
		return "", err
	}
	for _, topology := range list.Items {
		if slices.Contains(topology.Spec.Levels, level{snapshot.LabelClique}) {
			return topology.Metadata.Name, nil
		}
	}
	return "", blocked(snapshot.ObstacleAbsent, "no Topology has the level %s", snapshot.LabelClique)
}

// tryGangs ends when the fitting gang runs and the scheduler has refused the
// oversized one for a while, or as soon as it binds a pod of that one.
func (t *trial) tryGangs(ctx context.Context, fitting, oversized gang, nodes []node) (seen snapshot.GangTrial, err error) {
	for _, g := range []gang{oversized, fitting} {
		if err := t.create(ctx, g.groupKind(), g.groupKind().object(g.group, g.spec)); err != nil {
			return seen, err
		}
		if err := t.start(ctx, g.pods...); err != nil {
			return seen, err
		}
	}
	undecided := time.Now()
	err = t.follow(ctx, func(pods map[string]*corev1.Pod) (bool, error) {
		seen.Fitting, seen.Oversized = fitting.count(pods, nodes), oversized.count(pods, nodes)
		switch {
		case seen.Oversized.Bound > 0:
			return true, nil
		case seen.Fitting.Running == seen.Fitting.Size && seen.Oversized.Refused > 0:
			return time.Since(undecided) > holdTime, nil
		}
		undecided = time.Now()
		return false, t.gangTrouble(ctx, fitting, oversized, pods)
	})
	return seen, err
}

func (t *trial) gangTrouble(ctx context.Context, fitting, oversized gang, pods map[string]*corev1.Pod) error {
	for _, member := range fitting.pods {
		if pod := pods[member.Name]; ended(pod) {
			return t.endedEarly(ctx, pod)
		} else if err := t.trouble(pod); err != nil {
			return err
		}
	}
	if oversized.count(pods, nil).Refused == 0 {
		return t.trouble(pods[oversized.pods[0].Name])
	}
	return nil
}

func (g gang) count(pods map[string]*corev1.Pod, nodes []node) snapshot.GangPods {
	seen, cliques := snapshot.GangPods{Size: len(g.pods)}, map[string]bool{}
	for _, member := range g.pods {
		pod := pods[member.Name]
		if _, refused := refusal(pod); refused {
			seen.Refused++
		}
		if pod.Spec.NodeName == "" {
			continue
		}
		seen.Bound++
		if pod.Status.Phase == corev1.PodRunning {
			seen.Running++
		}
		// A node that was not offered counts as a clique of its own.
		clique := pod.Spec.NodeName
		if i := slices.IndexFunc(nodes, func(n node) bool { return n.Name == clique }); i >= 0 {
			clique = nodes[i].label(snapshot.LabelClique)
		}
		cliques[clique] = true
	}
	delete(cliques, "")
	seen.Cliques = len(cliques)
	return seen
}
