package evidence

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/jsondoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func compareBOM(b *Bundle, r *recipe.Recipe, s *snapshot.Snapshot) error {
	part := b.predicate.Revisions.bom()
	if !part.known() {
		return nil // the caller says so
	}
	want, err := bomWriters[part.revision-1](r, s)
	if err != nil {
		return invalidf("%v", err)
	}
	if got := b.files[bomFile]; !bytes.Equal(got, want) && !jsondoc.Same(got, want) {
		return invalidf("%s is missing, or is not the BOM that the recipe and the snapshot give", bomFile)
	}
	return nil
}

// compareCTRF is strict about results and not about wording, which changes
// between releases. What aicr shows is always replay's wording.
func (c *Contents) compareCTRF(b *Bundle) error {
	if part := b.predicate.Revisions.ctrf(); !part.known() {
		c.unknownParts, c.skipped = append(c.unknownParts, part), append(c.skipped, "the CTRF")
		return nil
	}
	want, err := resultFiles(c.Report, b.predicate)
	if err != nil {
		return invalidf("%v", err)
	}
	for _, phase := range append(checkname.Phases(), checkname.Workload) {
		path := ctrfFile(phase)
		got, present := b.files[path]
		switch {
		case want[path] == nil && present:
			return invalidf("%s is no part of this bundle, so nothing vouches for what it says", path)
		case bytes.Equal(got, want[path]):
		case sameResults(got, want[path]):
		case sameResults(got, want[path], "message"):
			c.reworded = true
		case slices.ContainsFunc(c.Unreplayed, func(claim CheckClaim) bool { return claim.Phase == phase }):
			c.skipped = append(c.skipped, path) // a check that we lack may be reported otherwise than we would
		default:
			return invalidf("%s is missing, or does not have the results that replay gives", path)
		}
	}
	return nil
}

// sameResults compares two CTRF reports, with their tests in any order and less those keys.
func sameResults(a, b []byte, except ...string) bool {
	x, y := sortedReport(a, except), sortedReport(b, except)
	return x != nil && reflect.DeepEqual(x, y)
}

// sortedReport keeps every other key, known or not. It is nil for what is no report.
func sortedReport(data []byte, except []string) map[string]any {
	tree, err := jsondoc.Tree(data)
	if err != nil {
		return nil
	}
	doc, _ := tree.(map[string]any)
	results, _ := doc["results"].(map[string]any)
	tests, _ := results["tests"].([]any)
	for _, test := range tests {
		fields, _ := test.(map[string]any)
		for _, key := range except {
			delete(fields, key)
		}
	}
	// A map is printed in the order of its keys.
	slices.SortFunc(tests, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return doc
}
