package sign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/sigstore/sigstore-go/pkg/root"
	sigstore "github.com/sigstore/sigstore-go/pkg/sign"
	"github.com/sigstore/sigstore-go/pkg/tuf"
	"github.com/theupdateframework/go-tuf/v2/metadata/fetcher"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/textfile"
)

const serviceRetries = 2

// Root is a Sigstore trusted root: certificate authorities, logs and
// timestamp authorities.
type Root struct {
	material root.TrustedMaterial
}

// LoadRoot reads a trusted_root.json.
func LoadRoot(path string) (*Root, error) {
	trusted, err := parseFile(path, root.NewTrustedRootFromJSON)
	if err != nil {
		return nil, fmt.Errorf("%s is not a Sigstore trusted root, as \"cosign trusted-root create\" writes one: %w", path, err)
	}
	return &Root{material: trusted}, nil
}

func parseFile[T any](path string, parse func([]byte) (*T, error)) (*T, error) {
	data, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	kind := textfile.Kind(data)
	if kind != "" {
		return nil, fmt.Errorf("it is %s", kind)
	}
	return parse(data)
}

// PublicRoot gets the public Sigstore's trusted root through TUF.
func PublicRoot(ctx context.Context) (*Root, error) {
	trusted, err := fromTUF(ctx, root.GetTrustedRoot)
	if err != nil {
		return nil, fmt.Errorf("cannot get Sigstore's trusted root (%w): without a network, or for a private Sigstore, pass --trusted-root", err)
	}
	return &Root{material: trusted}, nil
}

// fromTUF honours cosign's variables for a mirror, its first root and the
// cache. A cache that was refreshed within a day needs no network.
func fromTUF[T any](ctx context.Context, get func(*tuf.Client) (T, error)) (T, error) {
	return interruptible(ctx, func() (zero T, err error) {
		bounded := fetcher.NewDefaultFetcher()
		bounded.SetHTTPClient(&http.Client{Timeout: 30 * time.Second})
		opts := tuf.DefaultOptions().WithCacheValidity(1).WithFetcher(bounded)
		opts.RepositoryBaseURL = cmp.Or(os.Getenv("TUF_MIRROR"), opts.RepositoryBaseURL)
		opts.CachePath = cmp.Or(os.Getenv("TUF_ROOT"), opts.CachePath)
		path := os.Getenv("TUF_ROOT_JSON")
		if path != "" {
			opts.Root, err = textfile.Read(path)
			if err != nil {
				return zero, err
			}
		}
		client, err := tuf.New(opts)
		if err != nil {
			return zero, err
		}
		return get(client)
	})
}

// services are the servers that one signature goes through.
type services struct {
	options sigstore.BundleOptions
	issuer  string
	logs    []string
}

func selectServices(config *root.SigningConfig, keyless bool) (*services, error) {
	s, now := &services{}, time.Now()
	witnessed, err := s.selectWitnesses(config, now)
	if err != nil || !keyless {
		return s, err
	}
	if !witnessed {
		return nil, errors.New("it has no timestamp authority or Rekor v1 log, so a short-lived certificate could never be verified")
	}
	ca, err := root.SelectService(config.FulcioCertificateAuthorityURLs(), sigstore.FulcioAPIVersions, now)
	if err != nil {
		return nil, errors.New("it has no current certificate authority")
	}
	s.options.CertificateProvider = sigstore.NewFulcio(&sigstore.FulcioOptions{BaseURL: ca.URL, Retries: serviceRetries})
	if oidc, err := root.SelectService(config.OIDCProviderURLs(), []uint32{1}, now); err == nil {
		s.issuer = oidc.URL
	}
	return s, nil
}

// selectWitnesses reports whether any of them vouches for the time.
func (s *services) selectWitnesses(config *root.SigningConfig, now time.Time) (timed bool, err error) {
	var authorities, logs []root.Service
	if len(config.TimestampAuthorityURLs()) > 0 {
		authorities, err = root.SelectServices(config.TimestampAuthorityURLs(), config.TimestampAuthorityURLsConfig(), sigstore.TimestampAuthorityAPIVersions, now)
		if err != nil {
			return false, fmt.Errorf("choosing a timestamp authority: %w", err)
		}
	}
	if len(config.RekorLogURLs()) > 0 {
		logs, err = root.SelectServices(config.RekorLogURLs(), config.RekorLogURLsConfig(), sigstore.RekorAPIVersions, now)
		if err != nil {
			return false, fmt.Errorf("choosing a log: %w", err)
		}
	}
	for _, tsa := range authorities {
		timed = true
		s.options.TimestampAuthorities = append(s.options.TimestampAuthorities,
			sigstore.NewTimestampAuthority(&sigstore.TimestampAuthorityOptions{URL: tsa.URL, Retries: serviceRetries}))
	}
	for _, log := range logs {
		timed = timed || log.MajorAPIVersion == 1
		s.logs = append(s.logs, log.URL)
		s.options.TransparencyLogs = append(s.options.TransparencyLogs, sigstore.NewRekor(&sigstore.RekorOptions{
			BaseURL: log.URL, Version: log.MajorAPIVersion, Retries: serviceRetries, Timeout: 90 * time.Second,
		}))
	}
	return timed, nil
}
