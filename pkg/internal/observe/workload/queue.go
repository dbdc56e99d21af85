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

// resourceQuota is the kind of a cap that is a namespace's.
const resourceQuota = "ResourceQuota"

// readLimits records each cap that the gang counts against.
func (g *gang) readLimits() {
	for _, set := range g.sets {
		class := set.Spec.PriorityClassName
		if _, found := g.inventories[priorityClasses].find("", class.value); class.value != "" && !found &&
			g.read(priorityClasses, scheduling.Manifest, class.line).complete() {
			g.note("priority-missing", class.line, "", class.value)
		}
	}
	for key, t := range map[string]text{
		volcanoGroup: g.podAnnotation(volcanoGroup),
		kaiGroup:     g.podAnnotation(kaiGroup),
	} {
		if t.line != 0 {
			g.note("queue-elsewhere", t.line, key, "")
		}
	}
	switch g.record.Scheduler {
	case volcano:
		g.readVolcanoQueues()
	case kai:
		g.readKAIQueues()
	}
	g.readQuotas()
}

// addLimit records a cap on those resources that the gang asks for.
func (g *gang) addLimit(kind, name string, line int, most, used snapshot.Resources, size func(*podSet) snapshot.Resources) *snapshot.Limit {
	l := snapshot.Limit{Kind: kind, Name: name, Line: cmp.Or(line, g.record.Line), Max: most, Used: used, Asks: snapshot.Resources{}, Grows: snapshot.Resources{}}
	for _, set := range g.sets {
		scheduling.Add(l.Asks, size(set), set.count)
		scheduling.Add(l.Grows, size(set), set.extra())
	}
	for _, stage := range g.stages {
		alone := snapshot.Resources{}
		stage.each(stage.copies, func(set *podSet, n int64) { scheduling.Add(alone, size(set), n) })
		raise(l.Asks, alone)
	}
	for _, list := range []snapshot.Resources{l.Used, l.Asks, l.Grows} {
		maps.DeleteFunc(list, func(name string, amount int64) bool { _, capped := most[name]; return !capped || amount == 0 })
	}
	g.record.Limits = append(g.record.Limits, l)
	return &g.record.Limits[len(g.record.Limits)-1]
}

func (s *podSet) withPod() snapshot.Resources { return withPod(s.requests) }

// lineage returns the workload's queue and its ancestors, as far as they are found.
func (g *gang) lineage(plural, scheduler, name, parentField string) []snapshot.Object {
	queues := g.read(plural, scheduling.Queue, g.queue.line)
	if queues.state == snapshot.NotServed {
		g.note("queue-no-api", g.queue.line, plural, "")
	}
	if slices.ContainsFunc(queues.objects, func(o snapshot.Object) bool { return o.Fields[parentField] == name }) {
		g.note("queue-not-leaf", g.queue.line, "", name)
	}
	const deepest = 100
	var chain []snapshot.Object
	// Volcano makes its root queue itself, as large as the cluster.
	for name != "" && (name != volcanoRoot || plural != volcanoQueues) {
		queue, found := queues.find("", name)
		switch {
		case len(chain) > deepest || slices.ContainsFunc(chain, func(o snapshot.Object) bool { return o.Name == name }):
			g.note("queue-loop", g.queue.line, "", name)
		case found:
			chain, name = append(chain, queue), queue.Fields[parentField]
			continue
		case g.offline:
			g.note("queue-unseen", g.queue.line, "", name)
		case queues.state == snapshot.Listed:
			g.note("queue-missing", g.queue.line, scheduler, name)
		}
		break
	}
	return chain
}

func (g *gang) readKAIQueues() {
	guaranteed := !g.preemptible()
	for _, queue := range g.lineage(kaiQueues, "KAI", cmp.Or(g.queue.value, "default-queue"), "spec.parentQueue") {
		g.addLimit("KAI queue", queue.Name, g.queue.line,
			kaiAmounts(queue, "limit"), amountsBelow(queue, "status.allocated"), (*podSet).withPod)
		if guaranteed {
			g.addLimit("non-preemptible quota of KAI queue", queue.Name, g.queue.line,
				kaiAmounts(queue, "quota"), amountsBelow(queue, "status.allocatedNonPreemptible"), (*podSet).withPod)
		}
	}
}

// kaiAmounts reads a queue's GPUs, millicores and megabytes. -1 is no cap, and a missing number is 0.
func kaiAmounts(queue snapshot.Object, field string) snapshot.Resources {
	out := snapshot.Resources{}
	for key, of := range map[string]struct {
		name string
		unit float64
	}{"gpu": {gpu, 1}, "cpu": {cpu, 1}, "memory": {memory, 1e6}} {
		if n, _ := strconv.ParseFloat(queue.Fields["spec.resources."+key+"."+field], 64); n >= 0 {
			out[of.name] = int64(min(n*of.unit, scheduling.Endless))
		}
	}
	return out
}

// preemptible reports whether KAI lets the workload go past its queue's quota.
func (g *gang) preemptible() bool {
	if stated := g.label("kai.scheduler/preemptibility").value; stated == "preemptible" || stated == "non-preemptible" {
		return stated == "preemptible"
	}
	class := cmp.Or(g.priority.value, g.label("priorityClassName").value)
	for _, set := range g.sets {
		class = cmp.Or(class, set.Spec.PriorityClassName.value)
	}
	if class == "" && g.Kind.value == "Deployment" {
		class = "inference"
	}
	if class == "" {
		return true
	}
	classes := g.read(priorityClasses, scheduling.Queue, 0)
	found, ok := classes.find("", class)
	if !ok && !classes.complete() {
		return class != "build" && class != "inference" // as KAI's chart makes them
	}
	priority, _ := strconv.ParseFloat(found.Fields["value"], 64)
	return priority < 100
}

// bindsEveryPod reports whether a ResourceQuota is the namespace's, and not for a scope.
func (g *gang) bindsEveryPod(quota snapshot.Object) bool {
	return quota.Namespace == g.Metadata.Namespace && len(below(quota, "spec.scopes"))+len(below(quota, "spec.scopeSelector")) == 0
}

// readQuotas records the namespace's ResourceQuotas, but not those for a scope.
func (g *gang) readQuotas() {
	for _, quota := range g.read(quotas, scheduling.Queue, 0).objects {
		if !g.bindsEveryPod(quota) {
			continue
		}
		most := quotaAmounts(quota, "spec.hard")
		if len(most) == 0 {
			continue
		}
		g.addLimit(resourceQuota, quota.Namespace+"/"+quota.Name, 0, most, g.useOf(quota), func(s *podSet) snapshot.Resources {
			return quotaShare(s.requests, s.limits())
		})
	}
}

// useOf counts the namespace's running pods for what a quota's status lacks, as that of a new one in the files does.
func (g *gang) useOf(quota snapshot.Object) snapshot.Resources {
	used := snapshot.Resources{}
	for _, r := range g.cluster.Running {
		if r.Namespace == quota.Namespace {
			scheduling.Add(used, quotaShare(r.Requests, r.Limits), int64(len(r.Nodes)))
		}
	}
	maps.Copy(used, quotaAmounts(quota, "status.used"))
	return used
}

// turns is how many of the pods that take turns the caps let run at a time.
func (g *gang) turns() int64 {
	count := g.sets[0].count
	most := count
	for _, l := range g.record.Limits {
		for name, asks := range l.Asks {
			if l.Kind != scheduling.KueueLimit && asks >= count {
				most = min(most, (l.Max[name]-l.Used[name])/(asks/count))
			}
		}
	}
	return max(1, most)
}

// quotaAmounts keeps the entries of a quota that pods count against, by the names that pods use.
func quotaAmounts(quota snapshot.Object, path string) snapshot.Resources {
	out := snapshot.Resources{}
	for key, quantity := range below(quota, path) {
		name, requested := strings.CutPrefix(strings.Replace(key, "count/pods", pods, 1), "requests.")
		if name == pods || builtinResource.MatchString(strings.TrimPrefix(name, "limits.")) || requested && deviceResource.MatchString(name) {
			amount, _ := amountOf(name, quantity)
			if other, twice := out[name]; !twice || amount < other {
				out[name] = amount
			}
		}
	}
	return out
}
