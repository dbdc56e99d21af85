package evidence

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"
)

// Limits narrow what a key or an identity is trusted for.
//
// From and Until bound the time of a signature's signed timestamp. A signature
// without one counts only while the verifier's own clock is within them: the
// dates in a bundle are whatever the key's holder wrote.
type Limits struct {
	// Recipes are names, in which * stands for any text; every recipe if empty.
	Recipes []string `yaml:"recipes,omitempty"`
	// Clusters are names in the same form. With any, evidence that names no cluster is not trusted.
	Clusters []string `yaml:"clusters,omitempty"`
	// From and Until are days in UTC, such as 2026-12-31, or times of RFC 3339. Both are included.
	From  string `yaml:"from,omitempty"`
	Until string `yaml:"until,omitempty"`
}

// never is later than any date of a policy.
var never = time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)

// scope is Limits, made ready to apply.
type scope struct {
	Limits
	from, until time.Time
}

func (l *Limits) parse() (scope, error) {
	s := scope{Limits: *cmp.Or(l, &Limits{}), until: never}
	err := cmp.Or(checkPatterns("recipe", s.Recipes, "h100-*"), checkPatterns("cluster", s.Clusters, "west-*"))
	if s.From != "" && err == nil {
		s.from, err = parseDate("only.from", s.From, 0)
	}
	if s.Until != "" && err == nil {
		s.until, err = parseDate("only.until", s.Until, 24*time.Hour-time.Nanosecond)
	}
	if err == nil && s.until.Before(s.from) {
		err = fmt.Errorf("only.until, %s, is before only.from, %s", s.Until, s.From)
	}
	return s, err
}

func checkPatterns(of string, patterns []string, example string) error {
	if patterns != nil && len(patterns) == 0 {
		return fmt.Errorf("only.%ss is empty: name a %[1]s, or remove the entry to trust it for none", of)
	}
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			return fmt.Errorf("only.%ss must be names or patterns, such as %s, not %q", of, example, pattern)
		}
	}
	return nil
}

// isAmong is true of any name if there is no pattern.
func isAmong(name string, patterns []string) bool {
	return len(patterns) == 0 || name != "" && slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, name) // parse checked the pattern
		return ok
	})
}

// topic is what a signer must be trusted for.
type topic struct{ recipe, cluster string }

// parseDate gives a bare day that time of day.
func parseDate(key, text string, timeOfDay time.Duration) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, text)
	if err == nil {
		return day.Add(timeOfDay), nil
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return at, fmt.Errorf("%s must be a date such as 2026-12-31 or 2026-12-31T18:00:00Z, not %q", key, text)
	}
	return at, nil
}

// excludes says why a signature is outside the scope, or "". signedAt is zero if it has no signed timestamp.
func (s scope) excludes(t topic, signedAt, now time.Time) string {
	switch {
	case !isAmong(t.recipe, s.Recipes):
		return fmt.Sprintf("is trusted only for %s, not for %s", list(s.Recipes), t.recipe)
	case !isAmong(t.cluster, s.Clusters):
		return fmt.Sprintf("is trusted only for the cluster %s, not for %s", list(s.Clusters), cmp.Or(t.cluster, noName))
	}
	at, when := signedAt, "it signed at "+signedAt.UTC().Format(time.RFC3339)
	if signedAt.IsZero() {
		at, when = now, "no signed timestamp shows when it signed"
	}
	switch {
	case at.Before(s.from):
		return fmt.Sprintf("is trusted only from %s, and %s", s.From, when)
	case at.After(s.until):
		return fmt.Sprintf("was trusted only until %s, and %s", s.Until, when)
	}
	return ""
}

// end is when a signature within the scope stops counting.
func (s scope) end(signedAt time.Time) time.Time {
	if signedAt.IsZero() {
		return s.until
	}
	return never
}
