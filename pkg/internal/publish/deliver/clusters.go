package deliver

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
)

// ClustersIn returns those that a pointer names, "" for none. Any other input is one bundle, and has no list.
func ClustersIn(input string) []string {
	if strings.EqualFold(filepath.Ext(input), ".tar") {
		return nil
	}
	pointer, _ := ReadPointer(input) // opening it tells what is wrong
	var names []string
	for _, a := range cmp.Or(pointer, &evidence.Pointer{}).Attestations {
		names = append(names, a.Cluster)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// OpenOfOneCluster is [evidence.Open] for a command whose answer for one cluster would be taken for the fleet's.
func OpenOfOneCluster(ctx context.Context, input string, registry evidence.Registry) (*evidence.Bundle, error) {
	if names := ClustersIn(input); len(names) > 1 {
		return nil, fmt.Errorf("%s has the clusters %q; give one's REPOSITORY@DIGEST, or the archive of \"aicr evidence save --cluster-name\"", input, names)
	}
	return evidence.Open(ctx, input, registry)
}
