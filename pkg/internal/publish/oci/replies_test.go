package oci

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheFallbackTagIsReadWhenTheAPIListsNothing(t *testing.T) {
	elsewhere, _ := front(t, (*httptest.Server).Start, func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	})
	for title, tt := range map[string]struct {
		api        http.HandlerFunc
		withoutTag Cause
	}{
		"an empty list": {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"schemaVersion":2,"manifests":[]}`) }, ""},
		"a web page":    {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html></html>") }, ""},
		"a refusal":     {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }, Forbidden},
		"a redirect to a rate limit": {func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL, http.StatusSeeOther)
		}, RateLimited},
	} {
		t.Run(title, func(t *testing.T) {
			_, ref := front(t, (*httptest.Server).Start, func(w http.ResponseWriter, r *http.Request) bool {
				isAPI := strings.Contains(r.URL.Path, "/referrers/")
				if isAPI {
					tt.api(w, r)
				}
				return isAPI
			})
			root, referrer := sampleArtifacts(t)
			repo, err := open(t, Options{}, ref)
			require.NoError(t, err)
			found, err := repo.Referrers(t.Context(), root.Digest())
			assert.Empty(t, found)
			assert.Equal(t, tt.withoutTag, CauseOf(err))

			_, err = repo.Refer(t.Context(), referrer.Manifest)
			require.NoError(t, err)
			require.NoError(t, repo.List(t.Context(), root.Digest(), referrer.Manifest))
			found, err = repo.Referrers(t.Context(), root.Digest())
			require.NoError(t, err)
			assert.Equal(t, []v1.Descriptor{referrer.descriptor()}, found)
		})
	}
}

func TestALoginPageIsNamedAndIsNoWrongContent(t *testing.T) {
	for title, page := range map[string]string{
		"plain":      "\n<!DOCTYPE html><title>Sign in</title>",
		"a fragment": "<form>Sign in</form>",
		"large":      "<html>" + strings.Repeat(" ", maxDocument),
	} {
		t.Run(title, func(t *testing.T) {
			_, ref := front(t, (*httptest.Server).Start, func(w http.ResponseWriter, _ *http.Request) bool {
				w.Header().Set("Content-Type", "text/html")
				fmt.Fprint(w, page)
				return true
			})
			root, _ := sampleArtifacts(t)
			repo, err := open(t, Options{}, ref)
			require.NoError(t, err)
			_, manifest := repo.Manifest(t.Context(), root.Digest())
			_, blob := repo.Blob(t.Context(), root.Layers[0])
			_, referrers := repo.Referrers(t.Context(), root.Digest())
			for _, err := range []error{manifest, blob, referrers, repo.Upload(t.Context(), root)} {
				assert.Equal(t, Refused, CauseOf(err))
				assert.ErrorContains(t, err, "a proxy's login page")
			}
		})
	}
}

func TestAProxyThatRefuses(t *testing.T) {
	var status atomic.Int32
	proxy, _ := front(t, (*httptest.Server).Start, func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodConnect {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(int(status.Load()))
		return true
	})
	_, ref := front(t, (*httptest.Server).StartTLS, nil)
	for code, want := range map[int32]string{http.StatusProxyAuthRequired: "wants a login (HTTP 407)", http.StatusForbidden: "the proxy would not connect"} {
		status.Store(code)
		client, err := NewClient(Options{})
		require.NoError(t, err)
		client.transport.next.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: proxy.Listener.Addr().String()})
		_, err = client.Open(t.Context(), ref, Pull)
		assert.Equal(t, Unreachable, CauseOf(err))
		assert.ErrorContains(t, err, want)
	}
}
