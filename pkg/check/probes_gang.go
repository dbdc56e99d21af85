package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func gangChecks() []definition {
	return []definition{
		definition{
			name: "gang-scheduling", phase: checkname.Conformance, requirement: "gang_scheduling",
			passes: "On each of KAI and Volcano in the recipe: the scheduler is healthy, a gang of three runs whole, and " +
				"of a gang of three with one pod that fits nowhere, none is bound.",
			inapplicable: "neither",
			probe:        &Probe{Name: "gangs", Deadline: 5 * time.Minute, Rights: gangRights},
		}.judgedBy(probeJudge{
			about: []string{kaiComponent, "volcano"}, schedulerTested: true, judge: (*probed).gangs,
			wants: "a gang that fits runs whole, and of a gang that cannot fit no pod is bound",
			next:  "See the scheduler's log and configuration; name another queue with --kai-queue or --volcano-queue.",
		}.inBothEditions()...),
		definition{
			name: "topology-placement", phase: checkname.Conformance, needsGPUNode: true,
			passes: "With one pod a node and the two largest NVLink cliques on offer, a gang that fills a clique lands in " +
				"one, and a gang of one more is held whole. With one clique it warns.",
			inapplicable: "no KAI",
			probe:        &Probe{Name: "placement", Deadline: 5 * time.Minute, Rights: placementRights},
		}.judgedBy(probeJudge{
			about: []string{kaiComponent}, schedulerTested: true, judge: (*probed).placement,
			wants: "a gang that requires one clique lands in one, and a gang larger than any clique is held whole",
			next:  "See 'kubectl get topologies.kai.scheduler', the nodes' nvidia.com/gpu.clique labels and the scheduler's log.",
		}.inBothEditions()...),
	}
}

const kaiPodGroups = "podgroups.scheduling.run.ai"

func gangRights(r *recipe.Recipe) []Right {
	return slices.Concat(
		with(r, kaiComponent, append(podRights(), allow(kaiPodGroups, "create"))...),
		with(r, "volcano", append(podRights(), allow("podgroups.scheduling.volcano.sh", "create"))...))
}

func placementRights(r *recipe.Recipe) []Right {
	return with(r, kaiComponent, append(podRights(), allow(kaiPodGroups, "create"), allow(kaiTopologyNeed().Type, "list"))...)
}

func (p *probed) gangs() string {
	var seen []string
	for _, c := range p.components(p.recipe) {
		if trial, tried := p.seen.Gangs[c.Name]; p.recorded(tried) {
			seen = append(seen, p.allOrNothing(c.Name, trial))
		}
	}
	return strings.Join(seen, "; ")
}

func (p *probed) allOrNothing(scheduler string, trial snapshot.GangTrial) string {
	fitting, oversized := trial.Fitting, trial.Oversized
	switch {
	case !p.recorded(fitting.Size > 0 && oversized.Size > 1):
	case oversized.Bound > 0:
		p.failf("%s bound %d of %d pods of a gang that cannot fit", scheduler, oversized.Bound, oversized.Size)
		return fmt.Sprintf("%s bound %d of an oversized gang of %d", scheduler, oversized.Bound, oversized.Size)
	case fitting.Running != fitting.Size:
		p.failf("%s ran only %d of %d pods of a gang that fits", scheduler, fitting.Running, fitting.Size)
	case oversized.Refused < 1:
		// Unbound pods show nothing unless the scheduler has looked at them.
		p.errorf("%s never said that it had tried the gang that cannot fit", scheduler)
	}
	return fmt.Sprintf("%s ran %d of a gang of %d, and bound none of an oversized gang of %d",
		scheduler, fitting.Running, fitting.Size, oversized.Size)
}

func (p *probed) placement() string {
	trial := p.seen.Placement
	if !p.recorded(trial != nil && len(trial.Cliques) > 0 && trial.Oversized.Size > slices.Max(trial.Cliques)) {
		return ""
	}
	seen := p.allOrNothing("kai-scheduler", *trial)
	if trial.Fitting.Bound > 0 && trial.Fitting.Cliques != 1 {
		p.failf("a gang that requires one clique lies in %d", trial.Fitting.Cliques)
	}
	if len(trial.Cliques) == 1 {
		p.warnf("only one clique could be used, so no gang had another to spill into")
	}
	return fmt.Sprintf("%s; the first lies in %d of %s", seen, trial.Fitting.Cliques, plural(len(trial.Cliques), "clique"))
}
