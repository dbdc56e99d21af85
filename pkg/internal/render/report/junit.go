package report

import (
	"encoding/xml"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/check"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a suite for each phase. A check that was asked for and did not run is an error, not a skip.
func JUnit(r check.Report) ([]byte, error) {
	all := junitSuites{junitCounts: junitCounts{Name: r.Recipe.Name}}
	for _, result := range r.Checks {
		n := len(all.Suites)
		if n == 0 || all.Suites[n-1].Name != result.Phase {
			all.Suites = append(all.Suites, junitSuite{junitCounts: junitCounts{Name: result.Phase}})
		}
		suite, test := &all.Suites[len(all.Suites)-1], junitCaseOf(result)
		suite.Cases = append(suite.Cases, test)
		suite.count(test)
		all.count(test)
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	return []byte(xml.Header + string(data) + "\n"), err
}

func junitCaseOf(r check.Result) junitCase {
	test := junitCase{Name: r.Name, Class: r.Phase, Output: strings.Join(r.Warnings, "\n")}
	note := &junitNote{Message: r.Reason, Text: strings.TrimSpace(strings.Join(r.Findings, "\n") + "\n" + r.Next)}
	switch {
	case r.Status == check.Passed:
	case r.Status == check.NotApplicable || r.Omitted || !r.Counts():
		note.Message = Label(r) + ": " + r.Reason
		test.Skipped = note
	case r.Status == check.Failed:
		test.Failure = note
	default:
		test.Error = note
	}
	return test
}

func (c *junitCounts) count(test junitCase) {
	c.Tests++
	switch {
	case test.Failure != nil:
		c.Failures++
	case test.Error != nil:
		c.Errors++
	case test.Skipped != nil:
		c.Skipped++
	}
}
