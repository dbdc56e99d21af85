package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// preflightCheck has the revisions of one of a workload's results. Only its manifest compares versions.
// The second of the others knows pods that take turns, Kueue's caps and the platform's own pods.
func preflightCheck(number int, part scheduling.Part) definition {
	return definition{name: fmt.Sprintf("workload-%d/%s", number, part), revisions: revision{}.inBothEditions()}
}

// submission is one workload of a preflight, as it is being judged.
type submission struct {
	snapshot.Gang
	path      string
	noCluster bool
	earlier   int // workloads before it
}

// ledger is what the workloads so far hold of each limit.
type ledger map[limitKey]snapshot.Resources

type limitKey struct{ kind, name string }

// preflightResults asks three things of each workload: whether its manifest is
// sound, whether its queue admits it, and whether the nodes have room.
func preflightResults(in input, at Revisions) []Result {
	p := in.snapshot.Preflight
	if p == nil {
		return nil
	}
	floor, ok := threshold(in.recipe, scheduling.RayFloor)
	if !ok {
		floor = recipe.Constraint{Value: p.RayFloor}
	}
	var results []Result
	held, count := ledger{}, 0
	for _, file := range p.Files {
		for _, g := range file.Gangs {
			s := submission{Gang: g, path: file.Path, noCluster: p.NoCluster, earlier: count}
			count++
			s.keepTo(at, count)
			_, rev := at.of(preflightCheck(count, scheduling.Manifest))
			in.edition = rev.edition
			manifest, queue, nodes := s.judgeManifest(in, floor), s.judgeQueue(held), s.judgeNodes()
			if queue.Status != Failed && nodes.Status != Failed {
				held.add(g.Limits)
			}
			for _, r := range []Result{manifest, queue, nodes} {
				d := preflightCheck(count, scheduling.Part(r.Name))
				r.Name, r.Phase = d.name, checkname.Workload
				r.Revision, _ = at.of(d)
				results = append(results, r)
			}
		}
	}
	return results
}

// keepTo drops what the first revisions did not know.
func (s *submission) keepTo(at Revisions, number int) {
	_, queue := at.of(preflightCheck(number, scheduling.Queue))
	_, nodes := at.of(preflightCheck(number, scheduling.Nodes))
	if queue.edition > firstEdition && nodes.edition > firstEdition {
		return
	}
	s.TakeTurns = false
	if s.Room != nil {
		room := *s.Room
		room.Spare, s.Room = nil, &room
	}
}

func (l ledger) add(limits []snapshot.Limit) {
	for _, limit := range limits {
		key := limitKey{limit.Kind, limit.Name}
		if l[key] == nil {
			l[key] = snapshot.Resources{}
		}
		scheduling.Add(l[key], limit.Asks, 1)
		scheduling.Add(l[key], limit.Grows, 1)
	}
}

func (s *submission) at(line int) string { return fmt.Sprintf("%s:%d", s.path, line) }

// title is "job.yaml:2: Job train".
func (s *submission) title() string {
	return strings.TrimSpace(fmt.Sprintf("%s: %s %s", s.at(s.Line), s.Kind, s.Name))
}

func (s *submission) size() string {
	return fmt.Sprintf("%s (%s)", plural(int(s.Members), "member"), scheduling.Describe(s.Resources))
}

// noted starts a part's findings with its notes, and returns those that wait for a cluster.
func (s *submission) noted(part scheduling.Part) (f findings, unasked []string) {
	for _, n := range s.Notes {
		meaning := scheduling.Explain(n)
		if meaning.Part != part {
			continue
		}
		switch text := s.at(n.Line) + ": " + meaning.Text; meaning.Weight {
		case scheduling.Fault:
			f.failf("%s", text)
		case scheduling.Warning:
			f.warnf("%s", text)
		case scheduling.Unasked:
			unasked = append(unasked, text)
		case scheduling.Doubt:
			f.errorf("%s", text)
		}
	}
	return f, unasked
}

// conclude makes a part's result. If nothing is wrong and skipped says why it
// was not judged, it is not-run.
func conclude(part scheduling.Part, f *findings, expected, seen, skipped string) Result {
	const next = "Apply each finding's remedy, and run again."
	r := f.result(expected, seen, next)
	switch {
	case r.Status == Error:
		r.Next = next
	case r.Status == Passed && skipped != "":
		r.Status, r.Reason, r.Seen, r.Omitted = NotRun, skipped, "", true
	}
	r.Name = string(part)
	return r
}

func (s *submission) judgeManifest(in input, floor recipe.Constraint) Result {
	f, _ := s.noted(scheduling.Manifest)
	for _, version := range s.RayVersions {
		bound := in.findings()
		if floor.Value == "" {
			f.errorf("%s: nothing says which Ray is new enough; add the constraint %s to the recipe", s.at(version.Line), scheduling.RayFloor)
			break
		}
		bound.compare(floor, version.Value, "")
		record := f.failf
		if floor.Severity == severityWarning {
			record = f.warnf
		}
		if len(bound.failures) > 0 {
			record("%s: Ray %s does not meet the floor %s; %s", s.at(version.Line), version.Value, floor.Value,
				cmp.Or(floor.Remediation, "use a newer image, and set rayVersion to match"))
		}
		for _, cause := range bound.errs {
			f.errorf("%s: %s", s.at(version.Line), cause)
		}
	}
	return conclude(scheduling.Manifest, &f, "nothing in the manifest keeps it from starting as it was meant to",
		fmt.Sprintf("%s: %s for %s", s.title(), s.size(), s.Scheduler), "")
}

func (s *submission) judgeQueue(held ledger) Result {
	f, unasked := s.noted(scheduling.Queue)
	var names []string
	partly := false
	for _, limit := range s.Limits {
		name := limit.Kind + " " + limit.Name
		names = append(names, name)
		earlier := held[limitKey{limit.Kind, limit.Name}]
		// Kueue admits a Job whole, even one whose pods could take turns.
		turns := s.TakeTurns && s.Members > 0 && limit.Kind != scheduling.KueueLimit
		if limit.Kind == scheduling.KueueLimit {
			earlier = limit.Earlier
		}
		for _, resource := range slices.Sorted(maps.Keys(limit.Max)) {
			asks, most := limit.Asks[resource], limit.Max[resource]
			amount := func(n int64) string { return scheduling.Quantity(resource, n) }
			lead := fmt.Sprintf("%s: the gang does not fit %s: it asks for %s %s", s.at(limit.Line), name, resource, amount(asks))
			left := most - limit.Used[resource] - earlier[resource]
			switch {
			case turns && asks > left && asks >= s.Members && left >= asks/s.Members:
				f.warnf("%s: %s has %s for %d of its %s at a time; they take turns, so it runs longer",
					s.at(limit.Line), name, resource, left/(asks/s.Members), plural(int(s.Members), "pod"))
				partly = true
			case asks > most:
				f.failf("%s, and the cap is %s; shrink the gang or raise the cap, or it waits for good", lead, amount(most))
			case asks > 0 && limit.Used[resource]+earlier[resource] > most-asks:
				f.failf("%s, and of the cap of %s, running work has %s and the workloads before it %s; wait for those to end, or raise the cap",
					lead, amount(most), amount(limit.Used[resource]), amount(earlier[resource]))
			}
		}
	}
	seen := fmt.Sprintf("a gang of %s fits %s", s.size(), strings.Join(names, ", "))
	if partly {
		seen = fmt.Sprintf("some of %s at a time fit %s", s.size(), strings.Join(names, ", "))
	}
	if s.noCluster {
		seen += ", if nothing else runs there"
	}
	r := conclude(scheduling.Queue, &f, "the queue exists, and has room for "+s.size(), seen, strings.Join(unasked, "; "))
	if r.Status == Passed && len(s.Limits) == 0 {
		r.Status, r.Reason, r.Seen = NotApplicable, "no queue or quota is known to hold it", ""
	}
	return r
}

func (s *submission) judgeNodes() Result {
	f, _ := s.noted(scheduling.Nodes)
	expected, pods := "the nodes have room for "+s.size(), int64(0)
	for _, set := range s.Pods {
		pods += set.Count
	}
	room := s.Room
	switch {
	case s.noCluster:
		return conclude(scheduling.Nodes, &f, expected, "", "there is no cluster to find room in for "+s.size())
	case room == nil:
		if len(f.failures)+len(f.errs) == 0 {
			f.errorf("%s: its pods cannot be placed until its manifest is mended; see that result", s.title())
		}
		return conclude(scheduling.Nodes, &f, expected, "", "")
	case pods == 0:
		return Result{Name: string(scheduling.Nodes), Status: NotApplicable, Reason: s.title() + " asks for no pod"}
	}
	free, nodes := snapshot.Resources{}, 0
	for _, group := range room.Groups {
		scheduling.Add(free, group.Free, 1)
		nodes += group.Nodes
	}
	offer := fmt.Sprintf("the %s that it may use have free: %s", plural(nodes, "node"), scheduling.Describe(free))
	switch {
	case s.TakeTurns && room.AtMost > 0 && room.AtMost < pods && room.Placed >= max(1, room.Trials):
		f.warnf("%s: there is room for at most %d of its %s at a time; they take turns, so it runs longer; if they must run together, make it Indexed or a gang",
			s.title(), room.AtMost, plural(int(pods), "pod"))
		return conclude(scheduling.Nodes, &f, expected, fmt.Sprintf("starts: there is room for %d of its %s; %s", room.AtMost, plural(int(pods), "pod"), offer), "")
	case room.AtMost == 0 || !s.TakeTurns && room.AtMost < pods || room.AtMost >= pods && s.exceeds(free):
		s.explainShortage(&f, pods)
	case room.Placed < max(1, room.Trials):
		f.errorf("%s: cannot tell whether %s fit: there is room by count, but only %d of %d trial placements found it; "+
			"keep the smaller pods off the larger ones' nodes with a nodeSelector, or free more room",
			s.title(), plural(int(pods), "pod"), room.Placed, room.Trials)
	}
	seen := "fits: there is room for " + plural(int(pods), "pod")
	if room.Level != "" {
		seen += ", kept together by " + room.Level
	}
	return conclude(scheduling.Nodes, &f, expected, seen+"; "+offer, "")
}

// exceeds reports whether the pods together ask for more than is free.
func (s *submission) exceeds(free snapshot.Resources) bool {
	total := snapshot.Resources{}
	for _, set := range s.Pods {
		scheduling.Add(total, set.Requests, set.Count)
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(total)), func(name string) bool { return total[name] > free[name] })
}

func (s *submission) explainShortage(f *findings, pods int64) {
	room := s.Room
	where, remedy := "the nodes have", "wait for running work to end, or shrink it"
	if room.Level != "" {
		where = fmt.Sprintf("kept together by %s, whose largest domain has %s, there is", room.Level, plural(room.LargestDomain, "node"))
	}
	if s.earlier > 0 {
		where = "after the " + plural(s.earlier, "workload") + " before it, " + where
	}
	needed := pods
	if s.TakeTurns {
		needed = 1
	}
	if room.WhenIdle < needed {
		remedy = "idle nodes would not do either, so shrink it or add nodes"
	} else if spare := room.Spare; spare != nil && spare.AtMost < needed {
		remedy = "the platform's own pods (DaemonSets and static pods) leave too little even of idle nodes, so ask for less"
		if len(spare.Largest) > 0 {
			remedy += ": a node has at most " + scheduling.Describe(spare.Largest) + " left"
		}
	}
	f.failf("%s does not fit: %s room for at most %d of its %s; %s", s.title(), where, min(room.AtMost, pods-1), plural(int(pods), "pod"), remedy)
	for _, set := range s.Pods {
		var causes []string
		for _, cause := range slices.Sorted(maps.Keys(set.Barred)) {
			causes = append(causes, fmt.Sprintf("%d %s", set.Barred[cause], cause))
		}
		for _, resource := range slices.Sorted(maps.Keys(set.Short)) {
			causes = append(causes, fmt.Sprintf("%d short of %s", set.Short[resource], resource))
		}
		if set.Slots < set.Count && len(causes) > 0 {
			f.failf("%s: this template makes %s of %s, and there is room for %d (nodes: %s); ask for less, or select and tolerate more nodes",
				s.at(set.Line), plural(int(set.Count), "pod"), scheduling.Describe(set.Requests), set.Slots, strings.Join(causes, ", "))
		}
	}
}
