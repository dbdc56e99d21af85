package workload

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const kueueLabel = "kueue.x-k8s.io/queue-name"

// readKueue records the quotas that Kueue holds the workload to, and confines its pods to their flavors' nodes.
func (g *gang) readKueue() {
	name := g.localQueue()
	if name.value == "" {
		return
	}
	// Kueue lets a job go by unsuspending it.
	maps.DeleteFunc(g.noted, func(n snapshot.Note, _ bool) bool { return n.Rule == "suspended" && g.Kind.value != "CronJob" })
	q := g.clusterQueue(name)
	if q == nil || !g.kueueAccepts(q, name.line) {
		return
	}
	for _, key := range []string{"kueue.x-k8s.io/pod-group-name", "kueue.x-k8s.io/prebuilt-workload-name"} {
		if t := g.Metadata.Labels[key]; t.line != 0 {
			g.note("queue-elsewhere", t.line, key, "")
		}
	}
	a := &grant{gang: g, queue: q, line: name.line, asks: map[flavored]int64{}}
	a.assign()
	a.addLimits()
	a.hold()
}

// localQueue returns the LocalQueue that takes the workload: the one that it names, or its namespace's default.
func (g *gang) localQueue() text {
	name, queues := g.Metadata.Labels[kueueLabel], g.inventories[localQueues]
	switch {
	case g.api == volcanoJobs || g.api == "podcliquesets.grove.io": // Kueue has no integration for these
		if name.line != 0 {
			g.note("queue-elsewhere", name.line, kueueLabel, "")
		}
		return text{}
	case name.value != "" && queues.state == snapshot.NotServed:
		if g.noted[snapshot.Note{Rule: "suspended", Line: g.record.Line}] {
			g.note("kueue-missing", name.line, "LocalQueue", name.value)
		}
		g.note("kueue-absent", name.line, "", "")
		return text{}
	case name.value != "":
		return name
	}
	if len(g.cluster.APIs[localQueues]) > 0 {
		g.read(localQueues, scheduling.Queue, 0)
	}
	if astray := cmp.Or(g.label(kueueLabel), g.annotation(kueueLabel)); astray.line != 0 {
		g.note("queue-elsewhere", astray.line, kueueLabel+", other than as the workload's own label,", "")
	}
	if _, found := queues.find(g.Metadata.Namespace, "default"); found {
		return text{value: "default", line: g.record.Line}
	}
	return text{}
}

// kueueObject finds one of Kueue's objects, or notes that it was not found.
func (g *gang) kueueObject(plural, kind, namespace, name string, line int) (snapshot.Object, bool) {
	o, found := g.inventories[plural].find(namespace, name)
	switch {
	case found:
	case g.offline:
		g.note("kueue-unseen", line, kind, name)
	case g.read(plural, scheduling.Queue, line).complete():
		g.note("kueue-missing", line, kind, name)
	}
	return o, found
}

func stopped(policy string) bool { return policy != "" && policy != "None" }

func (g *gang) clusterQueue(name text) *kueueQueue {
	local, found := g.kueueObject(localQueues, "LocalQueue", g.Metadata.Namespace, name.value, name.line)
	if !found {
		return nil
	}
	if stopped(local.Fields["spec.stopPolicy"]) {
		g.note("kueue-stopped", name.line, "LocalQueue", name.value)
	}
	o, found := g.kueueObject(clusterQueues, "ClusterQueue", "", local.Fields["spec.clusterQueue"], name.line)
	if !found {
		return nil
	}
	if g.kueue == nil {
		g.kueue = newKueueTree(g.inventories[clusterQueues].objects, g.inventories[cohorts].objects)
	}
	if !g.kueue.sound {
		g.note("kueue-unsure", name.line, "a ClusterQueue or a Cohort is malformed, or the cohorts form a loop or number over 1000", o.Name)
		return nil
	}
	q := g.kueue.queues[o.Name]
	if q.parent != nil {
		g.read(clusterQueues, scheduling.Queue, name.line)
		g.read(cohorts, scheduling.Queue, name.line)
	}
	return q
}

// kueueAccepts notes what keeps a ClusterQueue from admitting, quota aside. It reports whether all its flavors are known.
func (g *gang) kueueAccepts(q *kueueQueue, line int) bool {
	name, status := q.object.Name, q.object.Fields
	if stopped(q.Stop) {
		g.note("kueue-stopped", line, "ClusterQueue", name)
	}
	if len(q.Checks) > 0 || q.CheckRules != nil {
		g.note("kueue-unsure", line, "it has admission checks", name)
	}
	if q.Strategy == "StrictFIFO" && cmp.Or(status["status.pendingWorkloads"], "0") != "0" && len(g.ownPods) == 0 {
		g.note("kueue-unsure", line, "it is StrictFIFO, and others wait in it", name)
	}
	g.readNamespaceSelector(q, line)
	if class := g.Metadata.Labels["kueue.x-k8s.io/priority-class"]; class.value != "" && !g.offline {
		g.kueueObject(workloadClasses, "WorkloadPriorityClass", "", class.value, class.line)
	}
	known := true
	for _, group := range q.Groups {
		for _, flavor := range group.Flavors {
			_, found := g.kueueObject(flavors, "ResourceFlavor", "", flavor.Name, line)
			known = known && found
		}
	}
	return known
}

func (g *gang) readNamespaceSelector(q *kueueQueue, line int) {
	name := g.Metadata.Namespace
	if q.Namespaces == nil { // it selects none, where an empty one selects all
		g.note("kueue-namespace", line, "", q.object.Name)
		return
	}
	selector, err := q.Namespaces.parse()
	if err == nil && selector.Empty() {
		return
	}
	o, found := g.inventories[namespaces].find("", name)
	own := labels.Merge(below(o, "metadata.labels"), labels.Set{"kubernetes.io/metadata.name": name})
	switch {
	case err == nil && selector.Matches(own):
	case !found && g.offline:
		g.note("kueue-unseen", line, "Namespace", name)
	case found || g.read(namespaces, scheduling.Queue, line).complete():
		g.note("kueue-namespace", line, "", q.object.Name)
	}
}

// grant is what a workload asks of a ClusterQueue. Kueue counts all its pods, and not only its gang.
type grant struct {
	*gang
	queue *kueueQueue
	line  int
	asks  map[flavored]int64
	// choices is set once some pods had more than one flavor to choose from.
	choices bool
}

func (a *grant) assign() {
	q := a.queue
	for _, set := range a.sets {
		if set.wanted == 0 {
			continue
		}
		wants, covered := snapshot.Resources{}, []string{pods}
		scheduling.Add(wants, set.withPod(), set.wanted)
		for _, group := range q.Groups {
			covered = append(covered, group.Covered...)
			part := maps.Clone(wants)
			maps.DeleteFunc(part, func(name string, _ int64) bool { return !slices.Contains(group.Covered, name) })
			if len(part) > 0 {
				a.choose(set, group, part)
			}
		}
		for name := range wants {
			if !slices.Contains(covered, name) {
				a.note("kueue-uncovered", set.line, "", name)
			}
		}
	}
}

// How well pods suit a flavor, the best first.
const (
	withinQuota = iota
	byBorrowing
	onceFreed
	never
)

// choose gives a set's pods the first flavor that they may use and that has room, or else the one that comes closest.
func (a *grant) choose(set *podSet, group resourceGroup, wants snapshot.Resources) {
	var all []resourceFlavor
	keys := map[string]bool{}
	for _, listed := range group.Flavors {
		o, _ := a.inventories[flavors].find("", listed.Name)
		flavor := resourceFlavor{name: listed.Name}
		if !decodeSpec(o, a.line, &flavor) {
			a.note("kueue-unsure", a.line, "one of its flavors is malformed", a.queue.object.Name)
		}
		for key := range flavor.Labels {
			keys[key] = true
		}
		all = append(all, flavor)
	}
	all = slices.DeleteFunc(all, func(f resourceFlavor) bool { return !f.suits(set, keys) })
	if len(all) == 0 {
		a.note("kueue-no-flavor", set.line, "", a.queue.object.Name)
		return
	}
	a.choices = a.choices || len(all) > 1
	best := slices.MinFunc(all, func(x, y resourceFlavor) int { return cmp.Compare(a.rank(x.name, wants), a.rank(y.name, wants)) })
	for name, amount := range wants {
		of := flavored{best.name, name}
		a.asks[of] = scheduling.Plus(a.asks[of], amount)
	}
	best.confine(a.gang, set)
}

func (a *grant) rank(flavor string, wants snapshot.Resources) int {
	worst, q := withinQuota, a.queue
	for name, amount := range wants {
		of := flavored{flavor, name}
		amount = scheduling.Plus(amount, a.asks[of])
		nominal, _, _ := q.quota(of)
		switch {
		case amount > q.available(of, noUse):
			return never
		case amount > q.available(of, a.lessOwn(allUse)):
			worst = max(worst, onceFreed)
		case q.Fungible.WhenCanBorrow == "TryNextFlavor" && a.lessOwn(allUse)(q, of)+amount > nominal:
			worst = max(worst, byBorrowing)
		}
	}
	return worst
}

// lessOwn leaves the workload's own running pods out of its queue's use.
func (a *grant) lessOwn(use usage) usage {
	return func(q *kueueQueue, of flavored) int64 {
		if q != a.queue {
			return use(q, of)
		}
		return use(q, of) - min(q.reserved[of], a.ownShare[of.resource])
	}
}

// addLimits records a cap for each flavor, unless Kueue may find a way past it.
func (a *grant) addLimits() {
	q, limits := a.queue, map[string]*snapshot.Limit{}
	for _, of := range slices.SortedFunc(maps.Keys(a.asks), func(x, y flavored) int { return strings.Compare(x.resource, y.resource) }) {
		most, asks := q.available(of, noUse), a.asks[of]
		free, left := max(0, q.available(of, a.lessOwn(runningUse))), max(0, q.available(of, a.lessOwn(allUse)))
		if way := a.wayPast(of, asks <= most); asks > left && way != "" {
			a.note("kueue-unsure", a.line, way, q.object.Name)
			continue
		}
		l := limits[of.flavor]
		if l == nil {
			l = &snapshot.Limit{
				Kind: scheduling.KueueLimit, Name: q.object.Name + "/" + of.flavor, Line: a.line,
				Max: snapshot.Resources{}, Used: snapshot.Resources{}, Earlier: snapshot.Resources{}, Asks: snapshot.Resources{},
			}
			limits[of.flavor] = l
		}
		l.Max[of.resource], l.Asks[of.resource] = most, asks
		scheduling.Add(l.Used, snapshot.Resources{of.resource: most - free}, 1)
		scheduling.Add(l.Earlier, snapshot.Resources{of.resource: free - left}, 1)
	}
	for _, flavor := range slices.Sorted(maps.Keys(limits)) {
		a.record.Limits = append(a.record.Limits, *limits[flavor])
	}
}

// wayPast says how Kueue might admit what the unused quota does not cover.
func (a *grant) wayPast(of flavored, withinCap bool) string {
	q := a.queue
	nominal, _, _ := q.quota(of)
	used := allUse(q, of)
	switch {
	case a.Metadata.Annotations["kueue.x-k8s.io/job-min-parallelism"].line != 0:
		return "the quota is short, and it may admit a part of the Job"
	case a.choices && slices.Contains([]string{"Deployment", "LeaderWorkerSet"}, a.Kind.value):
		return "no one flavor has room, and it admits each replica alone"
	case a.offline && q.parent != nil && len(q.root().children) == 1:
		return "the quota is short, and the rest of its cohort is not in the files"
	case !withinCap:
		return ""
	case cmp.Or(q.Preemption.Within, "Never") != "Never" && q.reserved[of] > 0,
		cmp.Or(q.Preemption.Reclaim, "Never") != "Never" && used+a.asks[of] <= nominal:
		return "the quota is in use, and it may preempt"
	}
	return ""
}

// hold keeps an admitted workload's quota from later ones. Kueue does so whether or not the nodes have room.
func (a *grant) hold() {
	q := a.queue
	for n := range a.noted {
		if m := scheduling.Explain(n); m.Part == scheduling.Queue && m.Weight == scheduling.Fault {
			return
		}
	}
	for of, asks := range a.asks {
		if asks > q.available(of, a.lessOwn(allUse)) {
			return
		}
	}
	for of, asks := range a.asks {
		q.reserved[of], q.given[of] = a.lessOwn(runningUse)(q, of), scheduling.Plus(q.given[of], asks)
	}
}
