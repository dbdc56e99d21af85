package oci

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// front starts a registry behind a handler, which says whether it answered.
func front(t *testing.T, start func(*httptest.Server), answered func(http.ResponseWriter, *http.Request) bool) (*httptest.Server, Reference) {
	quiet := log.New(io.Discard, "", 0)
	next := registry.New(registry.Logger(quiet))
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if answered == nil || !answered(w, r) {
			next.ServeHTTP(w, r)
		}
	}))
	server.Config.ErrorLog = quiet
	start(server)
	t.Cleanup(server.Close)
	return server, Reference{Repository: server.Listener.Addr().String() + "/team/evidence"}
}

func open(t *testing.T, o Options, ref Reference) (*Repository, error) {
	client, err := NewClient(o)
	require.NoError(t, err)
	return client.Open(t.Context(), ref, Push)
}

func roundTrip(t *testing.T, o Options, ref Reference) error {
	repo, err := open(t, o, ref)
	root, _ := sampleArtifacts(t)
	if err == nil {
		err = repo.Upload(t.Context(), root)
	}
	if err != nil {
		return err
	}
	require.NoError(t, repo.Tag(t.Context(), root.Manifest, "v1"))
	m, err := repo.Manifest(t.Context(), "v1")
	require.NoError(t, err)
	layer, err := repo.Blob(t.Context(), m.Layers[0])
	assert.Equal(t, root.Layer, layer)
	return err
}

func dockerConfig(t *testing.T, text string) string {
	dir := t.TempDir()
	t.Setenv("DOCKER_CONFIG", dir)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "config.json"), []byte(text), 0o600))
	return dir
}

// tokenAuth wants the password hunter2, and echoes a wrong one as a careless server might.
func tokenAuth(w http.ResponseWriter, r *http.Request) bool {
	_, password, _ := r.BasicAuth()
	switch {
	case r.Header.Get("Authorization") == "Bearer t0ken":
		return false
	case r.URL.Path != "/token":
		w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token",service="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	case password == "hunter2" && r.FormValue("scope") == "repository:team/evidence:push,pull":
		fmt.Fprint(w, `{"token":"t0ken"}`)
	default:
		http.Error(w, `{"errors":[{"code":"DENIED","message":"bad password `+password+`"}]}`, http.StatusUnauthorized)
	}
	return true
}

func TestTokenAuthentication(t *testing.T) {
	server, ref := front(t, (*httptest.Server).Start, tokenAuth)
	auths := `{"auths":{"` + server.Listener.Addr().String() + `":{"username":"me","password":%q}}}`
	dockerConfig(t, fmt.Sprintf(auths, "hunter2"))
	assert.NoError(t, roundTrip(t, Options{}, ref))

	dockerConfig(t, fmt.Sprintf(auths, "hunter3"))
	err := roundTrip(t, Options{}, ref)
	require.ErrorContains(t, err, "refused the credentials (HTTP 401 DENIED)")
	assert.NotContains(t, err.Error(), "hunter")

	dockerConfig(t, "{}")
	assert.ErrorContains(t, roundTrip(t, Options{}, ref), "wants credentials")
}

func TestCredentialHelper(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the helper is a shell script")
	}
	_, ref := front(t, (*httptest.Server).Start, tokenAuth)
	dir := dockerConfig(t, `{"credsStore":"sample"}`)
	t.Setenv("PATH", dir)
	assert.ErrorContains(t, roundTrip(t, Options{}, ref), "credential helper")

	script := "#!/bin/sh\necho '{\"Username\":\"me\",\"Secret\":\"hunter2\"}'\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "docker-credential-sample"), []byte(script), 0o700))
	assert.NoError(t, roundTrip(t, Options{}, ref))
}

func TestTLS(t *testing.T) {
	server, ref := front(t, (*httptest.Server).StartTLS, nil)
	ca := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))

	err := roundTrip(t, Options{}, ref)
	assert.Equal(t, BadTLS, CauseOf(err))
	assert.ErrorContains(t, err, "--registry-ca")
	assert.NoError(t, roundTrip(t, Options{CAFile: ca}, ref))
	assert.NoError(t, roundTrip(t, Options{InsecureTLS: true}, ref))
	_, err = NewClient(Options{CAFile: "tar.go"})
	assert.ErrorContains(t, err, "no PEM certificate")
}

func TestRedirectsKeepTheirSecurity(t *testing.T) {
	storage, _ := front(t, (*httptest.Server).Start, func(w http.ResponseWriter, _ *http.Request) bool {
		fmt.Fprint(w, "root")
		return true
	})
	redirect := func(w http.ResponseWriter, r *http.Request) bool {
		download := r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/blobs/")
		if download {
			http.Redirect(w, r, storage.URL+"/?signature=s3cret", http.StatusTemporaryRedirect)
		}
		return download
	}
	root, _ := sampleArtifacts(t)
	download := func(start func(*httptest.Server)) error {
		_, ref := front(t, start, redirect)
		repo, err := open(t, Options{InsecureTLS: true}, ref)
		require.NoError(t, err)
		_, err = repo.Blob(t.Context(), root.Layers[0])
		return err
	}
	assert.NoError(t, download((*httptest.Server).Start))
	assert.ErrorContains(t, download((*httptest.Server).StartTLS), "from HTTPS to plain HTTP")
	storage.Close()
	assert.NotContains(t, download((*httptest.Server).Start).Error(), "s3cret")
}

func TestADeadRegistry(t *testing.T) {
	server, ref := front(t, (*httptest.Server).Start, nil)
	server.Close()
	assert.Equal(t, Unreachable, CauseOf(roundTrip(t, Options{}, ref)))
}

func TestReferrersInPages(t *testing.T) {
	root, referrer := sampleArtifacts(t)
	_, ref := front(t, (*httptest.Server).Start, func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.URL.Path, "/referrers/") {
			return false
		}
		if r.FormValue("page") == "" {
			w.Header().Set("Link", "<"+r.URL.Path+`?page=2>; rel="next"`)
		}
		index, _ := marshalIndex([]v1.Descriptor{referrer.descriptor()})
		_, _ = w.Write(index)
		return true
	})
	repo, err := open(t, Options{}, ref)
	require.NoError(t, err)
	listed, err := repo.Referrers(t.Context(), root.Digest())
	require.NoError(t, err)
	assert.Len(t, listed, 2)
}

func TestListSurvivesALostWrite(t *testing.T) {
	var writes atomic.Int32
	_, ref := front(t, (*httptest.Server).Start, func(_ http.ResponseWriter, r *http.Request) bool {
		return r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/manifests/sha256-") && writes.Add(1) == 1
	})
	root, referrer := sampleArtifacts(t)
	repo, err := open(t, Options{}, ref)
	require.NoError(t, err)
	listed, err := repo.Refer(t.Context(), referrer.Manifest)
	require.NoError(t, err)
	require.False(t, listed)
	require.NoError(t, repo.List(t.Context(), root.Digest(), referrer.Manifest))
	found, err := repo.Referrers(t.Context(), root.Digest())
	require.NoError(t, err)
	assert.Equal(t, []v1.Descriptor{referrer.descriptor()}, found)
}
