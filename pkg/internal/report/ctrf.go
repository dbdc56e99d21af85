package report

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/check"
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
	return Indented(out)
}

// Indented is v as JSON with an indent of two and a final newline.
func Indented[T any](v T) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // constraints are full of ">="
	encoder.SetIndent("", "  ")
	err := encoder.Encode(v)
	return out.Bytes(), err
}

// CTRFReport is a report in the Common Test Report Format.
type CTRFReport struct {
	ReportFormat string `json:"reportFormat"`
	SpecVersion  string `json:"specVersion"`
	Timestamp    string `json:"timestamp"`
	GeneratedBy  string `json:"generatedBy"`
	Results      struct {
		Tool struct {
			Name    string `json:"name"`
			Version string `json:"version"`
		} `json:"tool"`
		Summary CTRFSummary `json:"summary"`
		Tests   []CTRFTest  `json:"tests"`
	} `json:"results"`
}

// CTRFSummary counts a report's tests. Start and Stop are in milliseconds since 1970.
type CTRFSummary struct {
	Tests   int   `json:"tests"`
	Passed  int   `json:"passed"`
	Failed  int   `json:"failed"`
	Skipped int   `json:"skipped"`
	Pending int   `json:"pending"`
	Other   int   `json:"other"`
	Start   int64 `json:"start"`
	Stop    int64 `json:"stop"`
}

// CTRFTest is one check. RawStatus is our own status, of which CTRF's are coarser.
type CTRFTest struct {
	Name      string   `json:"name"`
	Status    string   `json:"status"`
	RawStatus string   `json:"rawStatus,omitempty"`
	Duration  int      `json:"duration"`
	Suite     []string `json:"suite"`
	Message   string   `json:"message,omitempty"`
}

// CTRF writes results. The same arguments give the same bytes.
func CTRF(results []check.Result, at time.Time, version string) ([]byte, error) {
	out := CTRFReport{ReportFormat: "CTRF", SpecVersion: "0.0.1", Timestamp: at.UTC().Format(time.RFC3339), GeneratedBy: "aicr"}
	out.Results.Tool.Name, out.Results.Tool.Version = "aicr", version
	out.Results.Tests = []CTRFTest{}
	count := map[string]int{}
	for _, r := range results {
		test := CTRFTest{Name: r.Name, Status: ctrfStatus(r), RawStatus: string(r.Status), Suite: []string{r.Phase}, Message: r.Reason}
		out.Results.Tests = append(out.Results.Tests, test)
		count[test.Status]++
	}
	out.Results.Summary = CTRFSummary{
		Tests: len(results), Passed: count["passed"], Failed: count["failed"], Skipped: count["skipped"], Other: count["other"],
		Start: at.UnixMilli(), Stop: at.UnixMilli(),
	}
	return Indented(out)
}

func ctrfStatus(r check.Result) string {
	switch {
	case r.Status == check.Passed:
		return "passed"
	case r.Status == check.Failed && r.Counts():
		return "failed"
	case r.Status == check.NotApplicable || r.Omitted:
		return "skipped"
	}
	return "other"
}
