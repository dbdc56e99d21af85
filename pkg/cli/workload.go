package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/workload"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

type workloadFlags struct {
	paths []string
	set   workload.Set
	// ray tells Ray's floor and its operator's namespace, if a file needs them:
	// the run's recipe or, where that has no floor, one of the catalog's.
	ray *recipe.Recipe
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
		return errors.New("--workload: the files hold no workload; add a " + scheduling.Kinds)
	}
	if !f.set.HasRay() {
		return nil
	}
	var err error
	if f.ray = v.recipe; rayFloorOf(f.ray) == "" {
		f.ray, err = rayLeaf(catalog)
	}
	return err
}

// rayLeaf returns the catalog's first recipe for Ray, or an empty one.
func rayLeaf(flags *catalogFlags) (*recipe.Recipe, error) {
	catalog, err := flags.open()
	if err != nil {
		return nil, err
	}
	for _, leaf := range catalog.Leaves() {
		if leaf.Criteria.Platform == "ray" {
			return catalog.Recipe(leaf.Name)
		}
	}
	return &recipe.Recipe{}, nil
}

// needs is what the preflight of these files reads of a cluster.
func (f *workloadFlags) needs() snapshot.Needs {
	needs := f.set.Needs()
	if f.ray != nil {
		if operator := f.ray.Component(scheduling.RayOperator); operator != nil {
			needs.Objects = append(needs.Objects, scheduling.RayOperatorConfig(operator.Namespace))
		}
	}
	return needs
}

func rayFloorOf(r *recipe.Recipe) string {
	if p := r.Validation.Deployment; p != nil {
		if i := slices.IndexFunc(p.Constraints, func(c recipe.Constraint) bool { return c.Name == scheduling.RayFloor }); i >= 0 {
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
	if f.ray != nil && f.ray != v.recipe {
		v.snapshot.Preflight.RayFloor = rayFloorOf(f.ray)
	}
}
