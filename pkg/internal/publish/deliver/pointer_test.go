package deliver

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

func TestMergesAtOnceLoseNoEntry(t *testing.T) {
	const writers = 24
	dir := t.TempDir()
	path, to := filepath.Join(dir, "r.yaml"), Destination{Note: func(string) {}}
	var wg sync.WaitGroup
	for i := range writers {
		wg.Go(func() {
			entry := evidence.Attestation{Bundle: evidence.Location{Digest: oci.Digest(fmt.Append(nil, i))}}
			assert.NoError(t, to.MergePointer(path, &evidence.Pointer{SchemaVersion: "1.0.0", Recipe: "r", Attestations: []evidence.Attestation{entry}}))
		})
	}
	wg.Wait()

	p, err := ReadPointer(path)
	require.NoError(t, err)
	assert.Len(t, p.Attestations, writers)
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, 1, "nothing but the pointer stays")
}

func TestAHugeFileIsNoPointer(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pointer.yaml")
	require.NoError(t, os.WriteFile(path, nil, 0o644))
	require.NoError(t, os.Truncate(path, 4<<30))

	assert.ErrorContains(t, CheckPointer(path), "larger than the limit of 1 MiB")
	_, err := evidence.Verifier{}.Verify(t.Context(), path)
	assert.ErrorContains(t, err, "larger than the limit of 1 MiB")
}
