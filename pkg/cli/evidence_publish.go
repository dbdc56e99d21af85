package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/command"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/deliver"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/report"
)

func (a *app) publishCommand() *cobra.Command {
	var f publishFlags
	var output string
	cmd := &cobra.Command{
		Use:   "publish DIR|FILE.tar --push REPOSITORY",
		Short: "Push evidence that was made or saved earlier",
		Long: `Push evidence that was made or saved earlier, with its digest unchanged.

Signatures that it has go with it; if it has none, it is signed first. The
pointer goes to DIR/pointer.yaml or, for an archive, to stdout.`,
		Example: `  aicr evidence publish out --push ghcr.io/example/aicr-evidence
  aicr evidence publish evidence.tar --push registry.example/aicr -o p.yaml`,
		Args: oneInput("folder or .tar archive"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.publishInput(cmd.Context(), &f, args[0], output)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the pointer to this `FILE`")
	f.register(cmd)
	return cmd
}

func (a *app) publishInput(ctx context.Context, f *publishFlags, input, pointerPath string) error {
	if f.push == "" {
		return errors.New("say where to with --push, such as ghcr.io/you/aicr-evidence")
	}
	dir := outputDir(input)
	if pointerPath == "" && dir != "" {
		pointerPath = filepath.Join(dir, deliver.PointerFile)
	}
	pointerPath = cmp.Or(pointerPath, "-")
	to := a.destination(f)
	if err := cmp.Or(f.refuseConflicts(), to.Check(), checkOutput(pointerPath), deliver.CheckPointer(pointerPath)); err != nil {
		return err
	}
	b, err := a.openChecked(ctx, input, f.registry)
	if err != nil {
		return err
	}
	if !f.noSign && (f.namesSigner() || len(b.Signers()) == 0) {
		if err := a.signBundle(ctx, b, f.sign, dir); err != nil {
			return err
		}
	}
	err = to.Publish(ctx, b, pointerPath)
	if errors.Is(err, evidence.ErrUnavailable) {
		return f.resume(err, input, dir != "")
	}
	return evidenceExit(err)
}

// outputDir returns the folder that holds input's summary-bundle, or "" if there is none.
func outputDir(input string) string {
	if isDir(filepath.Join(input, deliver.BundleFolder)) {
		return input
	}
	if isDir(input) && filepath.Base(input) == deliver.BundleFolder {
		return filepath.Dir(filepath.Clean(input))
	}
	return ""
}

// openChecked replays a bundle before anyone vouches for it or passes it on.
func (a *app) openChecked(ctx context.Context, input string, registry oci.Options) (*evidence.Bundle, error) {
	b, err := evidence.Open(ctx, input, evidence.Registry(registry))
	if err != nil {
		return nil, evidenceExit(err)
	}
	contents, err := b.Contents()
	if err != nil {
		return nil, evidenceExit(err)
	}
	p := b.Predicate()
	a.Notef("The bundle says that %s is %s (%s), %s.", p.Recipe.Name, p.Verdict, report.Totals(contents.Report.Checks), p.Method)
	if len(contents.Unreplayed) > 0 {
		a.Notef("Warning: this aicr could not replay %d of its checks.", len(contents.Unreplayed))
	}
	return b, nil
}

// signBundle signs, and keeps the signature in dir if there is one.
func (a *app) signBundle(ctx context.Context, b *evidence.Bundle, options sign.Options, dir string) error {
	signer, err := sign.New(ctx, command.WithEnvironment(options), a.Console())
	if err != nil {
		return err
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

func (a *app) signCommand() *cobra.Command {
	var f publishFlags
	cmd := &cobra.Command{
		Use:   "sign POINTER|DIR",
		Short: "Sign or co-sign evidence",
		Long: `Sign or co-sign evidence.

It fetches the bundle of the pointer's first attestation, checks its files and
replays its verdicts, attaches a signature, and adds that to the pointer. A
bundle that was never pushed is signed in its folder.`,
		Example: `  aicr evidence sign evidence/a100-oke-training.yaml --yes
  aicr evidence sign out --key cosign.key`,
		Args: oneInput("pointer or folder"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.signInput(cmd.Context(), &f, args[0]) },
	}
	cmd.Flags().SortFlags = false
	command.SignFlags(cmd.Flags(), &f.sign)
	command.RegistryFlags(cmd.Flags(), &f.registry)
	return cmd
}

func (a *app) signInput(ctx context.Context, f *publishFlags, input string) error {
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
	b, err := a.openChecked(ctx, input, f.registry)
	if err != nil {
		return err
	}
	if pointer != nil && pointer.Attestations[0].Bundle.Digest == b.Digest() {
		// The pointer is not believed, so its tag is not written to.
		home, _ := oci.ParseReference(pointer.Attestations[0].Bundle.OCI) // empty if it was never pushed
		f.push = home.Repository
	}
	if dir == "" && f.push == "" {
		dir = filepath.Dir(pointerPath)
	}
	if err := a.signBundle(ctx, b, f.sign, dir); err != nil {
		return err
	}
	to := a.destination(f)
	if err := to.Push(ctx, b); err != nil {
		return evidenceExit(err)
	}
	return to.MergePointer(pointerPath, b.Pointer())
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isArchive(path string) bool { return strings.EqualFold(filepath.Ext(path), ".tar") }

func (a *app) saveCommand() *cobra.Command {
	var registry oci.Options
	var output string
	cmd := &cobra.Command{
		Use:   "save INPUT -o FILE.tar",
		Short: "Save evidence and its signatures as one file",
		Long: `Save evidence and its signatures as one file, an OCI layout.

The file verifies with no network, and "evidence publish" pushes it to another
registry with its digest unchanged.`,
		Example: "  aicr evidence save out/pointer.yaml -o evidence.tar",
		Args:    oneInput(anyInput),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.save(cmd.Context(), args[0], output, registry) },
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `FILE`.tar to write")
	command.RegistryFlags(cmd.Flags(), &registry)
	return cmd
}

func (a *app) save(ctx context.Context, input, output string, registry oci.Options) error {
	if !isArchive(output) {
		return errors.New("name the archive with -o, ending in .tar")
	}
	if err := checkOutput(output); err != nil {
		return err
	}
	b, err := a.openChecked(ctx, input, registry)
	if err != nil {
		return err
	}
	archive, err := b.Archive()
	if err != nil {
		return evidenceExit(err)
	}
	if err := a.output(output, archive); err != nil {
		return err
	}
	a.Notef("Wrote %s, %s", output, deliver.SignedBy(b))
	return nil
}
