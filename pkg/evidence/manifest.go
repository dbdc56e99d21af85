package evidence

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/jsondoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
)

// manifestVersions are the schemas of manifest.json that this release knows. It writes the last.
func manifestVersions() []string { return []string{"1.0.0", "1.1.0"} }

// readManifest holds the files to the manifest, and notes what a later release has added.
func (b *Bundle) readManifest() error {
	var head struct {
		SchemaVersion string `json:"schemaVersion"`
	}
	if err := decodeFile(b.files, manifestFile, &head); err != nil {
		return err
	}
	read := b.readKnownManifest
	if !slices.Contains(manifestVersions(), head.SchemaVersion) {
		read = b.readLaterManifest
	}
	if err := read(); err != nil {
		return err
	}
	if err := CheckClusterName(b.predicate.Cluster); err != nil {
		return invalidf("%s: %v", manifestFile, err)
	}
	return cmp.Or(checkRecipeName(b.predicate.Recipe.Name), b.sortFiles())
}

func (b *Bundle) readKnownManifest() error {
	p, fields, err := jsondoc.Decode[Predicate](b.signed)
	if err != nil {
		return invalidf("%s cannot be read: %v", manifestFile, err)
	}
	b.predicate = p
	for _, field := range fields {
		b.unknown = append(b.unknown, fmt.Sprintf("the field %q of %s", field, manifestFile))
	}
	if again, err := json.Marshal(p); err != nil || len(fields) == 0 && !jsondoc.Same(again, b.signed) {
		return invalidf("%s lacks a field of its schema, or has one that should be left out", manifestFile)
	}

	if r := p.Revisions; min(r.Checks, r.Fingerprint, r.BOM, r.CTRF) < 0 {
		return invalidf("%s has a negative number under \"revisions\", and revisions start at 1", manifestFile)
	}
	for _, part := range p.Revisions.ofJudging() {
		if !part.known() {
			b.unknown, b.opaque = append(b.unknown, "the revision "+part.String()), true
		}
	}
	return checkInventory(b.files, p.Files, manifestFile)
}

// readLaterManifest takes what still fits our schema, to show and to date the bundle by.
func (b *Bundle) readLaterManifest() error {
	if _, err := jsondoc.Tree(b.signed); err != nil {
		return invalidf("%s cannot be read: %v", manifestFile, err)
	}
	_ = json.Unmarshal(b.signed, &b.predicate) // it goes on past a field whose type has changed
	if b.predicate.SchemaVersion == "" {
		return invalidf("%s has no schemaVersion", manifestFile)
	}
	b.unknown, b.opaque = append(b.unknown, fmt.Sprintf("the schemaVersion %q", b.predicate.SchemaVersion)), true
	// Undated, it would give way to an older pass.
	b.predicate.Snapshot.CapturedAt = cmp.Or(b.predicate.Snapshot.CapturedAt, b.predicate.AttestedAt)
	if len(b.predicate.Files) == 0 {
		return nil // they are listed otherwise, and a signature binds them all the same
	}
	return checkInventory(b.files, b.predicate.Files, manifestFile)
}

// sortFiles notes the files that no bundle of ours has.
func (b *Bundle) sortFiles() error {
	inside := []string{recipeFile, snapshotFile, bomFile, manifestFile, ctrfFile(checkname.Workload)}
	for _, phase := range checkname.Phases() {
		inside = append(inside, ctrfFile(phase))
	}
	reserved := append([]string{statementFile, attestationFile}, inside...)
	for _, path := range slices.Sorted(maps.Keys(b.files)) {
		switch {
		case slices.Contains(inside, path):
		case slices.ContainsFunc(reserved, func(name string) bool { return strings.EqualFold(name, path) }):
			return invalidf("%s would be taken for another file of the bundle", path)
		default:
			b.unknown = append(b.unknown, "the file "+path)
		}
	}
	return nil
}

func isLaterType(predicateType string) bool {
	return strings.HasPrefix(predicateType, predicateTypePrefix) && predicateType != PredicateType
}

// noteLaterType marks a bundle whose statement is of a later format.
func (b *Bundle) noteLaterType(predicateType string) {
	b.predicateType = predicateType
	b.unknown, b.opaque = append(b.unknown, "the statement type "+predicateType), true
}

func checkRecipeName(name string) error {
	if len(name) > 200 || !recipeName.MatchString(name) {
		return invalidf("%q is no recipe's name", name)
	}
	return nil
}

func decodeFile[T any](files oci.Files, path string, v *T) error {
	data, ok := files[path]
	if !ok {
		return invalidf("%s is missing", path)
	}
	if len(data) > maxDocumentBytes {
		return invalidf("%s is larger than the 1 MiB allowed", path)
	}
	if err := json.Unmarshal(data, v); err != nil {
		return invalidf("%s cannot be read: %v", path, err)
	}
	return nil
}

// checkInventory holds the files to the list: all there, unchanged, and no others.
func checkInventory(files oci.Files, listed []File, unlisted ...string) error {
	seen := map[string]bool{}
	for _, f := range listed {
		data, ok := files[f.Path]
		switch {
		case seen[f.Path]:
			return invalidf("%s lists %s twice", manifestFile, f.Path)
		case !ok:
			return invalidf("%s is missing", f.Path)
		case len(data) == f.Size && oci.Hex(oci.Digest(data)) == oci.Hex(f.SHA256):
			seen[f.Path] = true
		case oci.Hex(oci.Digest(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))) == oci.Hex(f.SHA256):
			return invalidf("%s was changed: its line ends became CRLF; copy bundles as binary, or as the archive of \"aicr evidence save\"", f.Path)
		default:
			return invalidf("%s was changed: it does not have the digest and size that %s lists", f.Path, manifestFile)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if !seen[path] && !slices.Contains(unlisted, path) {
			return invalidf("%s is a stray file: %s does not list it", path, manifestFile)
		}
	}
	return nil
}
