package testbed

import (
	"crypto/rand"
	"net/http"
	"os/exec"
)

// A Vault is HashiCorp Vault in its development mode, with the transit engine.
type Vault struct {
	group
	// Address and Token suit VAULT_ADDR and VAULT_TOKEN.
	Address, Token string
}

// StartVault starts one that has no keys yet.
func StartVault() (*Vault, error) {
	v := &Vault{Token: rand.Text()}
	return v, v.open("vault", v.serve)
}

func (v *Vault) serve() error {
	ports, err := freePorts(1)
	if err != nil {
		return err
	}
	v.Address = "http://" + loopback(ports[0])
	// Clustering would take the next port too, which may not be free.
	if err := v.write(map[string]string{"vault.hcl": "disable_clustering = true\n"}); err != nil {
		return err
	}
	err = v.start("vault", "server", "-dev", "-config=vault.hcl", "-dev-listen-address="+loopback(ports[0]), "-dev-root-token-id="+v.Token)
	if err != nil {
		return err
	}
	if err := v.await(answers(http.DefaultClient, v.Address+"/v1/sys/health", http.StatusOK)); err != nil {
		return err
	}
	// The token is made after the server is healthy.
	return v.await(func() error {
		_, err := v.Run("secrets", "enable", "transit")
		return err
	})
}

// Run runs the vault command as its root user.
func (v *Vault) Run(args ...string) (string, error) {
	path, err := Program("vault")
	if err != nil {
		return "", err
	}
	cmd := exec.Command(path, args...)
	cmd.Env = []string{"HOME=" + v.dir, "VAULT_ADDR=" + v.Address, "VAULT_TOKEN=" + v.Token}
	return Output(cmd)
}
