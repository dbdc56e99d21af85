package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// probeJudge is one revision of a check that judges what a probe saw.
type probeJudge struct {
	name        string // the check's, set by judgedBy
	wants, next string
	bounds      []string
	edition     edition
	// about names components. The check applies if the recipe has one, and those that it has must be healthy.
	about []string
	// through is like about, but for a component whose health other checks judge.
	through string
	// inapplicable gives any other reason why the check does not apply, or "".
	inapplicable func(*probed) string
	// schedulerTested makes a pod that is not scheduled a fault, where otherwise it leaves the check undecided.
	schedulerTested bool
	// judge is called if nothing stopped the probe. It returns what was seen.
	judge func(*probed) string
}

// probed is a probeJudge at work.
type probed struct {
	input
	findings
	probeJudge
	attempt snapshot.Attempt
	seen    *snapshot.Probes
	// unable is why the check could not be made, and advice the step after that or after an error.
	unable, advice string
	figures        []Figure
	// givenEndpoint is set for a measurement that nothing ties to the cluster.
	givenEndpoint bool
}

func (c probeJudge) inBothEditions() []probeJudge {
	second := c
	second.edition = secondEdition
	return []probeJudge{c, second}
}

// thenBy gives c, and a second revision that wants more of the same probe.
func (c probeJudge) thenBy(judge func(*probed) string, wants string) []probeJudge {
	second := c
	second.judge, second.wants = judge, wants
	return []probeJudge{c, second}
}

// judgedBy gives the check of a probe its revisions, the first first.
func (d definition) judgedBy(judges ...probeJudge) definition {
	for _, j := range judges {
		j.name = d.name
		d.revisions = append(d.revisions, revision{edition: j.edition, bounds: j.bounds, judge: j.result})
	}
	own, latest := d.needs, judges[len(judges)-1]
	d.needs = func(r *recipe.Recipe) snapshot.Needs {
		needs := snapshot.Needs{Words: []string{d.name}}
		for _, component := range latest.components(r) {
			needs.Add(healthNeeds(component))
		}
		if own != nil {
			needs.Add(own(r))
		}
		return needs
	}
	return d
}

func (c probeJudge) components(r *recipe.Recipe) []recipe.Component {
	return slices.DeleteFunc(slices.Clone(r.Components), func(other recipe.Component) bool { return !slices.Contains(c.about, other.Name) })
}

func (c probeJudge) result(in input) Result {
	p := &probed{input: in, findings: in.findings(), probeJudge: c, seen: in.snapshot.Probes, attempt: in.snapshot.Probes.Attempts[c.name]}
	if why := p.whyNotApplicable(); why != "" {
		return notApplicable(why)
	}
	for _, component := range c.components(in.recipe) {
		p.running(in.snapshot, component)
		p.resources(in.snapshot, component)
	}
	seen := ""
	if p.attempt.Obstacle == "" {
		seen = c.judge(p)
	} else {
		p.stopped(p.attempt.Obstacle, "", p.attempt.Detail)
	}
	r := p.findings.result(p.wants, seen, p.next)
	switch {
	case r.Status == Passed && p.unable != "":
		r.Status, r.Reason, r.Next = NotRun, p.unable, p.advice
	case r.Status == Error:
		r.Next = cmp.Or(p.advice, r.Next)
	}
	r.Seen, r.Figures, r.Imported = cmp.Or(seen, r.Reason), p.figures, p.givenEndpoint || p.seen.AllReduce[c.name].Imported
	return r
}

func (p *probed) whyNotApplicable() string {
	switch {
	case p.through != "" && p.recipe.Component(p.through) == nil:
		return "the recipe does not install " + p.through
	case len(p.about) > 0 && len(p.components(p.recipe)) == 0:
		return "the recipe does not install " + strings.Join(p.about, " or ")
	case p.inapplicable != nil:
		return p.inapplicable(p)
	}
	return ""
}

// detailed adds what only the local snapshot has.
func detailed(text, detail string) string {
	if detail == "" {
		return text
	}
	return text + ": " + detail
}

// stopped records an obstacle as a failure, as an error, or as a check that could not be made.
func (p *probed) stopped(obstacle snapshot.Obstacle, where, detail string) {
	say := func(record func(string, ...any), text, advice string) {
		record("%s", detailed(text+where, detail))
		p.advice = advice
	}
	unable := func(format string, args ...any) { p.unable = fmt.Sprintf(format, args...) }
	unscheduled := p.errorf
	if p.schedulerTested {
		unscheduled = p.failf
	}
	const freeNodes = "Free or uncordon a GPU node, or tolerate its taints with --toleration."
	switch obstacle {
	case snapshot.ObstaclePodFailed:
		say(p.failf, "a pod failed", "")
	case snapshot.ObstacleAbsent:
		say(p.failf, "something that the recipe needs is missing", "")
	case snapshot.ObstacleUnschedulable, snapshot.ObstacleIgnored:
		say(unscheduled, "a pod was not scheduled", freeNodes)
	case snapshot.ObstacleNoNodes:
		say(unable, "it could use "+covered(p.attempt.Coverage), freeNodes)
		if p.attempt.Coverage != nil && p.attempt.Coverage.Divided > 0 {
			p.advice = "It needs nodes with whole GPUs: without MPS, time-slicing or MIG. If there are none, leave it out with --skip-check."
		}
	case snapshot.ObstacleNoEndpoint:
		say(unable, "no endpoint serves the model", "Deploy the recipe's model, or name its URL with --inference-endpoint.")
	case snapshot.ObstacleForbidden:
		say(p.errorf, "a request was forbidden", "'aicr rbac -r RECIPE' prints the role that is needed.")
	case snapshot.ObstacleImage:
		say(p.errorf, "an image could not be pulled", "Name a mirror with --image-registry or --probe-image, and its credentials with --pull-secret.")
	case snapshot.ObstacleDeadline:
		say(p.errorf, "the probe ran out of time", "Give it longer with --timeout, and look at its pods with --no-cleanup.")
	case snapshot.ObstacleUnreachable:
		say(p.errorf, "the endpoint could not be reached", "Check that it is up, and that no firewall or network policy is in the way.")
	case snapshot.ObstacleNoRows:
		say(p.errorf, "the log has no result rows", "Read the log for why all_reduce_perf printed no table.")
	case snapshot.ObstacleOutput:
		say(p.errorf, "a pod's output could not be read", "Read the log, and check any image given with --probe-image.")
	default:
		say(p.errorf, "a request to the API server failed", "Run validate again.")
	}
}

// recorded guards against a record that names an attempt and lacks its observation.
func (p *probed) recorded(ok bool) bool {
	if !ok {
		p.errorf("the snapshot lacks the probe's observation")
		p.advice = "Run validate again."
	}
	return ok
}

// covered is "1 of 2 GPU nodes (1 cordoned)".
func covered(c *snapshot.Coverage) string {
	c = cmp.Or(c, &snapshot.Coverage{})
	total, causes := c.Used, []string(nil)
	for _, out := range []struct {
		nodes int
		why   string
	}{
		{c.NotReady, "not ready"}, {c.Cordoned, "cordoned"}, {c.Tainted, "tainted"}, {c.NoGPU, "without an allocatable GPU"},
		{c.Divided, "with shared GPUs or MIG"}, {c.Busy, "busy"}, {c.Unlike, "of another shape or clique"}, {c.Unselected, "not selected"},
	} {
		if total += out.nodes; out.nodes > 0 {
			causes = append(causes, fmt.Sprint(out.nodes, " ", out.why))
		}
	}
	text := fmt.Sprintf("%d of %s", c.Used, plural(total, "GPU node"))
	if len(causes) > 0 {
		text += " (" + strings.Join(causes, ", ") + ")"
	}
	return text
}
