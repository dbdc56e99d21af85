package evidence

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/textfile"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

// Open reads the bundle that input names and checks its files against its
// manifest. It checks no signer and replays nothing. input is a pointer file
// (its first attestation is taken), a registry reference, a folder, or a .tar
// archive of [Bundle.Archive].
func Open(ctx context.Context, input string, registry Registry) (*Bundle, error) {
	targets, err := resolveInput(input)
	if err != nil {
		return nil, err
	}
	client, err := oci.NewClient(oci.Options(registry))
	if err != nil {
		return nil, err
	}
	b, err := targets[0].open(ctx, client)
	if err != nil {
		return nil, err
	}
	b.registry = registry
	return b, nil
}

func resolveInput(input string) ([]target, error) {
	info, err := os.Stat(input)
	switch ext := strings.ToLower(filepath.Ext(input)); {
	case err == nil && info.IsDir():
		_, err := findFolder(input)
		return []target{{path: input}}, err
	case err == nil && ext == ".tar":
		return []target{{path: input}}, nil
	case err == nil:
		targets, err := readPointer(input)
		if err != nil && ext != ".yaml" && ext != ".yml" {
			err = fmt.Errorf("%w; it was read as a pointer, since an archive's name ends in .tar and a bundle is a folder", err)
		}
		return targets, err
	case errors.Is(err, fs.ErrPermission), ext == ".yaml", ext == ".yml", ext == ".tar":
		return nil, fmt.Errorf("cannot read %s: %w", input, errors.Unwrap(err))
	}
	ref, err := oci.ParseReference(input)
	if err != nil {
		return nil, fmt.Errorf("no such file or folder, and %w", err)
	}
	if ref.Tag == "" && ref.Digest == "" {
		return nil, fmt.Errorf("%s names no bundle: add its @sha256: digest or its tag, or give the pointer file", ref)
	}
	return []target{{ref: ref}}, nil
}

func readPointer(path string) ([]target, error) {
	data, err := yamldoc.ReadFile(path, maxDocumentBytes)
	if err != nil {
		return nil, err
	}
	kind := textfile.Kind(data)
	if kind != "" && len(data) > 0 {
		return nil, fmt.Errorf("%s is %s, and no pointer: unpack it, or download the file itself", path, kind)
	}
	p, err := ParsePointer(path, data)
	if err != nil {
		return nil, err
	}
	beside := filepath.Join(filepath.Dir(path), folderName)
	if _, err := os.Stat(beside); err != nil {
		beside = ""
	}
	return p.targets(beside), nil
}

// open reads the target's bundle, and holds the pointer to it.
func (t target) open(ctx context.Context, client *oci.Client) (b *Bundle, err error) {
	switch info, _ := os.Stat(t.path); {
	case t.ref.Repository != "":
		b, err = t.pull(ctx, client)
	case info == nil:
		err = markedError{errors.New("the pointer names no registry, and its bundle is not beside it: push it with \"aicr evidence publish\""), ErrUnavailable}
	case info.IsDir():
		b, err = readFolder(t.path)
	default:
		b, err = readArchive(ctx, t.path)
	}
	if err != nil {
		return nil, t.classify(err)
	}
	return b, t.contradiction(b)
}

func readArchive(ctx context.Context, path string) (*Bundle, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if err := checkIsArchive(f); err != nil {
		return nil, err
	}
	layout, err := oci.ReadLayout(f, maxArchiveBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	b, err := fetch(ctx, layout, layout.Root, nil)
	if err == nil {
		b.archive = path
	}
	return b, err
}
