package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
	"github.com/aicr-toolkit/aicr/pkg/internal/command"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/deliver"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

// publishFlags are those that validate and "evidence publish" share.
type publishFlags struct {
	push, pointerDir string
	noSign           bool
	sign             sign.Options
	registry         oci.Options
}

func (f *publishFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.push, "push", "", "push the evidence to this `REPOSITORY`")
	flags.StringVar(&f.pointerDir, "pointer-dir", "", "also merge the pointer into `DIR`/<recipe>.yaml")
	flags.BoolVar(&f.noSign, "no-sign", false, "leave signing to a later \"evidence sign\"")
	command.SignFlags(flags, &f.sign)
	command.RegistryFlags(flags, &f.registry)
}

// namesSigner reports whether the flags ask for a signature outright.
func (f *publishFlags) namesSigner() bool {
	return f.sign.Key != "" || f.sign.IdentityToken != "" || f.sign.AsCluster || f.sign.DeviceFlow
}

func (f *publishFlags) refuseConflicts() error {
	if f.noSign && f.namesSigner() {
		return errors.New("--no-sign excludes --key, --identity-token, --sign-as-cluster and --oidc-device-flow")
	}
	return nil
}

func (a *app) destination(f *publishFlags) deliver.Destination {
	return deliver.Destination{
		Repository: f.push, Registry: evidence.Registry(f.registry), PointerDir: f.pointerDir,
		Stdout: a.Out(), Note: a.Note,
	}
}

// resume adds to err the command that finishes the job from dir. It never holds a token.
func (f *publishFlags) resume(err error, dir string, signed bool) error {
	words := []string{"aicr", "evidence", "publish", safetext.Shell(dir)}
	if f.push == "" {
		words[2] = "sign"
	}
	value := func(flag, v string) {
		if v != "" {
			words = append(words, flag, safetext.Shell(v))
		}
	}
	on := func(flag string, set bool) {
		if set {
			words = append(words, flag)
		}
	}
	value("--push", f.push)
	value("--pointer-dir", f.pointerDir)
	value("--registry-ca", f.registry.CAFile)
	on("--plain-http", f.registry.PlainHTTP)
	on("--insecure-tls", f.registry.InsecureTLS)
	on("--no-sign", f.noSign)
	if !signed {
		value("--key", f.sign.Key)
		value("--signing-config", f.sign.SigningConfig)
		value("--trusted-root", f.sign.TrustedRoot)
		on("--oidc-device-flow", f.sign.DeviceFlow)
		on("--sign-as-cluster", f.sign.AsCluster)
		on("--yes", f.sign.Yes)
		on(`--identity-token "$TOKEN"`, f.sign.IdentityToken != "")
	}
	return exit(exitNoVerdict, fmt.Errorf("%w\nThe bundle is kept. To finish the job:\n  %s", err, strings.Join(words, " ")))
}
