package export

import (
	"encoding/json"
	"testing"
	"time"

	vsa "github.com/in-toto/attestation/go/predicates/vsa/v1"
	intoto "github.com/in-toto/attestation/go/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

func TestInTotosOwnTypesReadTheSummary(t *testing.T) {
	for outcome, want := range map[evidence.Outcome][]string{
		evidence.Passed: {"PASSED", "AICR_PASSED", "AICR_REAL_NODES"},
		evidence.Stale:  {"FAILED", "FAILED"},
	} {
		claim := &evidence.Predicate{Recipe: check.RecipeID{Name: "r"}, Cluster: "east", Verdict: check.VerdictIncomplete}
		data, err := VSA(&evidence.Result{Outcome: outcome, Digest: oci.Digest(nil), Predicate: claim}, &evidence.Policy{}, time.Now())
		require.NoError(t, err)

		var statement intoto.Statement
		require.NoError(t, protojson.Unmarshal(data, &statement))
		require.NoError(t, statement.Validate())
		predicate, err := json.Marshal(statement.GetPredicate().AsMap())
		require.NoError(t, err)
		var summary vsa.VerificationSummary
		require.NoError(t, protojson.Unmarshal(predicate, &summary))
		assert.Equal(t, want, append([]string{summary.GetVerificationResult()}, summary.GetVerifiedLevels()...))
		assert.Equal(t, "urn:aicr:recipe:r:east", summary.GetResourceUri())
	}
}
