// Package ctrf writes results in the Common Test Report Format.
package ctrf

import (
	"time"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/jsondoc"
)

// Report is a report in the Common Test Report Format.
type Report struct {
	ReportFormat string `json:"reportFormat"`
	SpecVersion  string `json:"specVersion"`
	Timestamp    string `json:"timestamp"`
	GeneratedBy  string `json:"generatedBy"`
	Results      struct {
		Tool struct {
			Name    string `json:"name"`
			Version string `json:"version"`
		} `json:"tool"`
		Summary Summary `json:"summary"`
		Tests   []Test  `json:"tests"`
	} `json:"results"`
}

// Summary counts a report's tests. Start and Stop are in milliseconds since 1970.
type Summary struct {
	Tests   int   `json:"tests"`
	Passed  int   `json:"passed"`
	Failed  int   `json:"failed"`
	Skipped int   `json:"skipped"`
	Pending int   `json:"pending"`
	Other   int   `json:"other"`
	Start   int64 `json:"start"`
	Stop    int64 `json:"stop"`
}

// Test is one check. RawStatus is our own status, of which CTRF's are coarser.
type Test struct {
	Name      string   `json:"name"`
	Status    string   `json:"status"`
	RawStatus string   `json:"rawStatus,omitempty"`
	Duration  int      `json:"duration"`
	Suite     []string `json:"suite"`
	Message   string   `json:"message,omitempty"`
}

// Marshal writes results. The same arguments give the same bytes.
func Marshal(results []check.Result, at time.Time, version string) ([]byte, error) {
	out := Report{ReportFormat: "CTRF", SpecVersion: "0.0.1", Timestamp: at.UTC().Format(time.RFC3339), GeneratedBy: "aicr"}
	out.Results.Tool.Name, out.Results.Tool.Version = "aicr", version
	out.Results.Tests = []Test{}
	count := map[string]int{}
	for _, r := range results {
		test := Test{Name: r.Name, Status: status(r), RawStatus: string(r.Status), Suite: []string{r.Phase}, Message: r.Reason}
		out.Results.Tests = append(out.Results.Tests, test)
		count[test.Status]++
	}
	out.Results.Summary = Summary{
		Tests: len(results), Passed: count["passed"], Failed: count["failed"], Skipped: count["skipped"], Other: count["other"],
		Start: at.UnixMilli(), Stop: at.UnixMilli(),
	}
	return jsondoc.Indented(out)
}

func status(r check.Result) string {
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
