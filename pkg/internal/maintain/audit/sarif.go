package audit

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/buildinfo"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/jsondoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

// The part of SARIF 2.1.0 that is written.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
		Properties  struct {
			Database Database `json:"database"`
		} `json:"properties"`

		known map[string]bool // the rules' ids
	}
	sarifInvocation struct {
		Successful bool `json:"executionSuccessful"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifRule struct {
		ID          string            `json:"id"`
		Description sarifText         `json:"shortDescription"`
		Properties  map[string]string `json:"properties"`
	}
	sarifResult struct {
		Rule         string             `json:"ruleId"`
		Level        string             `json:"level"`
		Message      sarifText          `json:"message"`
		Locations    []sarifLocation    `json:"locations"`
		Fingerprints map[string]string  `json:"partialFingerprints"`
		Suppressions []sarifSuppression `json:"suppressions,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
		} `json:"physicalLocation"`
	}
	sarifSuppression struct {
		Kind          string `json:"kind"`
		Justification string `json:"justification"`
	}
)

// finding is one result. part tells it from the image's others of that rule.
type finding struct {
	rule, title, part, text string
	severity                Severity
	ruledOut                string
}

// SARIF has a result for each gap too, so that a viewer never shows an image that was not audited as sound.
func (r *Report) SARIF() ([]byte, error) {
	run := sarifRun{Results: []sarifResult{}, Invocations: []sarifInvocation{{Successful: r.Summary.Incomplete == 0}}, known: map[string]bool{}}
	run.Tool.Driver.Name, run.Tool.Driver.Version, run.Tool.Driver.Rules = "aicr-bom", buildinfo.Version(), []sarifRule{}
	run.Properties.Database = r.Database
	for _, i := range r.Images {
		for _, gap := range i.Gaps {
			run.add(&i, finding{rule: "incomplete", title: "The image was not fully audited", part: gap.What, text: gap.String(), severity: High})
		}
		if s := i.Signature; s.severity() != "" {
			rule := "signature/" + string(s.State)
			if s.State == Unsigned && s.Required { // a rule has one severity
				rule = "signature/missing"
			}
			run.add(&i, finding{rule: rule, title: "The image has no trusted signature", text: "signature: " + s.String(), severity: s.severity()})
		}
		for _, list := range [][]Vulnerability{i.Vulnerabilities, i.RuledOut} {
			for _, v := range list {
				run.add(&i, finding{rule: v.ID, title: v.ID, part: v.Package + " " + v.Version, text: v.String(), severity: v.Severity, ruledOut: v.VEX})
			}
		}
	}
	return jsondoc.Indented(sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}})
}

// inSARIF keeps a text from being read as a link or a placeholder.
var inSARIF = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func (run *sarifRun) add(i *Image, f finding) {
	// GitHub reads a rule's severity from a score in CVSS's ranges.
	level, score := "error", "8.0"
	switch f.severity {
	case Critical:
		score = "9.5"
	case Medium:
		level, score = "warning", "5.5"
	case Low, Negligible:
		level, score = "note", "2.0"
	}
	if !run.known[f.rule] {
		run.known[f.rule] = true
		rule := sarifRule{ID: f.rule, Description: sarifText{f.title}, Properties: map[string]string{"security-severity": score}}
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, rule)
	}
	var location sarifLocation
	location.Physical.Artifact.URI = (&url.URL{Path: strings.ReplaceAll(i.Name, ":", "_")}).EscapedPath() // a port would read as a scheme
	name := i.Ref()
	if len(i.Tags) > 0 && i.Digest != "" {
		name += "@" + i.Digest
	}
	result := sarifResult{
		Rule: f.rule, Level: level, Message: sarifText{inSARIF.Replace(name + ": " + f.text)}, Locations: []sarifLocation{location},
		Fingerprints: map[string]string{"aicr/v1": oci.Hex(oci.Digest([]byte(i.Name + " " + cmp.Or(i.Digest, i.Ref()) + " " + f.rule + " " + f.part)))},
	}
	if f.ruledOut != "" {
		result.Suppressions = []sarifSuppression{{Kind: "external", Justification: f.ruledOut}}
	}
	run.Results = append(run.Results, result)
}
