package export

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/report"
)

// unchecked is the part of a requirement that its check does not show.
var unchecked = map[string]string{
	"driver_runtime_management": "that drivers are kept up to date",
	"ai_inference":              "weighted splitting, and routing by header",
	"ai_service_metrics":        "that a new workload's metrics are found",
	"robust_controller":         "that every operator reconciles a valid object",
}

// Submission is the files of a submission to the CNCF's Kubernetes AI Conformance program.
type Submission struct {
	Files map[string][]byte
	// Open are the requirements of the level MUST that are not marked as met.
	Open []string
}

// CNCF fills in the program's own checklist, whose texts must stay as they are, from trusted evidence.
func CNCF(r *evidence.Result, file string, checklist []byte) (*Submission, error) {
	root, err := yamldoc.Parse(file, checklist)
	if err != nil {
		return nil, err
	}
	s, found := &Submission{Files: map[string][]byte{}}, false
	for _, group := range cmp.Or(yamldoc.Get(root, "spec"), &yaml.Node{}).Content {
		for _, item := range group.Content {
			id := yamldoc.Text(item, "id")
			if id == "" || yamldoc.Get(item, "status") == nil || yamldoc.Get(item, "evidence") == nil || yamldoc.Get(item, "notes") == nil {
				continue
			}
			found = true
			a := answerFor(r, id)
			err = cmp.Or(err, yamldoc.Get(item, "status").Encode(a.status), yamldoc.Get(item, "evidence").Encode(a.evidence), yamldoc.Get(item, "notes").Encode(a.notes))
			if a.status != implemented && yamldoc.Text(item, "level") == "MUST" {
				s.Open = append(s.Open, id)
			}
		}
	}
	if !found {
		return nil, yamldoc.Errorf(file, 0, "this is no checklist; give an AIConformance-VERSION.yaml of github.com/cncf/k8s-ai-conformance")
	}
	wanted, ran := yamldoc.Text(yamldoc.Get(root, "metadata"), "kubernetesVersion"), r.Predicate.Fingerprint.KubernetesVersion
	if !strings.HasPrefix(ran, strings.TrimPrefix(wanted, "v")+".") {
		return nil, yamldoc.Errorf(file, 0, "this checklist is for Kubernetes %q, and the cluster ran %q; give the one for its version", wanted, ran)
	}
	var errs [2]error
	s.Files["PRODUCT.yaml"], errs[0] = yamldoc.Marshal(root)
	s.Files["junit.xml"], errs[1] = report.JUnit(r.Contents.Report)
	s.Files["e2e.log"] = []byte(report.Text(r.Contents.Report, r.Contents.Snapshot, false))
	return s, cmp.Or(err, errs[0], errs[1])
}

const implemented = "Implemented"

type answer struct {
	status, notes string
	evidence      []string
}

// answerFor leaves the status empty unless the evidence settles it.
func answerFor(r *evidence.Result, requirement string) answer {
	results, method := r.Contents.Report.Checks, r.Predicate.Method
	i := slices.IndexFunc(results, func(c check.Result) bool { d, _ := check.Lookup(c.Name); return d.Requirement == requirement })
	if i < 0 {
		return answer{notes: "No check of this was run."}
	}
	c := results[i]
	today, _ := check.Lookup(c.Name)
	a := answer{evidence: []string{"file://junit.xml", "file://e2e.log"}, notes: "aicr's check " + c.Name + " passed"}
	switch {
	case c.Status == check.Failed:
		a.status, a.notes = "Not Implemented", "aicr's check "+c.Name+" failed: "+c.Reason
	case c.Status != check.Passed:
		return answer{notes: "aicr's check " + c.Name + " is " + string(c.Status) + ": " + c.Reason}
	case r.Recipe == nil:
		a.notes += " by its signer's word, and cannot be replayed."
	case method.Simulated:
		a.notes += ", but on a simulated cluster."
	case c.Imported || slices.Contains(method.CustomProbes, c.Name):
		a.notes += ", but on a result or with an image that is not aicr's."
	case c.Revision != today.Revision:
		a.notes += ", but at an earlier revision, which showed less."
	case len(c.Warnings) > 0:
		a.notes += ", with a warning: " + c.Warnings[0]
	case unchecked[requirement] != "":
		a.notes += ". It does not show " + unchecked[requirement] + "."
	default:
		a.status, a.notes = implemented, a.notes+": "+c.Reason
	}
	return a
}
