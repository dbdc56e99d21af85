package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/render/changes"
	"github.com/aicr-toolkit/aicr/pkg/validate"
)

type diffFlags struct {
	bundleFlags
	catalog                catalogFlags
	recipe, format, output string
}

func (a *app) diffCommand() *cobra.Command {
	var f diffFlags
	cmd := &cobra.Command{
		Use:   "diff A B",
		Short: "Tell what changed between two snapshots, or two pieces of evidence",
		Long: `Tell what changed from A to B: nodes, drivers, versions, images, health and
verdicts. Both are snapshots, or both are evidence, whose signatures it does
not check. Snapshots are judged against -r, or else as "aicr validate" judges
a cluster with no recipe.

It exits 0 if nothing changed, 1 if something did, and 2 on any trouble.`,
		Example: "  aicr diff monday.yaml tuesday.yaml\n  aicr diff monday.tar out/pointer.yaml --format markdown",
		Args:    cobra.ExactArgs(2),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.diff(cmd.Context(), &f, args) },
	}
	f.catalog.recipeFlag(cmd, &f.recipe)
	formatFlag(cmd, &f.format, "text", "markdown", "json")
	outputFlag(cmd, &f.output)
	f.catalog.register(cmd)
	f.register(cmd)
	return cmd
}

func (a *app) diff(ctx context.Context, f *diffFlags, inputs []string) error {
	if err := checkOutput(f.output, inputs[0], inputs[1], f.recipe); err != nil {
		return err
	}
	var sides [2]changes.Side
	var isEvidence [2]bool
	for i, input := range inputs {
		var err error
		if isEvidence[i], err = looksLikeEvidence(input); err != nil {
			return err
		}
		read := f.judgeSnapshot
		if isEvidence[i] {
			read = f.openEvidence
		}
		if sides[i], err = read(ctx, input); err != nil {
			return err
		}
	}
	if isEvidence[0] != isEvidence[1] {
		return errors.New("evidence holds only a part of a snapshot, so the two do not compare; give two snapshots, or two pieces of evidence")
	}
	if x, y := sides[0].Snapshot.Metadata.ClusterUID, sides[1].Snapshot.Metadata.ClusterUID; !isEvidence[0] && x != y && x != "" && y != "" {
		a.Note("Note: these are two clusters.")
	}

	found, unseen := changes.Between(sides[0], sides[1]), changes.NotCompared(sides[0], sides[1])
	const lacking = "these lists were forbidden, and so were not compared: %s; grant the role of 'aicr rbac --read-only'"
	if len(unseen) > 0 && len(found) == 0 {
		return fmt.Errorf("nothing else changed, but "+lacking, strings.Join(unseen, ", "))
	}
	if len(unseen) > 0 {
		a.Notef("Warning: "+lacking+".", strings.Join(unseen, ", "))
	}
	var err error
	switch f.format {
	case "json":
		err = a.outputJSON(f.output, struct {
			Changes     []changes.Change `json:"changes"`
			NotCompared []string         `json:"notCompared,omitempty"`
		}{append([]changes.Change{}, found...), unseen})
	case "markdown":
		err = a.output(f.output, []byte(changes.Markdown(found)))
	default:
		err = a.output(f.output, []byte(changes.Text(found)))
	}
	if err == nil && len(found) > 0 {
		return exit(exitFailed, nil)
	}
	return err
}

// looksLikeEvidence is true of a reference, a folder, an archive and a pointer.
func looksLikeEvidence(input string) (bool, error) {
	info, err := os.Stat(input)
	if err != nil && strings.ContainsAny(input, ":@") || err == nil && info.IsDir() || strings.EqualFold(filepath.Ext(input), ".tar") {
		return true, nil
	}
	if err != nil || info.Size() > yamldoc.MaxSize {
		return false, err
	}
	data, err := yamldoc.ReadFile(input, yamldoc.MaxSize)
	root, _ := yamldoc.Parse(input, data) // reading it as a snapshot tells what is wrong with it
	return yamldoc.Get(root, "attestations") != nil, err
}

func (f *diffFlags) judgeSnapshot(ctx context.Context, path string) (changes.Side, error) {
	if f.cluster != "" {
		return changes.Side{}, errors.New("only evidence names its cluster; leave out --cluster-name")
	}
	o := validate.Options{NoCluster: true}
	var err error
	o.Snapshot, err = readSnapshot(path)
	if err == nil {
		o.Catalog, err = f.catalog.open()
	}
	if err == nil && f.recipe != "" {
		o.Recipe, err = f.catalog.recipe(f.recipe)
	}
	if err != nil {
		return changes.Side{}, err
	}
	result, err := validate.Run(ctx, o)
	if err != nil {
		return changes.Side{}, err
	}
	return changes.Side{Snapshot: result.Snapshot, Report: result.Report}, nil
}

func (f *diffFlags) openEvidence(ctx context.Context, input string) (changes.Side, error) {
	if f.recipe != "" {
		return changes.Side{}, errors.New("evidence has its own recipe; leave out -r")
	}
	if err := needOneCluster(input, f.cluster); err != nil {
		return changes.Side{}, err
	}
	b, err := evidence.Verifier{Registry: evidence.Registry(f.registry), Cluster: f.cluster}.Open(ctx, input)
	if err != nil {
		return changes.Side{}, fmt.Errorf("%s: %w", input, err)
	}
	contents, err := b.Contents()
	if err != nil {
		return changes.Side{}, fmt.Errorf("%s: %w", input, err)
	}
	if contents.Snapshot == nil {
		return changes.Side{}, fmt.Errorf("%s holds no snapshot that this aicr reads; it is NVIDIA/aicr's, or a later release's", input)
	}
	return changes.Side{Snapshot: contents.Snapshot, Report: contents.Report, Name: b.Predicate().Cluster}, nil
}
