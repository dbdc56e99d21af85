// Package scan lists the packages inside container images. It links Syft, so
// only aicr-bom may import it.
package scan

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/anchore/stereoscope/pkg/image"
	"github.com/anchore/syft/syft"
	"github.com/anchore/syft/syft/format"
	"github.com/anchore/syft/syft/format/cyclonedxjson"
	"github.com/anchore/syft/syft/source"
	_ "modernc.org/sqlite" // Syft reads RPM databases with it, and refuses any image without it

	"github.com/aicr-toolkit/aicr/pkg/internal/base/atomicfile"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
)

// Scanner reads images straight from their registries. It is safe for concurrent use.
type Scanner struct {
	cacheDir string
	platform *image.Platform
	registry oci.Options
}

// SBOM is the packages of one image.
type SBOM struct {
	CycloneDX []byte
	Packages  int
	Cached    bool
}

// New returns a Scanner that picks platform, such as linux/arm64, from an image
// that has several. If it is empty, that is this machine's.
func New(cacheDir, platform string, registry oci.Options) (*Scanner, error) {
	s := &Scanner{cacheDir: cacheDir, registry: registry}
	if platform != "" {
		var err error
		if s.platform, err = image.NewPlatform(platform); err != nil {
			return nil, fmt.Errorf("%q is not a platform such as linux/arm64: %w", platform, err)
		}
	}
	return s, os.MkdirAll(cacheDir, 0o755)
}

// For returns a Scanner of another platform, with the same cache.
func (s *Scanner) For(platform string) (*Scanner, error) {
	return New(s.cacheDir, platform, s.registry)
}

// Scan lists the packages of ref, which must have a digest. It pulls that digest
// from the repository at from, which is ref's own or a mirror of it.
func (s *Scanner) Scan(ctx context.Context, ref imageref.Ref, from string) (SBOM, error) {
	config := syft.DefaultCreateSBOMConfig().WithoutFiles()
	key := sha256.Sum256(fmt.Append(nil, ref, " ", s.platform, " ", config.ToolVersion))
	path := filepath.Join(s.cacheDir, hex.EncodeToString(key[:])+".cdx.json")
	if data, err := os.ReadFile(path); err == nil {
		if n, err := countPackages(data); err == nil {
			return SBOM{CycloneDX: data, Packages: n, Cached: true}, nil
		}
	}
	data, err := s.catalog(ctx, ref, from, config)
	if err != nil {
		return SBOM{}, err
	}
	n, err := countPackages(data)
	if err != nil {
		return SBOM{}, err
	}
	return SBOM{CycloneDX: data, Packages: n}, atomicfile.Write(path, data, 0o644)
}

// catalog leaves Syft's look-ups of licences and parent POMs off, as they are
// by default, so that only the registry is contacted.
func (s *Scanner) catalog(ctx context.Context, ref imageref.Ref, from string, config *syft.CreateSBOMConfig) ([]byte, error) {
	src, err := syft.GetSource(ctx, from+"@"+ref.Digest, syft.DefaultGetSourceConfig().
		WithSources("oci-registry").
		WithPlatform(s.platform).
		WithAlias(source.Alias{Name: ref.Repository(), Version: ref.Digest}).
		WithRegistryOptions(&image.RegistryOptions{
			InsecureUseHTTP: s.registry.PlainHTTP, InsecureSkipTLSVerify: s.registry.InsecureTLS, CAFileOrDir: s.registry.CAFile,
		}))
	if err != nil {
		return nil, err
	}
	defer func() { _ = src.Close() }()
	sbom, err := syft.CreateSBOM(ctx, src, config)
	if err != nil {
		return nil, err
	}
	if ctx.Err() != nil { // an interrupted scan may be missing packages
		return nil, ctx.Err()
	}
	encoder, err := cyclonedxjson.NewFormatEncoderWithConfig(cyclonedxjson.EncoderConfig{Version: "1.6"})
	if err != nil {
		return nil, err
	}
	return format.Encode(*sbom, encoder)
}

func countPackages(cycloneDX []byte) (int, error) {
	var doc struct{ Components []struct{ Type string } }
	if err := json.Unmarshal(cycloneDX, &doc); err != nil {
		return 0, err
	}
	n := 0
	for _, c := range doc.Components {
		if c.Type != "file" && c.Type != "operating-system" {
			n++
		}
	}
	return n, nil
}
