package evidence

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

func (t target) pull(ctx context.Context, client *oci.Client) (*Bundle, error) {
	repo, err := client.Open(ctx, t.ref, oci.Pull)
	if err != nil {
		return nil, err
	}
	digest := t.ref.Digest
	if digest == "" {
		m, err := repo.Manifest(ctx, t.ref.Tag)
		if err != nil {
			return nil, err
		}
		digest = m.Digest()
	}
	var named []string
	for _, a := range t.entries {
		if a.Signature != "" && !slices.Contains(named, a.Signature) {
			named = append(named, a.Signature)
		}
	}
	b, err := fetch(ctx, repo, digest, named)
	if err != nil {
		return nil, err
	}
	b.home = oci.Reference{Repository: t.ref.Repository, Tag: t.ref.Tag, Digest: digest}
	return b, nil
}

// fetch gets a bundle, the signatures that a pointer names and those that the
// source lists, all at once.
func fetch(ctx context.Context, source oci.Source, digest string, named []string) (*Bundle, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		wg              sync.WaitGroup
		pointed, listed []referrer
	)
	wg.Go(func() { pointed = fetchReferrers(ctx, source, named) })
	wg.Go(func() { listed = discover(ctx, source, digest, named) })
	b, err := fetchBundle(ctx, source, digest)
	if err != nil {
		return nil, err
	}
	wg.Wait()
	var gpuSets []v1.Descriptor
	for _, r := range slices.Concat(pointed, listed) {
		gpuSets = append(gpuSets, r.gpuSets...)
		if r.err != nil {
			b.add(nil, classify(r.err))
		} else if r.signed != nil {
			s, err := b.parseSignature(r.signed.Layer)
			if s != nil {
				s.pushedAs, s.cameAs = r.digest, r.signed
			}
			b.add(s, err)
		}
	}
	b.fetchGPUSets(ctx, source, gpuSets)
	return b, nil
}

func fetchBundle(ctx context.Context, source oci.Source, digest string) (*Bundle, error) {
	m, err := source.Manifest(ctx, digest)
	if err != nil {
		return nil, err
	}
	format, ours := strings.CutPrefix(m.ArtifactType, artifactTypePrefix)
	if len(m.Layers) != 1 || !ours && m.ArtifactType != nvidiaArtifactType {
		return nil, notBundlef("%s is not an evidence bundle: its artifact type is %q, and it has %d layers", digest, m.ArtifactType, len(m.Layers))
	}
	if m.Layers[0].Size > maxBundleBytes+1<<20 { // with room for the archive's headers
		return nil, invalidf("the bundle is larger than the %d MiB allowed", maxBundleBytes>>20)
	}
	layer, err := source.Blob(ctx, m.Layers[0])
	if err != nil {
		return nil, err
	}
	var archive io.Reader = bytes.NewReader(layer)
	if strings.HasSuffix(string(m.Layers[0].MediaType), "+gzip") {
		if archive, err = gzip.NewReader(archive); err != nil {
			return nil, invalidf("the bundle's layer is not gzip: %v", err)
		}
	}
	files, err := oci.Untar(archive, oci.Limits{Entries: maxBundleFiles, Bytes: maxBundleBytes})
	if err != nil {
		return nil, fmt.Errorf("the bundle's layer: %w", err)
	}
	b, err := fromFiles(files)
	if err != nil {
		return nil, err
	}
	if ours && m.ArtifactType != artifactType && !b.byNVIDIA() {
		b.noteLaterType(predicateTypePrefix + format)
	}
	if !b.byNVIDIA() && len(b.unknown) == 0 && b.Digest() != digest {
		if !b.hasLaterContents() {
			// Any other packing could hide data, or unpack differently elsewhere.
			return nil, invalidf("the artifact is not packed as aicr packs these files: push their folder with \"aicr evidence publish\"")
		}
		b.unknown = append(b.unknown, "how it is packed")
	}
	b.artifact = &oci.Artifact{Manifest: m, Layer: layer}
	return b, nil
}

// hasLaterContents reports whether replay finds what only a later release could have written.
func (b *Bundle) hasLaterContents() bool {
	c, err := b.Contents()
	return err == nil && len(c.Unknown)+len(c.Unreplayed)+len(c.unknownParts) > 0
}

// referrer is one manifest that refers to a bundle. signed is nil unless it
// holds a Sigstore bundle.
type referrer struct {
	digest string
	signed *oci.Artifact
	// gpuSets are its layers, if it has GPUs' reports. Those are large, so they are fetched later.
	gpuSets []v1.Descriptor
	err     error
}

// discover opens every listed manifest: registries and tools get the types in
// the list wrong.
func discover(ctx context.Context, source oci.Source, digest string, except []string) []referrer {
	list, err := source.Referrers(ctx, digest)
	if err != nil {
		return []referrer{{err: fmt.Errorf("listing the signatures: %w", err)}}
	}
	var digests []string
	for _, d := range list {
		if id := d.Digest.String(); !slices.Contains(except, id) && !slices.Contains(digests, id) && !isAudit(d.Annotations) {
			digests = append(digests, id)
		}
	}
	return fetchReferrers(ctx, source, digests)
}

func fetchReferrers(ctx context.Context, source oci.Source, digests []string) []referrer {
	found := make([]referrer, len(digests))
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	var g errgroup.Group
	g.SetLimit(8)
	for i, digest := range digests {
		g.Go(func() error {
			found[i].digest = digest
			err := found[i].fetch(ctx, source)
			// Or a registry that stalls would cost its timeout for each of a long list.
			if cause := oci.CauseOf(err); (cause == oci.Stalled || cause == oci.RateLimited) && len(digests) > 8 {
				giveUp(err)
			}
			if err != nil {
				found[i].err = fmt.Errorf("the signature %s: %w", short(digest), cmp.Or(context.Cause(ctx), err))
			}
			return nil
		})
	}
	_ = g.Wait() // each error is kept with its referrer
	return found
}

func (r *referrer) fetch(ctx context.Context, source oci.Source) error {
	m, err := source.Manifest(ctx, r.digest)
	if err != nil {
		return err
	}
	if m.ArtifactType == gpuSetType {
		r.gpuSets = m.Layers
		return nil
	}
	if len(m.Layers) != 1 || !isSigstoreBundle(m.ArtifactType) && !isSigstoreBundle(string(m.Layers[0].MediaType)) {
		return nil
	}
	// An attached SBOM is large, and says what it is.
	kind := m.Annotations[annotationPredicate]
	if !slices.Contains([]string{"", PredicateType, cosignAnyPredicate}, kind) && !isNVIDIA(kind) && !isLaterType(kind) {
		return nil
	}
	if m.Layers[0].Size > maxSignatureBytes {
		return invalidf("it is larger than the 1 MiB allowed")
	}
	layer, err := source.Blob(ctx, m.Layers[0])
	r.signed = &oci.Artifact{Manifest: m, Layer: layer}
	return err
}

func isSigstoreBundle(mediaType string) bool {
	return strings.HasPrefix(mediaType, "application/vnd.dev.sigstore.bundle")
}
