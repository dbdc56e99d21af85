package oci

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The files of logins, below the folder of withLogins.
const (
	dockerFile  = "home/.docker/config.json"
	namedFile   = "auth.json"
	runtimeFile = "run/containers/auth.json"
	configFile  = "home/.config/containers/auth.json"
)

// withLogins gives the test a user who has these files and no others.
func withLogins(t *testing.T, files map[string]string) {
	dir := t.TempDir()
	t.Setenv("HOME", filepath.Join(dir, "home"))
	t.Setenv("USERPROFILE", filepath.Join(dir, "home"))
	t.Setenv("REGISTRY_AUTH_FILE", filepath.Join(dir, namedFile))
	t.Setenv("XDG_RUNTIME_DIR", filepath.Join(dir, "run"))
	for _, variable := range []string{"DOCKER_CONFIG", "DOCKER_AUTH_CONFIG", "XDG_CONFIG_HOME", "PATH"} {
		t.Setenv(variable, "")
	}
	for file, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600))
	}
}

func entry(key, password string) string {
	return fmt.Sprintf(`%q:{"auth":%q}`, key, base64.StdEncoding.EncodeToString([]byte("me:"+password)))
}

func auths(key, password string) string { return `{"auths":{` + entry(key, password) + `}}` }

func TestPodmansLoginsAreFoundBesideDockers(t *testing.T) {
	server, ref := front(t, (*httptest.Server).Start, tokenAuth)
	host := server.Listener.Addr().String()
	good := auths(host, "hunter2")
	for title, files := range map[string]map[string]string{
		"REGISTRY_AUTH_FILE":      {dockerFile: `{"auths":{}}`, namedFile: good},
		"the runtime folder":      {dockerFile: auths("other.example", "x"), runtimeFile: good},
		"the config folder":       {runtimeFile: "{}", configFile: good},
		"Docker's has expired":    {dockerFile: auths(host, "old"), runtimeFile: good},
		"Docker's helper is gone": {dockerFile: `{"credsStore":"gone"}`, namedFile: good},
		"a namespace":             {namedFile: `{"auths":{` + entry(host, "old") + "," + entry(host+"/team", "hunter2") + `}}`},
	} {
		t.Run(title, func(t *testing.T) {
			withLogins(t, files)
			assert.NoError(t, roundTrip(t, Options{}, ref))
		})
	}
}

func TestALoginIsOnlyForItsOwnRegistry(t *testing.T) {
	for key, want := range map[string]int{"docker.io": 1, "docker.io/team": 1, "https://index.docker.io/v1/": 1, "docker.io/te": 0, "other.example": 0} {
		withLogins(t, map[string]string{namedFile: auths(key, "hunter2")})
		repository, err := name.NewRepository("docker.io/team/evidence")
		require.NoError(t, err)
		logins, err := findLogins(repository)
		require.NoError(t, err)
		assert.Len(t, logins, want, key)
	}
}

// A gate turns away the password "old" in one of the ways that registries do.
type gate func(w http.ResponseWriter, r *http.Request, public bool) bool

func refusesTheToken(w http.ResponseWriter, r *http.Request, public bool) bool {
	_, _, hasLogin := r.BasicAuth()
	switch {
	case r.URL.Path == "/token" && (hasLogin || !public):
		w.WriteHeader(http.StatusForbidden)
	case r.URL.Path == "/token":
		fmt.Fprint(w, `{"token":"anyone"}`)
	case r.Header.Get("Authorization") != "Bearer anyone":
		w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token",service="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	default:
		return false
	}
	return true
}

func refusesTheRequest(w http.ResponseWriter, r *http.Request, public bool) bool {
	_, _, hasLogin := r.BasicAuth()
	switch {
	case hasLogin:
		w.WriteHeader(http.StatusUnauthorized)
	case !public && r.URL.Path != "/v2/":
		w.WriteHeader(http.StatusNotFound)
	default:
		return false
	}
	return true
}

func TestAnExpiredLoginHidesNothingPublic(t *testing.T) {
	for title, refuses := range map[string]gate{"token": refusesTheToken, "request": refusesTheRequest} {
		t.Run(title, func(t *testing.T) {
			var gated, private atomic.Bool
			server, ref := front(t, (*httptest.Server).Start, func(w http.ResponseWriter, r *http.Request) bool {
				return gated.Load() && refuses(w, r, !private.Load())
			})
			pull := func() error {
				client, err := NewClient(Options{})
				require.NoError(t, err)
				repo, err := client.Open(t.Context(), ref, Pull)
				if err == nil {
					_, err = repo.Manifest(t.Context(), "v1")
				}
				return err
			}
			require.NoError(t, roundTrip(t, Options{}, ref))
			gated.Store(true)

			withLogins(t, map[string]string{dockerFile: `{"credsStore":"gone"}`})
			assert.NoError(t, pull())
			withLogins(t, map[string]string{dockerFile: auths(server.Listener.Addr().String(), "old")})
			assert.NoError(t, pull())
			assert.ErrorContains(t, roundTrip(t, Options{}, ref), "config.json", "a push is not tried anonymously")

			private.Store(true)
			err := pull()
			require.ErrorContains(t, err, "config.json")
			assert.ErrorContains(t, err, "docker login")
			assert.NotContains(t, err.Error(), "public")
		})
	}
}
