// Package testimage builds images whose packages are known, for tests of the scan.
package testimage

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/crane"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
)

// Push pushes an image whose dpkg database has the packages, each given as
// NAME=VERSION, and returns its digest.
func Push(ref string, packages ...string) (string, error) {
	var status []byte
	for _, p := range packages {
		name, version, _ := strings.Cut(p, "=")
		status = fmt.Appendf(status, "Package: %s\nStatus: install ok installed\nArchitecture: all\nVersion: %s\n\n", name, version)
	}
	return PushFiles(ref, map[string][]byte{"var/lib/dpkg/status": status, "etc/os-release": []byte("ID=debian\nVERSION_ID=13\n")})
}

// PushFiles pushes an image that holds the files, and returns its digest.
func PushFiles(ref string, files map[string][]byte) (string, error) {
	return PushFilesFor(runtime.GOARCH, ref, files)
}

// PushFilesFor is PushFiles for any architecture.
func PushFilesFor(architecture, ref string, files map[string][]byte) (string, error) {
	layer, err := crane.Layer(files)
	if err != nil {
		return "", err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: architecture})
	if err != nil {
		return "", err
	}
	if image, err = mutate.AppendLayers(image, layer); err != nil {
		return "", err
	}
	digest, err := image.Digest()
	if err != nil {
		return "", err
	}
	return digest.String(), crane.Push(image, ref, crane.WithAuth(authn.Anonymous))
}
