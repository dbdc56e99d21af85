// Package report writes the results of checks for people and for programs.
package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Text is a run's report for a terminal. The snapshot is nil if no cluster was looked at.
func Text(r check.Report, s *snapshot.Snapshot, colour bool) string {
	var out strings.Builder
	if r.Recipe.Name != "" {
		out.WriteString(safetext.Wrap("Recipe   ", r.Recipe.Name))
		if r.Recipe.Profile != "" {
			out.WriteString(safetext.Wrap("Profile  ", r.Recipe.Profile))
		}
		out.WriteString(safetext.Wrap("Digest   ", r.Recipe.Digest))
	}
	if s != nil {
		out.WriteString(safetext.Wrap("Cluster  ", Cluster(s.Fingerprint())))
		for _, caveat := range Caveats(s) {
			out.WriteString(safetext.Wrap("Note     ", caveat))
		}
	}
	out.WriteString(Checks(r.Checks, colour))
	if r.Survey != nil {
		out.WriteString(notJudged(r.Survey.NotJudged))
	}
	headline := string(r.Verdict)
	if r.Verdict != check.VerdictFailed && r.Warned() {
		headline += ", with warnings"
	}
	verdict := safetext.Wrap("Verdict: ", fmt.Sprintf("%s (%s)", headline, Totals(r.Checks)))
	out.WriteString("\n" + paint(verdict, string(r.Verdict), colour))
	if r.Survey != nil {
		out.WriteString(nextStep(r.Survey))
	}
	return strings.TrimLeft(out.String(), "\n")
}

// Cluster describes a fingerprint in a line.
func Cluster(f snapshot.Fingerprint) string {
	parts := []string{f.Service, strings.Join(strings.Fields(fmt.Sprintf("%d of %d nodes with %s GPUs", f.GPUNodes, f.Nodes, f.Accelerator)), " "),
		strings.TrimSpace(f.OS + " " + f.OSVersion)}
	if f.KubernetesVersion != "" {
		parts = append(parts, "Kubernetes "+f.KubernetesVersion)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// Caveats are what a reader must know of how a snapshot was made.
func Caveats(s *snapshot.Snapshot) []string {
	var caveats []string
	if s.Fingerprint().Simulated {
		caveats = append(caveats, "The cluster is simulated: some nodes have no real kubelet or GPU.")
	}
	if len(s.Metadata.NodeSelector) > 0 {
		caveats = append(caveats, fmt.Sprintf("A node selector left out %d of the GPU nodes.", s.Metadata.LeftOut))
	}
	if s.Metadata.Imported {
		caveats = append(caveats, "The snapshot is NVIDIA/aicr's: its OS and kernel facts are one node's.")
	}
	if lacks := s.Outdated(); lacks != "" && !s.Metadata.Imported {
		caveats = append(caveats, "An earlier aicr took the snapshot, so it lacks "+lacks+".")
	}
	if s.Metadata.Unconfirmed {
		caveats = append(caveats, "Parts were read live, and nothing shows that this is the snapshot's cluster.")
	}
	return caveats
}

// Label is the word that stands for a result: its status, or "warning" for a shortfall that does not count.
func Label(r check.Result) string {
	if !r.Counts() && (r.Status == check.Failed || r.Status == check.Error) {
		return "warning"
	}
	return string(r.Status)
}

// Totals counts results by their label: "9 passed, 1 failed".
func Totals(results []check.Result) string {
	count := map[string]int{}
	for _, r := range results {
		count[Label(r)]++
	}
	var parts []string
	for _, label := range []string{"passed", "failed", "error", "warning", "not-applicable", "not-run"} {
		if count[label] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count[label], label))
		}
	}
	return strings.Join(parts, ", ")
}

// paint colours the first label in text.
func paint(text, label string, colour bool) string {
	code := map[string]string{"passed": "32", "failed": "1;31", "error": "1;33", "warning": "33", "incomplete": "33"}[label]
	if !colour || code == "" {
		return text
	}
	return strings.Replace(text, label, "\x1b["+code+"m"+label+"\x1b[0m", 1)
}
