// Package chart pulls and renders Helm charts, and brings the image lock up to
// date with them. It links Helm, so only aicr-bom may import it.
package chart

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	helmcli "helm.sh/helm/v4/pkg/cli"
	"helm.sh/helm/v4/pkg/getter"
	"helm.sh/helm/v4/pkg/registry"
	"helm.sh/helm/v4/pkg/repo/v1"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/atomicfile"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
)

const pullTimeout = 2 * time.Minute

// puller fetches each repository's index and each chart at most once.
type puller struct {
	Options
	indexes  memo[*repo.IndexFile]
	archives memo[[]byte]
}

type memo[T any] struct{ calls sync.Map }

func (m *memo[T]) do(key string, f func() (T, error)) (T, error) {
	call, _ := m.calls.LoadOrStore(key, sync.OnceValues(f))
	return call.(func() (T, error))()
}

func isFolder(source string) bool {
	return strings.HasPrefix(source, "file://") || !strings.Contains(source, "://")
}

// load returns a copy of the chart that the caller may change, as rendering does.
func (p *puller) load(ctx context.Context, key imagelock.Key) (*helmchart.Chart, error) {
	if isFolder(key.Source) {
		return p.loadFolder(key)
	}
	if key.Version == "" {
		return nil, errors.New("it has no version; pin one in registry.yaml or the overlay")
	}
	path := p.cachePath(key)
	archive, err := p.archives.do(path, func() ([]byte, error) { return p.cached(ctx, path, key) })
	if err != nil {
		return nil, err
	}
	return loader.LoadArchive(bytes.NewReader(archive))
}

func (p *puller) loadFolder(key imagelock.Key) (*helmchart.Chart, error) {
	dir := filepath.FromSlash(strings.TrimPrefix(key.Source, "file://"))
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(p.CatalogDir, dir)
	}
	// Like a repository, the folder may hold the chart under its name.
	if _, err := os.Stat(filepath.Join(dir, key.Chart, "Chart.yaml")); err == nil {
		dir = filepath.Join(dir, key.Chart)
	}
	c, err := loader.Load(dir)
	if err != nil {
		return nil, err
	}
	return c, checkVersion(c, key)
}

func checkVersion(c *helmchart.Chart, key imagelock.Key) error {
	if key.Version != "" && strings.TrimPrefix(c.Metadata.Version, "v") != strings.TrimPrefix(key.Version, "v") {
		return fmt.Errorf("the chart there is version %s; pin an exact version that exists", c.Metadata.Version)
	}
	return nil
}

func (p *puller) cachePath(key imagelock.Key) string {
	sum := sha256.Sum256([]byte(key.Source + " " + key.String()))
	return filepath.Join(p.CacheDir, hex.EncodeToString(sum[:])+".tgz")
}

func (p *puller) cached(ctx context.Context, path string, key imagelock.Key) ([]byte, error) {
	if archive, err := os.ReadFile(path); err == nil && !p.Refresh && checkArchive(archive, key) == nil {
		return archive, nil
	}
	if err := os.MkdirAll(p.CacheDir, 0o755); err != nil {
		return nil, err
	}
	archive, err := within(ctx, func() ([]byte, error) {
		if registry.IsOCI(key.Source) {
			return p.fromRegistry(key)
		}
		return p.fromRepository(key)
	})
	if err == nil {
		err = checkArchive(archive, key)
	}
	if err != nil {
		return nil, err
	}
	return archive, atomicfile.Write(path, archive, 0o644)
}

func checkArchive(archive []byte, key imagelock.Key) error {
	c, err := loader.LoadArchive(bytes.NewReader(archive))
	if err != nil {
		return err
	}
	return checkVersion(c, key)
}

// within stops waiting for a download, since Helm's clients take no context.
func within(ctx context.Context, download func() ([]byte, error)) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, pullTimeout, fmt.Errorf("no answer within %s", pullTimeout))
	defer cancel()
	type result struct {
		data []byte
		err  error
	}
	done := make(chan result, 1)
	go func() {
		data, err := download()
		done <- result{data, err}
	}()
	select {
	case r := <-done:
		return r.data, r.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (p *puller) fromRegistry(key imagelock.Key) ([]byte, error) {
	source, err := url.Parse(key.Source)
	if err != nil {
		return nil, err
	}
	options := []registry.ClientOption{
		registry.ClientOptCredentialsFile(helmcli.New().RegistryConfig),
		registry.ClientOptHTTPClient(&http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: p.TLS.Clone()}}),
	}
	// On loopback, only a word about certificates says that the registry has any.
	loopback := source.Hostname() == "localhost" || net.ParseIP(source.Hostname()).IsLoopback()
	if p.PlainHTTP || loopback && (p.TLS == nil || p.TLS.RootCAs == nil && !p.TLS.InsecureSkipVerify) {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	client, err := registry.NewClient(options...)
	if err != nil {
		return nil, err
	}
	pulled, err := client.Pull(source.Host + strings.TrimSuffix(source.Path, "/") + "/" + key.Chart + ":" + key.Version)
	if err != nil {
		return nil, err
	}
	return pulled.Chart.Data, nil
}

func (p *puller) fromRepository(key imagelock.Key) ([]byte, error) {
	entry := repositoryEntry(key.Source)
	repository, err := repo.NewChartRepository(entry, getter.Getters())
	if err != nil {
		return nil, err
	}
	index, err := p.indexes.do(key.Source, func() (*repo.IndexFile, error) { return readIndex(repository) })
	if err != nil {
		return nil, err
	}
	listed, err := index.Get(key.Chart, key.Version)
	if err != nil || len(listed.URLs) == 0 {
		return nil, errors.New("the repository's index does not list it; check the chart's name and version")
	}
	address, err := repo.ResolveReferenceURL(key.Source, listed.URLs[0])
	if err != nil {
		return nil, err
	}
	if name, version, ok := cutLast(address, ":"); ok && registry.IsOCI(name) {
		key.Source, key.Chart, _ = cutLast(name, "/")
		key.Version = version
		return p.fromRegistry(key)
	}
	body, err := repository.Client.Get(address, getter.WithURL(key.Source),
		getter.WithBasicAuth(entry.Username, entry.Password), getter.WithPassCredentialsAll(entry.PassCredentialsAll),
		getter.WithTLSClientConfig(entry.CertFile, entry.KeyFile, entry.CAFile),
		getter.WithInsecureSkipVerifyTLS(entry.InsecureSkipTLSVerify))
	if err != nil {
		return nil, err
	}
	if sum := sha256.Sum256(body.Bytes()); listed.Digest != "" && strings.TrimPrefix(listed.Digest, "sha256:") != hex.EncodeToString(sum[:]) {
		return nil, fmt.Errorf("%s does not have the digest that the repository's index gives", address)
	}
	return body.Bytes(), nil
}

func cutLast(s, sep string) (before, after string, ok bool) {
	i := strings.LastIndex(s, sep)
	if i < 0 {
		return s, "", false
	}
	return s[:i], s[i+len(sep):], true
}

// repositoryEntry finds the credentials that `helm repo add` stored for a repository.
func repositoryEntry(source string) *repo.Entry {
	entry := repo.Entry{}
	if known, err := repo.LoadFile(helmcli.New().RepositoryConfig); err == nil {
		for _, e := range known.Repositories {
			if strings.TrimSuffix(e.URL, "/") == strings.TrimSuffix(source, "/") {
				entry = *e
			}
		}
	}
	entry.Name, entry.URL = "repository", source
	return &entry
}

func readIndex(repository *repo.ChartRepository) (*repo.IndexFile, error) {
	dir, err := os.MkdirTemp("", "aicr-index-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	repository.CachePath = dir
	path, err := repository.DownloadIndexFile()
	if err != nil {
		return nil, err
	}
	return repo.LoadIndexFile(path)
}
