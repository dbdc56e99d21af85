package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/catalogdir"
	"github.com/aicr-toolkit/aicr/pkg/internal/gate"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

type listFlags struct {
	catalog                          catalogFlags
	transport                        transportFlags
	pointers, policy, format, output string
	expiring                         string
	strict, byCluster                bool
}

func (a *app) evidenceListCommand() *cobra.Command {
	var f listFlags
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List every leaf with the state, age and signer of its evidence",
		Long: `Verify the pointer of every leaf. Evidence is fresh if it is trusted, passed and
is for the recipe as it stands, and stale if it passed for another version.
Any other state says why it does not count. With --expiring, fresh evidence that
maxAge or a signer's last day will end within that time is "expiring".

It exits 0 whatever they are. With --strict it exits 1 if a leaf is neither
fresh nor missing, or if a pointer has no leaf.

The catalog is the folder recipes if there is one here, else the embedded one.`,
		Example: "  aicr evidence list\n  aicr evidence list --expiring 14d --strict\n  aicr evidence list --format html -o coverage.html",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.runEvidenceList(cmd, &f) },
	}
	f.catalog.register(cmd)
	cmd.Flags().StringVar(&f.pointers, "pointer-dir", "", "the pointers' `DIR` (default: evidence)")
	cmd.Flags().StringVar(&f.policy, "policy", "", "the policy `FILE` (default: policy.yaml among the pointers)")
	cmd.Flags().StringVar(&f.expiring, "expiring", "", "mark evidence that stops counting within this `TIME`, such as 14d")
	cmd.Flags().BoolVar(&f.strict, "strict", false, "exit 1 if any evidence is not fresh")
	cmd.Flags().BoolVar(&f.byCluster, "by-cluster", false, "list each cluster of each pointer, in place of the leaves")
	formatFlag(cmd, &f.format, "text", "json", "html")
	outputFlag(cmd, &f.output)
	f.transport.register(cmd)
	return cmd
}

func (a *app) runEvidenceList(cmd *cobra.Command, f *listFlags) error {
	if f.pointers != "" && !exists(f.pointers) {
		return fmt.Errorf("there is no folder %s; name the one that holds the pointers", f.pointers)
	}
	if err := checkOutput(f.output); err != nil {
		return err
	}
	expiring, err := evidence.ParseAge(f.expiring)
	if err != nil && cmd.Flags().Changed("expiring") {
		return fmt.Errorf("--expiring %w", err)
	}
	if f.catalog.catalog == "" && f.catalog.data == "" && exists(filepath.Join(defaultCatalogDir, "registry.yaml")) {
		f.catalog.around = defaultCatalogDir
	}
	c, err := f.catalog.open()
	if err != nil {
		return err
	}
	pointerDir, catalogDir := cmp.Or(f.pointers, defaultEvidenceDir), cmp.Or(f.catalog.data, f.catalog.catalog, defaultCatalogDir)
	policy, err := a.findPolicy(f.policy, gate.PolicyFiles(pointerDir, catalogDir))
	if err != nil {
		return err
	}
	verifier, err := checkedVerifier(&f.transport, policy)
	if err != nil {
		return err
	}
	var folders []gate.Folder
	for _, dir := range slices.CompactFunc([]string{pointerDir, filepath.Join(catalogDir, "evidence")}, catalogdir.SameFile) {
		folders = append(folders, gate.Folder{Name: filepath.ToSlash(dir), FS: os.DirFS(dir)})
	}
	if f.byCluster {
		return a.listFleet(cmd.Context(), f, c, folders, verifier)
	}
	coverage, err := gate.Cover(cmd.Context(), c, folders, verifier)
	if cmd.Context().Err() != nil {
		return exit(exitNoVerdict, errors.New("interrupted"))
	} else if err != nil {
		return err
	}
	if expiring > 0 {
		coverage.MarkExpiring(expiring)
	}
	if err := a.printCoverage(f, coverage); err != nil {
		return err
	}
	if f.strict && coverage.Warnings() > 0 {
		return exit(exitFailed, fmt.Errorf("--strict: %d of the leaves and pointers need a look", coverage.Warnings()))
	}
	return nil
}

func (a *app) listFleet(ctx context.Context, f *listFlags, c *recipe.Catalog, folders []gate.Folder, v evidence.Verifier) error {
	if f.format == "html" || f.expiring != "" {
		return errors.New("--by-cluster goes with neither --format html nor --expiring")
	}
	fleet, err := gate.ListFleet(ctx, c, folders, v)
	switch {
	case ctx.Err() != nil:
		return exit(exitNoVerdict, errors.New("interrupted"))
	case err != nil:
		return err
	case f.format == "json":
		err = a.outputJSON(f.output, fleet)
	default:
		err = a.output(f.output, fleet.Text())
	}
	if err == nil && f.strict && (fleet.Warnings() > 0 || len(fleet.Clusters) == 0) {
		return exit(exitFailed, fmt.Errorf("--strict: %d of %d clusters show a pass", len(fleet.Clusters)-fleet.Warnings(), len(fleet.Clusters)))
	}
	return err
}

func (a *app) printCoverage(f *listFlags, coverage *gate.Coverage) error {
	switch f.format {
	case "json":
		return a.outputJSON(f.output, coverage)
	case "html":
		page, err := coverage.HTML()
		if err != nil {
			return err
		}
		return a.output(f.output, page)
	}
	return a.output(f.output, coverage.Text())
}

// findPolicy reads the named policy, else the first of the usual ones that there is.
func (a *app) findPolicy(named string, usual []string) (*evidence.Policy, error) {
	i := slices.IndexFunc(usual, exists)
	if named == "" && i >= 0 {
		named = usual[i]
	} else if named == "" {
		a.Notef("There is no %s, so no signer is trusted.", usual[0])
		return &evidence.Policy{}, nil
	}
	return readPolicy(named)
}

func readPolicy(path string) (*evidence.Policy, error) {
	data, err := yamldoc.ReadFile(path, yamldoc.MaxSize)
	if err != nil {
		return nil, fmt.Errorf("cannot read the policy: %w", err)
	}
	return evidence.ParsePolicy(path, data)
}
