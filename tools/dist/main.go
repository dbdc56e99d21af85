// Dist builds the release archives of aicr and aicr-kms, an SBOM for each, and
// their checksums; or, with -image, the container image. One commit and one Go
// version give the same bytes on any machine.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A program is built from the folder of its name in cmd/.
type program struct{ name, versionVariable string }

func programs() []program {
	return []program{
		{"aicr", "github.com/aicr-toolkit/aicr/pkg/internal/base/buildinfo.version"},
		{"aicr-kms", "main.version"},
	}
}

func main() {
	out := flag.String("o", "dist", "the folder to write to")
	version := flag.String("version", "dev", "the version that the binary reports")
	platforms := flag.String("platforms", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64", "what to build for")
	image := flag.Bool("image", false, "build the container image, for the platforms that are Linux")
	push := flag.String("push", "", "the repository to push the image to")
	flag.Parse()
	var err error
	if *image {
		err = writeImage(*out, *version, *push, strings.Split(*platforms, ","))
	} else {
		err = run(*out, *version, strings.Split(*platforms, ","))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(out, version string, platforms []string) error {
	files := map[string][]byte{}
	for _, platform := range platforms {
		for _, p := range programs() {
			fmt.Fprintln(os.Stderr, "building", p.name, "for", platform)
			built, err := p.release(version, platform)
			if err != nil {
				return fmt.Errorf("%s for %s: %w", p.name, platform, err)
			}
			maps.Copy(files, built)
		}
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var checksums []byte
	for _, name := range slices.Sorted(maps.Keys(files)) {
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(files[name]), name)
		if err := os.WriteFile(filepath.Join(out, name), files[name], 0o644); err != nil {
			return err
		}
	}
	fmt.Printf("%s", checksums)
	return os.WriteFile(filepath.Join(out, "checksums.txt"), checksums, 0o644)
}

// release returns one platform's archive and SBOM, by file name.
func (p program) release(version, platform string) (map[string][]byte, error) {
	goos, goarch, _ := strings.Cut(platform, "/")
	binary, err := p.build(version, goos, goarch)
	if err != nil {
		return nil, err
	}
	file, extension, pack := p.name, ".tar.gz", packTar
	if goos == "windows" {
		file, extension, pack = p.name+".exe", ".zip", packZip
	}
	members := []member{{file, 0o755, binary}}
	for _, name := range []string{"LICENSE", "README.md"} {
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		members = append(members, member{name, 0o644, text})
	}
	archive, err := pack(members)
	if err != nil {
		return nil, err
	}
	sbom, err := describe(binary, version)
	if err != nil {
		return nil, err
	}
	stem := fmt.Sprintf("%s_%s_%s_%s", p.name, version, goos, goarch)
	return map[string][]byte{stem + extension: archive, stem + ".cdx.json": sbom}, nil
}

func (p program) build(version, goos, goarch string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "aicr-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, p.name)
	cmd := exec.Command("go", "build", "-ldflags=-s -w -X "+p.versionVariable+"="+version, "-o", path)
	cmd.Dir = filepath.Join("cmd", p.name)
	// All that would let the builder's own settings into the binary is fixed.
	cmd.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "GOAMD64=v1", "GOARM64=v8.0",
		"CGO_ENABLED=0", "GOFLAGS=-trimpath -tags=grpcnotrace -buildvcs=false", "GOWORK=off")
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}
