package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/internal/render/listing"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// leavesWith returns the leaves that have each criterion that the filter states.
func leavesWith(c *recipe.Catalog, filter recipe.Criteria) []recipe.Leaf {
	return slices.DeleteFunc(c.Leaves(), func(leaf recipe.Leaf) bool {
		for i, want := range criteriaOf(&filter) {
			word := strings.ToLower(strings.TrimSpace(*want.value))
			if word != "" && word != "any" && word != *criteriaOf(&leaf.Criteria)[i].value {
				return true
			}
		}
		return false
	})
}

func (a *app) recipeListCommand() *cobra.Command {
	var catalog catalogFlags
	var filter recipe.Criteria
	var format string
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the catalog's leaves",
		Long: `List the leaves: the overlays that have a service and an accelerator. Any of
their names can be given to -r. Criteria narrow the list. Under a leaf that has
a profile are its values.`,
		Example: "  aicr recipe list\n  aicr recipe list --service gke --accelerator b200 --format json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			c, err := catalog.open()
			if err != nil {
				return err
			}
			leaves := leavesWith(c, filter)
			if len(leaves) == 0 && filter != (recipe.Criteria{}) {
				return fmt.Errorf("no leaf has %s; leave out a criterion to see what there is", filter)
			}
			if format == "json" {
				return a.outputJSON("", append([]recipe.Leaf{}, leaves...))
			}
			return a.output("", listing.Leaves(leaves))
		},
	}
	catalog.register(cmd)
	catalog.criteriaFlags(cmd, &filter)
	formatFlag(cmd, &format, "text", "json")
	return cmd
}

func (a *app) recipeLintCommand() *cobra.Command {
	var catalog catalogFlags
	var strict bool
	var format string
	cmd := &cobra.Command{
		Use:   "lint [DIR]",
		Short: "Find faults in a catalog",
		Long: `Check that every overlay resolves and has the checks that it needs, and warn of
what is restated, weakened, unpinned or unused. It exits 1 on an error.

DIR is the same as --catalog. With neither, the embedded catalog is checked.`,
		Example: "  aicr recipe lint recipes\n  aicr recipe lint --data my-overlays --strict",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 && catalog.catalog != "" {
				return errors.New("name the catalog once: as DIR or with --catalog")
			} else if len(args) > 0 {
				catalog.catalog = args[0]
			}
			c, err := catalog.open()
			findings := recipe.Findings(err)
			if err == nil {
				findings = c.Lint(strict)
			} else if findings[0].File == "" {
				return err // no catalog at all, rather than one with faults
			}
			if catalog.catalog == "" && catalog.data == "" && exists("recipes/registry.yaml") {
				a.Notef("This checks the embedded catalog. For the one here, run 'aicr recipe lint recipes'.")
			}
			return a.reportLint(findings, format)
		},
	}
	catalog.register(cmd)
	cmd.Flags().BoolVar(&strict, "strict", false, "count a missing performance phase as an error")
	formatFlag(cmd, &format, "text", "json")
	return cmd
}

func (a *app) reportLint(findings []recipe.Finding, format string) error {
	lint := listing.NewLint(findings)
	var err error
	if format == "json" {
		err = a.outputJSON("", lint)
	} else {
		err = a.output("", lint.Text())
	}
	if err == nil && lint.Errors > 0 {
		return exit(exitFailed, nil)
	}
	return err
}

func (a *app) recipeDiffCommand() *cobra.Command {
	var catalog catalogFlags
	var exitCode bool
	var format string
	cmd := &cobra.Command{
		Use:   "diff A B",
		Short: "Show the material difference between two recipes",
		Long: `Show what differs between two recipes, among the things that the digest covers.
Each is an overlay's name, an overlay file or a resolved recipe. --profile is
for both; to compare two values, name one as OVERLAY-NAME-VALUE, in lower case.`,
		Example: `  aicr recipe diff a100-oke-training gb200-oke-training
  aicr recipe diff out/summary-bundle/recipe.yaml a100-oke-training`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: catalog.completeRecipe,
		RunE: func(_ *cobra.Command, args []string) error {
			from, errFrom := catalog.recipe(args[0])
			to, errTo := catalog.recipe(args[1])
			if err := cmp.Or(errFrom, errTo); err != nil {
				return err
			}
			changes := recipe.Diff(from, to)
			if err := a.reportDiff(from, to, changes, format); err != nil {
				return err
			}
			if exitCode && len(changes) > 0 {
				return exit(exitFailed, nil)
			}
			return nil
		},
	}
	catalog.register(cmd)
	catalog.profileFlag(cmd)
	cmd.Flags().BoolVar(&exitCode, "exit-code", false, "exit 1 if they differ")
	formatFlag(cmd, &format, "text", "json")
	return cmd
}

func (a *app) reportDiff(from, to *recipe.Recipe, changes []recipe.Change, format string) error {
	if format == "json" {
		return a.outputJSON("", struct {
			From    string          `json:"from"`
			To      string          `json:"to"`
			Changes []recipe.Change `json:"changes"`
		}{from.Digest(), to.Digest(), append([]recipe.Change{}, changes...)})
	}
	if len(changes) == 0 {
		a.Notef("No material difference: the digests are equal.")
	}
	return a.output("", listing.Changes(changes))
}
