package evidence

import (
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/check"
)

// checkCurrent holds what a bundle recorded to this release's own checks, so
// that neither age nor a claim of an earlier revision escapes a mended check.
func (v *verification) checkCurrent(r *Result) {
	failures, gaps := r.Contents.byCurrentChecks()
	switch {
	case len(failures) > 0:
		r.fail("current", Failed, "today's checks fail on what it recorded: %s", strings.Join(failures, "; "))
	case len(gaps) > 0 && v.RequireCurrentChecks:
		r.fail("current", Refused, "the policy has requireCurrentChecks, and it lacks what today's checks want: %s; validate again", list(gaps))
	case len(gaps) > 0:
		r.skip("current", "today's checks find no fault in what it recorded, but want more")
		r.warnf("it lacks what today's checks want: %s; the policy's requireCurrentChecks would refuse that", list(gaps))
	default:
		r.pass("current", "today's checks find nothing more in what it recorded")
	}
}

// byCurrentChecks returns what this release's checks fail, and what they cannot
// tell, beyond what the bundle's own results say.
func (c *Contents) byCurrentChecks() (failures, gaps []string) {
	then := map[string]check.Status{}
	for _, result := range c.Report.Checks {
		then[result.Name] = result.Status
	}
	for _, now := range c.current.Checks {
		was, judged := then[now.Name]
		switch {
		case !now.Counts() || now.Omitted && judged || c.unreplayed(now.Name) || was == now.Status:
		case now.Status == check.Failed:
			failures = append(failures, now.Name+": "+now.Reason)
		case !shown(now.Status) && (!judged || shown(was)):
			gaps = append(gaps, now.Name+" ("+now.Reason+")")
		}
	}
	if lacks := c.Snapshot.Outdated(); lacks != "" {
		gaps = append(gaps, lacks)
	}
	if c.Report.Verdict == check.VerdictPassed && c.current.Verdict == check.VerdictIncomplete && !c.current.Undecided() && len(c.Unreplayed) == 0 {
		gaps = append(gaps, "a check of the components' health")
	}
	return failures, gaps
}
