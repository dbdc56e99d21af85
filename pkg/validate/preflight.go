package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/observe/workload"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// preflight is the workloads of a run.
type preflight struct {
	set *workload.Set // nil if there are none
	// ray tells Ray's floor and its operator's namespace, if a file needs them:
	// the run's recipe or, where that has no floor, one of the catalog's.
	ray *recipe.Recipe
}

func (v *validation) readWorkloads() error {
	if len(v.given.Workloads) == 0 {
		return nil
	}
	set := &workload.Set{Namespace: cmp.Or(v.given.WorkloadNamespace, "default")}
	for _, path := range v.given.Workloads {
		data, err := yamldoc.ReadFile(path, yamldoc.MaxSize)
		if err != nil {
			return fmt.Errorf("--workload: %w", err)
		}
		if err := set.Add(path, data); err != nil {
			return err
		}
	}
	if set.Empty() {
		return errors.New("--workload: the files hold no workload; add a " + scheduling.Kinds)
	}
	v.preflight.set = set
	if !set.HasRay() {
		return nil
	}
	var err error
	v.preflight.ray, err = v.rayRecipe()
	return err
}

// rayRecipe is the run's recipe if it has a floor, else the catalog's first for Ray, else an empty one.
func (v *validation) rayRecipe() (*recipe.Recipe, error) {
	if rayFloorOf(v.recipe) != "" {
		return v.recipe, nil
	}
	catalog, err := v.catalog()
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

func rayFloorOf(r *recipe.Recipe) string {
	if r.Validation.Deployment == nil {
		return ""
	}
	for _, c := range r.Validation.Deployment.Constraints {
		if c.Name == scheduling.RayFloor {
			return c.Value
		}
	}
	return ""
}

// needs is what the preflight reads of a cluster.
func (p preflight) needs() snapshot.Needs {
	if p.set == nil {
		return snapshot.Needs{}
	}
	needs := p.set.Needs()
	if p.ray == nil {
		return needs
	}
	operator := p.ray.Component(scheduling.RayOperator)
	if operator != nil {
		needs.Objects = append(needs.Objects, scheduling.RayOperatorConfig(operator.Namespace))
	}
	return needs
}

// dryRun is nil unless the cluster was contacted, and the run may do more than read.
func (v *validation) dryRun(ctx context.Context) workload.DryRun {
	if v.client == nil || v.given.Selection.ReadOnly {
		return nil
	}
	return func(plural, version, namespace string, object any) (scheduling.Answer, error) {
		return v.client.DryRun(ctx, plural, version, namespace, object)
	}
}

// record adds what the files say, and what the cluster has for them, to the snapshot.
func (p preflight) record(r *recipe.Recipe, s *snapshot.Snapshot, dryRun workload.DryRun) {
	if p.set == nil {
		return
	}
	observed := s
	if len(s.Lists) == 0 {
		observed = nil
	}
	p.set.DryRun = dryRun
	s.Preflight = p.set.Observe(r, observed)
	if p.ray != nil && p.ray != r {
		s.Preflight.RayFloor = rayFloorOf(p.ray)
	}
}
