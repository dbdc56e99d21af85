package evidence

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

func FuzzParsePointer(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/frozen/pointer.yaml")))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := ParsePointer("p.yaml", data)
		if err != nil {
			return
		}
		require.NotEmpty(t, p.targets(""))
		_, err = ParsePointer("p.yaml", must(p.Marshal()))
		require.NoError(t, err)
	})
}

func FuzzParsePolicy(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/frozen/policy.yaml")))
	f.Add([]byte("firstParty: [{issuer: a, identityPattern: b}]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := ParsePolicy("p.yaml", data); err == nil {
			require.GreaterOrEqual(t, must(compile(p)).MinSigners, 1)
		}
	})
}

// FuzzSignature holds that no bytes but the key's own signature are sound.
func FuzzSignature(f *testing.F) {
	b := signed(f, build(), newKey())
	f.Add(b.signatures[0].data)
	f.Fuzz(func(t *testing.T, data []byte) {
		s, _ := b.parseSignature(data)
		if s == nil || s.Keyless() {
			return
		}
		if proof, err := s.Verify(nil, nil); err == nil && proof.Identity == b.signatures[0].Identity {
			require.Equal(t, b.signatures[0].Statement, s.Statement)
		}
	})
}

// FuzzReplay is a signer who puts anything in one file and redoes the digests.
func FuzzReplay(f *testing.F) {
	b := build(broken)
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(b.files)), func(path string) bool { return path == manifestFile })
	for i, path := range paths {
		f.Add(uint8(i), b.files[path])
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		forged := forge(b, func(files oci.Files, _ *Predicate) { files[paths[int(which)%len(paths)]] = bytes.Clone(data) })
		if c, err := forged.Contents(); err != nil {
			require.ErrorIs(t, err, ErrInvalid)
		} else {
			require.Equal(t, b.predicate.Verdict, c.Report.Verdict)
		}
	})
}

// FuzzManifest covers both formats' claims, which are read before any signature.
func FuzzManifest(f *testing.F) {
	ours, theirs := build().files, nvidiaRun{predicateType: nvidiaV3, statuses: [2]string{"passed", "failed"}}.files()
	f.Add(ours[manifestFile], theirs[statementFile])
	f.Fuzz(func(t *testing.T, manifest, statement []byte) {
		a, b := maps.Clone(ours), maps.Clone(theirs)
		a[manifestFile], b[statementFile] = manifest, statement
		for _, files := range []oci.Files{a, b} {
			bundle, err := fromFiles(files)
			if err == nil {
				_, err = bundle.Contents()
			}
			if err != nil {
				require.ErrorIs(t, err, ErrInvalid)
			}
		}
	})
}
