package workload

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	volcanoJobs = "jobs.batch.volcano.sh"
	// volcanoRoot is the queue that Volcano makes itself, above all others.
	volcanoRoot = "root"
	volcanoFile = "data.volcano-scheduler.conf"
)

// volcanoConfigMap is the scheduler's configuration, by the name that it has in a release named volcano.
func volcanoConfigMap() snapshot.Need {
	return snapshot.Need{Type: "configmaps", Only: "volcano-scheduler-configmap", Fields: []string{volcanoFile}, Unpublished: true, Optional: true}
}

// volcanoConfig is what the scheduler's actions and plugins make of queues.
type volcanoConfig struct {
	// enqueues says that a gang is admitted by its PodGroup's sum, before a pod is placed.
	enqueues bool
	// caps says that a queue's capability holds, and hierarchy that its parents' does too.
	caps, hierarchy bool
	// overcommit times the nodes' resources is the most that is admitted. It is 0 for no such bound.
	overcommit float64
}

// readVolcanoConfig falls back on the chart's configuration, which for queues is also the built-in one.
func (g *gang) readVolcanoConfig() (c volcanoConfig, known bool) {
	const defaultOvercommit = 1.2
	scheduler, runs := g.serving(volcanoScheduler)
	found := g.cluster.List(volcanoConfigMap()).Objects
	i := slices.IndexFunc(found, func(o snapshot.Object) bool {
		return o.Namespace == scheduler.Namespace && o.Fields[volcanoFile+".actions"] != ""
	})
	if i < 0 {
		return volcanoConfig{enqueues: true, caps: true, overcommit: defaultOvercommit}, runs && scheduler.Flags["scheduler-conf"] == ""
	}
	file := below(found[i], volcanoFile)
	c.enqueues = strings.Contains(file["actions"], "enqueue")
	for path, name := range file {
		plugin, ok := strings.CutSuffix(path, ".name")
		switch {
		case !ok || !strings.HasPrefix(path, "tiers."):
		case name == "proportion":
			c.caps = true
		case name == "capacity":
			c.caps, c.hierarchy = true, file[plugin+".enableHierarchy"] == "true"
		case name == "overcommit" && file[plugin+".enableJobEnqueued"] != "false":
			c.overcommit, _ = strconv.ParseFloat(file[plugin+".arguments.overcommit-factor"], 64)
			if !(c.overcommit >= 1) {
				c.overcommit = defaultOvercommit
			}
		}
	}
	return c, true
}

func (g *gang) readVolcanoQueues() {
	config, known := g.readVolcanoConfig()
	name, queues := cmp.Or(g.queue.value, "default"), g.inventories[volcanoQueues]
	isParent := name == volcanoRoot || len(childrenOf(queues, name)) > 0
	// Whatever the scheduler does, Volcano's webhook holds its own kind of Job to the leaves.
	if isParent && (config.hierarchy || g.api == volcanoJobs) {
		g.note("queue-not-leaf", g.queue.line, "", name)
	}
	parentField := ""
	if config.hierarchy {
		parentField = "spec.parent"
	}
	chain := g.lineage(volcanoQueues, "Volcano", name, parentField)
	nested := isParent || len(chain) > 0 && cmp.Or(chain[0].Fields["spec.parent"], volcanoRoot) != volcanoRoot
	switch {
	case known:
	case nested && !g.offline:
		g.note("volcano-config-unread", g.queue.line, "", name)
	case nested || g.cluster.State(volcanoConfigMap().Key()) != snapshot.NotCollected:
		g.note("volcano-config-assumed", g.queue.line, "", "")
	}
	for _, queue := range chain {
		if state := queue.Fields["status.state"]; state != "" && state != "Open" {
			g.note("queue-closed", g.queue.line, "", queue.Name)
		}
		g.addVolcanoQueue(config, queue)
	}
	if config.enqueues && config.overcommit > 0 {
		g.addOvercommit(config)
	}
}

func childrenOf(queues *inventory, name string) []snapshot.Object {
	return slices.DeleteFunc(slices.Clone(queues.objects), func(o snapshot.Object) bool {
		return o.Name == volcanoRoot || cmp.Or(o.Fields["spec.parent"], volcanoRoot) != name
	})
}

func (g *gang) addVolcanoQueue(config volcanoConfig, queue snapshot.Object) {
	queues := g.inventories[volcanoQueues]
	most, used := amountsBelow(queue, "spec.capability"), amountsBelow(queue, "status.allocated")
	// Volcano counts no pods, and takes 0 for no cap on the two resources that it always has a number for.
	maps.DeleteFunc(most, func(name string, amount int64) bool {
		return !config.caps || name == pods || amount == 0 && (name == cpu || name == memory)
	})
	family := map[string]bool{queue.Name: true}
	if config.hierarchy {
		for next := []snapshot.Object{queue}; len(next) > 0; next = next[1:] {
			for _, child := range childrenOf(queues, next[0].Name) {
				if !family[child.Name] {
					family[child.Name], next = true, append(next, child)
				}
			}
		}
	} else {
		// The status sums the children's pods too, even where they do not count against it.
		for _, child := range childrenOf(queues, queue.Name) {
			subtract(used, amountsBelow(child, "status.allocated"))
		}
	}
	admitted := snapshot.Resources{}
	if config.enqueues && config.caps {
		admitted = g.admittedGangs(func(name string) bool { return family[name] })
	}
	scheduling.Add(used, admitted, 1)
	g.addVolcanoLimit(config, "Volcano queue", queue.Name, most, maps.Clone(used))

	if !config.caps || config.hierarchy || g.fleet == nil {
		return
	}
	// No queue is larger than the nodes, less what the other queues are guaranteed.
	share, _ := g.volcanoTotals()
	guaranteed := snapshot.Resources{}
	for _, other := range queues.objects {
		if other.Name != queue.Name {
			scheduling.Add(guaranteed, amountsBelow(other, "spec.guarantee.resource"), 1)
		}
	}
	subtract(share, guaranteed)
	if len(admitted)+len(guaranteed) > 0 || config.enqueues && g.claimsMore() {
		g.addVolcanoLimit(config, "the nodes' share for Volcano queue", queue.Name, share, used)
	}
}

// addOvercommit bounds what is admitted in all queues together.
func (g *gang) addOvercommit(config volcanoConfig) {
	if g.fleet == nil {
		return
	}
	admitted := g.admittedGangs(func(string) bool { return true })
	if len(admitted) == 0 && !g.claimsMore() {
		return
	}
	most, used := g.volcanoTotals()
	for name, amount := range most {
		most[name] = int64(min(float64(amount)*min(config.overcommit, scheduling.Endless), scheduling.Endless))
	}
	scheduling.Add(used, admitted, 1)
	g.addVolcanoLimit(config, "Volcano's plugin", "overcommit", most, used)
}

func (g *gang) addVolcanoLimit(config volcanoConfig, kind, name string, most, used snapshot.Resources) {
	l := g.addLimit(kind, name, g.queue.line, most, used, (*podSet).withPod)
	// The PodGroup is admitted by KubeRay's sum, and its pods are bound by their own.
	for name := range most {
		if config.enqueues && g.claimsMore() {
			raise(l.Asks, snapshot.Resources{name: g.record.Resources[name]})
		}
	}
}

// claimsMore reports whether the PodGroup asks for more than its pods do. If it does not,
// and nothing is held for others, a gang that fits the nodes also fits their sum.
func (g *gang) claimsMore() bool {
	rest := maps.Clone(g.record.Resources)
	for _, set := range g.sets {
		pods := snapshot.Resources{}
		scheduling.Add(pods, set.requests, set.count)
		subtract(rest, pods)
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(rest)), func(amount int64) bool { return amount > 0 })
}

// admittedGangs sums the gangs of some queues that hold their room while none of their pods is bound.
func (g *gang) admittedGangs(inQueue func(name string) bool) snapshot.Resources {
	total := snapshot.Resources{}
	for _, group := range g.read(volcanoGroups, scheduling.Queue, g.queue.line).objects {
		own := group.Namespace == g.Metadata.Namespace &&
			group.Fields["metadata.ownerReferences.0.kind"] == g.Kind.value && group.Fields["metadata.ownerReferences.0.name"] == g.Metadata.Name
		if !own && group.Fields["status.phase"] == "Inqueue" && inQueue(cmp.Or(group.Fields["spec.queue"], "default")) {
			scheduling.Add(total, amountsBelow(group, "spec.minResources"), 1)
		}
	}
	return total
}

// holdIfStuck keeps from later workloads the room of a gang that Volcano admits by its sum, and then cannot place.
func (g *gang) holdIfStuck() {
	if g.record.Scheduler != volcano || g.api == "" || g.record.Room == nil || g.record.Room.Placed > 0 {
		return
	}
	config, _ := g.readVolcanoConfig()
	total, used := g.volcanoTotals()
	subtract(total, used)
	group := snapshot.Object{Fields: map[string]string{"status.phase": "Inqueue", "spec.queue": g.queue.value}}
	for name, amount := range g.record.Resources {
		if !config.enqueues || amount > total[name] || slices.ContainsFunc(g.record.Limits, func(l snapshot.Limit) bool {
			most, capped := l.Max[name]
			return capped && l.Used[name]+amount > most
		}) {
			return
		}
		group.Fields["spec.minResources."+name] = scheduling.Quantity(name, amount)
	}
	groups := g.inventories[volcanoGroups]
	groups.objects = append(groups.objects, group)
}

// volcanoTotals sums, of the resources that the gang asks for, what the nodes have and what their pods use.
func (g *gang) volcanoTotals() (total, used snapshot.Resources) {
	total, used = snapshot.Resources{}, snapshot.Resources{}
	for name := range g.record.Resources {
		total[name] = 0
		for _, n := range g.fleet.nodes {
			if !n.group.NotReady {
				total[name] = scheduling.Plus(total[name], min(max(0, n.Allocatable[name]), scheduling.Endless))
				used[name] = scheduling.Plus(used[name], min(max(0, n.Used[name]), scheduling.Endless))
			}
		}
	}
	return total, used
}

// subtract takes from each amount of total, down to 0.
func subtract(total, less snapshot.Resources) {
	for name := range total {
		total[name] = max(0, total[name]-less[name])
	}
}
