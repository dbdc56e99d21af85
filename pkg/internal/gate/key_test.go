package gate_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

type key struct {
	evidence.Signer
	pem string
}

func newKey(t *testing.T) key {
	password := []byte("secret")
	private, public, err := sign.GenerateKeyPair(password)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "cosign.key")
	require.NoError(t, os.WriteFile(file, private, 0o600))
	signer, err := evidence.NewSigner(t.Context(), evidence.SignerOptions{Key: file, Password: func() ([]byte, error) { return password, nil }})
	require.NoError(t, err)
	return key{signer, string(public)}
}

// item is the key in a policy's list.
func (k key) item() string {
	return "- publicKey: |\n    " + strings.ReplaceAll(strings.TrimSpace(k.pem), "\n", "\n    ") + "\n"
}
