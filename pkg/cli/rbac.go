package cli

import (
	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/probe"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/workload"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

type rbacFlags struct {
	catalog                 catalogFlags
	recipe, account, output string
	readOnly, readReleases  bool
	workloads               bool
}

func (a *app) rbacCommand() *cobra.Command {
	var f rbacFlags
	cmd := &cobra.Command{
		Use:   "rbac",
		Short: "Print the least privileges that validate needs",
		Long: `Print a ClusterRole with the least privileges that validate needs for a recipe.
Without -r it serves every recipe of the catalog, --workload, and a run with
no recipe.

RBAC cannot limit a right to namespaces that do not exist yet. So with
--service-account, a role that can write comes with an admission policy that
keeps that account's writes within the probes' namespaces.`,
		Example: `  aicr rbac --read-only
  aicr rbac -r a100-oke-training --service-account default/aicr -o rbac.yaml`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			role, err := f.role()
			if err != nil {
				return err
			}
			if f.recipe == "" { // kubectl cannot apply a Role to a namespace that the cluster lacks
				for _, namespace := range role.DropNamespaced() {
					a.Notef("Note: recipes that install into %s also read there; with -r, this prints that Role too.", namespace)
				}
			}
			manifests, err := role.Manifests(f.account)
			if err != nil {
				return err
			}
			return a.output(f.output, manifests)
		},
	}
	f.catalog.recipeFlag(cmd, &f.recipe)
	cmd.Flags().BoolVar(&f.readOnly, "read-only", false, "leave out what only probes need")
	cmd.Flags().BoolVar(&f.readReleases, "read-releases", false, "also print Roles that list the Secrets in the charts' namespaces")
	cmd.Flags().BoolVar(&f.workloads, "workloads", true, "without -r, also allow what only --workload reads")
	cmd.Flags().StringVar(&f.account, "service-account", "", "also print the account `NAMESPACE/NAME`, and bind the role to it")
	f.catalog.register(cmd)
	outputFlag(cmd, &f.output)
	return cmd
}

func (f *rbacFlags) role() (*probe.Role, error) {
	role := probe.NewRole(f.readOnly)
	add := func(r *recipe.Recipe, err error) error {
		if err == nil {
			role.Read(check.Needs(r))
			if f.readReleases {
				role.Read(check.ReleaseNeeds(r))
			}
			role.Probe(r, check.Probes(r, check.Selection{ReadOnly: f.readOnly}))
		}
		return err
	}
	if f.recipe != "" {
		return role, add(f.catalog.recipe(f.recipe))
	}
	if f.readReleases {
		return nil, errReleasesNeedRecipe
	}
	catalog, err := f.catalog.open()
	if err != nil {
		return nil, err
	}
	needs, err := catalogNeeds(catalog, snapshot.Needs{})
	if err != nil {
		return nil, err
	}
	role.Read(needs)
	if f.workloads {
		role.Read(workload.Needs())
	}
	for _, leaf := range catalog.Leaves() {
		if err := add(catalog.Recipe(leaf.Name)); err != nil {
			return nil, err
		}
	}
	return role, nil
}
