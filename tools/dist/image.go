package main

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// writeImage leaves an OCI layout in out/image, and pushes it if it is given a repository.
func writeImage(out, version, repository string, platforms []string) error {
	var tag name.Tag
	var err error
	if repository != "" {
		if tag, err = name.NewTag(repository + ":" + version); err != nil {
			return fmt.Errorf("%w; give a repository without a tag, since the version is the tag", err)
		}
	}
	var index v1.ImageIndex = empty.Index
	for _, text := range platforms {
		goos, goarch, _ := strings.Cut(text, "/")
		if goos != "linux" {
			continue
		}
		fmt.Fprintln(os.Stderr, "building the image for", text)
		platform := v1.Platform{OS: goos, Architecture: goarch}
		image, err := buildImage(version, platform)
		if err != nil {
			return err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &platform}})
	}
	digest, err := index.Digest()
	if err != nil {
		return err
	}
	dir := filepath.Join(out, "image")
	folder, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	if err := folder.AppendIndex(index, layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": version})); err != nil {
		return err
	}
	if repository == "" {
		fmt.Printf("%s@%s\n", dir, digest)
		return nil
	}
	if err := remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return err
	}
	fmt.Printf("%s@%s\n", tag, digest)
	return nil
}

func buildImage(version string, platform v1.Platform) (v1.Image, error) {
	binary, err := programs()[0].build(version, platform.OS, platform.Architecture)
	if err != nil {
		return nil, err
	}
	license, err := os.ReadFile("LICENSE")
	if err != nil {
		return nil, err
	}
	folder := fs.ModeDir | 0o755
	archive, err := packTar([]member{
		{"aicr", 0o755, binary}, {"LICENSE", 0o644, license}, {"tmp/", fs.ModeDir | fs.ModeSticky | 0o777, nil},
		{"etc/", folder, nil}, {"etc/ssl/", folder, nil}, {"etc/ssl/certs/", folder, nil},
		{"etc/ssl/certs/ca-certificates.crt", 0o644, publicRoots()},
	})
	if err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive)), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer))
	if err != nil {
		return nil, err
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base, err = mutate.ConfigFile(base, &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, Created: v1.Time{Time: fixedTime()}, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{"/aicr"}, User: "65532:65532", WorkingDir: "/tmp", Env: []string{"HOME=/tmp", "PATH=/"},
			Labels: map[string]string{
				"org.opencontainers.image.source":  "https://github.com/aicr-toolkit/aicr",
				"org.opencontainers.image.version": version,
			},
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

// publicRoots are Mozilla's, less those that it trusts only in part, which a file of PEM cannot say.
func publicRoots() []byte {
	var text []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return text
}
