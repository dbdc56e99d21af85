package workload

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// The schedulers whose rules we know.
const (
	defaultScheduler = "default-scheduler"
	kai              = "kai-scheduler"
	volcano          = "volcano"
)

// survey is what the workloads of a run are held against.
type survey struct {
	recipe      *recipe.Recipe
	cluster     *snapshot.Snapshot
	offline     bool
	inventories map[string]*inventory
	fleet       *fleet // nil if the snapshot does not list each node

	// own are the files' objects, ownRefused what the API server has against them, and ownBarred those that the user may not apply.
	own, ownBarred []ownObject
	ownRefused     []string
	// ownUntried is why the API server did not answer for one of them.
	ownUntried error
	// made counts the run's objects against each quota on their number.
	made      map[string]int64
	dryRun    DryRun
	listeners map[string][]snapshot.Workload // by title, once looked for

	kueue *kueueTree // nil until a workload needs it
	// claimed marks the cluster's Running that were found to be a workload's own, and discounts is their share of each cap.
	claimed   map[int]bool
	discounts map[string]snapshot.Resources
}

// Observe records the workloads, and the room that the cluster has for each in
// turn. The recipe and the snapshot may each be nil.
func (s *Set) Observe(r *recipe.Recipe, cluster *snapshot.Snapshot) *snapshot.Preflight {
	v := &survey{recipe: cmp.Or(r, &recipe.Recipe{}), cluster: cmp.Or(cluster, &snapshot.Snapshot{}), offline: cluster == nil, own: slices.Clone(s.objects), dryRun: s.DryRun}
	v.tryOwnObjects()
	v.inventories, v.fleet = v.layOver(), newFleet(v.cluster)
	v.claimed, v.discounts = map[int]bool{}, map[string]snapshot.Resources{}
	v.made = map[string]int64{}
	p := &snapshot.Preflight{NoCluster: v.offline}
	for _, f := range s.files {
		record := snapshot.WorkloadFile{Path: f.path, Digest: f.digest}
		for _, w := range f.workloads {
			record.Gangs = append(record.Gangs, v.observe(w))
		}
		p.Files = append(p.Files, record)
	}
	return p
}

// gang is a workload while it is being observed.
type gang struct {
	*survey
	*workload
	record snapshot.Gang
	noted  map[snapshot.Note]bool

	root unit
	sets []*podSet
	// queue is the queue that the workload names, and priority its PriorityClass.
	queue, priority text
	// madeAccount is a ServiceAccount that the workload's operator makes.
	madeAccount string
	// unplaceable is set when it is not known which pods there are, or where they must go.
	unplaceable bool
	// tried is what a dry run of the object showed, and update what that tells of one that is there already.
	tried  scheduling.Answer
	update update
	// newClaims is what the claims that are yet to be made count for in a ResourceQuota.
	newClaims snapshot.Resources

	// stages run to their end before the gang is made, so each needs room alone.
	stages []unit
	// ownPods are those that the workload runs already, and ownShare their sum.
	ownPods  []snapshot.Running
	ownShare snapshot.Resources
}

// unit is a number of copies of one pod, or of other units that may have to share a domain.
type unit struct {
	copies int64
	set    *podSet
	parts  []unit
	within placement
}

// each visits the pod sets of n copies of what u holds, with their number of pods.
func (u *unit) each(n int64, visit func(*podSet, int64)) {
	if u.set != nil {
		visit(u.set, n)
	}
	for _, part := range u.parts {
		part.each(scheduling.Times(n, part.copies), visit)
	}
}

// size is the number of pods in n copies of what u holds.
func (u *unit) size(n int64) (total int64) {
	u.each(n, func(_ *podSet, pods int64) { total = scheduling.Plus(total, pods) })
	return total
}

func (v *survey) observe(w *workload) snapshot.Gang {
	own := *w // a kind may change the metadata to that which its controller passes on
	g := &gang{survey: v, workload: &own, noted: map[snapshot.Note]bool{}, root: unit{copies: 1}}
	g.record = snapshot.Gang{Kind: w.Kind.value, Name: cmp.Or(w.Metadata.Name, w.Metadata.GenerateName), Line: w.Kind.line}
	if w.spec == nil {
		g.record.Kind = "workload" // its own kind may be the user's word
		g.note("unknown-kind", 0, "", w.Kind.value+" of "+w.APIVersion)
		return g.finished()
	}
	if w.api != "" && v.cluster.State(snapshot.ListAPIs) == snapshot.Listed && len(v.cluster.APIs[w.api]) == 0 {
		g.note("api-not-served", 0, w.api, "")
	}
	for _, link := range w.links {
		g.note("markdown-link", link.line, "", link.value)
	}
	if w.repeated {
		g.note("name-repeated", 0, "", g.record.Name)
	}
	g.readNamespace()
	g.tryObject()
	w.spec.plan(g)
	g.completePods()
	g.count()
	g.readMetadata()
	g.readBuiltinRules()
	g.readUpdate()
	g.readInterfaces()
	g.findOwnPods()
	g.readClaims()
	g.readLimits()
	g.readSurge()
	g.discountLimits()
	g.readAdmission()
	g.readOrder()
	g.readCounts()
	g.readKueue()
	g.readListeners()
	g.measure()
	g.holdIfStuck()
	return g.finished()
}

// maxNotes bounds the notes of one name on one workload.
const maxNotes = 20

// finished returns the record, with the notes in the order of their lines.
func (g *gang) finished() snapshot.Gang {
	count := map[string]int{}
	for _, n := range slices.SortedFunc(maps.Keys(g.noted), func(a, b snapshot.Note) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Term, b.Term), cmp.Compare(a.Value, b.Value),
			cmp.Compare(a.Said, b.Said))
	}) {
		count[n.Rule]++
		if count[n.Rule] <= maxNotes {
			g.record.Notes = append(g.record.Notes, n)
		}
	}
	return g.record
}

// count records the pods and, unless the kind has its own arithmetic, their sum.
func (g *gang) count() {
	g.root.each(g.root.copies, func(set *podSet, n int64) { set.count = n })
	more := int64(0)
	for _, set := range g.sets {
		g.record.Pods = append(g.record.Pods, snapshot.PodSet{Line: set.line, Count: set.count, Requests: set.requests})
		more = scheduling.Plus(more, set.extra())
	}
	if more > 0 {
		g.note("beyond-gang", 0, strconv.FormatInt(more, 10), "")
	}
	if g.record.Resources == nil {
		g.record.Members, g.record.Resources = g.root.size(g.root.copies), snapshot.Resources{}
		for _, set := range g.sets {
			scheduling.Add(g.record.Resources, set.requests, set.count)
		}
	}
}

// note records a finding at a line or, for line 0, at the workload. The term is
// published as it is, so it must not be the user's text.
func (g *gang) note(name string, line int, term, value string) {
	g.noted[snapshot.Note{Rule: name, Line: cmp.Or(line, g.record.Line), Term: term, Value: value}] = true
}

// read returns the objects of a type, and notes it if a cluster's were not to be had.
func (g *gang) read(plural string, part scheduling.Part, line int) *inventory {
	v := g.inventories[plural]
	if !v.complete() && !g.offline {
		g.note(string(part)+"-unread", line, plural, "")
	}
	return v
}
