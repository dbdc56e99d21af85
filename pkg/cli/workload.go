package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/internal/workload"
	"github.com/aicr-toolkit/aicr/pkg/internal/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

type workloadFlags struct {
	paths []string
	set   workload.Set
	// rayFloor is the catalog's, where the recipe has none.
	rayFloor string
}

func (f *workloadFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.paths, "workload", nil, "tell whether the workloads in this `FILE` will start (repeatable)")
	cmd.Flags().StringVar(&f.set.Namespace, "workload-namespace", "default", "the `NAMESPACE` of the workloads that name none")
	_ = cmd.MarkFlagFilename("workload", "yaml", "yml", "json")
}

func (f *workloadFlags) given() bool { return len(f.paths) > 0 }

// prepare reads the files before any cluster work.
func (f *workloadFlags) prepare(v *validation, catalog *catalogFlags) error {
	for _, path := range f.paths {
		data, err := yamldoc.ReadFile(path, yamldoc.MaxSize)
		if err != nil {
			return fmt.Errorf("--workload: %w", err)
		}
		if err := f.set.Add(path, data); err != nil {
			return err
		}
	}
	if f.given() && f.set.Empty() {
		return errors.New("--workload: the files hold no workload; add a " + workload.Kinds)
	}
	if !f.set.HasRay() || rayFloorOf(v.recipe) != "" {
		return nil
	}
	c, err := catalog.open()
	if err != nil {
		return err
	}
	leaves := c.Leaves()
	i := slices.IndexFunc(leaves, func(leaf recipe.Leaf) bool { return leaf.Criteria.Platform == "ray" })
	if i < 0 {
		return nil
	}
	r, err := c.Recipe(leaves[i].Name)
	if err == nil {
		f.rayFloor = rayFloorOf(r)
	}
	return err
}

func rayFloorOf(r *recipe.Recipe) string {
	if p := r.Validation.Deployment; p != nil {
		if i := slices.IndexFunc(p.Constraints, func(c recipe.Constraint) bool { return c.Name == workload.RayFloor }); i >= 0 {
			return p.Constraints[i].Value
		}
	}
	return ""
}

// record adds what the files say, and what the cluster has for them, to the snapshot.
func (f *workloadFlags) record(v *validation) {
	if !f.given() {
		return
	}
	cluster := v.snapshot
	if len(cluster.Lists) == 0 {
		cluster = nil
	}
	v.snapshot.Preflight = f.set.Observe(v.recipe, cluster)
	v.snapshot.Preflight.RayFloor = f.rayFloor
}

// preflightNeeds is what the preflight of any workload reads of a cluster.
func preflightNeeds() snapshot.Needs { return workload.Needs() }
