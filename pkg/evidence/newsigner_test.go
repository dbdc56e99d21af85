package evidence_test

import (
	"encoding/base64"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

func TestNewSignerPrefersTheCallersPassword(t *testing.T) {
	private, _, err := sign.GenerateKeyPair([]byte("right"))
	require.NoError(t, err)
	o := evidence.SignerOptions{Key: filepath.Join(t.TempDir(), "cosign.key")}
	require.NoError(t, os.WriteFile(o.Key, private, 0o600))
	t.Setenv("COSIGN_PASSWORD", "right")
	_, err = evidence.NewSigner(t.Context(), o)
	require.NoError(t, err)

	o.Password = func() ([]byte, error) { return []byte("wrong"), nil }
	signer, err := evidence.NewSigner(t.Context(), o)
	assert.ErrorContains(t, err, "check its password")
	assert.Equal(t, evidence.Signer(nil), signer)
}

func TestKeylessSigningNeedsTheCallersOwnConsent(t *testing.T) {
	t.Setenv("AICR_ASSUME_YES", "true") // it is the command's
	token := "e30." + base64.RawURLEncoding.EncodeToString([]byte(`{"sub":"me"}`)) + ".x"
	for _, o := range []evidence.SignerOptions{{IdentityToken: token}, {DeviceFlow: io.Discard}} {
		_, err := evidence.NewSigner(t.Context(), o)
		assert.ErrorContains(t, err, "public log for ever")
		o.Consent = true
		_, err = evidence.NewSigner(t.Context(), o)
		assert.NoError(t, err)
	}
}
