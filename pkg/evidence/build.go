package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/buildinfo"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/jsondoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Run is one validation of a cluster.
type Run struct {
	Recipe *recipe.Recipe
	// Snapshot is the whole record. Only its publishable form is bundled.
	Snapshot  *snapshot.Snapshot
	Selection check.Selection
	// Live says that the cluster was contacted during this run.
	Live bool
	// SourceDigest is the SHA-256 of the snapshot file that the user gave, if any.
	SourceDigest string
	// Source is that file's snapshot, before it was narrowed or added to.
	Source *snapshot.Snapshot
	// RealNames publishes names, images and registries without masking.
	RealNames bool
	// Cluster names the cluster, so that only its own newer evidence overrules this. It may be empty.
	Cluster string
	// Time is when the bundle is made; now if zero.
	Time time.Time
}

// Build judges a run and bundles it, whatever the verdict. The same Run gives
// the same bytes.
func Build(run Run) (*Bundle, error) {
	if err := CheckClusterName(run.Cluster); err != nil {
		return nil, err
	}
	given := run
	trimmed, recipeText, err := publishedRecipe(run.Recipe, run.Snapshot)
	if err != nil {
		return nil, err
	}
	run.Recipe = trimmed
	published, results, err := check.Publish(run.Recipe, run.Snapshot, run.Selection, run.RealNames)
	if err != nil {
		return nil, err
	}
	p := Predicate{
		SchemaVersion: slices.Max(manifestVersions()),
		Revisions:     latestRevisions(),
		Cluster:       run.Cluster,
		AttestedAt:    cmp.Or(run.Time, time.Now()).UTC().Truncate(time.Second),
		AicrVersion:   buildinfo.Version(),
		Method:        Method{Live: run.Live, Selection: run.Selection},
	}
	if run.SourceDigest != "" {
		p.Snapshot.SourceDigest = "sha256:" + oci.Hex(run.SourceDigest)
	}
	files, err := resultFiles(results, p)
	if err != nil {
		return nil, err
	}
	var errs [3]error
	files[recipeFile] = recipeText
	files[snapshotFile], errs[0] = published.Marshal()
	files[bomFile], errs[1] = bomWriters[len(bomWriters)-1](run.Recipe, published)
	p.Snapshot.DefaultDigest, errs[2] = given.defaultDigest(oci.Digest(files[snapshotFile]))
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	if files[manifestFile], err = jsondoc.Indented(p.derive(run.Recipe, published, results, files)); err != nil {
		return nil, err
	}
	size := 0
	for data := range maps.Values(files) {
		size += len(data)
	}
	if size > maxBundleBytes {
		return nil, fmt.Errorf("the bundle would be larger than the %d MiB that a verifier reads: leave out --full, or narrow the run with --node-selector", maxBundleBytes>>20)
	}
	return fromFiles(files)
}

// publishedRecipe is the recipe as a verifier will read it, which may be tidier than it was given.
func publishedRecipe(r *recipe.Recipe, s *snapshot.Snapshot) (*recipe.Recipe, []byte, error) {
	text, err := bom.Trim(r, s).Marshal()
	if err != nil {
		return nil, nil, err
	}
	r, err = recipe.Parse(recipeFile, text)
	return r, text, err
}

// defaultDigest keeps a revoked snapshot revoked when it is bundled again in another form.
func (run Run) defaultDigest(published string) (string, error) {
	if run.Source == nil || !run.RealNames && reflect.DeepEqual(run.Source, run.Snapshot) {
		return "", nil
	}
	r, _, err := publishedRecipe(run.Recipe, run.Source)
	if err != nil {
		return "", err
	}
	text, err := run.Source.Publishable(r, check.Needs(r), false).Marshal()
	if err != nil || oci.Digest(text) == published {
		return "", err
	}
	return oci.Digest(text), nil
}

// resultFiles writes one CTRF report for each phase that has a check.
func resultFiles(results check.Report, p Predicate) (oci.Files, error) {
	files := oci.Files{}
	for _, c := range results.Checks {
		path := ctrfFile(c.Phase)
		if files[path] != nil {
			continue
		}
		phase := slices.DeleteFunc(slices.Clone(results.Checks), func(other check.Result) bool { return other.Phase != c.Phase })
		var err error
		if files[path], err = ctrfWriters[p.Revisions.ctrf().revision-1](phase, p.AttestedAt, p.AicrVersion); err != nil {
			return nil, err
		}
	}
	return files, nil
}
