package workload

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// The functions here keep a workload that already runs from being counted against itself.

// raySuffix is what KubeRay adds to the name of a job or a service for that of its cluster.
var raySuffix = regexp.MustCompile(`^(-raycluster)?-[bcdfghjklmnpqrstvwxz2456789]{5}$`)

// cronSuffix is the minute that a CronJob adds to its name for that of a run.
var cronSuffix = regexp.MustCompile(`^-\d{8}$`)

func (g *gang) owns(r snapshot.Running) bool {
	rest, ok := strings.CutPrefix(r.Name, g.Metadata.Name)
	if !ok || g.Metadata.Name == "" || r.Namespace != g.Metadata.Namespace {
		return false
	}
	switch g.groupKind() {
	case "RayJob.ray.io", "RayService.ray.io":
		return r.Kind == "RayCluster.ray.io" && raySuffix.MatchString(rest)
	case "CronJob.batch": // unless its runs overlap, the next comes in place of this one
		policy := g.source.at("spec", "concurrencyPolicy").text()
		return r.Kind == "Job.batch" && cronSuffix.MatchString(rest) && (policy == "Forbid" || policy == "Replace")
	case "TrainJob.trainer.kubeflow.org":
		return r.Kind == "JobSet.jobset.x-k8s.io" && rest == ""
	}
	return r.Kind == g.groupKind() && rest == ""
}

// findOwnPods claims the workload's running pods. A second workload of that name asks about a second copy, and gets none.
func (g *gang) findOwnPods() {
	g.ownShare = snapshot.Resources{}
	for i, r := range g.cluster.Running {
		if g.claimed[i] || !g.owns(r) {
			continue
		}
		g.claimed[i], g.ownPods = true, append(g.ownPods, r)
		scheduling.Add(g.ownShare, quotaShare(r.Requests, r.Limits), int64(len(r.Nodes)))
	}
	if n := g.ownShare[pods]; n > 0 {
		g.note("already-runs", 0, strconv.FormatInt(n, 10), "")
	}
}

// quotaShare is what one pod counts for in a ResourceQuota.
func quotaShare(requests, limits snapshot.Resources) snapshot.Resources {
	all := withPod(requests)
	for name, amount := range limits {
		all["limits."+name] = amount
	}
	return all
}

func withPod(requests snapshot.Resources) snapshot.Resources {
	all := snapshot.Resources{pods: 1}
	maps.Copy(all, requests)
	return all
}

func (g *gang) runsOn(node string) bool {
	return slices.ContainsFunc(g.ownPods, func(r snapshot.Running) bool { return slices.Contains(r.Nodes, node) })
}

// discountLimits takes the running pods of this workload, and of those before it, out of each cap's use.
func (g *gang) discountLimits() {
	for _, l := range g.record.Limits {
		if l.Kind == scheduling.KueueLimit {
			continue // it has its own books
		}
		key := l.Kind + " " + l.Name
		if g.discounts[key] == nil {
			g.discounts[key] = snapshot.Resources{}
		}
		scheduling.Add(g.discounts[key], g.ownShare, 1)
		if l.Kind == resourceQuota {
			scheduling.Add(g.discounts[key], g.storedShare(), g.waitingPods())
		}
		for name, used := range l.Used {
			l.Used[name] = max(0, used-g.discounts[key][name])
		}
	}
}

// withoutOwnPods returns what would be free if the workload's pods were gone.
func (g *gang) withoutOwnPods(free capacity) capacity {
	if len(g.ownPods) == 0 {
		return free
	}
	f, index := g.fleet, map[string]int{}
	out := make(capacity, len(free))
	for i := range free {
		out[i], index[f.nodes[i].Name] = slices.Clone(free[i]), i
	}
	for _, r := range g.ownPods {
		held := f.demandOf(withPod(r.Requests))
		for _, name := range r.Nodes {
			i, listed := index[name]
			for _, d := range held {
				if listed {
					out[i][d.column] = min(out[i][d.column]+min(max(0, d.amount), scheduling.Endless), f.idle[i][d.column])
				}
			}
		}
	}
	return out
}
