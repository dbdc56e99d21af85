package evidence

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/jsondoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

// findFolder returns dir's summary-bundle, or dir if it is a bundle itself.
func findFolder(dir string) (string, error) {
	info, err := os.Stat(filepath.Join(dir, folderName))
	if err == nil && info.IsDir() {
		return filepath.Join(dir, folderName), nil
	}
	for _, name := range []string{manifestFile, statementFile, attestationFile} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return dir, nil
		}
	}
	return "", fmt.Errorf("%s holds no bundle: give the folder of \"aicr validate --emit-attestation\"", dir)
}

func readFolder(dir string) (*Bundle, error) {
	dir, err := findFolder(dir)
	if err != nil {
		return nil, err
	}
	if err := checkIsBundleFolder(dir); err != nil {
		return nil, err
	}
	files, err := oci.ReadFolder(os.DirFS(dir), oci.Limits{Entries: maxBundleFiles, Bytes: maxBundleBytes})
	if err != nil {
		return nil, classify(fmt.Errorf("%s: %w", dir, err))
	}
	strays := setAsideDesktopFiles(dir, files)
	written, signatures := files[statementFile], files[attestationFile]
	delete(files, attestationFile)
	if s, err := parseStatement(written); err != nil || !isNVIDIA(s.PredicateType) {
		delete(files, statementFile) // ours is outside the artifact
	}
	b, err := fromFiles(files)
	if err != nil {
		return nil, err
	}
	if !b.byNVIDIA() && !b.isStatedBy(written) {
		return nil, invalidf("%s is missing or does not match %s: one of them was changed", statementFile, manifestFile)
	}
	if strays != nil {
		return nil, strays
	}
	b.readGPUSets(dir)
	return b, b.readSignatures(signatures)
}

// isStatedBy checks a folder's statement, which only a later release may have written otherwise than we would.
func (b *Bundle) isStatedBy(written []byte) bool {
	s, err := parseStatement(written)
	if err == nil && isLaterType(s.PredicateType) {
		b.noteLaterType(s.PredicateType)
		if !s.names(b.Digest()) {
			b.artifact = nil // it is packed otherwise, and the manifest binds the files all the same
		}
	}
	if len(b.unknown) > 0 {
		return err == nil && b.covers(s) == nil
	}
	want, err := jsondoc.Indented(b.statement())
	return err == nil && bytes.Equal(written, want)
}

// readSignatures takes one Sigstore bundle a line, or a single indented one.
func (b *Bundle) readSignatures(data []byte) error {
	if json.Valid(data) {
		b.add(b.parseSignature(data))
		return nil
	}
	if bytes.Count(data, []byte("\n")) > oci.MaxReferrers {
		return invalidf("%s has more than the %d lines allowed", attestationFile, oci.MaxReferrers)
	}
	for line := range bytes.Lines(data) {
		if len(bytes.TrimSpace(line)) > 0 {
			b.add(b.parseSignature(line))
		}
	}
	return nil
}

// CheckFolder reports whether [Bundle.Write] could write to dir, so that a
// long run need not find out at its end. It makes nothing that stays.
func CheckFolder(dir string) error {
	if err := replaceable(dir); err != nil {
		return err
	}
	existing := dir
	for _, err := os.Stat(existing); errors.Is(err, fs.ErrNotExist) && existing != filepath.Dir(existing); _, err = os.Stat(existing) {
		existing = filepath.Dir(existing)
	}
	probe, err := os.MkdirTemp(existing, ".aicr-")
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w; name another folder", dir, errors.Unwrap(err))
	}
	return os.Remove(probe)
}

// replaceable refuses a summary-bundle that holds anything of the user's.
func replaceable(dir string) error {
	folder := filepath.Join(dir, folderName)
	if info, _ := os.Lstat(folder); info == nil {
		return nil // nothing is there to lose, and writing reports any other fault
	}
	ours := []string{".", "ctrf", recipeFile, snapshotFile, bomFile, manifestFile, statementFile, attestationFile}
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("cannot replace %s: %w", folder, err)
		}
		if isCTRF, _ := path.Match(ctrfFile("*"), name); !isCTRF && !slices.Contains(ours, name) && leftBy(name) == "" {
			return fmt.Errorf("%s holds %s, which is no part of a bundle and would be lost: move it, or name another folder", folder, name)
		}
		return nil
	})
}

// Write puts the bundle in dir/summary-bundle, whole or not at all, in place of
// any that is there. GPUs' reports go beside it.
func (b *Bundle) Write(dir string) error {
	if err := b.checkOurs(); err != nil {
		return err
	}
	files := maps.Clone(b.files)
	statement, err := jsondoc.Indented(b.statement())
	if err != nil {
		return err
	}
	files[statementFile] = statement
	for _, s := range b.signatures {
		files[attestationFile] = slices.Concat(files[attestationFile], s.data, []byte("\n"))
	}
	if err := replaceable(dir); err != nil {
		return err
	}
	err = replaceFolder(dir, files)
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err // its path is the stage's, which is gone
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w; what was there is as it was: make room, or name another folder", filepath.Join(dir, folderName), err)
	}
	return b.writeGPUSets(dir, b.gpuSets)
}

// replaceFolder writes beside the folder first, so that a full disk leaves it whole.
func replaceFolder(dir string, files oci.Files) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	stage, err := os.MkdirTemp(dir, ".aicr-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	fresh, old, folder := filepath.Join(stage, "new"), filepath.Join(stage, "old"), filepath.Join(dir, folderName)
	for name, data := range files {
		file := filepath.Join(fresh, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, data, 0o644)); err != nil {
			return err
		}
	}
	err = os.Rename(folder, old)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(fresh, folder); err != nil {
		_ = os.Rename(old, folder) // there may have been none
		return err
	}
	return nil
}
