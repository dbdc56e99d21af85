package oci

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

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

// Repository is one repository, with the user's ways into it.
type Repository struct {
	name       name.Repository
	access     Access
	sessions   []*session
	accepted   atomic.Pointer[session]
	unreadable error // why a file of logins could not be used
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
	r := &Repository{name: registry.Repo(path), access: access}
	if err := r.addSessions(ctx, c.transport); err != nil {
		return nil, err
	}
	err = r.withSession(func(s *session) error {
		_, err := s.signIn()
		return err
	})
	if err != nil {
		return nil, err
	}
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

// Anonymous reports whether the user has no login for the repository.
func (r *Repository) Anonymous() bool { return r.sessions[0].login.anonymous() }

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

func (r *Repository) do(ctx context.Context, method, target string, contentType types.MediaType, body []byte) (resp *response, err error) {
	err = r.withSession(func(s *session) error {
		req, err := http.NewRequestWithContext(ctx, method, target, bytes.NewReader(body))
		if err != nil {
			return r.explain(err, s.login)
		}
		req.Header.Set("Accept", string(accepted))
		if contentType != "" {
			req.Header.Set("Content-Type", string(contentType))
		}
		resp, err = r.send(s, req)
		// That a login may read does not show that it may push.
		if err == nil && (r.access != Push || method == http.MethodPost) {
			r.accepted.CompareAndSwap(nil, s)
		}
		return err
	})
	return resp, err
}

func (r *Repository) send(s *session, req *http.Request) (*response, error) {
	client, err := s.signIn()
	if err != nil {
		return nil, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return nil, r.explain(err, s.login)
	}
	defer resp.Body.Close()
	if err := transport.CheckError(resp, http.StatusOK, http.StatusCreated, http.StatusAccepted); err != nil {
		return nil, r.explain(err, s.login)
	}
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, r.explain(err, s.login)
	}
	if resp.StatusCode == http.StatusOK && isWebPage(resp.Header, data) {
		return nil, failure(Refused, "a web page came in place of an answer from %s, as a proxy's login page does: sign in to the network, or check the address and HTTPS_PROXY", r.name.RegistryStr())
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
