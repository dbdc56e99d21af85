package gate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// Fleet is how each cluster stands with each recipe that it has evidence of.
type Fleet struct {
	At       time.Time  `json:"checkedAt"`
	Clusters []FleetRow `json:"clusters"`
}

// FleetRow is one cluster and one recipe.
type FleetRow struct {
	evidence.ClusterResult
	Recipe string `json:"recipe"`
}

// ListFleet verifies every pointer. One of a recipe that the catalog lacks is not checked for freshness.
func ListFleet(ctx context.Context, c *recipe.Catalog, folders []Folder, v evidence.Verifier) (*Fleet, error) {
	s, err := readSide(c, folders)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	names := slices.Sorted(maps.Keys(s.pointers))
	found := make([][]evidence.ClusterResult, len(names))
	var g errgroup.Group
	g.SetLimit(concurrency)
	for i, name := range names {
		g.Go(func() error { found[i] = s.clustersOf(ctx, v, name); return nil })
	}
	_ = g.Wait() // each error is a row

	fleet := &Fleet{At: checkedAt(v), Clusters: []FleetRow{}}
	for i, name := range names {
		for _, cluster := range found[i] {
			cluster.Reason = withoutFlags(cluster.Reason)
			fleet.Clusters = append(fleet.Clusters, FleetRow{cluster, name})
		}
	}
	slices.SortStableFunc(fleet.Clusters, func(a, b FleetRow) int { return cmp.Compare(a.Name, b.Name) })
	return fleet, nil
}

func (s *side) clustersOf(ctx context.Context, v evidence.Verifier, name string) []evidence.ClusterResult {
	var r *evidence.Result
	err := s.pointers[name].err
	switch {
	case err != nil:
	case s.leaves[name] != nil:
		r, err = s.verifyOne(ctx, v, name)
	default:
		r, err = v.VerifyPointer(ctx, s.pointers[name].merged)
	}
	switch {
	case err != nil:
		return []evidence.ClusterResult{{Outcome: pointerInvalid, Reason: err.Error()}}
	case len(r.Clusters) == 0:
		return []evidence.ClusterResult{{Outcome: r.Outcome, Reason: r.Reason, Date: r.Date, Digest: r.Digest}}
	}
	return r.Clusters
}

// Warnings counts the rows that show no pass.
func (f *Fleet) Warnings() int {
	return len(slices.DeleteFunc(slices.Clone(f.Clusters), func(r FleetRow) bool { return r.Outcome == evidence.Passed }))
}

// Text is a table, and then why each row that is no pass is none.
func (f *Fleet) Text() []byte {
	var out, reasons strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CLUSTER\tRECIPE\tSTATE\tAGE")
	for _, r := range f.Clusters {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", safetext.Terminal(r.Title()), safetext.Terminal(r.Recipe), r.Outcome, age(r.Date, f.At))
		if r.Outcome != evidence.Passed {
			reasons.WriteString(safetext.Wrap("", r.Title()+", "+r.Recipe+": "+r.Reason))
		}
	}
	_ = table.Flush() // it writes to memory
	fmt.Fprintf(&out, "\n%s%d of %d passed\n", reasons.String(), len(f.Clusters)-f.Warnings(), len(f.Clusters))
	return []byte(out.String())
}
