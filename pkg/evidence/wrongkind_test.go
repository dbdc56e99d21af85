package evidence

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

func TestTheWrongKindOfFileIsNoTampering(t *testing.T) {
	saved := func(name string, data []byte) string {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, data, 0o644))
		return path
	}
	b := signed(t, build(), newKey())
	folder := must(oci.ReadFolder(os.DirFS(written(t, b)), oci.Limits{Entries: maxBundleFiles, Bytes: maxBundleBytes}))
	unpacked := written(t, build())
	require.NoError(t, os.Remove(filepath.Join(unpacked, folderName, statementFile)))
	page := []byte("<!DOCTYPE html><title>Sign in</title>")
	for input, want := range map[string]string{
		saved("summary-bundle.tar", b.artifact.Layer):         `as "oras pull" leaves them`,
		saved("out.tar", must(folder.Tar())):                  "a tar of a bundle's folder",
		saved("other.tar", must(oci.Files{"a": nil}.Tar())):   "something else than evidence",
		saved("text.tar", []byte("Not Found")):                "no tar archive",
		saved("empty.tar", nil):                               "is empty",
		saved("page.tar", page):                               "is a web page",
		saved("page.yaml", page):                              "is a web page",
		saved("evidence.tar.gz", []byte("\x1f\x8b\x08 more")): "is a gzip file",
		saved("artifact.tar", []byte("PK\x03\x04 more")):      "is a zip file",
		unpacked: "no bundle's folder",
	} {
		_, err := Verifier{}.Verify(t.Context(), input)
		assert.ErrorContains(t, err, want)
		_, err = Open(t.Context(), input, Registry{})
		assert.NotErrorIs(t, err, ErrInvalid, input)
	}
}

func TestAnotherArtifactIsTamperingOnlyIfAPointerNamesIt(t *testing.T) {
	key, b := newKey(), build()
	b.artifact = must(oci.NewArtifact(oci.Spec{Type: "application/vnd.example.chart", LayerType: layerType}, []byte("chart")))
	p := published(t, b, serve(t, true, nil))
	_, err := trusting(key).Verify(t.Context(), p.Attestations[0].Bundle.OCI)
	assert.ErrorContains(t, err, "is not an evidence bundle")
	expect(t, Tampered, "is not an evidence bundle", must(trusting(key).VerifyPointer(t.Context(), p)))
}

func TestADesktopsFileIsNoTamperingAndHidesNone(t *testing.T) {
	key := newKey()
	for name, desktop := range map[string]string{".DS_Store": "macOS", "ctrf/._readiness.json": "macOS", "Thumbs.db": "Windows"} {
		dir := written(t, signed(t, build(), key))
		require.NoError(t, os.WriteFile(filepath.Join(dir, folderName, name), []byte{0}, 0o644))
		_, err := trusting(key).Verify(t.Context(), dir)
		assert.ErrorContains(t, err, name+" is a stray file that "+desktop+" left")

		require.NoError(t, os.WriteFile(filepath.Join(dir, folderName, bomFile), []byte("{}"), 0o644))
		expect(t, Tampered, bomFile, must(trusting(key).Verify(t.Context(), dir)))

		require.NoError(t, signed(t, build(), key).Write(dir))
		expect(t, Passed, "", must(trusting(key).Verify(t.Context(), dir)))
	}
}

func TestAProxysLoginPageIsNoTampering(t *testing.T) {
	var behindProxy atomic.Bool
	key := newKey()
	p := published(t, signed(t, build(), key), serve(t, true, func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		switch {
		case !behindProxy.Load():
			return false
		case r.URL.Path == "/login":
			fmt.Fprint(w, "<html><body>Sign in</body></html>")
		default:
			http.Redirect(w, r, "/login", http.StatusFound)
		}
		return true
	}))
	behindProxy.Store(true)
	expect(t, Unavailable, "a proxy's login page", must(trusting(key).VerifyPointer(t.Context(), p)))
}
