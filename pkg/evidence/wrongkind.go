package evidence

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/textfile"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

// notBundleError says that something is of another kind than evidence. That is
// bad input, and no tampering, unless a pointer says that it is evidence.
type notBundleError struct{ error }

func notBundlef(format string, args ...any) error {
	return markedError{notBundleError{fmt.Errorf(format, args...)}, ErrInvalid}
}

// classify is the package's classify, but for what the user named directly.
func (t target) classify(err error) error {
	other, isOther := errors.AsType[notBundleError](err)
	if isOther && len(t.entries) == 0 {
		return other
	}
	return classify(err)
}

const (
	sniffBytes = 512
	useSave    = `give the pointer or the reference, or make an archive with "aicr evidence save"`
)

// checkIsArchive leaves all that has any part of an OCI layout to be judged as one.
func checkIsArchive(f *os.File) error {
	start, err := io.ReadAll(io.NewSectionReader(f, 0, sniffBytes))
	if err != nil {
		return err
	}
	kind := textfile.Kind(start)
	if kind != "" {
		return notBundlef("%s is %s, and no archive of evidence: unpack it or download it again, or %s", f.Name(), kind, useSave)
	}
	names := firstNames(tar.NewReader(f))
	holds := func(file string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return path.Base(name) == file })
	}
	switch {
	case slices.ContainsFunc(names, isInLayout):
		_, err := f.Seek(0, io.SeekStart)
		return err
	case len(names) == 0:
		return notBundlef("%s is no tar archive: %s", f.Name(), useSave)
	case holds(statementFile):
		return notBundlef("%s is a tar of a bundle's folder: unpack it, and give the folder", f.Name())
	case holds(manifestFile) && holds(recipeFile):
		return notBundlef("%s is a bundle's files without its signatures, as \"oras pull\" leaves them: %s", f.Name(), useSave)
	}
	return notBundlef("%s is a tar archive of something else than evidence: %s", f.Name(), useSave)
}

func firstNames(archive *tar.Reader) []string {
	var names []string
	for range 2 * maxBundleFiles {
		header, err := archive.Next()
		if err != nil {
			break
		}
		names = append(names, path.Clean(header.Name))
	}
	return names
}

func isInLayout(name string) bool {
	return name == "oci-layout" || name == "index.json" || strings.HasPrefix(name, "blobs/")
}

// checkIsBundleFolder wants one of the two files that only a bundle's folder has.
func checkIsBundleFolder(dir string) error {
	for _, name := range []string{statementFile, attestationFile} {
		_, err := os.Lstat(filepath.Join(dir, name))
		if !errors.Is(err, os.ErrNotExist) {
			return nil
		}
	}
	return notBundlef("%s is no bundle's folder: it has neither %s nor %s, which \"oras pull\" leaves out; %s", dir, statementFile, attestationFile, useSave)
}

// leftBy names the desktop that leaves such a file in the folders that it shows or copies.
func leftBy(name string) string {
	switch base := strings.ToLower(path.Base(name)); {
	case base == ".ds_store", strings.HasPrefix(base, "._"):
		return "macOS"
	case base == "thumbs.db", base == "desktop.ini":
		return "Windows"
	}
	return ""
}

// setAsideDesktopFiles takes them out of files, so that the rest can be checked.
// They are refused all the same, since nobody signed what they hold.
func setAsideDesktopFiles(dir string, files oci.Files) error {
	var found []string
	for name := range files {
		if leftBy(name) != "" {
			found = append(found, name)
			delete(files, name)
		}
	}
	if len(found) == 0 {
		return nil
	}
	slices.Sort(found)
	return fmt.Errorf("%s: %s is a stray file that %s left, and the bundle's own files are intact: delete %s, and try again",
		dir, found[0], leftBy(found[0]), strings.Join(found, ", "))
}
