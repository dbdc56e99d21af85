package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/atomicfile"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
	"github.com/aicr-toolkit/aicr/pkg/internal/command"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

const (
	pointerFile  = "pointer.yaml"
	bundleFolder = "summary-bundle"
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
	return f.sign.Key != "" || f.sign.IdentityToken != "" || f.sign.DeviceFlow
}

// check refuses what is wrong with the flags, short of opening a key.
func (f *publishFlags) check() error {
	switch {
	case f.noSign && f.namesSigner():
		return errors.New("--no-sign excludes --key, --identity-token and --oidc-device-flow")
	case f.push == "" && f.pointerDir != "":
		return errors.New("--pointer-dir needs --push: a pointer in a repository must lead to a registry")
	case f.push == "":
		return nil
	}
	if _, err := oci.ParseDestination(f.push); err != nil {
		return fmt.Errorf("--push: %w", err)
	}
	if _, err := oci.NewClient(f.registry); err != nil || f.pointerDir == "" {
		return err
	}
	return evidence.CheckFolder(f.pointerDir)
}

// publish pushes a bundle, and only then writes pointers to it.
func (a *app) publish(ctx context.Context, f *publishFlags, b *evidence.Bundle, pointerPath string) error {
	if f.push != "" {
		warnings, err := b.Publish(ctx, f.push, evidence.Registry(f.registry))
		if err != nil {
			return fmt.Errorf("the push failed: %w", err)
		}
		location := b.Pointer().Attestations[0].Bundle
		a.Notef("Pushed %s@%s", location.OCI, location.Digest)
		a.warn(warnings)
	}
	if pointerPath != "" {
		if err := a.writePointer(pointerPath, b.Pointer()); err != nil {
			return err
		}
	}
	if f.pointerDir == "" {
		return nil
	}
	if err := os.MkdirAll(f.pointerDir, 0o755); err != nil {
		return err
	}
	return a.mergePointer(filepath.Join(f.pointerDir, b.Predicate().Recipe.Name+".yaml"), b.Pointer())
}

func (a *app) warn(warnings []string) {
	for _, warning := range warnings {
		a.Notef("Warning: %s", warning)
	}
}

func (a *app) writePointer(path string, p *evidence.Pointer) error {
	data, err := p.Marshal()
	if err == nil {
		err = a.output(path, data)
	}
	if err == nil && path != "-" {
		a.Notef("Wrote %s", path)
	}
	return err
}

// existingPointer returns nil if there is no such file.
func existingPointer(path string) (*evidence.Pointer, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	p, err := evidence.ParsePointer(path, data)
	if err != nil {
		return nil, fmt.Errorf("%w; it was left as it is: mend it or move it", err)
	}
	return p, nil
}

func (a *app) mergePointer(path string, newer *evidence.Pointer) error {
	p, err := existingPointer(path)
	switch {
	case err != nil:
		return err
	case p == nil:
		return a.writePointer(path, newer)
	}
	if err := p.Merge(newer); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return a.writePointer(path, p)
}

// checkPointerPath refuses a pointer file that could not be written, or that is something else.
func checkPointerPath(path string) error {
	p, err := existingPointer(path)
	if err != nil || p == nil {
		return err
	}
	return atomicfile.Check(path)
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
		on("--yes", f.sign.Yes)
		on(`--identity-token "$TOKEN"`, f.sign.IdentityToken != "")
	}
	return exit(exitNoVerdict, fmt.Errorf("%w\nThe bundle is kept. To finish the job:\n  %s", err, strings.Join(words, " ")))
}
