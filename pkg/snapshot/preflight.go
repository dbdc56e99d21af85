package snapshot

import (
	"maps"
	"regexp"
	"slices"
)

// Preflight is what was read of the user's workload files, and measured of the
// cluster for them. The workloads count as submitted in this order.
type Preflight struct {
	// NoCluster marks files that were read with no snapshot to hold them against.
	NoCluster bool `yaml:"noCluster,omitempty"`
	// RayFloor is the catalog's bound on Ray's version, for a recipe that has none.
	RayFloor string         `yaml:"rayFloor,omitempty"`
	Files    []WorkloadFile `yaml:"files"`
}

// WorkloadFile is one file of manifests.
type WorkloadFile struct {
	Path   string `yaml:"path"`
	Digest string `yaml:"digest"`
	Gangs  []Gang `yaml:"gangs,omitempty"`
}

// Gang is the pods that one workload needs in order to start.
type Gang struct {
	Kind      string `yaml:"kind"`
	Name      string `yaml:"name"`
	Line      int    `yaml:"line"`
	Scheduler string `yaml:"scheduler,omitempty"`
	// Members and Resources are what the scheduler is told to hold room for.
	Members   int64     `yaml:"members"`
	Resources Resources `yaml:"resources,omitempty,flow"`
	// TakeTurns is set for pods that need not run together: each that ends makes room for another.
	TakeTurns bool `yaml:"takeTurns,omitempty"`
	// Pods also has a RayJob's submitter, which is no member.
	Pods        []PodSet `yaml:"pods,omitempty"`
	RayVersions []Note   `yaml:"rayVersions,omitempty,flow"`
	Notes       []Note   `yaml:"notes,omitempty"`
	Limits      []Limit  `yaml:"limits,omitempty"`
	// Room is nil where the nodes were not measured.
	Room *Room `yaml:"room,omitempty"`
}

// Note is something that stands at a line of a workload file, or is missing there.
type Note struct {
	Rule string `yaml:"rule,omitempty"`
	Line int    `yaml:"line"`
	// Term is a word of Kubernetes, a scheduler or aicr, and Value one of the user's.
	Term  string `yaml:"term,omitempty"`
	Value string `yaml:"value,omitempty"`
	// Said is what another program answered. It is never published.
	Said string `yaml:"said,omitempty"`
}

// PodSet is a number of pods from one template.
type PodSet struct {
	Line     int       `yaml:"line"`
	Count    int64     `yaml:"count"`
	Requests Resources `yaml:"requests,omitempty,flow"` // of each
	// Slots is how many such pods the nodes have room for, were there no others to place.
	Slots int64 `yaml:"slots,omitempty"`
	// Barred counts the nodes that can take none, by cause, and Short by the resource that they lack.
	Barred map[string]int `yaml:"barred,omitempty,flow"`
	Short  Resources      `yaml:"short,omitempty,flow"`
}

// Limit is a cap that a gang counts against: a queue, a parent of it, or a ResourceQuota.
type Limit struct {
	// Kind says which cap of which kind of object it is, such as "Volcano queue".
	Kind string `yaml:"kind"`
	Name string `yaml:"name"`
	// Line is where the workload names the queue.
	Line int `yaml:"line"`
	// Max has only the resources that are capped.
	Max  Resources `yaml:"max,omitempty,flow"`
	Used Resources `yaml:"used,omitempty,flow"`
	Asks Resources `yaml:"asks,omitempty,flow"`
	// Earlier is what the workloads before it leave it less, for a cap of Kueue's, which a cohort shares.
	Earlier Resources `yaml:"earlier,omitempty,flow"`
	// Grows is what the workload's pods beyond the gang add once it runs.
	Grows Resources `yaml:"grows,omitempty,flow"`
}

// Room is what the nodes offer a gang, after the workloads before it.
type Room struct {
	// Placed is how many of the Trials, each by another policy, placed every pod.
	Trials int `yaml:"trials"`
	Placed int `yaml:"placed"`
	// No placement holds more of the pods than AtMost, nor than WhenIdle on empty nodes.
	AtMost   int64 `yaml:"atMost"`
	WhenIdle int64 `yaml:"whenIdle"`
	// Spare is set where the nodes' Daemons leave room for fewer than WhenIdle.
	Spare *Spare `yaml:"spare,omitempty"`
	// Level is a topology level that the gang requires, and LargestDomain the
	// nodes in its largest domain.
	Level         string      `yaml:"level,omitempty"`
	LargestDomain int         `yaml:"largestDomain,omitempty"`
	Groups        []GroupRoom `yaml:"groups,omitempty"`
}

// Spare is what the platform's own pods leave of nodes that are otherwise idle.
type Spare struct {
	AtMost int64 `yaml:"atMost"` // of the gang's pods
	// Largest is the most that is left on one node.
	Largest Resources `yaml:"largest,omitempty,flow"`
}

// Running is those bound and unfinished pods of a workload that are of one size.
type Running struct {
	// Kind has its group, as in Job.batch.
	Kind      string `yaml:"kind"`
	Namespace string `yaml:"namespace"`
	Name      string `yaml:"name"`
	// Requests and Limits are those of each pod, and Nodes has one entry for each.
	Requests Resources `yaml:"requests,omitempty,flow"`
	Limits   Resources `yaml:"limits,omitempty,flow"`
	Nodes    []string  `yaml:"nodes,flow"`
}

// GroupRoom is the free capacity of those nodes of a group that a gang may use.
type GroupRoom struct {
	Group int       `yaml:"group"` // its place in Snapshot.Nodes, from 1
	Nodes int       `yaml:"nodes"`
	Free  Resources `yaml:"free,omitempty,flow"`
}

func (p *Preflight) publish(m *masker) *Preflight {
	if p == nil {
		return nil
	}
	out := &Preflight{NoCluster: p.NoCluster, RayFloor: p.RayFloor}
	for _, file := range p.Files {
		masked := WorkloadFile{Path: m.name(file.Path), Digest: m.digest(file.Digest)}
		for _, g := range file.Gangs {
			masked.Gangs = append(masked.Gangs, g.publish(m))
		}
		out.Files = append(out.Files, masked)
	}
	return out
}

func (g *Gang) publish(m *masker) Gang {
	out := Gang{
		Kind: g.Kind, Name: m.name(g.Name), Line: g.Line, Scheduler: m.schedulingWord(g.Scheduler),
		Members: g.Members, Resources: m.resources(g.Resources), TakeTurns: g.TakeTurns,
	}
	for _, set := range g.Pods {
		out.Pods = append(out.Pods, PodSet{
			Line: set.Line, Count: set.Count, Requests: m.resources(set.Requests),
			Slots: set.Slots, Barred: set.Barred, Short: m.resources(set.Short),
		})
	}
	for _, n := range g.RayVersions {
		out.RayVersions = append(out.RayVersions, Note{Line: n.Line, Value: m.value(n.Value)})
	}
	for _, n := range g.Notes {
		out.Notes = append(out.Notes, Note{Rule: n.Rule, Line: n.Line, Term: n.Term, Value: m.schedulingWord(n.Value)})
	}
	for _, l := range g.Limits {
		out.Limits = append(out.Limits, Limit{
			Kind: l.Kind, Name: m.name(l.Name), Line: l.Line, Earlier: m.resources(l.Earlier),
			Max: m.resources(l.Max), Used: m.resources(l.Used), Asks: m.resources(l.Asks), Grows: m.resources(l.Grows),
		})
	}
	if r := g.Room; r != nil {
		out.Room = &Room{
			Trials: r.Trials, Placed: r.Placed, AtMost: r.AtMost, WhenIdle: r.WhenIdle,
			Level: m.schedulingWord(r.Level), LargestDomain: r.LargestDomain,
		}
		if r.Spare != nil {
			out.Room.Spare = &Spare{AtMost: r.Spare.AtMost, Largest: m.resources(r.Spare.Largest)}
		}
		for _, group := range r.Groups {
			out.Room.Groups = append(out.Room.Groups, GroupRoom{Group: group.Group, Nodes: group.Nodes, Free: m.resources(group.Free)})
		}
	}
	return out
}

var schedulingWords = regexp.MustCompile(`^(default-scheduler|volcano|kai-scheduler|` +
	`nvidia\.com/gpu\.clique|kubernetes\.io/hostname|topology\.kubernetes\.io/(zone|region)|` +
	`(limits\.)?(cpu|memory|pods|ephemeral-storage|hugepages-(2Mi|1Gi)|vpc\.amazonaws\.com/efa|` +
	`nvidia\.com/(gpu|mig-\dg\.\d{1,3}gb)))$`)

// schedulingWord keeps the well-known names of schedulers, topology levels and resources.
func (m *masker) schedulingWord(s string) string {
	if schedulingWords.MatchString(s) {
		return s
	}
	return m.name(s)
}

func (m *masker) resources(in Resources) Resources {
	if len(in) == 0 {
		return nil
	}
	out := Resources{}
	for _, name := range slices.Sorted(maps.Keys(in)) {
		out[m.schedulingWord(name)] = in[name]
	}
	return out
}
