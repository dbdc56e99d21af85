package evidence_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// recordedAnswer is a row of expected.tsv: what a release said of a bundle that it wrote.
type recordedAnswer struct {
	archive        string
	outcome        evidence.Outcome
	exit           int
	trustedSigners int
	digest         string
}

// forEachRelease runs a subtest for each folder of the corpus.
func forEachRelease(t *testing.T, test func(t *testing.T, dir string)) {
	const corpus = "testdata/corpus"
	require.DirExists(t, filepath.Join(corpus, "f4fc548"), "the corpus only grows")
	entries, err := os.ReadDir(corpus)
	require.NoError(t, err)
	for _, entry := range entries {
		if entry.IsDir() {
			t.Run(entry.Name(), func(t *testing.T) { test(t, filepath.Join(corpus, entry.Name())) })
		}
	}
}

func readCorpusFile(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(data)
}

func recordedAnswers(t *testing.T, dir string) []recordedAnswer {
	t.Helper()
	table := csv.NewReader(strings.NewReader(readCorpusFile(t, dir, "expected.tsv")))
	table.Comma = '\t'
	rows, err := table.ReadAll()
	require.NoError(t, err)
	require.NotEmpty(t, rows)
	require.Equal(t, []string{"archive", "outcome", "exit", "trustedSigners", "bundleDigest"}, rows[0])

	var answers []recordedAnswer
	for _, row := range rows[1:] {
		exit, err := strconv.Atoi(row[2])
		require.NoError(t, err)
		signers, err := strconv.Atoi(row[3])
		require.NoError(t, err)
		answers = append(answers, recordedAnswer{
			archive: row[0], outcome: evidence.Outcome(row[1]), exit: exit, trustedSigners: signers, digest: row[4],
		})
	}
	return answers
}

func corpusVerifier(t *testing.T, dir string) evidence.Verifier {
	t.Helper()
	policy, err := evidence.ParsePolicy("policy.yaml", []byte(readCorpusFile(t, dir, "policy.yaml")))
	require.NoError(t, err)
	require.Empty(t, policy.AcceptRevisions, "the corpus must be replayed, and not believed")
	return evidence.Verifier{
		Policy:      policy,
		TrustedRoot: filepath.Join(dir, "trusted-root.json"),
		// Later than any bundle, whatever the clock says.
		Now: time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC),
	}
}

// failedToday are the passes whose own record shows a fault that a later check finds.
var failedToday = map[string]string{
	"f4fc548/sick-all-cordoned.tar":       "gpu-nodes: no GPU node is in service",
	"f4fc548/sick-no-gpu-allocatable.tar": "gpu-nodes: 4 GPU nodes are sick: 0 of 8 GPUs allocatable",
	"f4fc548/sick-seven-gpus.tar":         "gpu-nodes: 1 GPU node is sick: has 7 GPUs",
	"f4fc548/sick-busybox.tar":            "component-versions: cert-manager: Deployment cert-manager/cert-manager runs",
	"f4fc548/sick-other-driver.tar":       "component-versions: gpu-operator: DaemonSet gpu-operator/nvidia-driver-daemonset runs nvcr.io/nvidia/driver:535",
}

func TestAnEarlierPassSaysWhatItLacks(t *testing.T) {
	const dir = "testdata/corpus/f4fc548"
	for lacks, archive := range map[string]string{
		"nodes' conditions": "read-only.tar", "a check of the components' health": "no-checks.tar",
		"scaling down was not tried": "every-check-passed.tar", "held no GPU": "every-check-passed.tar",
	} {
		verifier := corpusVerifier(t, dir)
		result, err := verifier.Verify(t.Context(), filepath.Join(dir, archive))
		require.NoError(t, err)
		assert.Equal(t, evidence.Passed, result.Outcome)
		assert.Contains(t, strings.Join(result.Warnings, "\n"), lacks)

		verifier.Policy.RequireCurrentChecks = true
		result, err = verifier.Verify(t.Context(), filepath.Join(dir, archive))
		require.NoError(t, err)
		assert.Equal(t, evidence.Refused, result.Outcome)
		assert.Contains(t, result.Reason, lacks)
	}
}

func TestTheFirstReleasesOwnProbesAreNotCustom(t *testing.T) {
	const dir = "testdata/corpus/f4fc548"
	verifier := corpusVerifier(t, dir)
	verifier.Policy.RefuseCustomProbes = true
	for _, archive := range []string{"every-check-passed.tar", "full.tar"} {
		result, err := verifier.Verify(t.Context(), filepath.Join(dir, archive))
		require.NoError(t, err)
		assert.Equal(t, evidence.Passed, result.Outcome, result.Reason)
	}
}

// If this fails, evidence that users hold no longer verifies. Mend the code,
// by keeping the old revision of what changed, and never the corpus.
func TestTheCorpusVerifiesAsItDid(t *testing.T) {
	forEachRelease(t, func(t *testing.T, dir string) {
		verifier := corpusVerifier(t, dir)
		for _, want := range recordedAnswers(t, dir) {
			t.Run(want.archive, func(t *testing.T) {
				t.Parallel()
				result, err := verifier.Verify(t.Context(), filepath.Join(dir, want.archive))
				require.NoError(t, err)

				got := recordedAnswer{archive: want.archive, outcome: result.Outcome, exit: result.Outcome.ExitCode(), digest: result.Digest}
				for _, signer := range result.Signers {
					if signer.Trusted {
						got.trustedSigners++
					}
				}
				if why, sick := failedToday[filepath.Base(dir)+"/"+want.archive]; sick {
					want.outcome, want.exit = evidence.Failed, 1
					assert.Contains(t, result.Reason, "today's checks fail on what it recorded: "+why)
				}
				require.Equal(t, want, got, result.Reason)
				require.NotNil(t, result.Contents)
				assert.Empty(t, result.Contents.Unreplayed)
			})
		}
	})
}

func TestTheCorpusHasTheArchivesOfItsTable(t *testing.T) {
	forEachRelease(t, func(t *testing.T, dir string) {
		var listed []string
		for _, answer := range recordedAnswers(t, dir) {
			listed = append(listed, filepath.Join(dir, answer.archive))
		}
		found, err := filepath.Glob(filepath.Join(dir, "*.tar"))
		require.NoError(t, err)
		assert.ElementsMatch(t, listed, found)
	})
}

func TestTheCorpusHasEveryCheckPassedAndFailed(t *testing.T) {
	forEachRelease(t, func(t *testing.T, dir string) {
		statuses := map[string][]check.Status{}
		for _, answer := range recordedAnswers(t, dir) {
			bundle, err := evidence.Open(t.Context(), filepath.Join(dir, answer.archive), evidence.Registry{})
			require.NoError(t, err)
			for _, claim := range bundle.Predicate().Checks {
				statuses[claim.Name] = append(statuses[claim.Name], claim.Status)
			}
		}

		names := strings.Fields(readCorpusFile(t, dir, "checks.txt"))
		require.NotEmpty(t, names)
		for _, name := range append(names, check.CriteriaMatch) {
			assert.Contains(t, statuses[name], check.Passed, name)
			assert.Contains(t, statuses[name], check.Failed, name)
		}
	})
}

func TestEvidenceOfAMendedRecipeVerifiesAndIsStale(t *testing.T) {
	const dir = "testdata/corpus/f4fc548"
	catalog, err := recipe.Embedded()
	require.NoError(t, err)
	for _, archive := range []string{"full.tar", "read-only.tar", "from-snapshot.tar"} {
		verifier := corpusVerifier(t, dir)
		alone, err := verifier.Verify(t.Context(), filepath.Join(dir, archive))
		require.NoError(t, err)
		require.Equal(t, evidence.Passed, alone.Outcome, archive)

		verifier.Recipe, err = catalog.Recipe(alone.Predicate.Recipe.Name)
		require.NoError(t, err)
		result, err := verifier.Verify(t.Context(), filepath.Join(dir, archive))
		require.NoError(t, err)
		assert.Equal(t, evidence.Stale, result.Outcome, archive)
		changes := strings.Join(result.Changes, "\n")
		for _, mended := range []string{"topologyUpdater.createCRDs", "labeler.assumeDriverInstalled", "gpuStack=image-driver"} {
			assert.Contains(t, changes, mended, archive)
		}
	}
}
