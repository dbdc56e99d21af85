package testbed

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"

	"golang.org/x/crypto/bcrypt"
	"k8s.io/client-go/rest"
)

// A Registry is a running docker-registry, which has no referrers API, or zot, which has.
type Registry struct {
	group
	// Host is the address, as in an image reference.
	Host string

	// The rest is set by StartSecureRegistry. CAFile suits SSL_CERT_FILE, and
	// DockerConfig, a folder that holds the password, suits DOCKER_CONFIG.
	User, Password, CAFile, DockerConfig string
}

// StartRegistry starts a registry that speaks plain HTTP to anyone.
func StartRegistry() (*Registry, error) {
	r := &Registry{}
	return r, r.open("registry", func() error {
		if err := r.serve(""); err != nil {
			return err
		}
		return r.await(answers(http.DefaultClient, "http://"+r.Host+"/v2/", http.StatusOK))
	})
}

// StartZot starts a registry that has the referrers API, and speaks plain HTTP to anyone.
func StartZot() (*Registry, error) {
	r := &Registry{}
	return r, r.open("zot", func() error {
		ports, err := freePorts(1)
		if err != nil {
			return err
		}
		r.Host = loopback(ports[0])
		if err := r.write(map[string]string{"zot.json": fmt.Sprintf(
			`{"storage":{"rootDirectory":%q},"http":{"address":"127.0.0.1","port":%q},"log":{"level":"warn"}}`, r.path("blobs"), ports[0],
		)}); err != nil {
			return err
		}
		if err := r.start("zot", "serve", "zot.json"); err != nil {
			return err
		}
		return r.await(answers(http.DefaultClient, "http://"+r.Host+"/v2/", http.StatusOK))
	})
}

// StartSecureRegistry starts a registry that has a certificate from a private
// CA and asks for a password.
func StartSecureRegistry() (*Registry, error) {
	r := &Registry{User: "publisher", Password: rand.Text()}
	return r, r.open("registry", r.serveSecure)
}

func (r *Registry) serveSecure() error {
	r.CAFile, r.DockerConfig = r.path("ca.crt"), r.dir
	if err := r.writeCertificates(); err != nil {
		return err
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(r.Password), bcrypt.MinCost)
	if err != nil {
		return err
	}
	if err := r.write(map[string]string{"htpasswd": r.User + ":" + string(hash)}); err != nil {
		return err
	}
	if err := r.serve("  tls: {certificate: tls.crt, key: tls.key}\nauth: {htpasswd: {realm: testbed, path: htpasswd}}\n"); err != nil {
		return err
	}
	auth := base64.StdEncoding.EncodeToString([]byte(r.User + ":" + r.Password))
	if err := r.write(map[string]string{"config.json": fmt.Sprintf(`{"auths":{%q:{"auth":%q}}}`, r.Host, auth)}); err != nil {
		return err
	}
	client, err := rest.HTTPClientFor(&rest.Config{TLSClientConfig: rest.TLSClientConfig{CAFile: r.CAFile}})
	if err != nil {
		return err
	}
	return r.await(answers(client, "https://"+r.Host+"/v2/", http.StatusUnauthorized))
}

// serve appends more to a configuration that ends inside its http block.
func (r *Registry) serve(more string) error {
	ports, err := freePorts(1)
	if err != nil {
		return err
	}
	r.Host = loopback(ports[0])
	config := fmt.Sprintf(`version: 0.1
log: {level: warn, accesslog: {disabled: true}}
storage:
  filesystem: {rootdirectory: %q}
  delete: {enabled: true}
http:
  addr: %q
`, r.path("blobs"), r.Host)
	if err := r.write(map[string]string{"registry.yaml": config + more}); err != nil {
		return err
	}
	return r.start("docker-registry", "serve", "registry.yaml")
}
