package oci

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/sync/errgroup"
)

// Upload sends the blobs of all the artifacts at once. Nothing is visible in
// the repository until their manifests are put.
func (r *Repository) Upload(ctx context.Context, artifacts ...*Artifact) error {
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(8)
	g.Go(func() error {
		// Every artifact shares this blob, so it is usually there.
		if r.hasBlob(ctx, []byte(emptyConfig)) {
			return nil
		}
		return r.uploadBlob(ctx, []byte(emptyConfig))
	})
	for _, a := range artifacts {
		g.Go(func() error { return r.uploadBlob(ctx, a.Layer) })
	}
	return g.Wait()
}

func (r *Repository) hasBlob(ctx context.Context, data []byte) bool {
	_, err := r.do(ctx, http.MethodHead, r.url("blobs/"+Digest(data)), "", nil)
	return err == nil
}

func (r *Repository) uploadBlob(ctx context.Context, data []byte) error {
	err := r.uploadOnce(ctx, data)
	// A PUT that was cut off and sent again finds its upload session spent.
	cause := CauseOf(err)
	if (cause == NotFound || cause == Refused) && !isOutage(err) {
		return r.uploadOnce(ctx, data)
	}
	return err
}

func (r *Repository) uploadOnce(ctx context.Context, data []byte) error {
	resp, err := r.do(ctx, http.MethodPost, r.url("blobs/uploads/"), "", nil)
	if CauseOf(err) == NotFound {
		return failure(NotFound, "%s does not exist (HTTP 404): create the repository, or check its name", r)
	}
	if err != nil {
		return err
	}
	target, err := resp.url.Parse(resp.header.Get("Location"))
	if err != nil {
		return failure(Refused, "%s named no valid place to upload to: see the registry's log", r)
	}
	query := target.Query()
	query.Set("digest", Digest(data))
	target.RawQuery = query.Encode()
	_, err = r.do(ctx, http.MethodPut, target.String(), "application/octet-stream", data)
	return err
}

// Tag puts an uploaded artifact's manifest under a tag.
func (r *Repository) Tag(ctx context.Context, m *Manifest, tag string) error {
	_, err := r.putManifest(ctx, tag, m)
	return err
}

// Refer puts the manifest of an uploaded artifact that has a subject. If the
// registry does not say that it listed it, the caller must call List.
func (r *Repository) Refer(ctx context.Context, m *Manifest) (listed bool, err error) {
	header, err := r.putManifest(ctx, m.Digest(), m)
	return header.Get("OCI-Subject") != "", err
}

func (r *Repository) putManifest(ctx context.Context, id string, m *Manifest) (http.Header, error) {
	for attempt := 1; ; attempt++ {
		resp, err := r.do(ctx, http.MethodPut, r.url("manifests/"+id), types.OCIManifestSchema1, m.Raw)
		if err == nil {
			return resp.header, nil
		}
		if !IsRefusal(err) {
			return nil, err
		}
		// A registry with immutable tags may refuse even the same content.
		there, getErr := r.Manifest(ctx, id)
		if getErr == nil && there.Digest() == m.Digest() {
			return nil, nil
		}
		// A blob that another client is uploading too can be unknown for a moment.
		if getErr == nil || attempt == 3 {
			return nil, err
		}
		if err := sleep(ctx, backoff(attempt)); err != nil {
			return nil, err
		}
	}
}

// List adds referrers to the index that stands in for the referrers API.
// Two writers can overwrite each other there, so it reads the index back and
// tries again. That narrows the race and cannot close it.
func (r *Repository) List(ctx context.Context, subject string, referrers ...*Manifest) error {
	for attempt := 0; ; attempt++ {
		list, err := r.fallbackIndex(ctx, subject)
		if err != nil {
			return err
		}
		had := len(list)
		for _, m := range referrers {
			d := m.descriptor()
			if !slices.ContainsFunc(list, func(e v1.Descriptor) bool { return e.Digest == d.Digest }) {
				list = append(list, d)
			}
		}
		switch {
		case len(list) == had:
			return nil
		case attempt == maxAttempts:
			return failure(Refused, "other clients keep overwriting the tag %s in %s", fallbackTag(subject), r)
		}
		index, err := marshalIndex(list)
		if err != nil {
			return err
		}
		if _, err := r.do(ctx, http.MethodPut, r.url("manifests/"+fallbackTag(subject)), types.OCIImageIndex, index); err != nil {
			return err
		}
		if attempt > 0 {
			if err := sleep(ctx, backoff(attempt)); err != nil {
				return err
			}
		}
	}
}

func marshalIndex(manifests []v1.Descriptor) ([]byte, error) {
	return json.Marshal(v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex, Manifests: manifests})
}
