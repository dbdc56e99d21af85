package oci

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/docker/cli/cli/config/configfile"
	"github.com/docker/cli/cli/config/types"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
)

// A login is what one file holds for a repository. The zero value is anonymous.
type login struct {
	file        string
	credentials authn.AuthConfig
}

func (l login) anonymous() bool { return l == login{} }

func (l login) authenticator() authn.Authenticator {
	if l.anonymous() {
		return authn.Anonymous
	}
	return authn.FromConfig(l.credentials)
}

// loginFiles are Docker's and then Podman's, which Skopeo and Buildah share. The
// library's keychain reads only the first that exists, whatever it holds.
func loginFiles() []string {
	home, _ := os.UserHomeDir() // without one, those files are left out
	under := func(dir, file string) string {
		if dir == "" {
			return ""
		}
		return filepath.Join(dir, file)
	}
	files := []string{
		under(cmp.Or(os.Getenv("DOCKER_CONFIG"), under(home, ".docker")), "config.json"),
		os.Getenv("REGISTRY_AUTH_FILE"),
		under(os.Getenv("XDG_RUNTIME_DIR"), "containers/auth.json"),
		under(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), under(home, ".config")), "containers/auth.json"),
	}
	return slices.DeleteFunc(files, func(file string) bool { return file == "" })
}

// findLogins returns the user's distinct logins for a repository, and why the
// first file that could not be used could not.
func findLogins(repository name.Repository) (logins []login, unreadable error) {
	for _, file := range loginFiles() {
		credentials, err := readLogin(file, repository)
		known := slices.ContainsFunc(logins, func(l login) bool { return l.credentials == credentials })
		switch {
		case err != nil && unreadable == nil:
			// The library's error can quote the file or a helper's output.
			unreadable = failure(Unauthorized, "cannot get the credentials for %s: check %s, and that the credential helper that it names is on PATH and works",
				repository.RegistryStr(), file)
		case credentials != authn.AuthConfig{} && !known:
			logins = append(logins, login{file: file, credentials: credentials})
		}
	}
	return logins, unreadable
}

func readLogin(file string, repository name.Repository) (authn.AuthConfig, error) {
	f, err := os.Open(file)
	if errors.Is(err, fs.ErrNotExist) {
		return authn.AuthConfig{}, nil
	}
	if err != nil {
		return authn.AuthConfig{}, err
	}
	defer f.Close()
	config := configfile.New(file)
	if err := config.LoadFromReader(f); err != nil {
		return authn.AuthConfig{}, err
	}
	entry, err := findEntry(config, repository)
	return authn.AuthConfig{
		Username: entry.Username, Password: entry.Password, Auth: entry.Auth,
		IdentityToken: entry.IdentityToken, RegistryToken: entry.RegistryToken,
	}, err
}

// findEntry prefers the longest of a repository's prefixes, since Podman can log
// in to one namespace.
func findEntry(config *configfile.ConfigFile, repository name.Repository) (types.AuthConfig, error) {
	host := repository.RegistryStr()
	prefix := repository.String()
	if host == name.DefaultRegistry { // which each tool spells in its own way
		host, prefix = authn.DefaultAuthKey, "docker.io/"+repository.RepositoryStr()
	}
	for ; strings.Contains(prefix, "/"); prefix = path.Dir(prefix) {
		if hasSecret(config.AuthConfigs[prefix]) {
			return config.AuthConfigs[prefix], nil
		}
	}
	entry, err := config.GetAuthConfig(host)
	if err == nil && !hasSecret(entry) {
		return config.AuthConfigs[prefix], nil
	}
	return entry, err
}

func hasSecret(entry types.AuthConfig) bool {
	return cmp.Or(entry.Password, entry.IdentityToken, entry.RegistryToken) != ""
}
