package evidence

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// The formats of NVIDIA/aicr.
const (
	nvidiaArtifactType = "application/vnd.nvidia.aicr.artifact"

	nvidiaV0 = "https://aicr.nvidia.com/recipe-evidence/v1"
	nvidiaV1 = "https://aicr.run/recipe-evidence/v1"
	nvidiaV2 = "https://aicr.run/recipe-evidence/v2"
	nvidiaV3 = "https://aicr.run/recipe-evidence/v3"
)

var errNVIDIA = errors.New("this is a bundle of NVIDIA/aicr, which can be verified but not signed or packed here: use that tool")

func isNVIDIA(predicateType string) bool {
	return slices.Contains([]string{nvidiaV0, nvidiaV1, nvidiaV2, nvidiaV3}, predicateType)
}

func (b *Bundle) byNVIDIA() bool { return isNVIDIA(b.predicateType) }

type dimension[T any] struct {
	Value   T
	Version string
}

type nvidiaPhase struct {
	Passed, Failed, Skipped, Other int
	CTRFDigest                     string
}

// nvidiaPredicate has the fields that we read. Keys match whatever their case.
type nvidiaPredicate struct {
	SchemaVersion string
	AttestedAt    time.Time
	AicrVersion   string
	Recipe        check.RecipeID
	Fingerprint   struct {
		Service, Accelerator, OS, K8sVersion, Region dimension[string]
		NodeCount, GPUNodeCount                      dimension[int]
	}
	CriteriaMatch struct{ Matched bool }
	Phases        map[string]nvidiaPhase
	BOM, Manifest struct{ Digest string }
	Profile       *struct{ Selection string }
	Redaction     *struct{}
}

// fromNVIDIAFiles checks all that such a bundle allows, and restates its
// claim as a Predicate of ours, so that one policy serves both.
func fromNVIDIAFiles(files oci.Files, s statement) (*Bundle, error) {
	var theirs nvidiaPredicate
	if err := json.Unmarshal(s.Predicate, &theirs); err != nil {
		return nil, invalidf("%s cannot be read: %v", statementFile, err)
	}
	listed, err := theirs.checkFiles(files)
	if err != nil {
		return nil, err
	}
	r, err := theirs.checkRecipe(files[recipeFile], s.PredicateType)
	if err != nil {
		return nil, err
	}
	if !s.names(theirs.Recipe.Digest) {
		return nil, invalidf("the subject of %s is not its recipe", statementFile)
	}
	f := theirs.Fingerprint
	p := Predicate{
		SchemaVersion: theirs.SchemaVersion, AttestedAt: theirs.AttestedAt, AicrVersion: "NVIDIA/aicr " + theirs.AicrVersion,
		Recipe: theirs.Recipe, Criteria: r.Criteria, Files: listed,
		Snapshot: SnapshotID{Digest: oci.Digest(files[snapshotFile]), CapturedAt: nvidiaCaptureTime(files[snapshotFile], theirs.AttestedAt)},
		Fingerprint: snapshot.Fingerprint{
			Service: f.Service.Value, Accelerator: f.Accelerator.Value, OS: f.OS.Value, OSVersion: f.OS.Version,
			KubernetesVersion: f.K8sVersion.Value, Region: f.Region.Value, Nodes: f.NodeCount.Value, GPUNodes: f.GPUNodeCount.Value,
			Simulated: f.Service.Value == "kwok",
		},
	}
	p.Recipe.Profile = ""
	if theirs.Profile != nil {
		p.Recipe.Profile = theirs.Profile.Selection
	}
	p.Method = Method{Live: true, Simulated: p.Fingerprint.Simulated, ImportedSnapshot: true, RealNames: theirs.Redaction == nil}
	p.CriteriaMatch = theirs.CriteriaMatch.Matched && len(p.mismatches()) == 0
	if err := p.addNVIDIAChecks(files, theirs.Phases, r); err != nil {
		return nil, err
	}
	return &Bundle{files: files, predicateType: s.PredicateType, predicate: p, signed: s.Predicate}, nil
}

func (p nvidiaPredicate) checkFiles(files oci.Files) ([]File, error) {
	var manifest struct {
		SchemaVersion string
		Files         []File
	}
	if err := decodeFile(files, manifestFile, &manifest); err != nil {
		return nil, err
	}
	switch {
	case !strings.HasPrefix(p.SchemaVersion, "1.") || !readableVersion.MatchString(manifest.SchemaVersion):
		return nil, invalidf("the schema versions %q and %q are not ones that this aicr reads", p.SchemaVersion, manifest.SchemaVersion)
	case !hasDigest(files, manifestFile, p.Manifest.Digest):
		return nil, invalidf("%s was changed: it does not have the digest that the statement gives", manifestFile)
	case p.BOM.Digest != "" && !hasDigest(files, bomFile, p.BOM.Digest):
		return nil, invalidf("%s was changed: it does not have the digest that the statement gives", bomFile)
	}
	return manifest.Files, checkInventory(files, manifest.Files, manifestFile, statementFile)
}

func hasDigest(files oci.Files, path, digest string) bool {
	data, ok := files[path]
	return ok && oci.Hex(oci.Digest(data)) == oci.Hex(digest)
}

// mismatches are the criteria that the fingerprint does not show. NVIDIA/aicr
// counts an unknown one as matched; we do not.
func (p *Predicate) mismatches() []string {
	var found []string
	for _, c := range []struct{ name, want, seen string }{
		{"service", p.Criteria.Service, p.Fingerprint.Service},
		{"accelerator", p.Criteria.Accelerator, p.Fingerprint.Accelerator},
		{"os", p.Criteria.OS, p.Fingerprint.OS},
	} {
		if stated(c.want) && !strings.EqualFold(c.want, c.seen) {
			found = append(found, fmt.Sprintf("%s is %s, not %s", c.name, cmp.Or(c.seen, "unknown"), c.want))
		}
	}
	return found
}

// addNVIDIAChecks lists what the CTRF files report, and as not-run what the
// recipe declares and they do not.
func (p *Predicate) addNVIDIAChecks(files oci.Files, phases map[string]nvidiaPhase, r *nvidiaRecipe) error {
	order := []string{checkname.Deployment, checkname.Conformance, checkname.Performance}
	for _, phase := range slices.Sorted(maps.Keys(phases)) {
		if !slices.Contains(order, phase) {
			return invalidf("the statement has the unknown phase %q", phase)
		}
	}
	p.Checks = []CheckClaim{{Name: check.CriteriaMatch, Phase: checkname.Readiness, Status: check.Failed}}
	if p.CriteriaMatch {
		p.Checks[0].Status = check.Passed
	}
	for _, phase := range order {
		var ran []CheckClaim
		if summary, ok := phases[phase]; ok {
			var err error
			if ran, err = summary.read(files, phase); err != nil {
				return err
			}
		} else if files[ctrfFile(phase)] != nil {
			return invalidf("the statement leaves out the results in %s", ctrfFile(phase))
		}
		p.Checks = append(p.Checks, ran...)
		for _, name := range r.Validation[phase].Checks {
			if !slices.ContainsFunc(ran, func(c CheckClaim) bool { return c.Name == name }) {
				p.Checks = append(p.Checks, CheckClaim{Name: name, Phase: phase, Status: check.NotRun})
			}
		}
	}
	if p.Verdict = p.judgedAt().Verdict(p.claimedResults()); p.Verdict == check.VerdictPassed && len(p.Checks) == 1 {
		p.Verdict = check.VerdictIncomplete
	}
	return nil
}

// read takes a skipped test as not-run: the report does not say that it did not apply.
func (summary nvidiaPhase) read(files oci.Files, phase string) ([]CheckClaim, error) {
	path := ctrfFile(phase)
	if !hasDigest(files, path, summary.CTRFDigest) {
		return nil, invalidf("%s is missing, or does not have the digest that the statement gives", path)
	}
	var report struct {
		Results struct {
			Tests []struct{ Name, Status string }
		}
	}
	if err := decodeFile(files, path, &report); err != nil {
		return nil, err
	}
	statuses := map[string]check.Status{"passed": check.Passed, "failed": check.Failed, "skipped": check.NotRun, "pending": check.NotRun}
	count := map[string]int{}
	var claims []CheckClaim
	for _, test := range report.Results.Tests {
		count[test.Status]++
		claims = append(claims, CheckClaim{Name: test.Name, Phase: phase, Status: cmp.Or(statuses[test.Status], check.Error)})
	}
	if count["passed"] != summary.Passed || count["failed"] != summary.Failed || count["skipped"] != summary.Skipped || count["other"] < summary.Other {
		return nil, invalidf("the statement's counts for %s are not those of %s", phase, path)
	}
	return claims, nil
}

func (p *Predicate) claimedResults() []check.Result {
	var results []check.Result
	for _, c := range p.Checks {
		result := c.result("as claimed")
		if c.Name == check.CriteriaMatch && c.Status == check.Failed {
			result.Reason = cmp.Or(strings.Join(p.mismatches(), "; "), "the bundle says so itself")
		}
		results = append(results, result)
	}
	return results
}
