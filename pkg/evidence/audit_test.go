package evidence

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

// audited is published evidence, in a registry that counts what it is asked.
type audited struct {
	*testing.T
	bundle          *Bundle
	owner           testKey
	requests, blobs atomic.Int32
	down            atomic.Bool
}

func newAudited(t *testing.T, referrersAPI bool) *audited {
	a := &audited{T: t, owner: newKey()}
	a.bundle = signed(t, build(), a.owner)
	published(t, a.bundle, serve(t, referrersAPI, func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		a.requests.Add(1)
		if strings.Contains(r.URL.Path, "/blobs/") {
			a.blobs.Add(1)
		}
		refuse := a.down.Load() && strings.Contains(r.URL.Path, "/manifests/sha256-")
		if refuse {
			w.WriteHeader(http.StatusForbidden)
		}
		return refuse
	}))
	return a
}

// auditOf tells audits apart by their number of images, which is also the minute that they were made in.
func auditOf(images uint) AuditSummary {
	return AuditSummary{AuditedAt: captured.Add(time.Duration(images) * time.Minute), Images: images, DatabaseBuilt: captured}
}

func auditPredicate(s AuditSummary) []byte {
	return must(json.Marshal(map[string]AuditSummary{"summary": s}))
}

func (a *audited) attach(key testKey, s AuditSummary) {
	_, err := a.bundle.Attach(a.Context(), key, AuditType, auditPredicate(s))
	require.NoError(a, err)
}

func (a *audited) signedAudit(subject string, s AuditSummary) []byte {
	return must(a.owner.Sign(a.Context(), must(json.Marshal(newStatement(AuditType, auditPredicate(s), newSubject(folderName, subject))))))
}

// plant lists any bytes as an audit, as anyone who may push can.
func (a *audited) plant(data []byte, dated AuditSummary) {
	artifact := must(oci.NewArtifact(oci.Spec{
		Type: sign.BundleType, LayerType: sign.BundleType, Subject: a.bundle.artifact.Manifest,
		Annotations: map[string]string{annotationPredicate: AuditType, annotationCreated: dated.created()},
	}, data))
	_, repo, err := connect(a.Context(), a.bundle.home, Registry{})
	require.NoError(a, err)
	require.NoError(a, repo.Upload(a.Context(), artifact))
	_, err = a.bundle.refer(a.Context(), repo, artifact)
	require.NoError(a, err)
}

func (a *audited) read(edits ...func(*Policy)) *Audit {
	v := trusting(a.owner)
	v.Audit = true
	for _, edit := range edits {
		edit(v.Policy)
	}
	return expect(a, Passed, "", must(v.VerifyPointer(a.Context(), a.bundle.Pointer()))).Audit
}

func TestTheNewestTrustedAuditSpeaks(t *testing.T) {
	for _, referrersAPI := range []bool{false, true} {
		a, stranger := newAudited(t, referrersAPI), newKey()
		assert.Nil(t, a.read())

		a.attach(stranger, auditOf(3))
		got := a.read()
		assert.False(t, got.Trusted)
		assert.Contains(t, got.Lines()[0], "NOT TRUSTED")

		a.attach(a.owner, auditOf(2))
		a.attach(a.owner, auditOf(1))
		got = a.read()
		assert.True(t, got.Trusted)
		assert.EqualValues(t, 2, got.Summary.Images)
		assert.Equal(t, []string{"a newer one is not trusted"}, got.Notes)

		got = a.read(func(p *Policy) {
			p.Keys = append(p.Keys, TrustedKey{PublicKey: stranger.trusted().PublicKey, Only: &Limits{Recipes: []string{"another"}}})
		})
		assert.EqualValues(t, 2, got.Summary.Images, "a signer's limits hold for audits too")

		got = a.bundle.Audit(t.Context())
		assert.False(t, got.Trusted)
		assert.EqualValues(t, 3, got.Summary.Images)
	}
}

func TestAFalseAuditIsPassedOverAndNamed(t *testing.T) {
	cleanWithoutDatabase := AuditSummary{AuditedAt: auditOf(2).AuditedAt, Images: 2, Signed: 2, Clean: 2}
	for note, plant := range map[string]func(*audited){
		"larger than the 1 MiB": func(a *audited) { a.plant(make([]byte, maxSignatureBytes+1), auditOf(2)) },
		"no Sigstore bundle":    func(a *audited) { a.plant([]byte("\x1b[2J"), auditOf(2)) },
		"no audit of this":      func(a *audited) { a.plant(a.signedAudit(oci.Digest(nil), auditOf(2)), auditOf(2)) },
		"another date":          func(a *audited) { a.plant(a.signedAudit(a.bundle.Digest(), auditOf(2)), auditOf(9)) },
		"contradicts itself":    func(a *audited) { a.plant(a.signedAudit(a.bundle.Digest(), cleanWithoutDatabase), auditOf(2)) },
		"in the future":         func(a *audited) { a.attach(a.owner, auditOf(1e6)) },
		"signature is bad": func(a *audited) {
			statement, _, _ := strings.Cut(string(a.signedAudit(a.bundle.Digest(), auditOf(2))), `"signatures"`)
			_, signature, _ := strings.Cut(string(a.signedAudit(a.bundle.Digest(), auditOf(1))), `"signatures"`)
			a.plant([]byte(statement+`"signatures"`+signature), auditOf(2))
		},
	} {
		t.Run(note, func(t *testing.T) {
			a := newAudited(t, false)
			plant(a)
			assert.Nil(t, a.read().Summary)
			a.attach(a.owner, auditOf(1))
			got := a.read()
			assert.EqualValues(t, 1, got.Summary.Images)
			assert.Contains(t, strings.Join(got.Lines(), " "), note)
		})
	}
}

func TestManyAuditsCostAVerifierNothingAndAReaderLittle(t *testing.T) {
	a, stranger := newAudited(t, false), newKey()
	cost := func(counter *atomic.Int32, audit bool) int32 {
		v := trusting(a.owner)
		v.Audit = audit
		counter.Store(0)
		expect(t, Passed, "", must(v.VerifyPointer(t.Context(), a.bundle.Pointer())))
		return counter.Load()
	}
	requests, blobs := cost(&a.requests, false), cost(&a.blobs, false)
	for i := range uint(maxAudits + 3) {
		a.attach(stranger, auditOf(i+1))
	}
	assert.Equal(t, requests, cost(&a.requests, false))
	assert.Equal(t, blobs+maxAudits, cost(&a.blobs, true))
	assert.Equal(t, []string{"3 older ones were not opened"}, a.read().Notes)

	a.attach(a.owner, auditOf(100))
	assert.Equal(t, blobs+1, cost(&a.blobs, true))

	a.down.Store(true)
	assert.Contains(t, a.read().Notes[0], "whether there is one is not known")
}
