package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/deliver"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/report"
)

func (a *app) publishCommand() *cobra.Command {
	var f publishFlags
	var output string
	cmd := &cobra.Command{
		Use:   "publish DIR|FILE.tar|REFERENCE --push REPOSITORY",
		Short: "Push evidence that was made or saved earlier",
		Long: `Push evidence that was made or saved earlier, with its digest unchanged.

Signatures that it has go with it; if it has none, it is signed first. The
pointer goes to DIR/pointer.yaml or, for other input, to stdout.`,
		Example: `  aicr evidence publish out --push ghcr.io/example/aicr-evidence
  aicr evidence publish evidence.tar --push registry.example/aicr -o p.yaml`,
		Args: oneInput("folder or .tar archive"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.publishInput(cmd.Context(), &f, args[0], output)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVarP(&output, "output", "o", "", "merge the pointer into this `FILE`")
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
	b, err := evidence.Open(ctx, input, to.Registry)
	if err != nil {
		return evidenceExit(err)
	}
	if err := cmp.Or(a.replayAloud(b), deliver.CheckMerge(pointerPath, b)); err != nil {
		return err
	}
	if err := a.beforePublishingGPUs(ctx, b.GPUReports(), f.sign.Yes); err != nil {
		return err
	}
	if !f.noSign && (f.namesSigner() || len(b.Signers()) == 0) {
		if err := a.signBundle(ctx, b, a.signerOnce(ctx, f.sign), dir); err != nil {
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

// replayAloud replays a bundle, and says what it claims, before anyone vouches for it or passes it on.
func (a *app) replayAloud(b *evidence.Bundle) error {
	contents, err := b.Contents()
	if err != nil {
		return evidenceExit(err)
	}
	p := b.Predicate()
	a.Notef("The bundle says that %s is %s (%s), %s.", p.Recipe.Name, p.Verdict, report.Totals(contents.Report.Checks), p.Method)
	for _, note := range b.UnreadGPUReports() {
		a.Notef("Warning: %s.", note)
	}
	if len(contents.Unreplayed) > 0 {
		a.Notef("Warning: this aicr could not replay %d of its checks.", len(contents.Unreplayed))
	}
	return nil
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
