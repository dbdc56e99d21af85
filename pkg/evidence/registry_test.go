package evidence

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

func TestPublishAndVerify(t *testing.T) {
	for name, api := range map[string]bool{"referrers API": true, "fallback tag": false} {
		t.Run(name, func(t *testing.T) {
			key, repository := newKey(), serve(t, api, nil)
			first := published(t, signed(t, build(), key), repository+":latest")
			second := published(t, signed(t, build(broken), key), repository+":latest")
			v := trusting(key)
			expect(t, Passed, "", must(v.VerifyPointer(t.Context(), first)))
			expect(t, Failed, "", must(v.VerifyPointer(t.Context(), second)))

			at := first.Attestations[0].Bundle
			expect(t, Passed, "", must(v.Verify(t.Context(), "oci://"+repository+"@"+at.Digest)))
			expect(t, Passed, "", must(v.Verify(t.Context(), at.OCI)))
			assert.Contains(t, expect(t, Failed, "", must(v.Verify(t.Context(), repository+":latest"))).Warnings[0], "a tag can be moved")
			expect(t, Unsigned, "", must(v.VerifyPointer(t.Context(), published(t, build(later(time.Hour)), repository))))
		})
	}
}

func TestRegistryFailuresHaveTheirOwnCauses(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	for cause, tt := range map[string]struct {
		answer http.HandlerFunc
		exit   int
	}{
		"forbidden":    {status(http.StatusForbidden), 4},
		"unauthorized": {status(http.StatusUnauthorized), 4},
		"not-found":    {status(http.StatusNotFound), 4},
		"timeout":      {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, 4},
		"rate-limited": {status(http.StatusTooManyRequests), 4},
		"wrong-bytes":  {func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) }, 3},
	} {
		for _, part := range []string{"/manifests/", "/blobs/"} {
			t.Run(cause+part, func(t *testing.T) {
				t.Parallel()
				var failing atomic.Bool
				key := newKey()
				p := published(t, signed(t, build(), key), serve(t, true, func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
					hit := failing.Load() && strings.Contains(r.URL.Path, part)
					if hit {
						tt.answer(w, r)
					}
					return hit
				}))
				failing.Store(true)
				v := trusting(key)
				if cause == "timeout" {
					v.Registry.Timeout = 500 * time.Millisecond
				}
				r := must(v.VerifyPointer(t.Context(), p))
				assert.Equal(t, cause, r.Cause, r.Reason)
				assert.Equal(t, tt.exit, r.Outcome.ExitCode())
			})
		}
	}
}

func TestAnUndeliveredSignatureIsNotAMissingOne(t *testing.T) {
	var failing atomic.Bool
	key := newKey()
	b := signed(t, build(broken), key)
	p := published(t, b, serve(t, true, func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		hit := failing.Load() && strings.HasSuffix(r.URL.Path, oci.Digest(b.signatures[0].data))
		if hit {
			w.WriteHeader(http.StatusForbidden)
		}
		return hit
	}))
	failing.Store(true)
	expect(t, Unavailable, "forbidden", must(trusting(key).VerifyPointer(t.Context(), p)))
	_, err := must(Open(t.Context(), p.Attestations[0].Bundle.OCI, Registry{})).Archive()
	assert.ErrorIs(t, err, ErrUnavailable)
}

func TestEightSignersAtOnceWithoutTheReferrersAPI(t *testing.T) {
	repository := serve(t, false, nil)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			key, b := newKey(), build()
			assert.NoError(t, b.Sign(t.Context(), key))
			_, err := b.Publish(t.Context(), repository, Registry{})
			assert.NoError(t, err)
			assert.Equal(t, Passed, must(trusting(key).VerifyPointer(t.Context(), b.Pointer())).Outcome)
		})
	}
	wg.Wait()
}

// rewriteList serves the list of referrers with a change.
func rewriteList(old, with string) fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) bool {
		if !strings.Contains(r.URL.Path, "/referrers/") {
			w.Header().Set("OCI-Subject", "listed") // or the fallback tag would have it too
			return false
		}
		recorded := httptest.NewRecorder()
		next.ServeHTTP(recorded, r)
		_, _ = w.Write(bytes.ReplaceAll(recorded.Body.Bytes(), []byte(old), []byte(with)))
		return true
	}
}

func TestTheListOfReferrersIsNotReliedOn(t *testing.T) {
	key := newKey()
	p := published(t, signed(t, build(), key), serve(t, true, rewriteList(sign.BundleType, "application/vnd.oci.empty.v1+json")))
	expect(t, Passed, "", must(trusting(key).Verify(t.Context(), p.Attestations[0].Bundle.OCI)))

	p = published(t, signed(t, build(), key), serve(t, true, rewriteList(`"manifests"`, `"lost"`)))
	expect(t, Unsigned, "", must(trusting(key).Verify(t.Context(), p.Attestations[0].Bundle.OCI)))
	expect(t, Passed, "", must(trusting(key).VerifyPointer(t.Context(), p)))

	junk := strings.Repeat(`{"digest":"`+oci.Digest(nil)+`"},`, oci.MaxReferrers)
	p = published(t, signed(t, build(), key), serve(t, true, rewriteList(`"manifests":[`, `"manifests":[`+junk)))
	assert.Contains(t, expect(t, Passed, "", must(trusting(key).VerifyPointer(t.Context(), p))).Warnings[0], "more than 256")
}

func TestImmutableTags(t *testing.T) {
	var tags sync.Map
	key, repository := newKey(), serve(t, false, func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if r.Method != http.MethodPut || !strings.Contains(r.URL.Path, "/manifests/") || strings.Contains(r.URL.Path, "sha256:") {
			return false
		}
		_, taken := tags.LoadOrStore(r.URL.Path, true)
		if taken {
			http.Error(w, `{"errors":[{"code":"TAG_INVALID"}]}`, http.StatusBadRequest)
		}
		return taken
	})
	a := signed(t, build(), key)
	for i, tt := range []struct {
		b       *Bundle
		warning string
	}{
		{a, ""}, {a, ""},
		{signed(t, build(), key), "pushed but not listed"},
		{signed(t, build(later(time.Hour)), key), "the tag v1 was not set"},
	} {
		warnings, err := tt.b.Publish(t.Context(), repository+":v1", Registry{})
		require.NoError(t, err, i)
		assert.Contains(t, strings.Join(warnings, ""), tt.warning, i)
		assert.Equal(t, tt.warning == "", len(warnings) == 0, warnings)
		expect(t, Passed, "", must(trusting(key).VerifyPointer(t.Context(), tt.b.Pointer())))
	}
}

func TestAPrivateRepositoryIsPointedOut(t *testing.T) {
	for name, public := range map[string]bool{"public": true, "private": false} {
		t.Run(name, func(t *testing.T) {
			repository := serve(t, true, func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
				_, password, _ := r.BasicAuth()
				refused := password != "secret" && (!public || r.Method != http.MethodGet)
				if refused {
					w.WriteHeader(http.StatusUnauthorized)
				}
				return refused
			})
			host, _, _ := strings.Cut(repository, "/")
			dir := t.TempDir()
			t.Setenv("DOCKER_CONFIG", dir)
			require.NoError(t, os.WriteFile(filepath.Join(dir, "config.json"), []byte(`{"auths":{"`+host+`":{"username":"u","password":"secret"}}}`), 0o600))
			warnings := must(build().Publish(t.Context(), repository, Registry{}))
			assert.Equal(t, !public, strings.Contains(strings.Join(warnings, ""), "cannot be pulled anonymously"))
		})
	}
}

func TestAttachmentsAreNoSignatures(t *testing.T) {
	key, b := newKey(), build()
	_, err := b.Attach(t.Context(), key, "https://cyclonedx.org/bom", json.RawMessage("{}"))
	assert.ErrorContains(t, err, "in no registry")

	repository := serve(t, false, nil)
	p := published(t, b, repository)
	large := json.RawMessage(`{"x":"` + strings.Repeat("x", maxSignatureBytes) + `"}`)
	digest := must(b.Attach(t.Context(), key, "https://cyclonedx.org/bom", large))
	repo := must(must(oci.NewClient(oci.Options{})).Open(t.Context(), b.home, oci.Pull))
	assert.Equal(t, digest, must(repo.Referrers(t.Context(), b.Digest()))[0].Digest.String())
	expect(t, Unsigned, "", must(trusting(key).VerifyPointer(t.Context(), p)))

	published(t, signed(t, b, key), repository)
	assert.Empty(t, expect(t, Passed, "", must(trusting(key).VerifyPointer(t.Context(), p))).Warnings)
}

func TestAnArchiveTravels(t *testing.T) {
	a, b := newKey(), newKey()
	p := published(t, signed(t, build(), a, b), serve(t, false, nil))
	archive := must(must(Open(t.Context(), p.Attestations[0].Bundle.OCI, Registry{})).Archive())
	path := filepath.Join(t.TempDir(), "evidence.tar")
	require.NoError(t, os.WriteFile(path, archive, 0o644))
	v := trusting(a, b)
	v.Policy.MinSigners = 2
	expect(t, Passed, "", must(v.Verify(t.Context(), path)))

	copied := published(t, must(Open(t.Context(), path, Registry{})), serve(t, true, nil))
	assert.Equal(t, build().Digest(), expect(t, Passed, "", must(v.VerifyPointer(t.Context(), copied))).Digest)

	require.NoError(t, os.WriteFile(path, bytes.Replace(archive, []byte("ready: 2"), []byte("ready: 3"), 1), 0o644))
	expect(t, Tampered, "wrong bytes", must(v.Verify(t.Context(), path)))
	require.NoError(t, os.WriteFile(path, archive[:len(archive)/2], 0o644))
	assert.Equal(t, Tampered, must(v.Verify(t.Context(), path)).Outcome)
}

func TestASignatureIsWrappedAgainOnlyIfACopyWouldLoseIt(t *testing.T) {
	other := build(broken).artifact.Manifest
	for name, c := range map[string]struct {
		edit func(*oci.Spec)
		kept bool
	}{
		"with a time": {func(s *oci.Spec) {
			s.Annotations = map[string]string{"org.opencontainers.image.created": "2026-01-01T00:00:00Z"}
		}, true},
		"with no subject": {func(s *oci.Spec) { s.Subject = nil }, false},
		"of another":      {func(s *oci.Spec) { s.Subject = other }, false},
	} {
		t.Run(name, func(t *testing.T) {
			key, b := newKey(), build()
			p := published(t, b, serve(t, true, nil))
			spec := oci.Spec{Type: sign.BundleType, LayerType: sign.BundleType, Subject: b.artifact.Manifest}
			c.edit(&spec)
			theirs := must(oci.NewArtifact(spec, signed(t, build(), key).signatures[0].data))
			repo := must(must(oci.NewClient(oci.Options{})).Open(t.Context(), b.home, oci.Push))
			require.NoError(t, repo.Upload(t.Context(), theirs))
			must(repo.Refer(t.Context(), theirs.Manifest))

			copied := published(t, must(fetch(t.Context(), repo, p.Attestations[0].Bundle.Digest, []string{theirs.Digest()})), serve(t, true, nil))
			assert.Equal(t, c.kept, copied.Attestations[0].Signature == theirs.Digest())
			expect(t, Passed, "", must(trusting(key).Verify(t.Context(), copied.Attestations[0].Bundle.OCI)))
		})
	}
}

func TestOnlyOurPackingIsAccepted(t *testing.T) {
	key, b := newKey(), build()
	files := maps.Clone(b.files)
	layer := append(must(files.Tar()), "hidden after the end"...)
	b.artifact = must(oci.NewArtifact(oci.Spec{Type: artifactType, LayerType: layerType}, layer))
	p := published(t, signed(t, b, key), serve(t, true, nil))
	expect(t, Tampered, "not packed as aicr packs", must(trusting(key).VerifyPointer(t.Context(), p)))
}

func TestOnlyBadSignaturesAreNotPublished(t *testing.T) {
	b := build()
	b.signatures = signed(t, build(broken), newKey()).signatures
	_, err := b.Publish(t.Context(), serve(t, true, nil), Registry{})
	assert.ErrorIs(t, err, ErrInvalid)
}

func TestARegistryCannotTurnANewerFailureIntoAnOlderPass(t *testing.T) {
	key := newKey()
	failure := signed(t, build(broken, later(time.Hour)), key)
	signature := oci.Digest(failure.signatures[0].data)
	for name, tt := range map[string]struct {
		digest       string
		status, exit int
	}{
		"a garbled bundle":    {failure.Digest(), http.StatusOK, 3},
		"a garbled signature": {signature, http.StatusOK, 3},
		"a lost signature":    {signature, http.StatusNotFound, 4},
	} {
		t.Run(name, func(t *testing.T) {
			var failing atomic.Bool
			repository := serve(t, true, func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
				hit := failing.Load() && strings.HasSuffix(r.URL.Path, tt.digest) && !strings.Contains(r.URL.Path, "/referrers/")
				if hit {
					http.Error(w, "{}", tt.status)
				}
				return hit
			})
			p := published(t, signed(t, build(), key), repository)
			require.NoError(t, p.Merge(published(t, failure, repository)))
			published(t, signed(t, build(broken, later(time.Hour)), newKey()), repository)
			failing.Store(true)
			r := must(trusting(key).VerifyPointer(t.Context(), p))
			assert.Equal(t, tt.exit, r.Outcome.ExitCode(), r.Reason)
		})
	}
}

func TestARegistryThatWantsTheSubjectFirst(t *testing.T) {
	var tagged atomic.Bool
	refused := make(chan struct{}, 100)
	repository := serve(t, true, func(w http.ResponseWriter, r *http.Request, next http.Handler) bool {
		switch {
		case r.Method != http.MethodPut || !strings.Contains(r.URL.Path, "/manifests/") || tagged.Load():
			return false
		case strings.Contains(r.URL.Path, "/manifests/sha256:"):
			refused <- struct{}{}
			w.WriteHeader(http.StatusBadRequest)
			return true
		}
		for range 3 { // every try that the referrer makes by itself
			<-refused
		}
		next.ServeHTTP(w, r)
		tagged.Store(true)
		return true
	})
	key := newKey()
	expect(t, Passed, "", must(trusting(key).VerifyPointer(t.Context(), published(t, signed(t, build(), key), repository))))
}
