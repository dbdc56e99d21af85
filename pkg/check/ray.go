package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const rayOperatorFloor = "Deployment.kuberay-operator.version"

func rayChecks() []definition {
	return []definition{{
		name: "ray-operator", phase: checkname.Deployment,
		passes: "The KubeRay operator is healthy, meets `Deployment.kuberay-operator.version`, and has the recipe's " +
			"batch scheduler by flag or by ConfigMap. It fails if every StorageClass is known to make block disks and no " +
			"ReadWriteMany claim is bound, and warns where that cannot be told.",
		inapplicable: "no KubeRay",
		needs:        rayNeeds,
		revisions:    revision{bounds: []string{rayOperatorFloor, scheduling.RayFloor}, judge: judgeRayOperator}.inBothEditions(),
	}}
}

func storageClassNeed() snapshot.Need {
	return snapshot.Need{Type: "storageclasses.storage.k8s.io", Fields: []string{"provisioner"}}
}

// claimNeed serves Snapshot.CountTopology, whose count is all that is published of claims.
func claimNeed() snapshot.Need {
	return snapshot.Need{Type: "persistentvolumeclaims", Local: []string{"spec.accessModes", "status.phase"}, Unpublished: true}
}

func rayNeeds(r *recipe.Recipe) snapshot.Needs {
	c := r.Component(scheduling.RayOperator)
	if c == nil {
		return snapshot.Needs{}
	}
	needs := healthNeeds(*c)
	needs.Add(snapshot.Needs{
		Objects: []snapshot.Need{scheduling.RayOperatorConfig(c.Namespace), storageClassNeed(), claimNeed()},
		Words: slices.Concat(scheduling.SharedProvisioners(), scheduling.BlockProvisioners(),
			[]string{"volcano", "kai-scheduler", "yunikorn", "scheduler-plugins"}),
	})
	return needs
}

func judgeRayOperator(in input) Result {
	c := in.recipe.Component(scheduling.RayOperator)
	if c == nil {
		return notApplicable("the recipe does not install " + scheduling.RayOperator)
	}
	f := in.findings()
	s := in.snapshot
	f.running(s, *c)
	f.resources(s, *c)
	f.newEnough(in, *c, rayOperatorFloor)
	want := scheduling.RecipeRayScheduler(c)
	for _, operator := range s.WorkloadsOf(*c) {
		got, known := scheduling.RayScheduler(s, operator)
		config := scheduling.RayOperatorConfig(c.Namespace)
		switch {
		case known && got != want:
			f.failf("%s: %s has the batch scheduler %s, not %s", c.Name, operator, cmp.Or(got, "none"), cmp.Or(want, "none"))
		case !known && f.known(config.Key(), s.List(config).State):
			f.errorf("%s: %s reads a file, and no ConfigMap that it mounts has a config.yaml", c.Name, operator)
		}
	}
	scheduler := "the batch scheduler " + cmp.Or(want, "none")
	seen := "the operator is ready with " + scheduler + f.sharedStorage(s)
	return f.result("the KubeRay operator is ready with "+scheduler+", and ReadWriteMany storage is on offer", seen,
		"Install "+c.Name+" with the recipe's values ('aicr recipe --values-dir DIR'), and add a shared file system's StorageClass if none was found.")
}

// sharedStorage looks for storage that a head and its workers can all write to, and says what it found.
func (f *findings) sharedStorage(s *snapshot.Snapshot) string {
	classes := s.List(storageClassNeed())
	allBlock := len(classes.Objects) > 0
	for _, class := range classes.Objects {
		provisioner := class.Fields["provisioner"]
		if slices.Contains(scheduling.SharedProvisioners(), provisioner) {
			return "; " + provisioner + " offers ReadWriteMany"
		}
		allBlock = allBlock && slices.Contains(scheduling.BlockProvisioners(), provisioner)
	}
	if n := s.CountTopology().SharedClaims; n > 0 {
		return "; ReadWriteMany is bound by " + plural(n, "claim")
	}
	switch claims := claimNeed().Key(); {
	case !f.known(storageClassNeed().Key(), classes.State) || !f.known(claims, s.State(claims)):
	case allBlock:
		f.failf("nothing offers ReadWriteMany: every StorageClass makes block disks, and no such claim is bound")
	default:
		f.warnf("cannot tell whether ReadWriteMany is on offer: no StorageClass has a provisioner that is known for it, and no such claim is bound")
	}
	return ""
}

// newEnough holds a component's versions against the recipe's floor for it, if there is one.
func (f *findings) newEnough(in input, c recipe.Component, name string) {
	floor, ok := threshold(in.recipe, name)
	if !ok {
		return
	}
	bound := in.findings()
	workloads, told := in.snapshot.WorkloadsOf(c), false
	for _, w := range workloads {
		for _, version := range ownVersions(c, w) {
			bound.compare(floor, version, " on "+w.String())
			told = true
		}
	}
	if len(workloads) > 0 && !told {
		f.errorf("%s: neither a chart label nor an image's tag tells its version", c.Name)
	}
	f.addBound(floor, bound)
}

// ownVersions reads a workload's chart label, and the tags of the images that the chart tags with its own version.
func ownVersions(c recipe.Component, w snapshot.Workload) []string {
	versions := []string{labelledVersion(c, w)}
	for _, image := range w.Images {
		ref := imageref.Parse(image)
		if slices.ContainsFunc(c.Images, func(locked recipe.Image) bool {
			origin := imageref.Parse(locked.Ref)
			return ref.Name() == origin.Name() && asLabel(origin.Tag) == asLabel(c.Version)
		}) {
			versions = append(versions, strings.TrimPrefix(ref.Tag, "v"))
		}
	}
	return slices.Compact(slices.DeleteFunc(versions, func(version string) bool { return !snapshot.IsChartVersion(version) }))
}
