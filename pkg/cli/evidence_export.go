package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/export"
)

type exportFlags struct {
	verifyFlags
	checklist string
}

func (a *app) exportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export INPUT",
		Short: "Verify evidence, and write it for a policy engine or the CNCF",
		Long: `Verify evidence, and write it as a SLSA verification summary (vsa), or as the
files of a CNCF AI conformance submission (cncf), for which -o names a folder.

It exits as "evidence verify" does, and writes nothing of evidence that is not
trusted.`,
		Example: `  aicr evidence export out/pointer.yaml --key cosign.pub -o vsa.json
  aicr evidence export out/pointer.yaml --key cosign.pub --format cncf \
    --checklist AIConformance-1.37.yaml -o submission`,
		Args: oneInput(anyInput),
		RunE: func(cmd *cobra.Command, args []string) error { return a.export(cmd.Context(), &f, args[0]) },
	}
	f.register(cmd, "vsa", "cncf")
	cmd.Flags().StringVar(&f.checklist, "checklist", "", "for cncf, the program's checklist `FILE` to fill in")
	return cmd
}

func (a *app) export(ctx context.Context, f *exportFlags, input string) error {
	cncf := f.format == "cncf"
	if !cncf {
		if err := f.checkOutput(input); err != nil {
			return err
		}
	}
	if cncf != (f.checklist != "") || cncf && (f.output == "" || f.output == "-") {
		return errors.New("--format cncf goes with --checklist FILE, the CNCF's AIConformance-VERSION.yaml, and with -o FOLDER")
	}
	policy, err := f.loadPolicy(ctx)
	if err != nil {
		return err
	}
	r, err := f.verifyBy(ctx, policy, input)
	if err != nil {
		return err
	}
	// Of these the checks are as they were judged. Any other outcome puts all of them in doubt.
	checksStand := r.Outcome == evidence.Passed || r.Outcome == evidence.Incomplete
	switch {
	case !r.Outcome.Trusted(), cncf && !checksStand:
		return exit(r.Outcome.ExitCode(), fmt.Errorf("nothing was written, since the evidence is %s: %s", r.Outcome, r.Reason))
	case cncf:
		err = a.writeSubmission(f, r)
	default:
		err = a.writeVSA(f.output, r, policy)
	}
	if err != nil || r.Outcome == evidence.Passed {
		return err
	}
	return exit(exitFailed, fmt.Errorf("%s: %s", r.Outcome, r.Reason))
}

func (a *app) writeVSA(output string, r *evidence.Result, policy *evidence.Policy) error {
	statement, err := export.VSA(r, policy, time.Now())
	if err != nil {
		return err
	}
	return a.output(output, statement)
}

func (a *app) writeSubmission(f *exportFlags, r *evidence.Result) error {
	checklist, err := yamldoc.ReadFile(f.checklist, yamldoc.MaxSize)
	if err != nil {
		return fmt.Errorf("--checklist: %w", err)
	}
	s, err := export.CNCF(r, f.checklist, checklist)
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(s.Files))
	if i := slices.IndexFunc(names, func(name string) bool { return exists(filepath.Join(f.output, name)) }); i >= 0 {
		return fmt.Errorf("%s has a %s, which may hold your own answers; name another folder", f.output, names[i])
	}
	if err := os.MkdirAll(f.output, 0o755); err != nil {
		return err
	}
	for _, name := range names {
		if err := a.output(filepath.Join(f.output, name), s.Files[name]); err != nil {
			return err
		}
	}
	a.Notef("Wrote %s to %s. Fill in the metadata of PRODUCT.yaml.", strings.Join(names, ", "), f.output)
	if len(s.Open) > 0 {
		a.Notef("Not marked as met, and each a MUST: %s", strings.Join(s.Open, ", "))
	}
	return nil
}
