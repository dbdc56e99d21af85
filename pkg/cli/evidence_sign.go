package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/command"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/deliver"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

type signFlags struct {
	publish publishFlags
	choice  choiceFlags
}

func (a *app) signCommand() *cobra.Command {
	var f signFlags
	cmd := &cobra.Command{
		Use:   "sign POINTER|DIR...",
		Short: "Sign or co-sign evidence",
		Long: `Sign or co-sign evidence. A key's password is asked for once.

It fetches the bundle of each pointer's first attestation, checks its files and
replays its verdicts, attaches a signature, and adds that to the pointer. A
bundle that was never pushed is signed in its folder.

With --policy, -r or --catalog it takes the bundle that decides, for each
cluster. Give --policy to vouch for nothing that is not trusted already.`,
		Example: `  aicr evidence sign evidence/a100-oke-training.yaml --yes
  aicr evidence sign out --key cosign.key
  aicr evidence sign evidence/*.yaml --key new.key \
    --policy evidence/policy.yaml --catalog recipes`,
		Args: someInputs("pointer or folder"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.sign(cmd.Context(), &f, args) },
	}
	cmd.Flags().SortFlags = false
	command.SignFlags(cmd.Flags(), &f.publish.sign)
	f.choice.register(cmd)
	command.RegistryFlags(cmd.Flags(), &f.publish.registry)
	return cmd
}

// signerSource opens the key when it is first needed.
type signerSource func() (*sign.Signer, error)

func (a *app) signerOnce(ctx context.Context, options sign.Options) signerSource {
	return sync.OnceValues(func() (*sign.Signer, error) { return sign.New(ctx, command.WithEnvironment(options), a.Console()) })
}

func (a *app) sign(ctx context.Context, f *signFlags, inputs []string) error {
	verifier, err := f.choice.verifier(transportFlags{registry: f.publish.registry, trustedRoot: f.publish.sign.TrustedRoot})
	if err != nil {
		return err
	}
	signer := a.signerOnce(ctx, f.publish.sign)
	return a.eachInput(ctx, inputs, func(input string) error { return a.signInput(ctx, f, verifier, signer, input) })
}

func (a *app) signInput(ctx context.Context, f *signFlags, verifier evidence.Verifier, signer signerSource, input string) error {
	dir, pointerPath := outputDir(input), input
	if dir != "" {
		pointerPath = filepath.Join(dir, deliver.PointerFile)
	} else if !isFile(input) || isArchive(input) {
		return fmt.Errorf("%s is no pointer file, nor a folder with a %s; to sign an archive, use \"aicr evidence publish\"", input, deliver.BundleFolder)
	}
	pointer, err := deliver.ReadPointer(pointerPath)
	if err := cmp.Or(err, checkOutput(pointerPath)); err != nil {
		return err
	}
	bundles, unopened := f.open(ctx, verifier, input)
	for _, b := range bundles {
		if len(bundles) > 1 || unopened != nil {
			a.Notef("Cluster %s:", evidence.ClusterResult{Name: b.Predicate().Cluster}.Title())
		}
		if err := a.signAndPoint(ctx, f, signer, b, signTarget{dir, pointerPath, pointer}); err != nil {
			return err
		}
	}
	return evidenceExit(unopened)
}

// open gives the bundle of the first attestation or, if the flags say how to choose, the one that decides for each cluster.
func (f *signFlags) open(ctx context.Context, verifier evidence.Verifier, input string) ([]*evidence.Bundle, error) {
	if !f.choice.given() {
		b, err := evidence.Open(ctx, input, verifier.Registry)
		if err != nil {
			return nil, err
		}
		return []*evidence.Bundle{b}, nil
	}
	verifier, err := f.choice.heldTo(verifier, input)
	if err != nil {
		return nil, err
	}
	return verifier.OpenEach(ctx, input)
}

// signTarget is where a signature is recorded. dir is empty unless the input is a folder.
type signTarget struct {
	dir, pointerPath string
	pointer          *evidence.Pointer
}

func (a *app) signAndPoint(ctx context.Context, f *signFlags, signer signerSource, b *evidence.Bundle, at signTarget) error {
	if err := a.replayAloud(b); err != nil {
		return err
	}
	dir := at.dir
	to := a.destination(&f.publish)
	to.Repository = homeOf(b, at.pointer)
	if dir == "" && to.Repository == "" {
		dir = filepath.Dir(at.pointerPath)
	}
	if dir != "" && to.Repository != "" { // the folder may have reports that its registry lacks
		if err := a.beforePublishingGPUs(ctx, b.GPUReports(), f.publish.sign.Yes); err != nil {
			return err
		}
	}
	if err := a.signBundle(ctx, b, signer, dir); err != nil {
		return err
	}
	if err := to.Push(ctx, b); err != nil {
		return evidenceExit(err)
	}
	return to.MergePointer(at.pointerPath, b.Pointer())
}

// homeOf is the repository that a bundle came from or, for a folder, that its
// pointer names. A pointer is not believed, so its tag is not written to.
func homeOf(b *evidence.Bundle, pointer *evidence.Pointer) string {
	location := b.Pointer().Attestations[0].Bundle.OCI
	if location == "" && pointer != nil {
		i := slices.IndexFunc(pointer.Attestations, func(a evidence.Attestation) bool { return a.Bundle.Digest == b.Digest() })
		if i >= 0 {
			location = pointer.Attestations[i].Bundle.OCI
		}
	}
	home, _ := oci.ParseReference(location) // empty if it was never pushed
	return home.Repository
}

// signBundle signs, and keeps the signature in dir if there is one.
func (a *app) signBundle(ctx context.Context, b *evidence.Bundle, source signerSource, dir string) error {
	signer, err := source()
	if err != nil {
		return fatalError{err}
	}
	if err := b.Sign(ctx, signer); err != nil {
		return exit(exitNoVerdict, err)
	}
	a.Notef("It is now %s.", deliver.SignedBy(b))
	if dir == "" {
		return nil
	}
	return b.Write(dir)
}
