package testbed

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
)

// A Sigstore is a private instance: real Fulcio, timestamp authority and Rekor
// v1 and v2, with an OIDC issuer that vouches for anyone. It has no certificate
// transparency log. Each instance has keys of its own.
type Sigstore struct {
	group
	// Issuer is the OIDC issuer's URL. Its browser and device flows sign in
	// as dev@example.com without asking.
	Issuer string
	// TrustedRoot and SigningConfig are the paths of those two JSON files.
	TrustedRoot, SigningConfig string
	// SigningConfigV1 names Rekor v1 in place of v2, as the public Sigstore's does.
	SigningConfigV1 string
}

// StartSigstore starts an instance.
func StartSigstore() (*Sigstore, error) {
	s := &Sigstore{}
	return s, s.open("sigstore", func() error { return s.serve() })
}

// StartSigstore starts an instance whose Fulcio also takes the cluster's service account tokens.
func (c *Cluster) StartSigstore() (*Sigstore, error) {
	s := &Sigstore{}
	return s, s.open("sigstore", func() error {
		authority, err := os.ReadFile(c.Config.CAFile)
		if err != nil {
			return err
		}
		// Fulcio reads the issuer's keys without logging in.
		err = c.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: public-issuer},
			roleRef: {kind: ClusterRole, name: "system:service-account-issuer-discovery"}, subjects: [{kind: Group, name: "system:unauthenticated"}]}`)
		if err != nil {
			return err
		}
		return s.serve("-cluster="+c.Config.Host, "-cluster-ca="+string(authority))
	})
}

func (s *Sigstore) serve(flags ...string) error {
	ports, err := freePorts(5)
	if err != nil {
		return err
	}
	base, rekor := "http://"+loopback(ports[0]), "http://"+loopback(ports[1])
	s.Issuer, s.TrustedRoot, s.SigningConfig = base+"/oidc", s.path("trusted-root.json"), s.path("signing-config.json")
	rekorV1 := "http://" + loopback(ports[4])
	s.SigningConfigV1 = s.path("signing-config-v1.json")
	if err := s.start("sigstore", append(flags, "-listen="+loopback(ports[0]), "-rekor="+rekor, "-rekor-v1="+rekorV1)...); err != nil {
		return err
	}
	if err := s.await(answers(http.DefaultClient, base+"/ready", http.StatusOK)); err != nil {
		return err
	}
	if err := s.start("rekor", "serve", "--storage-dir="+s.path("tiles"), "--signer-filepath=rekor.key", "--hostname=127.0.0.1",
		"--http-address=127.0.0.1", "--http-port="+ports[1], "--http-metrics-port="+ports[2],
		"--grpc-address=127.0.0.1", "--grpc-port="+ports[3], "--checkpoint-interval=100ms", "--batch-max-age=10ms",
	); err != nil {
		return err
	}
	if err := s.start("rekor1", "-listen="+loopback(ports[4])); err != nil {
		return err
	}
	if err := s.await(answers(http.DefaultClient, rekorV1+"/api/v1/log", http.StatusOK)); err != nil {
		return err
	}
	return s.await(answers(http.DefaultClient, rekor+"/healthz", http.StatusOK))
}

// TokenURL returns where a token for that email address is served, in the
// form of GitHub Actions' ACTIONS_ID_TOKEN_REQUEST_URL.
func (s *Sigstore) TokenURL(email string) string {
	return s.Issuer + "/actions?email=" + url.QueryEscape(email)
}

// Token returns an identity token for that email address.
func (s *Sigstore) Token(email string) (string, error) {
	response, err := http.Get(s.TokenURL(email))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var answer struct{ Value string }
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer.Value, err
}
