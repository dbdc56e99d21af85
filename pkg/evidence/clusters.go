package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"
)

const noName = "(no name)"

var clusterName = regexp.MustCompile(`^([a-z0-9]([a-z0-9._-]{0,61}[a-z0-9])?)?$`)

// CheckClusterName refuses a name that evidence cannot have. The empty one is none.
// Capitals are refused since East and east would be two clusters.
func CheckClusterName(name string) error {
	if !clusterName.MatchString(name) {
		return fmt.Errorf("%.70q is no name for a cluster; use up to 63 lower-case letters and digits, with . _ or - between them", name)
	}
	return nil
}

// ClusterResult is how the evidence of one cluster stands.
type ClusterResult struct {
	// Name is empty for the evidence that names no cluster.
	Name    string    `json:"name"`
	Outcome Outcome   `json:"outcome,omitempty"`
	Reason  string    `json:"reason,omitempty"`
	Date    time.Time `json:"date,omitzero"`
	Digest  string    `json:"bundleDigest,omitempty"`
	// Signer is a trusted one if there is any.
	Signer string `json:"signer,omitempty"`
}

// Title is the name, or words for its lack.
func (c ClusterResult) Title() string { return cmp.Or(c.Name, noName) }

// cluster goes by the pointer only where the bundle could not be read.
func (c candidate) cluster() string {
	switch {
	case c.bundle != nil:
		return c.bundle.predicate.Cluster
	case len(c.entries) > 0:
		return c.entries[0].Cluster
	}
	return ""
}

// ofWanted keeps the candidates of the cluster that was asked for, if one was.
func (v *verification) ofWanted(candidates []candidate) ([]candidate, error) {
	if v.cluster == "" {
		return candidates, nil
	}
	// What cannot be read, and that no pointer describes, may be of any cluster.
	kept := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool {
		return c.cluster() != v.cluster && (c.bundle != nil || len(c.entries) > 0)
	})
	if len(kept) > 0 {
		return kept, nil
	}
	names := slices.Sorted(maps.Keys(perCluster(candidates)))
	names[0] = cmp.Or(names[0], noName)
	return nil, fmt.Errorf("there is no evidence of the cluster %q; there is of %s", v.cluster, list(names))
}

func perCluster(candidates []candidate) map[string][]candidate {
	groups := map[string][]candidate{}
	for _, c := range candidates {
		groups[c.cluster()] = append(groups[c.cluster()], c)
	}
	return groups
}

// decide picks the bundle that speaks for a pointer: that of the cluster which stands worst.
func (v *verification) decide(candidates []candidate) candidate {
	byCluster := perCluster(candidates)
	if len(byCluster[""]) == len(candidates) {
		return v.decideOne(candidates)
	}
	var deciding []candidate
	var all []ClusterResult
	for _, name := range slices.Sorted(maps.Keys(byCluster)) {
		c := v.decideOne(byCluster[name])
		deciding = append(deciding, c)
		one := ClusterResult{Name: name, Outcome: c.result.Outcome, Reason: c.result.Reason, Date: c.result.Date, Digest: c.result.Digest}
		if len(c.result.Signers) > 0 {
			one.Signer = c.result.Signers[0].String()
		}
		all = append(all, one)
	}
	worst := slices.MinFunc(deciding, func(a, b candidate) int {
		return cmp.Or(a.weight()-b.weight(), a.result.Outcome.rank()-b.result.Outcome.rank(),
			a.passesUntil().Compare(b.passesUntil()), b.result.Date.Compare(a.result.Date))
	})
	r := worst.result
	r.Clusters = all
	for _, other := range all {
		switch {
		case len(all) == 1:
		case other.Name == worst.cluster():
			r.Reason = fmt.Sprintf("cluster %s: %s", other.Title(), r.Reason)
		case other.Outcome != Passed:
			r.warnf("cluster %s is %s: %s", other.Title(), other.Outcome, other.Reason)
		}
	}
	return worst
}

// passesUntil lets the pass that ends first speak for the others, since the pointer's ends with it.
func (c candidate) passesUntil() time.Time {
	if c.result.Outcome != Passed {
		return never
	}
	return cmp.Or(c.result.Expires, never)
}

// weight orders the clusters. A pass gives way to what a trusted signer said, or may
// have said, against the recipe; but not to a stranger, nor to a pass for another version.
func (c candidate) weight() int {
	switch outcome := c.result.Outcome; {
	case outcome == Passed:
		return 2
	case outcome == Stale:
		return 3
	case outcome.Trusted():
		return 0
	case c.isInDoubt():
		return 1
	}
	return 4
}
