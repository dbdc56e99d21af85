package oci

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// Referrers implements Source. It reads the fallback tag whenever the API lists
// nothing: some registries answer it with an empty list, a redirect or a rate
// limit, and keep no referrers.
func (r *Repository) Referrers(ctx context.Context, digest string) ([]v1.Descriptor, error) {
	list, apiErr := r.referrersByAPI(ctx, digest)
	if len(list) > 0 && apiErr != nil || CauseOf(apiErr) == TooLarge {
		return nil, apiErr
	}
	if len(list) > 0 {
		return list, nil
	}
	list, err := r.fallbackIndex(ctx, digest)
	// Registries without the API answer 404, 400, 405 or a web page.
	noAPI := CauseOf(apiErr) == NotFound || CauseOf(apiErr) == Refused && !isOutage(apiErr)
	switch {
	case err != nil:
		return nil, err
	case len(list) > MaxReferrers:
		return nil, errTooManyReferrers()
	case len(list) == 0 && !noAPI:
		return nil, apiErr // the API may be there and down, so "none" is not known
	}
	return list, nil
}

// referrersByAPI returns what it has so far with an error.
func (r *Repository) referrersByAPI(ctx context.Context, digest string) ([]v1.Descriptor, error) {
	var all []v1.Descriptor
	next := r.url("referrers/" + digest)
	for page := 0; next != ""; page++ {
		resp, err := r.do(ctx, http.MethodGet, next, "", nil)
		if err != nil {
			return all, err
		}
		var index v1.IndexManifest
		if json.Unmarshal(resp.body, &index) != nil {
			return all, failure(Refused, "%s sent a list of referrers that is not an index", r)
		}
		all = append(all, index.Manifests...)
		if len(all) > MaxReferrers || page > MaxReferrers {
			return all, errTooManyReferrers()
		}
		next = nextPage(resp)
	}
	return all, nil
}

func errTooManyReferrers() error {
	return failure(TooLarge, "more than %d artifacts refer to the bundle, so the list was not read", MaxReferrers)
}

func nextPage(resp *response) string {
	link, _, ok := strings.Cut(strings.TrimPrefix(resp.header.Get("Link"), "<"), ">")
	next, err := resp.url.Parse(link)
	if !ok || err != nil || next.Host != resp.url.Host {
		return ""
	}
	return next.String()
}

// fallbackTag names the index that stands in for the referrers API.
func fallbackTag(digest string) string { return "sha256-" + Hex(digest) }

func (r *Repository) fallbackIndex(ctx context.Context, digest string) ([]v1.Descriptor, error) {
	resp, err := r.get(ctx, "manifests/"+fallbackTag(digest))
	if CauseOf(err) == NotFound {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var index v1.IndexManifest
	if err := json.Unmarshal(resp.body, &index); err != nil {
		return nil, failure(Corrupt, "the tag %s in %s is not an index of referrers", fallbackTag(digest), r)
	}
	return index.Manifests, nil
}
