package testbed

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

const (
	// Private is in every name that Fill gives to something of the cluster's
	// owner: nodes, tenants, a sidecar, a mirror, a Helm release. It must be in
	// no published byte.
	Private = "hushcorp"
	// Mirror is where the DCGM exporter's image comes from, in place of nvcr.io.
	Mirror = "mirror." + Private + ".example"
)

// A Layout says how to fill a cluster.
type Layout struct {
	// GPUNodes is 4 unless set.
	GPUNodes int
	// Cliques are the sizes of NVLink cliques, which the first GPU nodes form.
	Cliques []int
	// Charts is a folder of rendered charts, each named <component>.yaml. A
	// component that has one gets those manifests in place of the test bed's.
	Charts string
}

// Fill installs r on nodes that fit its criteria, and plays the operators until
// nothing more changes. The cluster is then healthy only if the recipe is right.
func (c *Cluster) Fill(r *recipe.Recipe, layout Layout) (err error) {
	if c.operators, err = newOperators(c, r, layout); err != nil {
		return err
	}
	objects := tenants()
	c.crds = nil
	for _, in := range c.operators.installations {
		chart, err := in.chart(layout.Charts)
		if err != nil {
			return err
		}
		before, err := renderManifests(in.component, in.component.PreManifests)
		if err != nil {
			return err
		}
		after, err := renderManifests(in.component, in.component.Manifests)
		if err != nil {
			return err
		}
		objects, c.crds = slices.Concat(objects, before, chart, after), append(c.crds, in.definitions()...)
	}
	c.filled = slices.Concat(namespacesOf(r, objects), objects)
	if err := c.define(c.crds); err != nil {
		return err
	}
	if _, err := c.operators.act(); err != nil { // the nodes join first
		return err
	}
	if err := c.applyObjects(c.filled); err != nil {
		return err
	}
	return c.operators.finish()
}

func namespacesOf(r *recipe.Recipe, objects []object) []object {
	names := sets.New[string]()
	for _, component := range r.Components {
		names.Insert(component.Namespace)
	}
	for _, o := range objects {
		names.Insert((&unstructured.Unstructured{Object: o}).GetNamespace())
	}
	var namespaces []object
	for _, name := range sets.List(names.Delete("")) {
		namespaces = append(namespaces, object{"apiVersion": "v1", "kind": "Namespace", "metadata": object{"name": name}})
	}
	return namespaces
}

func tenants() []object {
	image := "registry." + Private + ".example/"
	return slices.Concat(
		workload{Name: Private + "-checkout", namespace: Private + "-shop", Image: image + "checkout:41"}.objects(),
		workload{Name: Private + "-alerts", namespace: "monitoring", Image: image + "alerts:5"}.objects(),
	)
}

// Restore applies again all that Fill did. It brings back deleted objects and
// changed fields, but leaves what was added, and the status of nodes and pods.
func (c *Cluster) Restore() error {
	if err := c.define(c.crds); err != nil {
		return err
	}
	if err := c.applyObjects(slices.Concat(c.filled, c.operators.made)); err != nil {
		return err
	}
	if err := c.operators.report(); err != nil {
		return err
	}
	return c.Settle()
}

// Define adds a CRD, given as a line of stack.yaml.
func (c *Cluster) Define(crd string) error {
	return c.define([]object{definition(strings.Fields(crd))})
}

// define adds the CRDs that are not yet served, so it keeps KAI's real ones.
func (c *Cluster) define(crds []object) error {
	missing, err := c.unserved(crds)
	if err != nil || len(missing) == 0 {
		return err
	}
	if err := c.applyObjects(missing); err != nil {
		return err
	}
	return c.await(func() error {
		missing, err := c.unserved(crds)
		if len(missing) > 0 {
			return fmt.Errorf("%s is not served", nameOf(missing[0]))
		}
		return err
	})
}

func (c *Cluster) unserved(crds []object) ([]object, error) {
	list, err := c.Kubectl("api-resources", "--output=name")
	if err != nil {
		return nil, err
	}
	served := strings.Fields(list)
	return slices.DeleteFunc(slices.Clone(crds), func(crd object) bool { return slices.Contains(served, nameOf(crd)) }), nil
}

func (c *Cluster) applyObjects(objects []object) error {
	list, err := json.Marshal(object{"apiVersion": "v1", "kind": "List", "items": objects})
	if err != nil {
		return err
	}
	return c.Apply(string(list))
}

// Settle waits until every Deployment, DaemonSet and StatefulSet has all its
// pods, up to date and ready, and no others; or is known never to get them.
func (c *Cluster) Settle() error {
	return c.await(func() error {
		for _, resource := range []string{"daemonsets", "deployments", "statefulsets"} {
			list, err := c.Client.Resource(appsv1.SchemeGroupVersion.WithResource(resource)).List(context.Background(), metav1.ListOptions{})
			if err != nil {
				return err
			}
			for _, item := range list.Items {
				if !settled(item) && !c.stuck(item) {
					return fmt.Errorf("%s %s is not ready: %v", item.GetKind(), item.GetName(), item.Object["status"])
				}
			}
		}
		return nil
	})
}

// stuck is true of a workload whose pods a stand-in has crashed, or that has no quota for them.
func (c *Cluster) stuck(item unstructured.Unstructured) bool {
	_, crashes := c.crashing.Load(item.GetName())
	return crashes || strings.Contains(fmt.Sprint(item.Object["status"]), "insufficient quota to match these scopes")
}

func settled(item unstructured.Unstructured) bool {
	number := func(path ...string) int64 {
		value, _, _ := unstructured.NestedInt64(item.Object, path...)
		return value
	}
	wanted, counts := number("spec", "replicas"), []string{"replicas", "updatedReplicas", "availableReplicas"}
	if item.GetKind() == "DaemonSet" {
		wanted, counts = number("status", "desiredNumberScheduled"), []string{"updatedNumberScheduled", "numberAvailable"}
	}
	return number("status", "observedGeneration") == item.GetGeneration() &&
		!slices.ContainsFunc(counts, func(count string) bool { return number("status", count) != wanted })
}

// StartFilled starts a cluster of the recipe's service and fills it.
func StartFilled(r *recipe.Recipe, layout Layout) (*Cluster, error) {
	c, err := StartService(r.Criteria.Service)
	if err != nil {
		return nil, err
	}
	if err := c.Fill(r, layout); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}
