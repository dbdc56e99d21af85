package evidence

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Predicate is what a bundle claims. It is the bundle's manifest.json and the
// predicate of its statement at once, so the two cannot tell different stories
// and anyone who has the bundle can sign it.
type Predicate struct {
	SchemaVersion string    `json:"schemaVersion"`
	AttestedAt    time.Time `json:"attestedAt"`
	AicrVersion   string    `json:"aicrVersion"`
	Revisions     Revisions `json:"revisions,omitzero"`
	// Cluster is the name that the signer gave it, if any.
	Cluster       string               `json:"cluster,omitempty"`
	Recipe        check.RecipeID       `json:"recipe"`
	Snapshot      SnapshotID           `json:"snapshot"`
	Verdict       check.Verdict        `json:"verdict"`
	Checks        []CheckClaim         `json:"checks"`
	Criteria      recipe.Criteria      `json:"criteria"`
	Fingerprint   snapshot.Fingerprint `json:"fingerprint"`
	CriteriaMatch bool                 `json:"criteriaMatch"`
	Method        Method               `json:"method"`
	Files         []File               `json:"files"`
}

// SnapshotID names the snapshot that was judged.
type SnapshotID struct {
	// Digest is that of the published snapshot.yaml.
	Digest string `json:"digest"`
	// SourceDigest is that of the snapshot file that the user gave, if any.
	SourceDigest string `json:"sourceDigest,omitempty"`
	// DefaultDigest is what Digest would be had that file been bundled as it is:
	// masked, and with all its nodes. It is left out if the two are the same.
	DefaultDigest string    `json:"defaultDigest,omitempty"`
	CapturedAt    time.Time `json:"capturedAt"`
}

// CheckClaim is the claimed result of one check.
type CheckClaim struct {
	Name     string       `json:"name"`
	Phase    string       `json:"phase"`
	Status   check.Status `json:"status"`
	Revision int          `json:"revision"`
	// Severity is "warning" if the result does not bear on the verdict.
	Severity string `json:"severity,omitempty"`
}

func (c CheckClaim) id() string { return fmt.Sprintf("%s@%d", c.Name, c.Revision) }

// result is the claim as a result that nothing confirms.
func (c CheckClaim) result(reason string) check.Result {
	return check.Result{Name: c.Name, Phase: c.Phase, Status: c.Status, Severity: c.Severity, Revision: c.Revision, Reason: reason}
}

func (c CheckClaim) counts() bool { return check.Result{Severity: c.Severity}.Counts() }

// Method says how the evidence was made. Replay derives all of it again but
// Live and Selection, which are the signer's word.
type Method struct {
	// Live is false if only a snapshot file was judged.
	Live      bool            `json:"live"`
	Selection check.Selection `json:"selection"`
	Simulated bool            `json:"simulated"`
	// ImportedResults are the checks that judged a run made elsewhere.
	ImportedResults []string `json:"importedResults,omitempty"`
	// CustomProbes are the checks whose probe ran an image or an NCCL job other than aicr's own.
	CustomProbes []string `json:"customProbes,omitempty"`
	// ImportedSnapshot marks a snapshot that NVIDIA/aicr took.
	ImportedSnapshot bool `json:"importedSnapshot,omitempty"`
	// UnconfirmedCluster marks live reads from a cluster that could not be
	// shown to be the snapshot's.
	UnconfirmedCluster bool `json:"unconfirmedCluster,omitempty"`
	// Narrowed marks a run on one pool, which left out GPUNodesLeftOut nodes.
	Narrowed        bool `json:"narrowed,omitempty"`
	GPUNodesLeftOut int  `json:"gpuNodesLeftOut,omitempty"`
	// RealNames marks a snapshot that was published without masking.
	RealNames bool `json:"realNames,omitempty"`
}

// String says it in words.
func (m Method) String() string {
	parts := []string{"judged from a snapshot file"}
	if m.Live {
		parts[0] = "judged on a live cluster"
	}
	note := func(applies bool, text string) {
		if applies {
			parts = append(parts, text)
		}
	}
	note(m.Selection.ReadOnly, "read-only")
	note(m.Simulated, "with simulated nodes")
	note(m.Narrowed, fmt.Sprintf("on one pool (%d GPU nodes left out)", m.GPUNodesLeftOut))
	note(len(m.ImportedResults) > 0, "with imported results for "+list(m.ImportedResults))
	note(len(m.CustomProbes) > 0, "with a custom image or job for "+list(m.CustomProbes))
	note(m.ImportedSnapshot, "with a snapshot of NVIDIA/aicr")
	note(m.UnconfirmedCluster, "partly read from a cluster not shown to be the snapshot's")
	return strings.Join(parts, ", ")
}

// File is one file of a bundle.
type File struct {
	Path   string `json:"path"`
	Size   int    `json:"size"`
	SHA256 string `json:"sha256"` // with its "sha256:"
}

// derive fills in all that follows from the recipe, the snapshot and the
// report. Build and replay share it.
func (p Predicate) derive(r *recipe.Recipe, s *snapshot.Snapshot, report check.Report, files oci.Files) Predicate {
	p.Recipe, p.Verdict, p.Criteria, p.Fingerprint = report.Recipe, report.Verdict, r.Criteria, s.Fingerprint()
	p.Snapshot.Digest, p.Snapshot.CapturedAt = oci.Digest(files[snapshotFile]), s.Metadata.CapturedAt.UTC()
	p.Method = Method{
		Live: p.Method.Live, Selection: p.Method.Selection, Simulated: p.Fingerprint.Simulated,
		ImportedSnapshot: s.Metadata.Imported, UnconfirmedCluster: s.Metadata.Unconfirmed,
		Narrowed: len(s.Metadata.NodeSelector) > 0 || s.Metadata.LeftOut != 0, GPUNodesLeftOut: s.Metadata.LeftOut,
		RealNames: !s.Metadata.Masked,
	}
	p.Checks, p.Files = nil, nil
	for _, c := range report.Checks {
		p.Checks = append(p.Checks, CheckClaim{Name: c.Name, Phase: c.Phase, Status: c.Status, Revision: c.Revision, Severity: c.Severity})
		if c.Name == check.CriteriaMatch {
			p.CriteriaMatch = c.Status == check.Passed || c.Status == check.NotApplicable
		}
		if c.Imported {
			p.Method.ImportedResults = append(p.Method.ImportedResults, c.Name)
		}
		if !c.Omitted && s.Probes != nil && s.Probes.Attempts[c.Name].Custom {
			p.Method.CustomProbes = append(p.Method.CustomProbes, c.Name)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if path != manifestFile {
			p.Files = append(p.Files, File{Path: path, Size: len(files[path]), SHA256: oci.Digest(files[path])})
		}
	}
	return p
}
