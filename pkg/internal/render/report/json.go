package report

import (
	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/jsondoc"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// JSON is a run's report for programs. The snapshot is nil if no cluster was looked at.
func JSON(r check.Report, s *snapshot.Snapshot) ([]byte, error) {
	out := struct {
		check.Report
		Cluster *snapshot.Fingerprint `json:"cluster,omitempty"`
		Notes   []string              `json:"notes,omitempty"`
	}{Report: r}
	if s != nil {
		out.Cluster, out.Notes = new(s.Fingerprint()), Caveats(s)
	}
	return jsondoc.Indented(out)
}
