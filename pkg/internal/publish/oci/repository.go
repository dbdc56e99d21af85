package oci

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Client reaches registries over one pool of connections. It is safe for
// concurrent use.
type Client struct {
	transport *retrier
}

// NewClient contacts nothing; it fails only on bad options.
func NewClient(o Options) (*Client, error) {
	t, err := o.transport()
	if err != nil {
		return nil, err
	}
	return &Client{transport: t}, nil
}

// Close drops the idle connections.
func (c *Client) Close() { c.transport.next.CloseIdleConnections() }

// Access is what a Repository is opened for.
type Access int

// PullAnonymously ignores any credentials that the user has.
const (
	Pull Access = iota
	Push
	PullAnonymously
)

// Repository is an authenticated session with one repository.
type Repository struct {
	name   name.Repository
	auth   authn.Authenticator
	client *http.Client
}

// Open finds the user's credentials and signs in to the repository of ref.
func (c *Client) Open(ctx context.Context, ref Reference, access Access) (*Repository, error) {
	host, path, _ := strings.Cut(ref.Repository, "/")
	var opts []name.Option
	if c.transport.plainHTTP || isLoopback((&url.URL{Host: host}).Hostname()) {
		opts = append(opts, name.Insecure)
	}
	registry, err := name.NewRegistry(host, opts...)
	if err != nil {
		return nil, err
	}
	r := &Repository{name: registry.Repo(path), auth: authn.Anonymous}
	if access != PullAnonymously {
		// The library's error can quote the configuration or a helper's output.
		r.auth, err = authn.Resolve(ctx, authn.DefaultKeychain, r.name)
		if err != nil {
			return nil, failure(Unauthorized, "cannot get the credentials for %s: check Docker's config.json, and that the credential helper that it names is on PATH and works", host)
		}
	}
	scope := transport.PullScope
	if access == Push {
		scope = transport.PushScope
	}
	t, err := transport.NewWithContext(ctx, registry, r.auth, c.transport, []string{r.name.Scope(scope)})
	if err != nil {
		return nil, r.explain(err)
	}
	r.client = &http.Client{Transport: t, CheckRedirect: checkRedirect}
	return r, nil
}

// checkRedirect keeps a registry that a pointer names from turning the verifier
// on plain-HTTP services of its own machine.
func checkRedirect(req *http.Request, via []*http.Request) error {
	from := via[0].URL
	if len(via) >= 10 || from.Scheme == "https" && req.URL.Scheme != "https" {
		return failure(Refused, "%s redirects in a loop, or from HTTPS to plain HTTP: mend its storage's address", from.Host)
	}
	return nil
}

func (r *Repository) String() string { return r.name.String() }

// Anonymous reports whether the session has no credentials.
func (r *Repository) Anonymous() bool { return r.auth == authn.Anonymous }

// url takes any scheme: the transport sets the one that the registry answered on.
func (r *Repository) url(path string) string {
	return "https://" + r.name.RegistryStr() + "/v2/" + r.name.RepositoryStr() + "/" + path
}

const accepted = types.OCIManifestSchema1 + ", " + types.OCIImageIndex + ", " +
	types.DockerManifestSchema2 + ", " + types.DockerManifestList + ", */*"

type response struct {
	header http.Header
	url    *url.URL
	body   []byte
}

func (r *Repository) do(ctx context.Context, method, target string, contentType types.MediaType, body []byte) (*response, error) {
	req, err := http.NewRequestWithContext(ctx, method, target, bytes.NewReader(body))
	if err != nil {
		return nil, r.explain(err)
	}
	req.Header.Set("Accept", string(accepted))
	if contentType != "" {
		req.Header.Set("Content-Type", string(contentType))
	}
	resp, err := r.client.Do(req)
	if err != nil {
		return nil, r.explain(err)
	}
	defer resp.Body.Close()
	if err := transport.CheckError(resp, http.StatusOK, http.StatusCreated, http.StatusAccepted); err != nil {
		return nil, r.explain(err)
	}
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, r.explain(err)
	}
	return &response{header: resp.Header, url: resp.Request.URL, body: data}, nil
}

func (r *Repository) get(ctx context.Context, path string) (*response, error) {
	return r.do(ctx, http.MethodGet, r.url(path), "", nil)
}

// Manifest implements Source.
func (r *Repository) Manifest(ctx context.Context, id string) (*Manifest, error) {
	resp, err := r.get(ctx, "manifests/"+id)
	if err != nil {
		return nil, err
	}
	if strings.Contains(id, ":") {
		if err := checkDigest(resp.body, id); err != nil {
			return nil, err
		}
	}
	return parseManifest(resp.body)
}

// Blob implements Source.
func (r *Repository) Blob(ctx context.Context, d v1.Descriptor) ([]byte, error) {
	resp, err := r.get(context.WithValue(ctx, bodyLimit{}, d.Size), "blobs/"+d.Digest.String())
	if err != nil {
		return nil, err
	}
	return resp.body, checkDigest(resp.body, d.Digest.String())
}

// Referrers implements Source, with or without the referrers API.
func (r *Repository) Referrers(ctx context.Context, digest string) ([]v1.Descriptor, error) {
	var all []v1.Descriptor
	next := r.url("referrers/" + digest)
	for page := 0; next != ""; page++ {
		var index v1.IndexManifest
		resp, err := r.do(ctx, http.MethodGet, next, "", nil)
		if err == nil && json.Unmarshal(resp.body, &index) != nil {
			err = failure(Refused, "%s sent a list of referrers that is not an index", r)
		}
		// Registries without the API answer 404, 400, 405 or a web page.
		cause := CauseOf(err)
		if page == 0 && (cause == NotFound || cause == Refused) {
			return r.referrersByTag(ctx, digest, err)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, index.Manifests...)
		if len(all) > MaxReferrers || page > MaxReferrers {
			return nil, errTooManyReferrers()
		}
		next = nextPage(resp)
	}
	return all, nil
}

func (r *Repository) referrersByTag(ctx context.Context, digest string, apiErr error) ([]v1.Descriptor, error) {
	list, err := r.fallbackIndex(ctx, digest)
	switch {
	case err != nil:
		return nil, err
	case len(list) > MaxReferrers:
		return nil, errTooManyReferrers()
	case len(list) == 0 && isOutage(apiErr):
		return nil, apiErr // the API may be there and down, so "none" is not known
	}
	return list, nil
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
