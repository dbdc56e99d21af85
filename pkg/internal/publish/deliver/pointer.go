package deliver

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/atomicfile"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// maxPointerBytes is the limit of [evidence.ParsePointer].
const maxPointerBytes = 1 << 20

// isStream marks stdout, a pipe or a device, which holds no earlier pointer.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// ReadPointer returns nil if there is no such file.
func ReadPointer(path string) (*evidence.Pointer, error) {
	if isStream(path) {
		return nil, nil
	}
	data, err := yamldoc.ReadFile(path, maxPointerBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	p, err := evidence.ParsePointer(path, data)
	if err != nil {
		return nil, fmt.Errorf("%w; it was left as it is: mend it or move it", err)
	}
	return p, nil
}

// CheckPointer refuses a pointer file that could not be written, or that is something else.
func CheckPointer(path string) error {
	p, err := ReadPointer(path)
	if err != nil || p == nil {
		return err
	}
	return atomicfile.Check(path)
}

// CheckMerge refuses the pointer of another recipe, so that it is known before a push.
func CheckMerge(path string, b *evidence.Bundle) error {
	p, err := ReadPointer(path)
	if err != nil || p == nil {
		return err
	}
	if err := merge(path, p, b.Pointer()); err != nil {
		return fmt.Errorf("%s: %w; name another file with -o", path, err)
	}
	return nil
}

// merge takes a file that is named after newer's recipe to be its pointer, whatever the recipe was called before.
func merge(path string, p, newer *evidence.Pointer) error {
	if NameOf(path) == newer.Recipe {
		p.Rename(newer.Recipe)
	}
	return p.Merge(newer)
}

// NameOf is the recipe that a pointer's file is named after, in a folder of them.
func NameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// MergePointer adds newer to the pointer at path, which need not exist yet.
func (d Destination) MergePointer(path string, newer *evidence.Pointer) error {
	if isStream(path) {
		return d.writePointer(path, newer)
	}
	lock, err := Lock(path)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }() // the end of the process unlocks it too

	p, err := ReadPointer(path)
	if err != nil {
		return err
	}
	if p == nil {
		return d.writePointer(path, newer)
	}
	if err := merge(path, p, newer); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	digest := newer.Attestations[0].Bundle.Digest
	if !slices.ContainsFunc(p.Attestations, func(a evidence.Attestation) bool { return a.Bundle.Digest == digest }) {
		d.Note("Warning: " + path + " is full, and has newer evidence, so it does not list this bundle.")
	}
	return d.writePointer(path, p)
}

func (d Destination) writePointer(path string, p *evidence.Pointer) error {
	data, err := p.Marshal()
	if err != nil {
		return err
	}
	if path == "-" {
		_, err = d.Stdout.Write(data)
		return err
	}
	if err := atomicfile.Write(path, data, 0o644); err != nil {
		return err
	}
	d.Note("Wrote " + path)
	return nil
}
