package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/command"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/deliver"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/validate"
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

// attester holds what the flags say of a run's evidence. A nil one makes none.
type attester struct {
	app     *app
	flags   *validateFlags
	options validate.AttestOptions
	signer  *sign.Signer // nil if the bundle stays unsigned
}

// startAttester refuses a bad reference, key file or folder, and starts to
// decrypt the key. It returns nil if no evidence was asked for.
func (a *app) startAttester(ctx context.Context, flags *validateFlags, args []string) (*attester, error) {
	f := &flags.attest
	dir, err := f.folder(args)
	if err != nil || dir == "" {
		return nil, err
	}
	if flags.recipe == "" || flags.options.NoCluster && flags.snapshot == "" {
		return nil, errors.New("evidence is about a recipe on a cluster; pass -r ('aicr recipe init' writes one), and -s if there is no cluster")
	}
	at := &attester{app: a, flags: flags, options: validate.AttestOptions{
		Dir: dir, Repository: f.push, Registry: evidence.Registry(f.registry), PointerDir: f.pointerDir,
		RealNames: f.full, Cluster: flags.clusterName, Progress: a.Note,
	}}
	_, dateErr := sourceDate()
	err = cmp.Or(dateErr, f.refuseConflicts(), at.options.Validate())
	if err != nil {
		return nil, err
	}
	if f.noSign || f.push == "" && !f.namesSigner() && f.sign.SigningConfig == "" {
		return at, nil
	}
	at.signer, err = sign.Start(ctx, command.WithEnvironment(f.sign), a.Console())
	if err != nil {
		return nil, err
	}
	at.options.Signer = at.signer
	return at, nil
}

// refuseSecrets stops a run whose evidence would disclose what it must not.
func (f *attestFlags) refuseSecrets(r *recipe.Recipe) error {
	if r == nil || f.dir == "" && f.push == "" {
		return nil
	}
	return validate.CheckPublishable(r, f.full)
}

// folder is where the evidence goes, or "" if none was asked for.
func (f *attestFlags) folder(args []string) (string, error) {
	dir := f.dir
	if len(args) > 0 {
		// A flag whose value is optional leaves "--emit-attestation DIR" as an argument.
		if dir != defaultOutDir {
			return "", fmt.Errorf("unexpected argument %q; name the recipe with -r", args[0])
		}
		dir = args[0]
	}
	switch {
	case dir != "" || f.push != "":
		return cmp.Or(dir, defaultOutDir), nil
	case f.namesSigner() || f.noSign || f.full || f.pointerDir != "":
		return "", errors.New("the flags for signing and publishing need --emit-attestation or --push")
	}
	return "", nil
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

// ready waits for the key, if there is one, and fails if its password was wrong.
func (at *attester) ready() error {
	if at == nil || at.signer == nil {
		return nil
	}
	return at.signer.Ready()
}

// attest calls whenReady once the key is open, before it says anything itself.
func (at *attester) attest(ctx context.Context, result *validate.Result, whenReady func()) error {
	if at == nil {
		return nil
	}
	outside := validate.OutsideValues(result.Recipe)
	o := at.options
	o.Time, _ = sourceDate() // startAttester has checked it
	o.Review = func(ctx context.Context) error { return at.warnOfValues(ctx, outside) }
	o.Ready = func() error {
		if err := at.ready(); err != nil {
			return err
		}
		whenReady()
		return nil
	}
	kept, err := validate.Attest(ctx, result, o)
	if err != nil && kept != nil {
		return at.flags.attest.resume(err, o.Dir, at.signer == nil || len(kept.Signers()) > 0)
	}
	if err == nil && o.Repository != "" {
		at.app.noteUnsentGPUs(ctx, o.Dir)
	}
	return err
}

func (at *attester) warnOfValues(ctx context.Context, components []string) error {
	if len(components) == 0 {
		return nil
	}
	at.app.Notef("Warning: %s holds the values of %s, which come from outside the catalog; make sure that they hold no secret.",
		filepath.Join(at.options.Dir, deliver.BundleFolder, "recipe.yaml"), strings.Join(components, ", "))
	if at.options.Repository == "" {
		return nil
	}
	return at.app.confirmPush(ctx, "Push it?", at.flags.attest.sign.Yes)
}

// confirmPush asks, if there is a terminal to ask on: a push cannot be taken back.
func (a *app) confirmPush(ctx context.Context, question string, yes bool) error {
	if command.WithEnvironment(sign.Options{Yes: yes}).Yes || !a.Console().Interactive() {
		return nil
	}
	agreed, err := a.Console().Confirm(ctx, question)
	if err == nil && !agreed {
		err = errors.New("not pushed")
	}
	return err
}
