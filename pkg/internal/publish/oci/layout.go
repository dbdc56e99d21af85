package oci

import (
	"context"
	"encoding/json"
	"io"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// Layout is an OCI image layout that was read from a tar archive.
type Layout struct {
	// Root is the digest of the one artifact that refers to no other.
	Root string

	files     Files
	referrers map[string][]v1.Descriptor
}

// WriteLayout returns the tar archive of a layout with root, under the given
// tag, and its referrers.
func WriteLayout(root *Artifact, tag string, referrers []*Artifact) ([]byte, error) {
	files := Files{"oci-layout": []byte(`{"imageLayoutVersion":"1.0.0"}`)}
	var list []v1.Descriptor
	for _, a := range append([]*Artifact{root}, referrers...) {
		for _, blob := range [][]byte{a.Raw, a.Layer, []byte(emptyConfig)} {
			files[blobPath(Digest(blob))] = blob
		}
		list = append(list, a.descriptor())
	}
	list[0].Annotations = map[string]string{"org.opencontainers.image.ref.name": tag}
	var err error
	files["index.json"], err = marshalIndex(list)
	if err != nil {
		return nil, err
	}
	return files.Tar()
}

// ReadLayout reads such an archive, of at most maxBytes.
func ReadLayout(r io.Reader, maxBytes int64) (*Layout, error) {
	files, err := Untar(r, Limits{Entries: 2*MaxReferrers + 16, Bytes: maxBytes})
	if err != nil {
		return nil, err
	}
	var index v1.IndexManifest
	if len(files["index.json"]) > maxDocument || json.Unmarshal(files["index.json"], &index) != nil {
		return nil, failure(Corrupt, "not an OCI layout: it has no readable index.json")
	}
	if len(index.Manifests) > MaxReferrers+1 {
		return nil, errTooManyReferrers()
	}
	l := &Layout{files: files, referrers: map[string][]v1.Descriptor{}}
	for _, d := range index.Manifests {
		m, err := l.manifest(d.Digest.String())
		switch {
		case err != nil:
			return nil, err
		case m.Subject != nil:
			subject := m.Subject.Digest.String()
			l.referrers[subject] = append(l.referrers[subject], d)
		case len(m.Layers) == 0: // a fallback index that a copying tool kept
		case l.Root != "" && l.Root != m.Digest():
			return nil, failure(Corrupt, "the layout holds more than one artifact")
		default:
			l.Root = m.Digest()
		}
	}
	if l.Root == "" {
		return nil, failure(Corrupt, "the layout holds no artifact")
	}
	return l, nil
}

func blobPath(digest string) string { return "blobs/sha256/" + Hex(digest) }

func (l *Layout) blob(digest string) ([]byte, error) {
	data, ok := l.files[blobPath(digest)]
	if !ok {
		return nil, failure(Corrupt, "the archive lacks %s", digest)
	}
	return data, checkDigest(data, digest)
}

func (l *Layout) manifest(digest string) (*Manifest, error) {
	if len(l.files[blobPath(digest)]) > maxDocument {
		return nil, failure(TooLarge, "the manifest %s is larger than the %d bytes allowed", digest, maxDocument)
	}
	raw, err := l.blob(digest)
	if err != nil {
		return nil, err
	}
	return parseManifest(raw)
}

// Manifest implements Source, for digests only.
func (l *Layout) Manifest(_ context.Context, digest string) (*Manifest, error) {
	return l.manifest(digest)
}

// Blob implements Source.
func (l *Layout) Blob(_ context.Context, d v1.Descriptor) ([]byte, error) {
	if int64(len(l.files[blobPath(d.Digest.String())])) > d.Size {
		return nil, failure(Corrupt, "%s is larger than its manifest says", d.Digest)
	}
	return l.blob(d.Digest.String())
}

// Referrers implements Source.
func (l *Layout) Referrers(_ context.Context, digest string) ([]v1.Descriptor, error) {
	return l.referrers[digest], nil
}
