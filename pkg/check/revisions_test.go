package check_test

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const corpus = "../evidence/testdata/corpus"

var record = flag.String("record", "", "write how today's revisions behave to this new file of testdata/revisions")

// behaviour is how one set of revisions judges some bundles' records, and every record one step from them.
type behaviour struct {
	Bundles     []string `yaml:"bundles"`
	List        int      `yaml:"list"`
	Fingerprint int      `yaml:"fingerprint"`
	// Statuses has a digest of all of one result's statuses, by NAME@REVISION.
	Statuses map[string]string `yaml:"statuses"`
	// Fields are those that were altered. A field that is added later changes nothing here.
	Fields []string `yaml:"fields,flow"`
}

// observe returns b with the statuses that this release gives.
func (b behaviour) observe(t *testing.T) behaviour {
	at := check.Revisions{List: b.List, Checks: map[string]int{}}
	for id := range b.Statuses {
		name, revision, _ := strings.Cut(id, "@")
		n, _ := strconv.Atoi(revision)
		at.Checks[name] = max(at.Checks[name], n) // a check may also stand for one that has only a first
	}
	statuses, met := map[string][]byte{}, map[string]bool{}
	for _, path := range b.Bundles {
		r, s, sel := recordOf(t, path)
		s = s.AtRevision(b.Fingerprint)
		try := func() {
			results := check.Judge(r, s, sel, at)
			for _, result := range results {
				id := fmt.Sprintf("%s@%d", result.Name, result.Revision)
				statuses[id] = append(statuses[id], result.Status...)
			}
			statuses["verdict"] = append(statuses["verdict"], at.Verdict(results)...)
			fingerprint, _ := json.Marshal(s.Fingerprint()) // it has only texts and numbers
			statuses["fingerprint"] = append(statuses["fingerprint"], fingerprint...)
		}
		try()
		alter := alterer{fields: b.Fields, met: met, try: try}
		alter.walk(reflect.ValueOf(s).Elem())
		for _, value := range boundsOf(r) {
			alter.with(reflect.ValueOf(value).Elem(), strings.ReplaceAll(*value, ">=", "<"), *value+"-9", *value+".9")
		}
	}

	b.Statuses, b.Fields = map[string]string{}, slices.Sorted(maps.Keys(met))
	for id, all := range statuses {
		b.Statuses[id] = fmt.Sprintf("%.8x", sha256.Sum256(all))
	}
	return b
}

func boundsOf(r *recipe.Recipe) (values []*string) {
	lists := [][]recipe.Constraint{r.Constraints}
	for _, phase := range r.Validation.Phases() {
		lists = append(lists, phase.Constraints)
	}
	for _, list := range lists {
		for i := range list {
			values = append(values, &list[i].Value)
		}
	}
	return values
}

func recordOf(t *testing.T, path string) (*recipe.Recipe, *snapshot.Snapshot, check.Selection) {
	bundle, err := evidence.Open(t.Context(), filepath.Join(corpus, path), evidence.Registry{})
	require.NoError(t, err)
	contents, err := bundle.Contents()
	require.NoError(t, err)
	return contents.Recipe, contents.Snapshot, bundle.Predicate().Method.Selection
}

func recorded(t *testing.T) map[string]behaviour {
	paths, err := filepath.Glob("testdata/revisions/*.yaml")
	require.NoError(t, err)
	all := map[string]behaviour{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		var b behaviour
		require.NoError(t, yaml.Unmarshal(data, &b))
		all[path] = b
	}
	return all
}

// If this fails, signed evidence would be called tampered. Keep the revision as
// it was, and append one. Never edit a file of testdata/revisions.
func TestEveryRevisionJudgesAsItDid(t *testing.T) {
	for path, want := range recorded(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, want.Statuses, want.observe(t).Statuses)
		})
	}
}

func TestEveryRevisionIsRecorded(t *testing.T) {
	if *record != "" {
		recordToday(t, *record, flag.Args())
	}
	var ids []string
	for _, b := range recorded(t) {
		ids = slices.AppendSeq(ids, maps.Keys(b.Statuses))
		ids = append(ids, fmt.Sprint("checks@", b.List), fmt.Sprint("fingerprint@", b.Fingerprint))
	}
	assert.Subset(t, ids, append(check.Revised(), fmt.Sprint("checks@", check.ListRevision()), fmt.Sprint("fingerprint@", snapshot.FingerprintRevision())),
		"run: go test ./pkg/check -run IsRecorded -args -record testdata/revisions/N.yaml BUNDLE..., with paths from "+corpus)
}

func recordToday(t *testing.T, path string, bundles []string) {
	require.NoFileExists(t, path)
	today := behaviour{Bundles: bundles, List: check.ListRevision(), Fingerprint: snapshot.FingerprintRevision()}
	data, err := yaml.Marshal(today.observe(t))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, data, 0o644))
}
