package evidence

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

// The names in a bundle.
const (
	folderName      = "summary-bundle"
	recipeFile      = "recipe.yaml"
	snapshotFile    = "snapshot.yaml"
	bomFile         = "bom.cdx.json"
	manifestFile    = "manifest.json"
	statementFile   = "statement.intoto.json"
	attestationFile = "attestation.intoto.jsonl"
)

const (
	artifactType = "application/vnd.aicr.recipe-evidence.v1"
	layerType    = "application/vnd.oci.image.layer.v1.tar"
)

func ctrfFile(phase string) string { return "ctrf/" + phase + ".json" }

// Bundle is evidence whose files match its manifest, with the signatures that
// were found for it. Nothing in it is believed until a [Verifier] has passed it.
type Bundle struct {
	files         oci.Files
	artifact      *oci.Artifact // nil for a folder of NVIDIA/aicr, whose digest cannot be derived
	predicateType string
	predicate     Predicate
	signed        []byte // the predicate, as a signature must have it

	signatures []*signature
	unread     []error // signatures that are there, or may be, and could not be had

	home      oci.Reference // where it was pulled from or pushed to
	registry  Registry
	attaching sync.Mutex // a registry's list of referrers loses concurrent writes
}

// fromFiles checks the files of a bundle against its manifest.
func fromFiles(files oci.Files) (*Bundle, error) {
	if s, err := parseStatement(files[statementFile]); err == nil && isNVIDIA(s.PredicateType) {
		return fromNVIDIAFiles(files, s)
	}
	b := &Bundle{files: files, predicateType: PredicateType, signed: files[manifestFile]}
	if err := b.readManifest(); err != nil {
		return nil, err
	}
	if err := checkInventory(files, b.predicate.Files, manifestFile); err != nil {
		return nil, err
	}
	layer, err := files.Tar()
	if err != nil {
		return nil, invalidf("its files cannot be archived: %v", err)
	}
	b.artifact, err = oci.NewArtifact(oci.Spec{Type: artifactType, LayerType: layerType, LayerTitle: folderName + ".tar"}, layer)
	return b, err
}

func (b *Bundle) readManifest() error {
	if err := decodeFile(b.files, manifestFile, &b.predicate); err != nil {
		return err
	}
	if v := b.predicate.SchemaVersion; v != schemaVersion {
		return invalidf("%s has schemaVersion %q, and this aicr reads %s: if a newer aicr made it, upgrade", manifestFile, v, schemaVersion)
	}
	// A field that we would not read could tell another reader another story.
	if again, err := json.Marshal(b.predicate); err != nil || !sameJSON(again, b.signed) {
		return invalidf("%s has fields that its schema does not, or lacks some", manifestFile)
	}
	return checkRecipeName(b.predicate.Recipe.Name)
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

// Digest returns the digest of the bundle's OCI manifest, which is known before
// any push. It is empty for a folder that NVIDIA/aicr wrote.
func (b *Bundle) Digest() string {
	if b.artifact == nil {
		return ""
	}
	return b.artifact.Digest()
}

// Predicate returns what the bundle claims.
func (b *Bundle) Predicate() Predicate { return b.predicate }

// File returns one of the bundle's files, such as bom.cdx.json, or nil.
func (b *Bundle) File(path string) []byte { return bytes.Clone(b.files[path]) }

// Signers returns who the signatures say signed. They are not checked.
func (b *Bundle) Signers() []NamedSigner {
	var named []NamedSigner
	for _, s := range b.signatures {
		named = append(named, *s.named())
	}
	return named
}

// Pointer returns a pointer to the bundle, with an attestation for each
// signature. It names a registry once the bundle has been pushed or pulled.
func (b *Bundle) Pointer() *Pointer {
	p := b.predicate
	entry := Attestation{
		AttestedAt:   p.AttestedAt,
		Bundle:       Location{Digest: b.Digest(), PredicateType: b.predicateType},
		RecipeDigest: p.Recipe.Digest, SnapshotDigest: p.Snapshot.Digest, Verdict: string(p.Verdict),
	}
	if b.home.Repository != "" {
		entry.Bundle.OCI = oci.Reference{Repository: b.home.Repository, Tag: b.home.Tag}.String()
	}
	pointer := &Pointer{SchemaVersion: schemaVersion, Recipe: p.Recipe.Name, Attestations: []Attestation{entry}}
	for _, s := range b.signatures {
		entry.Signer, entry.Signature = s.named(), s.pushedAs
		_ = pointer.Merge(&Pointer{Recipe: p.Recipe.Name, Attestations: []Attestation{entry}}) // the recipe is the same
	}
	return pointer
}

// tag is unique to the content, so a later push never moves it.
func (b *Bundle) tag() string {
	name := b.predicate.Recipe.Name
	return name[:min(len(name), 100)] + "-" + short(b.Digest())
}
