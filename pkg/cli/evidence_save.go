package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/deliver"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

type saveFlags struct {
	choice    choiceFlags
	transport transportFlags
	output    string
}

func (a *app) saveCommand() *cobra.Command {
	var f saveFlags
	cmd := &cobra.Command{
		Use:   "save INPUT... -o FILE.tar|DIR",
		Short: "Save evidence and its signatures as one file",
		Long: `Save evidence and its signatures as one file, an OCI layout.

The file verifies with no network, and "evidence publish" pushes it to another
registry with its digest unchanged. In a folder, each input gets a file
RECIPE-DIGEST.tar.

Of a pointer it saves the bundle that decides: the newest for the recipe of -r,
else the newest. --catalog without -r holds each pointer to the recipe that it
names. Without --policy every signer counts.`,
		Example: `  aicr evidence save out/pointer.yaml -o evidence.tar
  aicr evidence save evidence/*.yaml --catalog recipes -o archives`,
		Args: someInputs(anyInput),
		RunE: func(cmd *cobra.Command, args []string) error { return a.save(cmd.Context(), &f, args) },
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "the `FILE`.tar to write, or a folder")
	f.choice.register(cmd)
	f.transport.register(cmd)
	return cmd
}

func (a *app) save(ctx context.Context, f *saveFlags, inputs []string) error {
	if err := f.checkOutput(len(inputs)); err != nil {
		return err
	}
	verifier, err := f.choice.verifier(f.transport)
	if err != nil {
		return err
	}
	return a.eachInput(ctx, inputs, func(input string) error { return a.saveInput(ctx, f, verifier, input) })
}

func (f *saveFlags) checkOutput(inputs int) error {
	switch {
	case inputs > 1 && (f.output == "" || f.output == "-" || isArchive(f.output)):
		return errors.New("an archive holds one bundle: for several, name a folder with -o")
	case isArchive(f.output):
		return checkOutput(f.output)
	case inputs > 1 || isDir(f.output):
		return evidence.CheckFolder(f.output)
	}
	return errors.New("name the archive with -o, ending in .tar")
}

func (a *app) saveInput(ctx context.Context, f *saveFlags, verifier evidence.Verifier, input string) error {
	verifier, err := f.choice.heldTo(verifier, input)
	if err != nil {
		return err
	}
	b, err := verifier.Open(ctx, input)
	if err != nil {
		return evidenceExit(err)
	}
	if err := a.replayAloud(b); err != nil {
		return err
	}
	path := f.output
	if !isArchive(path) {
		name := filepath.Base(b.Predicate().Recipe.Name) // that of NVIDIA's bundle may be anything
		path = filepath.Join(path, fmt.Sprintf("%s-%.12s.tar", name, oci.Hex(b.Digest())))
	}
	// Reports may have been attached to the archive that is there, and to no other copy.
	if earlier, err := evidence.Open(ctx, path, evidence.Registry{}); err == nil {
		if err := b.KeepGPUReports(earlier); err != nil {
			return fmt.Errorf("%s was left as it is, or it would lose GPU reports: %w", path, err)
		}
	}
	archive, err := b.Archive()
	if err != nil {
		return evidenceExit(err)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := a.output(path, archive); err != nil {
		return err
	}
	a.Notef("Wrote %s, %s", path, deliver.SignedBy(b))
	return nil
}
