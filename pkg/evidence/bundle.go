package evidence

import (
	"bytes"
	"fmt"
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
	// A later format keeps these two, with one number after both.
	artifactTypePrefix  = "application/vnd.aicr.recipe-evidence.v"
	predicateTypePrefix = "urn:aicr:recipe-evidence:v"

	artifactType = artifactTypePrefix + "1"
	layerType    = "application/vnd.oci.image.layer.v1.tar"
)

func ctrfFile(phase string) string { return "ctrf/" + phase + ".json" }

// Bundle is evidence whose files match its manifest, with the signatures that
// were found for it. Nothing in it is believed until a [Verifier] has passed it.
type Bundle struct {
	files         oci.Files
	artifact      *oci.Artifact // nil for a folder whose digest cannot be derived, as one of NVIDIA/aicr
	predicateType string
	predicate     Predicate
	signed        []byte // the predicate, as a signature must have it

	// unknown is what a later release put in it. If it is opaque, that leaves nothing to replay.
	unknown []string
	opaque  bool

	signatures []*signature
	unread     []error // signatures that are there, or may be, and could not be had

	gpuSets   []gpuSet
	gpuUnread []error

	folder, archive string // whichever it was read from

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
	layer, err := files.Tar()
	if err != nil {
		return nil, invalidf("its files cannot be archived: %v", err)
	}
	b.artifact, err = oci.NewArtifact(oci.Spec{Type: artifactType, LayerType: layerType, LayerTitle: folderName + ".tar"}, layer)
	return b, err
}

// checkOurs refuses to vouch for, or to rewrite, what this release cannot read whole.
func (b *Bundle) checkOurs() error {
	switch {
	case b.byNVIDIA():
		return errNVIDIA
	case len(b.unknown) > 0:
		return fmt.Errorf("the bundle was made by a newer aicr, and this one does not know %s: upgrade", list(b.unknown))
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
		AttestedAt: p.AttestedAt, CapturedAt: p.Snapshot.CapturedAt, Cluster: p.Cluster,
		Bundle:       Location{Digest: b.Digest(), PredicateType: b.predicateType},
		RecipeDigest: p.Recipe.Digest, Profile: p.Recipe.Profile, SnapshotDigest: p.Snapshot.Digest, Verdict: string(p.Verdict),
	}
	if b.home.Repository != "" {
		entry.Bundle.OCI = oci.Reference{Repository: b.home.Repository, Tag: b.home.Tag}.String()
	}
	pointer := &Pointer{SchemaVersion: pointerVersion, Recipe: p.Recipe.Name, Attestations: []Attestation{entry}}
	for i, s := range b.signatures {
		// Of one signer's signatures in a registry, the one that a pointer named comes first, and stays named.
		if s.cameAs != nil && slices.ContainsFunc(b.signatures[:i], func(old *signature) bool { return old.named().is(s.named()) }) {
			continue
		}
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
