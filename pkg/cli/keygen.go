package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/atomicfile"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

func (a *app) keygenCommand() *cobra.Command {
	var prefix string
	cmd := &cobra.Command{
		Use:   "keygen",
		Short: "Make a cosign key pair to sign evidence with",
		Long: `Make a cosign key pair to sign evidence with: cosign.key and cosign.pub.

The private key is encrypted with COSIGN_PASSWORD, or with what you type. An
existing file is never replaced.`,
		Example: "  aicr keygen\n  aicr keygen --output-key-prefix lab",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.keygen(prefix+".key", prefix+".pub") },
	}
	cmd.Flags().StringVar(&prefix, "output-key-prefix", "cosign", "write `PREFIX`.key and PREFIX.pub")
	return cmd
}

func (a *app) keygen(privatePath, publicPath string) error {
	for _, path := range []string{privatePath, publicPath} {
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s exists, and a lost key cannot be made again; move it, or pass --output-key-prefix", path)
		}
		if err := atomicfile.Check(path); err != nil {
			return err
		}
	}
	password, err := a.Console().Password("Password for the new key: ")
	if err != nil {
		return err
	}
	again, err := a.Console().Password("Again: ")
	if err != nil {
		return err
	}
	if !bytes.Equal(password, again) {
		return errors.New("the passwords differ; nothing was written")
	}
	private, public, err := sign.GenerateKeyPair(password)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(privatePath, private, 0o600); err != nil {
		return err
	}
	if err := atomicfile.Write(publicPath, public, 0o644); err != nil {
		return err
	}
	if len(password) == 0 {
		a.Notef("Warning: the key has no password; COSIGN_PASSWORD gives it one.")
	}
	a.Notef("Wrote %s, to keep secret, and %s, for verifiers.", privatePath, publicPath)
	return nil
}
