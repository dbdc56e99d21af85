package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

const defaultOutDir = "./out"

// attestFlags are validate's flags for making evidence.
type attestFlags struct {
	publishFlags
	dir  string
	full bool
}

func (f *attestFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.dir, "emit-attestation", "", "write evidence to `DIR`")
	flags.Lookup("emit-attestation").NoOptDefVal = defaultOutDir
	flags.BoolVar(&f.full, "full", false, "publish real names, images and registries")
	f.publishFlags.register(cmd)
}

// attester makes the evidence of one run.
type attester struct {
	*attestFlags
	app    *app
	signer *sign.Signer // nil if the bundle stays unsigned
}

// prepare refuses a bad reference, key or folder. It returns nil if no evidence was asked for.
func (f *attestFlags) prepare(ctx context.Context, a *app, args []string) (*attester, error) {
	if len(args) > 0 {
		// A flag whose value is optional leaves "--emit-attestation DIR" as an argument.
		if f.dir != defaultOutDir {
			return nil, fmt.Errorf("unexpected argument %q; name the recipe with -r", args[0])
		}
		f.dir = args[0]
	}
	if f.dir == "" && f.push == "" {
		if f.namesSigner() || f.noSign || f.full || f.pointerDir != "" {
			return nil, errors.New("the flags for signing and publishing need --emit-attestation or --push")
		}
		return nil, nil
	}
	f.dir = cmp.Or(f.dir, defaultOutDir)
	at := &attester{attestFlags: f, app: a}
	_, err := sourceDate()
	if err := cmp.Or(err, f.check(), evidence.CheckFolder(f.dir), checkPointerPath(at.pointerPath())); err != nil {
		return nil, err
	}
	if !f.noSign && (f.push != "" || f.namesSigner() || f.sign.SigningConfig != "") {
		if at.signer, err = sign.New(ctx, f.sign, a.Console()); err != nil {
			return nil, err
		}
	}
	return at, nil
}

// sourceDate is SOURCE_DATE_EPOCH, or now if that is not set.
func sourceDate() (time.Time, error) {
	text := os.Getenv("SOURCE_DATE_EPOCH")
	if text == "" {
		return time.Now(), nil
	}
	seconds, err := strconv.ParseUint(text, 10, 37) // the year 6325
	if err != nil {
		return time.Time{}, fmt.Errorf("SOURCE_DATE_EPOCH must be a number of seconds, not %q", text)
	}
	return time.Unix(int64(seconds), 0), nil
}

func (at *attester) pointerPath() string { return filepath.Join(at.dir, pointerFile) }

func (at *attester) attest(ctx context.Context, v *validation) error {
	now, _ := sourceDate() // prepare has checked it
	b, err := evidence.Build(evidence.Run{
		Recipe: v.recipe, Snapshot: v.snapshot, Selection: v.selection, SourceDigest: v.sourceDigest,
		Live: v.sourceDigest == "" || v.client != nil, RealNames: at.full, Time: now,
	})
	if err != nil {
		return err
	}
	// An earlier run's pointer would be taken for this one's.
	if err := os.Remove(at.pointerPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// The run is safe on disk before any server or person is waited for.
	if err := b.Write(at.dir); err != nil {
		return err
	}
	if err := at.warnOfValues(ctx, v.outsideValues); err != nil {
		return at.resume(err, at.dir, false)
	}
	if at.signer != nil {
		if err := b.Sign(ctx, at.signer); err != nil {
			return at.resume(err, at.dir, false)
		}
		if err := b.Write(at.dir); err != nil {
			return err
		}
	}
	at.app.Notef("Wrote %s, %s", filepath.Join(at.dir, bundleFolder), signedBy(b))
	if err := at.app.publish(ctx, &at.publishFlags, b, at.pointerPath()); err != nil {
		return at.resume(err, at.dir, true)
	}
	return nil
}

// warnOfValues also asks, if it can: a push cannot be taken back.
func (at *attester) warnOfValues(ctx context.Context, components []string) error {
	if len(components) == 0 {
		return nil
	}
	at.app.Notef("Warning: %s holds the values of %s, which come from outside the catalog; make sure that they hold no secret.",
		filepath.Join(at.dir, bundleFolder, "recipe.yaml"), strings.Join(components, ", "))
	if at.push == "" || at.sign.Yes || !at.app.Console().Interactive() {
		return nil
	}
	agreed, err := at.app.Console().Confirm(ctx, "Push it?")
	if err == nil && !agreed {
		err = errors.New("not pushed")
	}
	return err
}

func signedBy(b *evidence.Bundle) string {
	var names []string
	for _, s := range b.Signers() {
		names = append(names, s.String())
	}
	if len(names) == 0 {
		return "unsigned"
	}
	return "signed by " + strings.Join(names, ", ")
}
