package cluster

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// listPath is where a type, such as deployments.apps or pods, is listed.
func listPath(resource, version, namespace string) string {
	plural, group, _ := strings.Cut(resource, ".")
	root := "/api"
	if group != "" {
		root = "/apis/" + group
	}
	if namespace != "" {
		version += "/namespaces/" + namespace
	}
	return path.Join(root, version, plural)
}

// objects discovers the served types, then lists those that are needed.
func (o *observation) objects(ctx context.Context, needs snapshot.Needs) error {
	apis, discovered, err := o.client.discover(ctx)
	if err != nil {
		return err
	}
	set := func(key string, l snapshot.List) {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.snapshot.Lists[key] = l
	}
	o.snapshot.APIs = apis
	set(snapshot.ListAPIs, snapshot.List{State: discovered})

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	group.Go(func() error { return o.installs(ctx, needs, discovered) })
	for key, need := range merged(needs.Objects) {
		version, state := servedVersion(need.Type, apis, discovered)
		if state != snapshot.Listed {
			set(key, snapshot.List{State: state})
			continue
		}
		group.Go(func() error {
			l, err := o.client.listObjects(ctx, need, version)
			set(key, l)
			return err
		})
	}
	for _, readers := range o.readers {
		group.Go(func() (err error) {
			version, state := servedVersion(readers[0].need().Type, apis, discovered)
			if state == snapshot.Listed {
				state, err = o.client.readRules(ctx, readers, version)
			}
			if rule := readers[0].rule; state == snapshot.NotServed && version != "" && rule.For.Namespace != "" {
				return fmt.Errorf("rule %s: %s are in no namespace; leave it out", rule.Name, rule.For.Type)
			}
			for _, r := range readers {
				r.record.State = state
			}
			return err
		})
	}
	return group.Wait()
}

// servedVersion gives the state Listed for a type that can be listed.
func servedVersion(resource string, apis map[string][]string, discovered snapshot.State) (string, snapshot.State) {
	switch {
	case !strings.Contains(resource, "."):
		return "v1", snapshot.Listed
	case discovered != snapshot.Listed:
		return "", discovered
	case len(apis[resource]) == 0:
		return "", snapshot.NotServed
	}
	return apis[resource][0], snapshot.Listed
}

// merged makes one need of all those for the same list, with every path in Local.
func merged(needs []snapshot.Need) map[string]snapshot.Need {
	byKey := map[string]snapshot.Need{}
	for _, n := range needs {
		paths := slices.Compact(slices.Sorted(slices.Values(append(n.Paths(), byKey[n.Key()].Local...))))
		byKey[n.Key()] = snapshot.Need{Type: n.Type, Namespace: n.Namespace, Only: n.Only, Local: paths}
	}
	return byKey
}

// isBuiltin knows the types of Kubernetes itself that checks list. A recipe may name any other, served or not.
func isBuiltin(plural string) bool {
	return slices.Contains([]string{
		"configmaps", "limitranges", "namespaces", "nodes", "persistentvolumeclaims", "pods", "resourcequotas", "secrets", "serviceaccounts", "services",
		"daemonsets.apps", "deployments.apps", "statefulsets.apps", "priorityclasses.scheduling.k8s.io", "storageclasses.storage.k8s.io",
	}, plural)
}

// wireForm picks the cheapest form that has the fields, and returns a maker of its items if they have a Go type.
func wireForm(need snapshot.Need) (accept string, newObject func() message) {
	switch {
	case !slices.ContainsFunc(need.Local, func(path string) bool { return !strings.HasPrefix(path, "metadata.") }):
		return acceptMetadata, func() message { return &metav1.PartialObjectMetadata{} }
	case need.Type == "configmaps":
		return acceptProtobuf, func() message { return &corev1.ConfigMap{} }
	case need.Type == "services":
		return acceptProtobuf, func() message { return &corev1.Service{} }
	case need.Type == "persistentvolumeclaims":
		return acceptProtobuf, func() message { return &corev1.PersistentVolumeClaim{} }
	case need.Type == "storageclasses.storage.k8s.io":
		return acceptProtobuf, func() message { return &storagev1.StorageClass{} }
	}
	return acceptJSON, nil
}

func (c *Client) listObjects(ctx context.Context, need snapshot.Need, version string) (snapshot.List, error) {
	l := snapshot.List{Kept: need.Local}
	accept, newObject := wireForm(need)
	from := source{path: listPath(need.Type, version, need.Namespace), accept: accept, name: need.Only, builtin: isBuiltin(need.Type)}
	var err error
	l.Objects, l.State, err = list(ctx, c, from,
		func(all *[]snapshot.Object, i item) error {
			u, err := toUnstructured(i, newObject)
			if err != nil {
				return err
			}
			f := flattener{list: &l, fields: map[string]string{}, opensText: need.Type == "configmaps"}
			for key, value := range u.Object {
				f.add(key, value)
				if whole := key + snapshot.AsJSON; l.Keeps(whole) {
					data, err := utiljson.Marshal(value)
					if err != nil {
						return err
					}
					f.fields[whole] = string(data)
				}
			}
			*all = append(*all, snapshot.Object{Name: u.GetName(), Namespace: u.GetNamespace(), Fields: f.fields})
			return nil
		})
	slices.SortFunc(l.Objects, func(a, b snapshot.Object) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return l, err
}

func toUnstructured(i item, newObject func() message) (u unstructured.Unstructured, err error) {
	if newObject == nil {
		err = utiljson.Unmarshal(i.data, &u.Object)
		return u, err
	}
	typed := newObject()
	if err := i.decode(typed); err != nil {
		return u, err
	}
	u.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	return u, err
}

// flattener keeps the scalars of an object that its list asks for, by dotted path.
type flattener struct {
	list      *snapshot.List
	fields    map[string]string
	opensText bool
}

func (f flattener) add(path string, value any) {
	below := slices.ContainsFunc(f.list.Kept, func(kept string) bool { return strings.HasPrefix(kept, path+".") })
	if !below && !f.list.Keeps(path) {
		return
	}
	switch v := value.(type) {
	case nil:
	case map[string]any:
		for key, inner := range v {
			f.add(path+"."+key, inner)
		}
	case []any:
		for i, inner := range v {
			key := strconv.Itoa(i)
			if condition, ok := inner.(map[string]any); ok && strings.HasSuffix(path, ".conditions") {
				key = fmt.Sprint(condition["type"])
			}
			f.add(path+"."+key, inner)
		}
	default:
		if opened, ok := f.open(path, v); ok {
			f.opensText = false
			f.add(path, opened)
		} else if f.list.Keeps(path) {
			f.fields[path] = fmt.Sprint(v)
		}
	}
}

// open reads a ConfigMap's value as a YAML mapping, if it is one.
func (f flattener) open(path string, value any) (map[string]any, bool) {
	text, isText := value.(string)
	if !f.opensText || !isText || !strings.HasPrefix(path, "data.") {
		return nil, false
	}
	var opened map[string]any
	err := yamldoc.Unmarshal(path, []byte(text), &opened)
	return opened, err == nil && len(opened) > 0
}
