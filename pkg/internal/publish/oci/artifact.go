// Package oci moves small one-layer artifacts, and the artifacts that refer to
// them, to and from registries and OCI layout archives. Everything is held in
// memory and checked against its digest as it is read.
package oci

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const (
	// MaxReferrers is the longest list of referrers that is read.
	MaxReferrers = 256

	// maxDocument bounds manifests, indexes, tokens and error bodies.
	maxDocument = 1 << 20

	emptyConfig     = "{}"
	emptyConfigType = "application/vnd.oci.empty.v1+json"
)

// Source is a place that artifacts are read from.
type Source interface {
	// Manifest returns the manifest that a digest or a tag names.
	Manifest(ctx context.Context, id string) (*Manifest, error)
	// Blob returns the content that d describes. The caller bounds d.Size.
	Blob(ctx context.Context, d v1.Descriptor) ([]byte, error)
	// Referrers lists the manifests whose subject has the given digest.
	Referrers(ctx context.Context, digest string) ([]v1.Descriptor, error)
}

// Manifest is an OCI image manifest, with the bytes that its digest is over.
type Manifest struct {
	v1.Manifest
	Raw []byte
}

// Artifact is a manifest and its only layer. Its config is the empty one.
type Artifact struct {
	*Manifest
	Layer []byte
}

// Spec says what an artifact is.
type Spec struct {
	Type        string
	LayerType   string
	LayerTitle  string    // the file name that "oras pull" gives the layer
	Subject     *Manifest // what the artifact refers to, if anything
	Annotations map[string]string
}

// wireDescriptor and wireManifest fix the order of the fields. Digests must
// not move when a library rearranges its structs.
type wireDescriptor struct {
	MediaType   string            `json:"mediaType"`
	Digest      string            `json:"digest"`
	Size        int               `json:"size"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

type wireManifest struct {
	SchemaVersion int               `json:"schemaVersion"`
	MediaType     types.MediaType   `json:"mediaType"`
	ArtifactType  string            `json:"artifactType"`
	Config        wireDescriptor    `json:"config"`
	Layers        []wireDescriptor  `json:"layers"`
	Subject       *wireDescriptor   `json:"subject,omitempty"`
	Annotations   map[string]string `json:"annotations,omitempty"`
}

// NewArtifact wraps layer. The same arguments always give the same digest.
func NewArtifact(spec Spec, layer []byte) (*Artifact, error) {
	describe := func(mediaType string, data []byte) wireDescriptor {
		return wireDescriptor{MediaType: mediaType, Digest: Digest(data), Size: len(data)}
	}
	wire := wireManifest{
		SchemaVersion: 2,
		MediaType:     types.OCIManifestSchema1,
		ArtifactType:  spec.Type,
		Config:        describe(emptyConfigType, []byte(emptyConfig)),
		Layers:        []wireDescriptor{describe(spec.LayerType, layer)},
		Annotations:   spec.Annotations,
	}
	if spec.LayerTitle != "" {
		wire.Layers[0].Annotations = map[string]string{"org.opencontainers.image.title": spec.LayerTitle}
	}
	if spec.Subject != nil {
		subject := describe(string(types.OCIManifestSchema1), spec.Subject.Raw)
		wire.Subject = &subject
	}
	raw, err := json.Marshal(wire)
	if err != nil {
		return nil, err
	}
	m, err := parseManifest(raw)
	if err != nil {
		return nil, err
	}
	return &Artifact{Manifest: m, Layer: layer}, nil
}

func parseManifest(raw []byte) (*Manifest, error) {
	m := &Manifest{Raw: raw}
	if err := json.Unmarshal(raw, &m.Manifest); err != nil {
		return nil, failure(Corrupt, "%s is not an OCI manifest", Digest(raw))
	}
	return m, nil
}

// Digest returns the manifest's digest.
func (m *Manifest) Digest() string { return Digest(m.Raw) }

// CanRefer reports whether the manifest, pushed as it is, would be whole and
// would be listed under subject. Only the empty config is ever pushed.
func (m *Manifest) CanRefer(subject string) bool {
	return m.MediaType == types.OCIManifestSchema1 && m.Config.Digest.String() == Digest([]byte(emptyConfig)) &&
		m.Subject != nil && m.Subject.Digest.String() == subject
}

// descriptor is the manifest's entry in an index.
func (m *Manifest) descriptor() v1.Descriptor {
	return v1.Descriptor{
		MediaType:    types.OCIManifestSchema1,
		Digest:       v1.Hash{Algorithm: "sha256", Hex: Hex(m.Digest())},
		Size:         int64(len(m.Raw)),
		ArtifactType: m.ArtifactType,
		Annotations:  m.Annotations,
	}
}

// Digest returns "sha256:" and the hex SHA-256 of data.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// Hex returns a digest without its algorithm.
func Hex(digest string) string { return strings.TrimPrefix(digest, "sha256:") }

// IsDigest reports whether s is "sha256:" and 64 lower-case hex digits.
func IsDigest(s string) bool {
	h, err := v1.NewHash(s)
	return err == nil && h.Algorithm == "sha256"
}

func checkDigest(data []byte, want string) error {
	got := Digest(data)
	if got != want {
		return failure(Corrupt, "wrong bytes: asked for %s and got %s", want, got)
	}
	return nil
}
